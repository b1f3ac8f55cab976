"""The values of a tree's leaves."""

from collections.abc import Iterable

import numpy as np
from scipy.special import expit as sigmoid

from ltrlab.core.arrays import Floats, Ints
from ltrlab.losses.pair_kernels import Pairs


def newton_leaves(leaf: Ints, gradient: Floats, hessian: Floats, l2: float) -> Floats:
    """−Λ / (W + l2) for each leaf: a Newton step, taken as if no other leaf moved."""
    pull, curvature = np.bincount(leaf, gradient), np.bincount(leaf, hessian) + l2
    return np.divide(-pull, curvature, out=np.zeros(len(pull)), where=curvature > 0)


def joint_leaves(
    leaf: Ints, gradient: Floats, batches: Iterable[Pairs], scores: Floats, slope: float, l2: float
) -> Floats:
    """One Newton step for all leaves together: a pair resists only if its ends move apart."""
    size = leaf.max() + 1
    links = np.zeros((size, size))
    for better, worse, weight in batches:
        wrong = sigmoid(slope * (scores[worse] - scores[better]))
        curvature = slope**2 * weight * wrong * (1 - wrong)
        between = leaf[better] * size + leaf[worse]
        links += np.bincount(between, curvature, size * size).reshape(size, size)
    links += links.T
    hessian = np.diag(links.sum(axis=1)) - links
    # Raising every leaf alike changes no pair, so without a ridge the system is singular.
    ridge = max(l2, 1e-6 * links.sum() / size, 1e-300)
    return np.linalg.solve(hessian + ridge * np.eye(size), -np.bincount(leaf, gradient))
