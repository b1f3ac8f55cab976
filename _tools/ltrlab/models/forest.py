"""Sending rows down fitted trees."""

from collections.abc import Sequence

import numpy as np
from numba import njit, prange
from numpy.typing import NDArray

from ltrlab.core.arrays import Floats, Ints
from ltrlab.models.tree import Tree

Nodes = NDArray[np.uint32]
CHUNK = 64


@njit(cache=True)
def _add_chunk(
    features: Floats, roots: Ints, depths: Ints, feature: Nodes, threshold: Floats, left: Nodes,
    value: Floats, scores: Floats,
) -> None:  # fmt: skip
    """Rows descend a level at a time, without branches; one that has reached a leaf stays there."""
    nodes = np.empty(len(features), np.uint32)
    for tree in range(len(roots)):
        nodes[:] = roots[tree]
        for _ in range(depths[tree]):
            for row in range(len(nodes)):
                node = nodes[row]
                nodes[row] = left[node] + (features[row, feature[node]] > threshold[node])
        for row in range(len(nodes)):
            scores[row] += value[nodes[row]]


@njit(cache=True, parallel=True)
def _add_all(
    features: Floats, roots: Ints, depths: Ints, feature: Nodes, threshold: Floats, left: Nodes,
    value: Floats, scores: Floats,
) -> None:  # fmt: skip
    for chunk in prange((len(scores) + CHUNK - 1) // CHUNK):
        start, stop = chunk * CHUNK, (chunk + 1) * CHUNK
        own_features, own_scores = features[start:stop], scores[start:stop]
        _add_chunk(own_features, roots, depths, feature, threshold, left, value, own_scores)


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
        _add_all(features, self.roots, self.depths, *self.nodes, scores)
