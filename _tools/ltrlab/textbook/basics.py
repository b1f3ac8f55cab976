"""The few functions that every formula is made of."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]


def sigmoid(scores: Floats) -> Floats:
    """σ(s) = 1 / (1 + e^−s). The floor on s only keeps e^−s finite."""
    return 1 / (1 + np.exp(-np.maximum(scores, -700)))


def log_sigmoid(scores: Floats) -> Floats:
    """log σ(s) = −log(1 + e^−s), in a form that cannot overflow."""
    return np.minimum(scores, 0) - np.log1p(np.exp(-np.abs(scores)))


def best_first(scores: Floats) -> Ints:
    """The items' numbers, from the highest score to the lowest. Ties keep their order."""
    return np.argsort(-1.0 * scores, kind="stable")


def ranks(scores: Floats) -> Ints:
    """Each item's rank r, with 1 for the highest score."""
    return np.argsort(best_first(scores)) + 1


def differences(values: NDArray) -> Floats:
    """A matrix whose entry [i, j] is values[i] − values[j]."""
    return values[:, None].astype(float) - values[None, :]


def gain(labels: Floats) -> Floats:
    """G(y) = 2^y − 1."""
    return np.exp2(np.float64(1) * labels) - 1


def discount(ranks: NDArray) -> Floats:
    """D(r) = 1 / log₂(1 + r)."""
    return 1 / np.log2(1 + ranks)
