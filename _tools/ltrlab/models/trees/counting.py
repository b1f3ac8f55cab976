"""Sharing a node's rows between its children, and counting them into histograms.

The rows lie in shards, one for each thread, and a node owns a span of each. A row's gradient and
Hessian are rounded and packed into one integer, its cell. A bin then takes one addition, and its
sum is exact in any order and on any number of threads.
"""

import numpy as np
from numpy.typing import NDArray

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.team import Team, shared_out
from ltrlab.core.threads import lean_kernel
from ltrlab.models.trees.binning import Codes, Words

RowNumbers = NDArray[np.uint32]
Records = NDArray[np.void]

BATCH = 128  # rows fetched from memory at once
FAR_APART = 3  # rows; any closer, and the processor fetches ahead by itself
N_SLICES = 16  # of the rows; floats are summed slice by slice, however many threads there are
NODE = np.dtype([
    ("total", int),  # the sum of its rows' cells
    ("histogram", int),  # the child that is not counted takes over its parent's
    ("depth", int),
    ("seed", int),  # follows from the way to the node, not from the order of growing
    ("gain", float), ("feature", int), ("last_left_bin", int), ("left_total", int),
    ("left", int),  # its left child, or 0
    ("light", bool),  # whether it would pay the penalty to bear less `l2`
], align=True)  # fmt: skip


@lean_kernel
def positive(hessian: float) -> float:
    """A negative Hessian counts as 0."""
    return 0.0 if hessian < 0 else hessian


@lean_kernel
def slice_of(n: int, n_rows: int) -> range:
    return range(np.uint64(n_rows * n // N_SLICES), np.uint64(n_rows * (n + 1) // N_SLICES))


@lean_kernel
def measure(
    team: Team, first: int, stop: int, gradient: Floats, hessian: Floats, sums: Floats
) -> None:
    """Each slice's Σ|g| and Σh."""
    if shared_out(team, first, stop):
        return
    for n in range(first, stop):
        total_g = total_h = 0.0
        for row in slice_of(n, len(gradient)):
            total_g, total_h = total_g + abs(gradient[row]), total_h + positive(hessian[row])
        sums[n, 0], sums[n, 1] = total_g, total_h


@lean_kernel
def fill_cells(
    team: Team, first: int, stop: int, gradient: Floats, hessian: Floats, per_g: float,
    per_h: float, l2: float, rows: RowNumbers, cells: Ints, own_gains: Floats, totals: Ints,
    sums: Floats,
) -> None:  # fmt: skip
    """A slice's `totals` are the sum of its cells, and of its squared gradients.

    Its `sums` add up `own_gains`: each row's as a leaf of its own under `l2`, times its g².
    """
    if shared_out(team, first, stop):
        return
    for n in range(first, stop):
        total, squares, total_gain = np.int64(0), np.int64(0), 0.0
        for row in slice_of(n, len(gradient)):
            g, h = np.rint(gradient[row] * per_g), np.rint(positive(hessian[row]) * per_h)
            high = np.int64(np.int32(g))
            cell = (high << 32) + np.int32(h)
            cells[row], rows[row], total, squares = cell, row, total + cell, squares + high * high
            own_gains[row] = (g * g) * (g * g) / (h + l2)
        for row in slice_of(n, len(gradient)):  # apart, so that the loop above is vectorised
            total_gain += own_gains[row]
        totals[n, 0], totals[n, 1], sums[n, 0] = total, squares, total_gain


@lean_kernel
def count(
    team: Team, first: int, stop: int, node: int, spans: Words, rows: RowNumbers, cells: Ints,
    block_starts: Ints, words: Words, row_starts: Words, all_counts: Ints,
) -> None:  # fmt: skip
    """In each shard, add the cell of each of a node's rows to the bins that the row lists.

    Scattered rows are first read in a loop without branches, where the waits for memory overlap.
    The last of `counts` is spare: it takes what was read, so that the compiler keeps that loop.
    """
    if shared_out(team, first, stop):
        return
    low, one = np.uint64(0xFFFF), np.uint64(1)
    for shard in range(first, stop):
        own, counts = rows[spans[shard, node, 0] : spans[shard, node, 1]], all_counts[shard]
        for at in range(len(counts)):
            counts[at] = 0
        for block in range(len(row_starts)):
            sums, starts = counts[block_starts[block] :], row_starts[block]
            for done in range(0, len(own), BATCH):
                batch = own[done : done + BATCH]
                if np.int64(own[-1] - own[0]) > FAR_APART * len(own):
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
def divide(
    team: Team, first: int, stop: int, parent: int, nodes: Records, columns: Codes, spans: Words,
    rows: RowNumbers, spare: RowNumbers,
) -> None:  # fmt: skip
    """Divide a node's rows between its children, keeping their order."""
    if shared_out(team, first, stop):
        return
    node, one = nodes[parent], np.uint64(1)
    column, last_left_bin, left = columns[node["feature"]], node["last_left_bin"], node["left"]
    for shard in range(first, stop):
        span = spans[shard]
        start, end = span[parent, 0], span[parent, 1]
        middle = put_by = start
        for at in range(start, end):
            row = rows[at]
            goes_right = np.uint64(column[row] > last_left_bin)
            rows[middle] = spare[put_by] = row
            middle, put_by = middle + one - goes_right, put_by + goes_right
        for at in range(end - middle):
            rows[middle + at] = spare[start + at]
        span[left, 0], span[left, 1] = start, middle
        span[left + 1, 0], span[left + 1, 1] = middle, end


@lean_kernel
def mark_leaves(
    team: Team, first: int, stop: int, nodes: Records, spans: Words, rows: RowNumbers, leaf: Ints
) -> None:
    if shared_out(team, first, stop):
        return
    for shard in range(first, stop):
        for n in range(len(nodes)):
            if not nodes[n]["left"]:
                for at in range(spans[shard, n, 0], spans[shard, n, 1]):
                    leaf[rows[at]] = n
