"""Sending rows down fitted trees."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.threads import in_parallel, inner_kernel, kernel
from ltrlab.models.tree import Tree

Nodes = NDArray[np.uint32]
CHUNK = 64  # rows that descend together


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
        trees, cost = (self.roots, self.depths, *self.nodes), 4 * len(scores) * len(self.roots)
        in_parallel(_add_by_descent, len(scores), features, *trees, scores, nanoseconds=cost)
