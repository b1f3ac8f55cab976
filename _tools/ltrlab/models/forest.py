"""Sending rows down fitted trees."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.threads import in_parallel, inner_kernel, kernel
from ltrlab.models.tree import Tree
from ltrlab.models.trees.binning import Codes

Nodes = NDArray[np.uint32]
CHUNK = 64  # rows that descend together
SWEEP = 128  # rows that are swept together
FEWEST_SWEPT = 10_000  # fewer rows would not repay the setting up


@inner_kernel
def _descend(node: int, row: Floats, feature: Nodes, threshold: Floats, left: Nodes) -> np.uint64:
    return np.uint64(left[node]) + np.uint64(row[feature[node]] > threshold[node])


@kernel
def _add_by_descent(
    first: int, stop: int, features: Floats, roots: Ints, depths: Ints, feature: Nodes,
    threshold: Floats, left: Nodes, value: Floats, scores: Floats,
) -> None:  # fmt: skip
    """Rows descend a level at a time, without branches; one that has reached a leaf stays there."""
    nodes = np.empty(CHUNK, np.uint64)
    for start in range(first, stop, CHUNK):
        own_features, own_scores = features[start:stop][:CHUNK], scores[start:stop][:CHUNK]
        for tree in range(len(roots)):
            root = np.uint64(roots[tree])
            for row in range(len(own_scores)):
                nodes[row] = _descend(root, own_features[row], feature, threshold, left)
            for _ in range(depths[tree] - 2):
                for row in range(len(own_scores)):
                    nodes[row] = _descend(nodes[row], own_features[row], feature, threshold, left)
            for row in range(len(own_scores)):
                leaf = _descend(nodes[row], own_features[row], feature, threshold, left)
                own_scores[row] += value[leaf]


@kernel
def _add_by_sweep(
    first: int, stop: int, features: Floats, used: Nodes, roots: Ints, first_splits: Ints,
    node: Codes, column: Ints, threshold: Floats, left: Codes, value: Floats, scores: Floats,
) -> None:  # fmt: skip
    """Every row meets every split, parents first, and moves on if it is at that node.

    That is more work than descending, but the processor does it for many rows at once.
    """
    at, columns = np.zeros(SWEEP, np.uint8), np.zeros((len(used), SWEEP))
    for start in range(first, stop, SWEEP):
        own_features, own_scores = features[start:stop][:SWEEP], scores[start:stop][:SWEEP]
        for row in range(len(own_scores)):
            for n in range(len(used)):
                columns[n, row] = own_features[row, used[n]]
        for tree in range(len(roots)):
            for split in range(np.uint64(first_splits[tree]), np.uint64(first_splits[tree + 1])):
                here, n, cut, child = node[split], column[split], threshold[split], left[split]
                for row in range(SWEEP):
                    moved = np.uint8(child + np.uint8(columns[np.uint64(n), row] > cut))
                    at[row] = moved if at[row] == here else at[row]
            root = np.uint64(roots[tree])
            for row in range(len(own_scores)):
                own_scores[row] += value[root + at[row]]
            for row in range(SWEEP):
                at[row] = 0


class Forest:
    """Trees laid end to end in flat arrays."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        joined = Tree(*map(np.concatenate, zip(*trees)))
        sizes = np.array([len(tree.left) for tree in trees])
        self.roots = sizes.cumsum() - sizes
        self.depths = np.maximum.reduceat(joined.depth, self.roots)
        left = joined.left + np.repeat(self.roots, sizes)
        self.nodes = (
            joined.feature.astype(np.uint32), joined.threshold, left.astype(np.uint32), joined.value
        )  # fmt: skip

    def add_to(self, scores: Floats, features: Floats) -> None:
        """Add every tree's value for each row to `scores`. A missing value always goes left."""
        cost = 4 * len(scores) * len(self.roots)
        if len(scores) >= FEWEST_SWEPT and (splits := self._splits_to_sweep()):
            in_parallel(_add_by_sweep, len(scores), features, *splits, scores, nanoseconds=cost)
        else:
            trees = self.roots, self.depths, *self.nodes
            in_parallel(_add_by_descent, len(scores), features, *trees, scores, nanoseconds=cost)

    def _splits_to_sweep(self) -> tuple[Any, ...] | None:
        """The splits, numbered within their trees; None where descending is quicker."""
        feature, threshold, left, value = self.nodes
        split = np.flatnonzero(left != np.arange(len(left)))
        used, column = np.unique(feature[split], return_inverse=True)
        ends = np.r_[self.roots, len(left)]
        # One step of a descent costs as much as sweeping ten splits, or copying half a feature.
        if np.diff(ends).max() > 256 or len(split) / 10 + 2 * len(used) >= self.depths.sum():
            return None
        first_splits = np.searchsorted(split, ends)
        root = np.repeat(self.roots, np.diff(first_splits))
        node, child = (split - root).astype(np.uint8), (left[split] - root).astype(np.uint8)
        return used, self.roots, first_splits, node, column, threshold[split], child, value
