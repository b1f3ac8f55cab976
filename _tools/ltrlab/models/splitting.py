"""The best split of a node, from histograms of its rows' gradients.

A row's gradient and Hessian are rounded and packed into one integer, its cell. A bin then takes
one addition, and its sum is exact in any order and on any number of threads.
"""

import numpy as np
from numpy.typing import NDArray

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.threads import inner_kernel, kernel
from ltrlab.models.binning import Words

Rows = NDArray[np.uint32]
Records = NDArray[np.void]

# What a split must obey and pay, in the cells' units.
RULES = np.dtype([
    ("max_depth", int),
    ("n_free", int),  # thresholds of each feature that pay no toll
    ("threshold_toll", float),  # what the others pay
    ("l2", float),
    ("light_l2", float),  # the penalty on a leaf that pays `l2_toll`
    ("l2_toll", float),
    ("min_leaf", float),
], align=True)  # fmt: skip
SPLIT = np.dtype([
    ("merit", float), ("feature", int), ("last_left_bin", int), ("left_total", int)
], align=True)  # fmt: skip
NODE = np.dtype([
    ("start", int), ("stop", int),  # its stretch of the rows
    ("total", int),  # the sum of their cells
    ("histogram", int),  # the larger of two children takes over its parent's
    ("depth", int),
    ("seed", int),  # follows from the way to the node, not from the order of growing
    ("gain", float), ("feature", int), ("last_left_bin", int), ("left_total", int),
    ("left", int), ("kept_left", int),  # its left child among all nodes, and in the tree; or 0
], align=True)  # fmt: skip


@kernel
def pack(
    gradient: Floats, hessian: Floats, per_g: float, per_h: float, cells: Ints
) -> tuple[int, int]:
    """Fill `cells`, and return their sum and that of the squared gradients."""
    total = squares = 0
    for row in range(len(cells)):
        high = np.int64(np.int32(np.rint(gradient[row] * per_g)))
        cells[row] = (high << 32) + np.int32(np.rint(hessian[row] * per_h))
        total, squares = total + cells[row], squares + high * high
    return total, squares


@inner_kernel
def _unpack(cell: int) -> tuple[float, float]:
    """The gradient squared, and the Hessian."""
    gradient = float(np.int32(cell >> 32))
    return gradient * gradient, float(np.int32(cell))


@inner_kernel
def leaf_merits(cell: int, l2: float, light_l2: float, l2_toll: float) -> tuple[float, float]:
    """Λ² / (W + l2), twice what a Newton step takes off the loss, under each of the penalties."""
    square, hessian = _unpack(cell)
    return square / (hessian + l2), square / (hessian + light_l2) - l2_toll


@inner_kernel
def _count(words: Words, row_starts: Words, rows: Rows, cells: Ints, sums: Ints) -> None:
    """Add each row's cell to the bins that it lists."""
    for at in range(len(sums)):
        sums[at] = 0
    low = np.uint64(0xFFFF)
    for row in rows:
        cell = cells[row]
        if cell:
            for at in range(row_starts[row], row_starts[row + np.uint64(1)]):
                word = words[at]
                sums[word & low] += cell
                sums[word >> np.uint64(16) & low] += cell
                sums[word >> np.uint64(32) & low] += cell
                sums[word >> np.uint64(48)] += cell


@inner_kernel
def _accumulate(offsets: Ints, usual: Ints, total: int, sums: Ints) -> None:
    """Turn each bin into the sum of those up to it, working towards the usual bin from both ends."""
    for feature in range(len(usual)):
        running = 0
        for at in range(np.uint64(offsets[feature]), np.uint64(usual[feature])):
            running += sums[at]
            sums[at] = running
        running, last = total, np.uint64(offsets[feature + 1] - 1)
        for back in range(np.uint64(offsets[feature + 1] - usual[feature])):
            sums[last - back], running = running, running - sums[last - back]


@inner_kernel
def _split_merit(
    left: int, total: int, l2: float, light_l2: float, l2_toll: float, min_leaf: float
) -> float:
    a, b = leaf_merits(left, l2, light_l2, l2_toll)
    c, d = leaf_merits(total - left, l2, light_l2, l2_toll)
    allowed = (_unpack(left)[1] >= min_leaf) & (_unpack(total - left)[1] >= min_leaf)
    return (a if a > b else b) + (c if c > d else d) if allowed else 0.0


