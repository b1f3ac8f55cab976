"""One regression tree, grown best leaf first from histograms of the gradients.

A row's gradient and Hessian are rounded and packed into one integer. A histogram cell then takes
one addition, and its sum is exact in any order and on any number of threads.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit, prange
from numpy.typing import NDArray

from ltrlab.core.arrays import Floats, Ints
from ltrlab.models.binning import Binned, Codes

Rows = NDArray[np.uint32]
LOW_HALF = 2**32 - 1
BATCH = 256  # rows fetched from memory at once


class Tree(NamedTuple):
    """A row goes to `left[node]`, or one node further if its feature exceeds the threshold.

    A leaf is its own left child, with an infinite threshold.
    """

    feature: Ints
    threshold: Floats
    left: Ints
    gain: Floats
    depth: Ints
    value: Floats

    @staticmethod
    def leaves(size: int) -> "Tree":
        """So many nodes, none of them split yet."""
        (feature, depth), (gain, value) = np.zeros((2, size), np.int64), np.zeros((2, size))
        return Tree(feature, np.full(size, np.inf), np.arange(size), gain, depth, value)


class Growth(NamedTuple):
    """The limits on a tree. Sizes and penalties are sums of the Hessian."""

    n_leaves: int
    max_depth: int
    n_thresholds: int
    min_leaf: float
    l2: float


class Nodes(NamedTuple):
    """A node owns `rows[start:stop]`, whose cells add up to `total`, and one histogram's `slot`."""

    start: Ints
    stop: Ints
    total: Ints
    slot: Ints


class Child(NamedTuple):
    node: int
    slot: int
    total: int


class Search(NamedTuple):
    """What the search for splits reads and writes. The last four are node × feature."""

    histograms: Ints  # slot × bin, and a spare cell a block
    luck: Floats
    gain: Floats
    last_left_bin: Ints
    left_total: Ints


@njit(cache=True, error_model="numpy", inline="always")
def leaf_merit(cell: int, l2: float) -> float:
    """Λ² / (W + l2): twice what a Newton step on these rows would take off the loss."""
    gradient, hessian = float(cell >> 32), float(cell & LOW_HALF)
    return gradient * gradient / (hessian + l2)


