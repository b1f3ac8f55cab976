"""Pointwise losses: each term reads one item."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit as sigmoid
from scipy.special import log_expit as log_sigmoid

from ltrlab.core.arrays import Floats
from ltrlab.core.checks import check_at_most
from ltrlab.core.options import check_number
from ltrlab.core.scored import Scored
from ltrlab.losses.base import Derivatives, Loss


@dataclass(frozen=True)
class SquaredError(Loss):
    """½ Σ (s − y)²: the score is a prediction of the label.

    Example:
        >>> SquaredError().value([2, 0], [1, 1])
        1.0
    """

    def grouped_value(self, rows: Scored, rng: np.random.Generator) -> float:
        return np.sum(rows.weights * (rows.scores - rows.labels) ** 2) / 2

    def grouped_gradients(self, rows: Scored, rng: np.random.Generator) -> Derivatives:
        return rows.weights * (rows.scores - rows.labels), rows.weights.copy()

    def expected_labels(self, scores: Floats, top: float) -> Floats:
        return scores.clip(0, top)


def cross_entropy(targets: Floats, logits: Floats) -> Floats:
    """−y log σ(s) − (1 − y) log(1 − σ(s)) for each row. Note that 1 − σ(s) = σ(−s)."""
    return -targets * log_sigmoid(logits) - (1 - targets) * log_sigmoid(-logits)


def cross_entropy_gradients(targets: Floats, logits: Floats) -> Derivatives:
    probability = sigmoid(logits)
    return probability - targets, probability * (1 - probability)


@dataclass(frozen=True)
class BCE(Loss):
    """Binary cross-entropy, −Σ y log σ(s) + (1 − y) log(1 − σ(s)): the score is a logit.

    Args:
        max_grade: labels are divided by it, and must then lie in [0, 1].

    Example:
        >>> round(BCE().value([1], [-3]), 3)
        3.049
    """

    max_grade: float = 1

    def __post_init__(self) -> None:
        check_number("max_grade", self.max_grade)

    def targets(self, labels: Floats) -> Floats:
        advice = "BCE needs targets in [0, 1]; BCE(max_grade=…) divides grades by the top one"
        check_at_most(labels, self.max_grade, advice)
        return labels / self.max_grade

    def expected_labels(self, scores: Floats, top: float) -> Floats:
        return self.max_grade * sigmoid(scores)

    def grouped_value(self, rows: Scored, rng: np.random.Generator) -> float:
        return np.sum(rows.weights * cross_entropy(self.targets(rows.labels), rows.scores))

    def grouped_gradients(self, rows: Scored, rng: np.random.Generator) -> Derivatives:
        gradient, hessian = cross_entropy_gradients(self.targets(rows.labels), rows.scores)
        return rows.weights * gradient, rows.weights * hessian
