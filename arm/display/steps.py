"""A trace as text: the tables that one would fill in to work an algorithm out by hand."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import combinations

from arm import events
from arm.data.baskets import Label
from arm.display.names import shown
from arm.display.preview import aligned, column
from arm.tables import Item, Itemset
from arm.thresholds import passes

Lines = Iterator[str]

_LINE = 100
_LISTED_IN_FULL = 6  # the longest itemset whose untried rules are listed, as they double with each item


class Steps:
    """A `Trace` that writes each event as it comes. `keys` name the baskets."""

    def __init__(self, write: Callable[[str], object], labels: Sequence[Label], keys: Sequence[Hashable] = ()) -> None:
        self.write, self.labels, self.keys = write, labels, keys
        self.job = events.Started(0, 0)

    def __call__(self, event: events.Event) -> None:
        # Each kind of event is drawn by the method of its name.
        if lines := list(getattr(self, type(event).__name__.lower())(event)):
            self.write("\n".join(lines) + "\n\n")

    def started(self, event: events.Started) -> Lines:
        if event != self.job:
            self.job = event
            yield f"Baskets: {event.total:,}. Frequent means a count of at least {event.min_count:,}."

    def level(self, event: events.Level) -> Lines:
        rows = ((self._set(itemset), n, self._verdict(n)) for itemset, n in sorted(event.counts.items()))
        yield from _table((f"C{event.size}", "count", ""), rows)
        yield _listed(f"L{event.size}", self._counted(event.frequent))

    def joined(self, event: events.Joined) -> Lines:
        level, pruned = f"L{event.size - 1}", sum(map(bool, event.missing.values()))
        yield f"Join {level} with itself: {len(event.missing):,} made, {pruned:,} pruned."
        if event.size > 2:  # a pair is never pruned
            for itemset, missing in event.missing.items():
                fate = f"pruned: {level} lacks {' and '.join(self._sets(missing))}" if missing else "kept"
                yield f"  {self._set(itemset)}  {fate}"
        if pruned == len(event.missing):
            yield f"C{event.size} is empty, so the search ends."

    def hashed(self, event: events.Hashed) -> Lines:
        yield "Hash the pairs of every basket. Only a pair in a frequent bucket can be a candidate."
        rows = (
            (number, sum(pairs.values()), self._verdict(sum(pairs.values())), " ".join(self._counted(pairs)))
            for number, pairs in sorted(event.buckets.items())
        )
        yield from _table(("bucket", "count", "", "pairs"), rows)

    def intersected(self, event: events.Intersected) -> Lines:
        if event.ids:
            rows = (
                (self._set(itemset), len(ids), self._verdict(len(ids)), shown(map(self._key, sorted(ids))))
                for itemset, ids in event.ids.items()
            )
            title = f"Extend {self._set(event.prefix)}" if event.prefix else "Item"
            yield from _table((title, "count", "", "id list"), rows)

    def tree(self, event: events.Tree) -> Lines:
        header: dict[Item, list[int]] = {}
        for path, count in event.nodes.items():
            header.setdefault(path[-1], []).append(count)
        rank = {item: place for place, item in enumerate(header)}
        if event.suffix:
            base = [f"{self._set(path)}:{count:,}" for path, count in event.base if path]
            yield _listed(f"Conditional pattern base of {self._set(event.suffix)}", base)
        else:
            paths = (sorted(rank.keys() & basket, key=rank.__getitem__) for basket, _ in event.base)
            rows = ((shown([self._key(number)]), self._items(path)) for number, path in enumerate(paths))
            yield from _table(("Basket", "frequent items, the most frequent first"), rows)
            yield ""
        if not header:
            return
        links = ((self._items([item]), sum(ns), " -> ".join(map(str, ns))) for item, ns in header.items())
        yield from _table(("Header table", "count", "its nodes' counts"), links)
        yield "Conditional FP-tree" if event.suffix else "FP-tree"
        nodes = sorted(event.nodes, key=lambda path: [rank[item] for item in path])
        youngest = set({path[:-1]: path for path in nodes}.values())
        for path in nodes:
            rails = "".join("   " if path[:depth] in youngest else "|  " for depth in range(1, len(path)))
            yield f"{rails}{'`' if path in youngest else '|'}- {self._items(path[-1:])}:{event.nodes[path]:,}"
        found = {tuple(sorted((item, *event.suffix))): sum(counts) for item, counts in header.items()}
        yield _listed("Frequent", self._counted(found))

    def part(self, event: events.Part) -> Lines:
        yield (
            f"{'Part' if event.border is None else 'Sample'} {event.number:,} has {len(event.baskets):,} of the "
            f"baskets. In it, frequent means a count of at least {event.min_count:,}."
        )
        yield _listed("Its baskets", list(map(self._set, event.baskets)))
        yield _listed("Frequent in it", self._counted(event.found))
        if event.border is not None:
            yield _listed("Negative border", self._sets(event.border))

    def recounted(self, event: events.Recounted) -> Lines:
        border, counts = set(event.border or ()), event.counts
        frequent = {itemset for itemset, n in counts.items() if n >= self.job.min_count}
        rows = (
            (self._set(itemset), counts[itemset], self._verdict(counts[itemset]), "border" * (itemset in border))
            for itemset in _by_size(counts)
        )
        yield from _table(("In all baskets", "count", "", ""), rows)
        yield _listed("False positives", self._sets(counts.keys() - frequent - border))
        if missed := border & frequent:
            yield _listed("Frequent in the border", self._sets(missed))
            yield "The sample may have missed more, so another is drawn."
        elif event.border is not None:
            yield "Nothing in the border is frequent, so the answer is exact."

    def tried(self, event: events.Tried) -> Lines:
        itemset, tried = event.itemset, set(event.consequents)
        sizes = range(1, min(len(itemset) - 1, event.max_consequent or len(itemset)) + 1)
        in_full = len(itemset) <= _LISTED_IN_FULL
        consequents = [side for size in sizes for side in combinations(itemset, size)] if in_full else list(tried)
        consequents = sorted(sorted(consequents, reverse=True), key=len)  # which puts the antecedents in order
        antecedents = [tuple(item for item in itemset if item not in side) for side in consequents]
        together, *alone = event.counter([itemset, *antecedents])
        rows = []
        for antecedent, consequent, n in zip(antecedents, consequents, alone, strict=True):
            verdict = "confident" if passes(together, n, event.min_confidence) else "too weak"
            rule = f"{self._set(antecedent)} => {self._set(consequent)}"
            share = f"{together:,}/{n:,} = {together / n:.1%}"
            rows.append((rule, share, verdict if consequent in tried else "pruned, as a smaller consequent failed"))
        yield from _table((f"Rules from {self._set(itemset)}", "confidence", ""), rows)

    def _verdict(self, count: int) -> str:
        return "frequent" if count >= self.job.min_count else ""

    def _key(self, number: int) -> Hashable:
        """Name a basket by its key or, where the miner was given only some of the baskets, by its place among those."""
        return self.keys[number] if len(self.keys) == self.job.total else number + 1

    def _items(self, items: Iterable[Item]) -> str:
        return shown(self.labels[item] for item in items)

    def _set(self, items: Iterable[Item]) -> str:
        return "{" + self._items(items) + "}"

    def _sets(self, itemsets: Iterable[Itemset]) -> list[str]:
        return list(map(self._set, _by_size(itemsets)))

    def _counted(self, counts: events.Counts) -> list[str]:
        return [f"{self._set(itemset)}:{counts[itemset]:,}" for itemset in _by_size(counts)]


def _by_size(itemsets: Iterable[Itemset]) -> list[Itemset]:
    return sorted(itemsets, key=lambda itemset: (len(itemset), itemset))


def _listed(title: str, members: Sequence[str]) -> str:
    """Put a list after its title. A long one is broken between its members."""
    lines = [f"{title}:"]
    for member in members or ["none"]:
        if len(lines[-1]) + len(member) >= _LINE:
            lines.append("   ")
        lines[-1] += f" {member}"
    return "\n".join(lines)


def _table(heading: Sequence[str], rows: Iterable[Sequence[str | int]]) -> list[str]:
    return aligned([column(name, values) for name, *values in zip(heading, *rows, strict=True)])
