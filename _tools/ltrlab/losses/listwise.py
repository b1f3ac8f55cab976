"""The softmax losses: each term reads a whole slate."""

from dataclasses import dataclass

import numpy as np

from ltrlab import textbook
from ltrlab.core.arrays import Floats, Seed
from ltrlab.losses.base import Loss, as_slate
from ltrlab.losses.bound import Bound, Derivatives, LabelledSlates


@dataclass(frozen=True)
class Softmax(Loss):
    """−Σ y log softmax(s) over each slate: ListNet's top-one loss (Cao et al., 2007).

    A row's weight multiplies its label.

    Example:
        >>> round(Softmax().value([2, 0, 1, 0], [0.1, 0.5, -0.3, 0.2]), 4)
        4.753
    """

    shift_invariant = needs_grades = True

    def slate_value(
        self, labels: Floats, scores: Floats, *, weights: Floats | None = None, rng: Seed = None
    ) -> float:
        y, s, w = as_slate(labels, scores, weights)
        return textbook.softmax_loss(w * y, s)

    def slate_gradients(
        self, labels: Floats, scores: Floats, *, weights: Floats | None = None, rng: Seed = None
    ) -> Derivatives:
        y, s, w = as_slate(labels, scores, weights)
        return textbook.softmax_gradients(w * y, s), textbook.softmax_hessians(w * y, s)

    def _all_at_once(self, rows: LabelledSlates) -> Bound:
        return _BoundSoftmax(self, rows)


@dataclass(frozen=True)
class ListCE(Loss):
    """−Σ y log(σ(s) / Σ σ(s)): a listwise term that agrees with BCE (Bai et al., 2023).

    It is the softmax loss of log σ(s). Add it to `BCE`; alone, it is not convex.

    Example:
        >>> round(ListCE().value([1, 0], [0, 0]), 4)
        0.6931
    """

    sets_level = False
    needs_grades = True

    def slate_value(
        self, labels: Floats, scores: Floats, *, weights: Floats | None = None, rng: Seed = None
    ) -> float:
        y, s, w = as_slate(labels, scores, weights)
        return textbook.list_ce_loss(w * y, s)

    def slate_gradients(
        self, labels: Floats, scores: Floats, *, weights: Floats | None = None, rng: Seed = None
    ) -> Derivatives:
        y, s, w = as_slate(labels, scores, weights)
        return textbook.list_ce_gradients(w * y, s), textbook.list_ce_hessians(w * y, s)

    def _all_at_once(self, rows: LabelledSlates) -> Bound:
        return _BoundListCE(self, rows)


class _BoundSoftmax(Bound):
    def __init__(self, loss: Loss, rows: LabelledSlates) -> None:
        self.slates, self.choices = rows.slates, rows.weights * rows.labels
        self.totals = self.slates.repeat(self.slates.sum(self.choices))

    def value(self, scores: Floats, rng: Seed) -> float:
        lowered = self.slates.below_top(scores)
        log_share = lowered - self.slates.repeat(np.log(self.slates.sum(np.exp(lowered))))
        return float(-np.sum(self.choices * log_share))

    def gradients(self, scores: Floats, rng: Seed) -> Derivatives:
        share = np.exp(self.slates.below_top(scores))
        share /= self.slates.repeat(self.slates.sum(share))
        expected = self.totals * share
        return expected - self.choices, expected * (1 - share)


class _BoundListCE(_BoundSoftmax):
    def value(self, scores: Floats, rng: Seed) -> float:
        return super().value(textbook.log_sigmoid(scores), rng)

    def gradients(self, scores: Floats, rng: Seed) -> Derivatives:
        gradient, hessian = super().gradients(textbook.log_sigmoid(scores), rng)
        slope = textbook.sigmoid(-scores)  # of log σ(s), for the chain rule
        return gradient * slope, hessian * slope**2 - gradient * slope * (1 - slope)