@njit(cache=True, error_model="numpy")
def best_split(bins: Ints, total: int, growth: Growth, luck: float) -> tuple[float, int, int]:
    """The best of evenly spaced thresholds on one feature's histogram; `luck` places the first."""
    spacing = max(1, -(-(len(bins) - 1) // growth.n_thresholds))
    best, best_bin, best_left = 0.0, 0, 0
    left, summed = 0, np.uint64(0)
    for last in range(int(luck * spacing), len(bins) - 1, spacing):
        while summed <= np.uint64(last):
            left, summed = left + bins[summed], summed + np.uint64(1)
        right = total - left
        if min(left & LOW_HALF, right & LOW_HALF) >= growth.min_leaf:
            merit = leaf_merit(left, growth.l2) + leaf_merit(right, growth.l2)
            if merit > best:
                best, best_bin, best_left = merit, last, left
    return best - leaf_merit(total, growth.l2), best_bin, best_left


@njit(cache=True, inline="always")
def _fill_histogram(codes: Codes, offsets: Ints, rows: Rows, cells: Ints, histogram: Ints) -> int:
    """Add each row's cell to its bin of each feature in one block, four rows at a time.

    Each batch is first read in a loop with no stores, where the waits for memory overlap. The sum
    of what was read is returned only so that the compiler keeps that loop.
    """
    width, fetched = len(offsets) - 1, 0
    for start in range(0, len(rows), BATCH):
        batch = rows[start : start + BATCH]
        for row in batch:
            fetched += cells[row] + codes[row, 0] + codes[row, width // 2] + codes[row, width - 1]
        for n in range(len(batch) // 4):
            a, b, c, d = batch[4 * n], batch[4 * n + 1], batch[4 * n + 2], batch[4 * n + 3]
            cell_a, cell_b, cell_c, cell_d = cells[a], cells[b], cells[c], cells[d]
            for feature in range(width):
                first = np.uint64(offsets[feature])
                histogram[first + codes[a, feature]] += cell_a
                histogram[first + codes[b, feature]] += cell_b
                histogram[first + codes[c, feature]] += cell_c
                histogram[first + codes[d, feature]] += cell_d
    for n in range(len(rows) // 4 * 4, len(rows)):
        for feature in range(width):
            histogram[offsets[feature] + codes[rows[n], feature]] += cells[rows[n]]
    return fetched


@njit(cache=True)
def _search_block(
    block: np.int64,
    codes: Codes,
    offsets: Ints,
    rows: Rows,
    cells: Ints,
    small: Child,
    large: Child,
    growth: Growth,
    search: Search,
) -> None:
    """Count the smaller child; the larger is what remains of the parent. The root is both."""
    histograms, luck, gain, last_left_bin, left_total = search
    first = block * codes.shape[2]
    own = offsets[first : first + codes.shape[2] + 1]
    counted, remains = histograms[small.slot], histograms[large.slot]
    own_cells = range(np.uint64(own[0]), np.uint64(own[-1]))
    for cell in own_cells:
        counted[cell] = 0
    counted[offsets[-1] + block] = _fill_histogram(codes[block], own, rows, cells, counted)
    if large.node != small.node:
        for cell in own_cells:
            remains[cell] -= counted[cell]
    for side in range(1 + (large.node != small.node)):
        node, slot, total = large if side else small
        for f in range(first, first + len(own) - 1):
            bins = histograms[slot, offsets[f] : offsets[f + 1]]
            found = best_split(bins, total, growth, luck[node, f])
            gain[node, f], last_left_bin[node, f], left_total[node, f] = found


@njit(cache=True)
def _partition(column: Codes, last_left_bin: int, rows: Rows, spare: Rows) -> np.int64:
    """Move the rows that go left to the front, keeping their order, and count them."""
    n_left = n_right = np.uint64(0)
    for row in rows:
        goes_right = np.uint64(column[row] > last_left_bin)
        rows[n_left] = spare[n_right] = row
        n_left, n_right = n_left + np.uint64(1) - goes_right, n_right + goes_right
    for n in range(n_right):
        rows[n_left + n] = spare[n]
    return np.int64(n_left)


@njit(cache=True, parallel=True)
def _grow(
    binned: Binned,
    cells: Ints,
    growth: Growth,
    search: Search,
    tree: Tree,
    nodes: Nodes,
    rows: Rows,
    spare: Rows,
    leaf_of_row: Ints,
) -> int:
    """Split the most promising leaf until a limit is met, and count the nodes."""
    codes, columns, offsets, thresholds = binned
    start, stop, total, slot = nodes
    n_nodes, small, large = 1, 0, 0
    while n_nodes < 2 * growth.n_leaves - 1:
        if tree.depth[small] < growth.max_depth:
            fewer = rows[start[small] : stop[small]]
            counted, other = (
                Child(small, slot[small], total[small]),
                Child(large, slot[large], total[large]),
            )
            for block in prange(len(codes)):
                _search_block(
                    np.int64(block), codes, offsets, fewer, cells, counted, other, growth, search
                )
            for child in (small, large):
                for f in range(search.gain.shape[1]):
                    if search.gain[child, f] > tree.gain[child]:
                        tree.gain[child], tree.feature[child] = search.gain[child, f], f
        node, best = -1, 0.0
        for leaf in range(n_nodes):
            if tree.left[leaf] == leaf and tree.gain[leaf] > best:
                node, best = leaf, tree.gain[leaf]
        if node < 0:
            break
        left, right, f = n_nodes, n_nodes + 1, tree.feature[node]
        last, own_rows = search.last_left_bin[node, f], rows[start[node] : stop[node]]
        n_left = _partition(columns[f], last, own_rows, spare)
        start[left], stop[left] = start[node], start[node] + n_left
        start[right], stop[right] = stop[left], stop[node]
        tree.left[node], tree.threshold[node] = left, thresholds[offsets[f] + last]
        tree.depth[left] = tree.depth[right] = tree.depth[node] + 1
        total[left] = search.left_total[node, f]
        total[right] = total[node] - total[left]
        small, large = (left, right) if 2 * n_left < len(own_rows) else (right, left)
        slot[small], slot[large] = right // 2, slot[node]
        n_nodes += 2
    for leaf in range(n_nodes):
        if tree.left[leaf] == leaf:
            tree.gain[leaf] = 0
            for row in rows[start[leaf] : stop[leaf]]:
                leaf_of_row[row] = leaf
    return n_nodes


@njit(cache=True)
def _pack(gradient: Floats, hessian: Floats, per_g: float, per_h: float, cells: Ints) -> None:
    for row in range(len(cells)):
        high, low = np.rint(gradient[row] * per_g), np.rint(hessian[row] * per_h)
        cells[row] = (np.int64(high) << 32) + np.int64(low)


def _unit(total: float) -> float:
    """A power of two in which `total` counts under 2³⁰, so that no sum of cells overflows."""
    return 2.0 ** (max(math.frexp(total)[1], -900) - 30)


class TreeGrower:
    """Grows trees on one set of binned features, reusing its memory from tree to tree."""

    def __init__(self, binned: Binned, n_leaves: int, max_depth: int, n_thresholds: int) -> None:
        self.binned = binned
        n_features, n_rows = binned.columns.shape
        n_leaves = min(n_leaves, n_rows, 2 ** min(max_depth, 32))
        self.limits = int(n_leaves), int(max_depth), int(n_thresholds)
        self.cells, self.spare = np.empty(n_rows, np.int64), np.empty(n_rows, np.uint32)
        histograms = np.empty((n_leaves, binned.offsets[-1] + len(binned.codes)), np.int64)
        shape = 2 * n_leaves - 1, n_features
        self.search = Search(histograms, *np.empty((2, *shape)), *np.empty((2, *shape), np.int64))

    def grow(
        self,
        gradient: Floats,
        hessian: Floats,
        min_leaf: float,
        l2: float,
        rng: np.random.Generator,
    ) -> tuple[Tree, Ints]:
        """A tree whose values are still zero, and the leaf that each row falls in."""
        cells, size = self.cells, len(self.search.gain)
        g_unit, h_unit = _unit(np.abs(gradient).sum()), _unit(hessian.sum())
        _pack(gradient, hessian, 1 / g_unit, 1 / h_unit, cells)
        growth = Growth(*self.limits, max(float(min_leaf / h_unit), 1.0), float(l2 / h_unit))
        rng.random(out=self.search.luck)
        tree, nodes = Tree.leaves(size), Nodes(*np.zeros((4, size), np.int64))
        nodes.stop[0], nodes.total[0] = len(cells), cells.sum()
        rows, leaf = np.arange(len(cells), dtype=np.uint32), np.empty_like(cells)
        n_nodes = _grow(
            self.binned, cells, growth, self.search, tree, nodes, rows, self.spare, leaf
        )
        tree.gain[:] *= g_unit * (g_unit / h_unit)
        return Tree._make(column[:n_nodes].copy() for column in tree), leaf
