"""Listwise losses: each term reads a whole slate."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.special import expit as sigmoid
from scipy.special import log_expit as log_sigmoid

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.scored import Scored
from ltrlab.losses.base import Derivatives, Loss


@njit(cache=True)
def softmax(scores: Floats) -> Floats:
    """Each item's share of e^s. Subtracting the top score changes no share, and stops overflow."""
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()


@njit(cache=True)
def softmax_gradients(labels: Floats, scores: Floats) -> Derivatives:
    """Gradient and diagonal Hessian of −Σ yᵢ log softmax(s)ᵢ on one slate."""
    share, choices = softmax(scores), labels.sum()
    return choices * share - labels, choices * share * (1 - share)


@njit(cache=True)
def _over_slates(labels: Floats, scores: Floats, starts: Ints) -> Derivatives:
    gradient, hessian = np.empty_like(scores), np.empty_like(scores)
    for slate in range(len(starts) - 1):
        start, stop = starts[slate], starts[slate + 1]
        first, second = softmax_gradients(labels[start:stop], scores[start:stop])
        for item in range(stop - start):  # compiles far quicker than assigning to a slice
            gradient[start + item], hessian[start + item] = first[item], second[item]
    return gradient, hessian


@dataclass(frozen=True)
class Softmax(Loss):
    """−Σ y log softmax(s) over each slate: ListNet's top-one loss (Cao et al., 2007).

    Example:
        >>> round(Softmax().value([2, 0, 1, 0], [0.1, 0.5, -0.3, 0.2]), 4)
        4.753
    """

    @property
    def sets_level(self) -> bool:
        return False

    def grouped_value(self, rows: Scored, rng: np.random.Generator) -> float:
        slates = rows.slates
        lowered = slates.below_top(rows.scores)
        log_share = lowered - slates.repeat(np.log(slates.sum(np.exp(lowered))))
        return -np.sum(rows.weights * rows.labels * log_share)

    def grouped_gradients(self, rows: Scored, rng: np.random.Generator) -> Derivatives:
        return _over_slates(rows.weights * rows.labels, rows.scores, rows.slates.starts)


@dataclass(frozen=True)
class ListCE(Loss):
    """−Σ y log(σ(s) / Σ σ(s)): a listwise term that agrees with BCE (Bai et al., 2023).

    It is the softmax loss of log σ(s). Add it to `BCE`; alone, it is not convex.

    Example:
        >>> round(ListCE().value([1, 0], [0, 0]), 4)
        0.6931
    """

    @property
    def sets_level(self) -> bool:
        return False

    def grouped_value(self, rows: Scored, rng: np.random.Generator) -> float:
        return Softmax().grouped_value(rows._replace(scores=log_sigmoid(rows.scores)), rng)

    def grouped_gradients(self, rows: Scored, rng: np.random.Generator) -> Derivatives:
        logged = rows._replace(scores=log_sigmoid(rows.scores))
        gradient, hessian = Softmax().grouped_gradients(logged, rng)
        slope = sigmoid(-rows.scores)  # of log σ(s), for the chain rule
        return gradient * slope, hessian * slope**2 - gradient * slope * (1 - slope)
