"""What a pyfim user would write in place of `arma.py`: the same rows, in the same order, from the same file."""

import math
import sys
from itertools import combinations

import fim

source, target, min_support, min_confidence = sys.argv[1], sys.argv[2], float(sys.argv[3]), float(sys.argv[4])
with open(source, encoding="utf-8") as lines:
    baskets = [line.rstrip("\n").split(",")[1:] for line in lines]
total = len(baskets)
# The extra basket keeps pyfim from leaving out an item that is in all the others.
found = fim.fpgrowth([*baskets, [""]], supp=-math.ceil(min_support * total - 1e-9))
counts = dict(sorted(((tuple(sorted(s)), n) for s, n in found), key=lambda pair: (len(pair[0]), -pair[1], pair[0])))
with open(target, "w", encoding="utf-8") as out:
    out.writelines(f"S, {count / total:.4f}, {', '.join(itemset)}\n" for itemset, count in counts.items())
    for itemset, count in counts.items():
        rules = []
        for size in range(len(itemset) - 1, 0, -1):
            passing = [side for side in combinations(itemset, size) if count / counts[side] >= min_confidence]
            if not passing:
                break
            rules += passing
        for side in sorted(rules, key=lambda side: (len(side), -counts[side], side)):
            rest = ", ".join([item for item in itemset if item not in side])
            out.write(f"R, {count / total:.4f}, {count / counts[side]:.4f}, {', '.join(side)}, ’=’, {rest}\n")