@inner_kernel
def _best_split(
    sums: Ints, offsets: Ints, first_feature: int, node: np.void, rules: np.void, merits: Floats,
    split: np.void,
) -> None:  # fmt: skip
    """The best in one block of features. Of equals, the first wins, however blocks are cut."""
    total, toll = node["total"], rules["threshold_toll"]
    l2, light_l2, l2_toll = rules["l2"], rules["light_l2"], rules["l2_toll"]
    min_leaf = rules["min_leaf"]
    best, best_feature, best_at = 0.0, 0, offsets[0]
    for feature in range(len(offsets) - 1):
        start, stop = offsets[feature], offsets[feature + 1] - 1
        spacing = -((start - stop) // rules["n_free"]) or 1
        # SplitMix64 (Steele, Lea and Flood, 2014) places the first free threshold.
        luck = np.uint64(node["seed"] + (first_feature + feature) * 0x1E3779B97F4A7C15)
        luck = (luck ^ luck >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        luck = (luck ^ luck >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
        at = start + (np.int64(luck >> np.uint64(32)) * spacing >> 32)
        while at < stop:
            merit = _split_merit(sums[at], total, l2, light_l2, l2_toll, min_leaf)
            if merit > best:
                best, best_feature, best_at = merit, feature, at
            at += spacing
    for feature in range((len(offsets) - 1) * (toll < np.inf)):
        first, size = np.uint64(offsets[feature]), offsets[feature + 1] - offsets[feature] - 1
        # Most features hold no rival, which an upper bound shows without dividing.
        bar, n_rivals = (best + toll) * (1 - 1e-9), 0
        for n in range(np.uint64(size)):
            square, hessian = _unpack(sums[first + n])
            other_square, other_hessian = _unpack(total - sums[first + n])
            a, b = hessian + light_l2, other_hessian + light_l2
            n_rivals += square * b + other_square * a > bar * a * b
        if not n_rivals:
            continue
        for n in range(np.uint64(size)):
            merits[n] = _split_merit(sums[first + n], total, l2, light_l2, l2_toll, min_leaf) - toll
        for place in range(size):
            if merits[place] >= best and (
                merits[place] > best or np.int64(first) + place < best_at
            ):
                best, best_feature, best_at = merits[place], feature, np.int64(first) + place
    split["merit"], split["feature"] = best, first_feature + best_feature
    split["last_left_bin"], split["left_total"] = best_at - offsets[best_feature], sums[best_at]


@kernel
def search_blocks(
    first: int, stop: int, first_node: int, stop_node: int, nodes: Records, all_rules: Records,
    offsets: Ints, usual: Ints, blocks: Ints, words: Words, row_starts: Words, rows: Rows,
    cells: Ints, histograms: Ints, merits: Floats, found: Records,
) -> None:  # fmt: skip
    """Find each node's best split in each block. The nodes are the root, or pairs of children.

    Only the smaller child is counted: the larger is what then remains of their parent.
    """
    rules = all_rules[0]
    for block in range(first, stop):
        low, high = blocks[block], blocks[block + 1]
        own = offsets[low : high + 1]
        for left in range(first_node, stop_node, 2):
            if nodes[left]["depth"] == rules["max_depth"]:
                continue
            small = large = left
            if left:
                small += nodes[left + 1]["histogram"] > nodes[left]["histogram"]
                large = 2 * left + 1 - small
            node = nodes[small]
            counted, remains = histograms[node["histogram"]], histograms[nodes[large]["histogram"]]
            own_rows = rows[node["start"] : node["stop"]]
            _count(words, row_starts[block], own_rows, cells, counted[offsets[low] : offsets[high]])
            _accumulate(own, usual[low:high], node["total"], counted)
            if left:
                for at in range(np.uint64(offsets[low]), np.uint64(offsets[high])):
                    remains[at] -= counted[at]
            for n in range(left, left + 1 + (left > 0)):
                sums = histograms[nodes[n]["histogram"]]
                _best_split(sums, own, low, nodes[n], rules, merits[block], found[block, n])
