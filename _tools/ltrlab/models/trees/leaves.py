"""The values of a tree's leaves. `l2` is one penalty, or one for each node."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ltrlab import textbook
from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.threads import kernel


def newton_leaves(leaf: Ints, gradient: Floats, hessian: Floats, l2: float | Floats) -> Floats:
    """−Λ / (W + l2) for each leaf: `textbook.newton_step`, for all of them in one pass."""
    gradients, hessians = np.zeros((2, leaf.max() + 1))
    _sum_by_leaf(leaf, gradient, hessian, gradients, hessians)
    hessians += l2
    return np.divide(-gradients, hessians, out=np.zeros(len(gradients)), where=hessians > 0)


def joint_leaves(
    leaf: Ints, gradient: Floats, pairs: Iterable[tuple[Ints, Ints, Floats]], l2: float | Floats
) -> Floats:
    """One Newton step for all leaves together, from batches of (row, row, the pair's Hessian)."""
    size = leaf.max() + 1
    links = np.zeros((size, size))
    for better, worse, hessian in pairs:
        between = leaf[better] * size + leaf[worse]
        links += np.bincount(between, hessian, size * size).reshape(size, size)
    links += links.T
    # Raising every leaf alike changes no pair, so without a ridge the system is singular.
    ridge: Any = np.maximum(l2, max(1e-6 * links.sum() / size, 1e-300))
    return textbook.joint_leaves(np.bincount(leaf, gradient).astype(float), links, ridge)


@kernel
def add_leaves(scores: Floats, leaf: Ints, values: Floats, counts: Ints) -> None:
    """`scores += values[leaf]`, and each leaf's rows counted, in one pass."""
    for row in range(len(leaf)):
        scores[row] += values[np.uint64(leaf[row])]
        counts[np.uint64(leaf[row])] += 1


@kernel
def _sum_by_leaf(
    leaf: Ints, gradient: Floats, hessian: Floats, gradients: Floats, hessians: Floats
) -> None:
    """As `np.bincount`, in a quarter of the time."""
    for row in range(len(leaf)):
        gradients[np.uint64(leaf[row])] += gradient[row]
        hessians[np.uint64(leaf[row])] += hessian[row]
