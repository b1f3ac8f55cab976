"""The values of a tree's leaves. `l2` holds a penalty for each node."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ltrlab import textbook
from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.team import Team, shared_out, team_for
from ltrlab.core.threads import kernel
from ltrlab.models.trees.counting import N_SLICES, positive, slice_of


def newton_leaves(leaf: Ints, gradient: Floats, hessian: Floats, l2: Floats) -> Floats:
    """−Λ / (W + l2) for each leaf: `textbook.newton_step`, for all of them in one pass."""
    sums = np.zeros((N_SLICES, len(l2), 2))
    _sum_by_leaf(team_for(10 * len(leaf)), 0, N_SLICES, leaf, gradient, hessian, sums)
    gradients, hessians = sums.sum(axis=0).T
    hessians += l2
    return np.divide(-gradients, hessians, out=np.zeros(len(gradients)), where=hessians > 0)


def joint_leaves(
    leaf: Ints, gradient: Floats, pairs: Iterable[tuple[Ints, Ints, Floats]], l2: Floats
) -> Floats:
    """One Newton step for all leaves together, from batches of (row, row, the pair's Hessian)."""
    size = len(l2)
    links = np.zeros((size, size))
    for better, worse, hessian in pairs:
        between = leaf[better] * size + leaf[worse]
        links += np.bincount(between, hessian, size * size).reshape(size, size)
    links += links.T
    # Raising every leaf alike changes no pair, so without a ridge the system is singular.
    ridge: Any = np.maximum(l2, max(1e-6 * links.sum() / size, 1e-300))
    return textbook.joint_leaves(np.bincount(leaf, gradient).astype(float), links, ridge)


def add_leaves(scores: Floats, leaf: Ints, values: Floats) -> Ints:
    """`scores += values[leaf]`. Returns the number of rows in each leaf."""
    counts = np.zeros((N_SLICES, len(values)), np.int64)
    _add_leaves(team_for(10 * len(leaf)), 0, N_SLICES, scores, leaf, values, counts)
    return counts.sum(axis=0)


@kernel
def _add_leaves(
    team: Team, first: int, stop: int, scores: Floats, leaf: Ints, values: Floats, counts: Ints
) -> None:
    if shared_out(team, first, stop):
        return
    for n in range(first, stop):
        for row in slice_of(n, len(leaf)):
            scores[row] += values[np.uint64(leaf[row])]
            counts[n, np.uint64(leaf[row])] += 1


@kernel
def _sum_by_leaf(
    team: Team, first: int, stop: int, leaf: Ints, gradient: Floats, hessian: Floats, sums: Floats
) -> None:
    if shared_out(team, first, stop):
        return
    for n in range(first, stop):
        for row in slice_of(n, len(leaf)):
            own, g, h = np.uint64(leaf[row]), gradient[row], positive(hessian[row])
            sums[n, own, 0], sums[n, own, 1] = sums[n, own, 0] + g, sums[n, own, 1] + h
