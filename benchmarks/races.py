"""The races in process: who runs what, and how the answers are compared."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import fim
import rusket
from mlxtend import frequent_patterns as mlxtend

import arm
from arm.thresholds import least_count
from benchmarks.inputs import Data, Source


class Entry(NamedTuple):
    """A contestant: `run(prepare(subject))` is timed but for `prepare`, and `digest` makes its answer comparable."""

    run: Callable[[Any], Any]
    digest: Callable[[Any], Any]
    prepare: Callable[[Any], Any] = lambda subject: subject
    is_ours: bool = False


class Race(NamedTuple):
    job: str
    setting: str
    subject: Any
    ours: Entry
    objects: Callable[[Any], Any]  # from our result to Python objects
    peers: dict[str, Entry]


def _fingerprint(rows: Iterable[tuple[Any, ...]], total: int) -> tuple[int, int]:
    """Digest rows of item collections and a count. What is in every basket stays out, since pyfim leaves it out."""
    hashes = [hash((*map(frozenset, sides), int(count))) for *sides, count in rows if count < total]
    return len(hashes), sum(hashes)


def races(data: Data, source: Source) -> Iterator[Race]:
    """Give every race for one data set."""
    total = len(data.baskets)
    digest = partial(_fingerprint, total=total)

    def between(support: float) -> float:
        """Half a basket below the threshold, so that no peer loses a tie."""
        return (least_count(total, support) - 0.5) / total

    def counts(frame: Any, *sides: str) -> Iterator[tuple[Any, ...]]:
        return zip(*(frame[side].tolist() for side in sides), (frame["support"] * total).round(), strict=True)

    def pyfim(support: float, digest: Callable[[Any], Any] = digest, **options: Any) -> dict[str, Entry]:
        return {
            f"pyfim {name}": Entry(partial(getattr(fim, name), supp=-least_count(total, support), **options), digest)
            for name in ("fpgrowth", "eclat")
        }

    def ours(support: float, only: Any = None) -> Entry:
        return Entry(partial(arm.mine, min_support=support, only=only), digest, is_ours=True)

    for support in source.supports:
        yield Race("itemsets, lists", f"{support:g}", data.lists, ours(support), arm.Itemsets.to_pandas, pyfim(support))
        miners = {f"rusket {name}": partial(rusket.mine, method=name) for name in ("fpgrowth", "eclat", "negfin")}
        miners["mlxtend fpgrowth"] = partial(mlxtend.fpgrowth, use_colnames=True)
        peers = {
            name: Entry(partial(miner, min_support=between(support)), lambda frame: digest(counts(frame, "itemsets")))
            for name, miner in miners.items()
        }
        if data.one_hot is not None:
            yield Race("itemsets, one-hot", f"{support:g}", data.one_hot, ours(support), arm.Itemsets.to_pandas, peers)

    for only in ("closed", "maximal"):
        support = source.condensed
        yield Race(
            only,
            f"{support:.2g}",
            data.lists,
            ours(support, only),
            arm.Itemsets.to_pandas,
            pyfim(support, target=only[0]),
        )

    # Likewise a hair below the confidence, by less than any ratio here could miss it.
    support, confidence = source.rules
    setting, lenient = f"{support:g}, {confidence:g}", confidence - 1e-10

    def our_rules(rules: arm.Rules) -> Any:
        frame = rules.to_pandas()
        return digest(zip(frame["antecedent"], frame["consequent"], frame["count"], strict=True))

    def their_rules(rows: Any) -> Any:
        return digest((body, (head,), count) for head, body, count in rows)

    yield Race(
        "mining and rules",
        setting,
        data.lists,
        Entry(lambda lists: arm.mine(lists, support).rules(confidence, max_consequent=1), our_rules, is_ours=True),
        arm.Rules.to_pandas,
        pyfim(support, their_rules, target="r", conf=100 * lenient, zmin=2, mode="o", report="a"),
    )
    if data.one_hot is not None:
        peers = {
            package.__name__.split(".")[0]: Entry(
                partial(package.association_rules, num_itemsets=total, metric="confidence", min_threshold=lenient),
                lambda frame: digest(counts(frame, "antecedents", "consequents")),
                prepare,
            )
            for package, prepare in (
                (rusket, partial(rusket.fpgrowth, min_support=between(support))),
                (mlxtend, partial(_mlxtend_itemsets, min_support=support)),
            )
        }
        mine = partial(arm.mine, min_support=support)
        entry = Entry(lambda itemsets: itemsets.rules(confidence), our_rules, mine, is_ours=True)
        yield Race("rules from itemsets", setting, data.one_hot, entry, arm.Rules.to_pandas, peers)


def _mlxtend_itemsets(one_hot: Any, min_support: float) -> Any:
    """Return itemsets in mlxtend's form without waiting for its miner, which is not in this race."""
    from arm.mlxtend import fpgrowth

    return fpgrowth(one_hot, min_support, use_colnames=True)
