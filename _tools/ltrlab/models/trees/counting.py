"""Sharing a node's rows between its children, and counting them into histograms.

The rows lie in shards, one for each thread, and a node owns a span of each. A row's gradient and
Hessian are rounded and packed into one integer, its cell. A bin then takes one addition, and its
sum is exact in any order and on any number of threads.
"""

import numpy as np
from numpy.typing import NDArray

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.threads import inner_kernel, lean_kernel
from ltrlab.models.trees.binning import Codes, Words

RowNumbers = NDArray[np.uint32]
Records = NDArray[np.void]

BATCH = 128  # rows fetched from memory at once
FAR_APART = 3  # rows; any closer, and the processor fetches ahead by itself
# Node 0 holds all the rows and has one child, the root, which is then counted as any child is.
ROOT = 1
NODE = np.dtype([
    ("total", int),  # the sum of its rows' cells
    ("histogram", int),  # the child that is not counted takes over its parent's
    ("depth", int),
    ("seed", int),  # follows from the way to the node, not from the order of growing
    ("gain", float), ("feature", int), ("last_left_bin", int), ("left_total", int),
    ("left", int), ("kept_left", int),  # its left child among all nodes, and in the tree; or 0
    ("counted", int),  # the child that seems to have fewer rows
], align=True)  # fmt: skip


@inner_kernel
def _count(
    block_starts: Ints, words: Words, row_starts: Words, rows: RowNumbers, cells: Ints, counts: Ints
) -> None:
    """Add each row's cell to the bins that it lists.

    Scattered rows are first read in a loop without branches, where the waits for memory overlap.
    The last of `counts` is spare: it takes what was read, so that the compiler keeps that loop.
    """
    for at in range(len(counts)):
        counts[at] = 0
    low, one = np.uint64(0xFFFF), np.uint64(1)
    for block in range(len(row_starts)):
        sums, starts = counts[block_starts[block] :], row_starts[block]
        for first in range(0, len(rows), BATCH):
            batch = rows[first : first + BATCH]
            if np.int64(rows[-1] - rows[0]) > FAR_APART * len(rows):
                for row in batch:
                    ends = words[starts[row]] ^ words[starts[row + one]]
                    counts[-1] += cells[row] + np.int64(ends)
            for row in batch:
                cell = cells[row]
                if cell:
                    for at in range(starts[row], starts[row + one]):
                        word = words[at]
                        sums[word & low] += cell
                        sums[word >> np.uint64(16) & low] += cell
                        sums[word >> np.uint64(32) & low] += cell
                        sums[word >> np.uint64(48)] += cell


@lean_kernel
def count_root(
    first: int, stop: int, gradient: Floats, hessian: Floats, per_g: float, per_h: float,
    l2: float, alone: Floats, totals: Ints, spans: Words, rows: RowNumbers, cells: Ints,
    block_starts: Ints, words: Words, row_starts: Words, counts: Ints,
) -> None:  # fmt: skip
    """Fill and count the cells. A shard's `totals` are their sum, and the squared gradients'.

    `alone` is each row's score as a leaf of its own under `l2`, times its squared gradient.
    """
    for shard in range(first, stop):
        start, end = spans[shard, ROOT, 0], spans[shard, ROOT, 1]
        total = squares = np.int64(0)
        for row in range(start, end):
            g, h = np.rint(gradient[row] * per_g), np.rint(hessian[row] * per_h)
            high = np.int64(np.int32(g))
            cell = (high << 32) + np.int32(h)
            cells[row], rows[row], total, squares = cell, row, total + cell, squares + high * high
            alone[row] = (g * g) * (g * g) / (h + l2)
        totals[shard, 0], totals[shard, 1] = total, squares
        _count(block_starts, words, row_starts, rows[start:end], cells, counts[shard, 0])


@lean_kernel
def count_children(
    first: int, stop: int, opened: Ints, nodes: Records, max_depth: int, columns: Codes,
    spare: RowNumbers, spans: Words, rows: RowNumbers, cells: Ints, block_starts: Ints,
    words: Words,
    row_starts: Words, counts: Ints,
) -> None:  # fmt: skip
    """Divide each opened node's rows, keeping their order, and count one of its children."""
    one = np.uint64(1)
    for shard in range(first, stop):
        span = spans[shard]
        for place in range(len(opened)):
            node, start, end = nodes[opened[place]], span[opened[place], 0], span[opened[place], 1]
            column, last_left_bin = columns[node["feature"]], node["last_left_bin"]
            middle = put_by = start
            for at in range(start, end):
                row = rows[at]
                goes_right = np.uint64(column[row] > last_left_bin)
                rows[middle] = spare[put_by] = row
                middle, put_by = middle + one - goes_right, put_by + goes_right
            for at in range(end - middle):
                rows[middle + at] = spare[start + at]
            left, counted = node["left"], node["counted"]
            span[left, 0], span[left, 1] = start, middle
            span[left + 1, 0], span[left + 1, 1] = middle, end
            if node["depth"] + 1 < max_depth:
                own = rows[span[counted, 0] : span[counted, 1]]
                _count(block_starts, words, row_starts, own, cells, counts[shard, place])


@lean_kernel
def mark_leaves(
    first: int, stop: int, kept: Ints, left: Ints, spans: Words, rows: RowNumbers, leaf: Ints
) -> None:
    for shard in range(first, stop):
        for n in range(len(kept)):
            if left[n] == n:
                for at in range(spans[shard, kept[n], 0], spans[shard, kept[n], 1]):
                    leaf[rows[at]] = n
