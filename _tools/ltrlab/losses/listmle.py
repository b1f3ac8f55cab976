"""ListMLE: the likelihood of the labels' whole order."""

from dataclasses import dataclass

import numpy as np

from ltrlab import textbook
from ltrlab.core.arrays import Floats, Seed
from ltrlab.core.ordering import best_first
from ltrlab.losses.base import Loss, as_slate, slate_weight
from ltrlab.losses.bound import Bound, Derivatives, LabelledSlates


@dataclass(frozen=True)
class ListMLE(Loss):
    """−log of the Plackett–Luce probability of the labels' order (Xia et al., 2008).

    Equal labels are put in a random order, afresh at every call. The Hessian is the true diagonal
    for that order. A slate weighs the mean of its row weights, taken in proportion to the labels.

    Example:
        >>> round(ListMLE().value([3, 0, 2, 1], [0.1, 0.5, -0.3, 0.2]), 4)
        3.8893
    """

    smooth = False
    shift_invariant = needs_grades = True

    def slate_value(
        self, labels: Floats, scores: Floats, *, weights: Floats | None = None, rng: Seed = None
    ) -> float:
        y, s, w = as_slate(labels, scores, weights)
        order = textbook.label_order(y, np.random.default_rng(rng))
        return slate_weight(y, w) * textbook.list_mle_loss(order, s)

    def slate_gradients(
        self, labels: Floats, scores: Floats, *, weights: Floats | None = None, rng: Seed = None
    ) -> Derivatives:
        y, s, w = as_slate(labels, scores, weights)
        order, weight = textbook.label_order(y, np.random.default_rng(rng)), slate_weight(y, w)
        gradient = textbook.list_mle_gradients(order, s)
        return weight * gradient, weight * textbook.list_mle_hessians(order, s)

    def _all_at_once(self, rows: LabelledSlates) -> Bound:
        return _BoundListMLE(rows)


class _BoundListMLE(Bound):
    def __init__(self, rows: LabelledSlates) -> None:
        self.starts, self.weights = rows.slates.starts, rows.slates.repeat(rows.slate_weights())
        self.levels = np.unique(rows.labels, return_inverse=True)[1]  # a whole step apart

    def value(self, scores: Floats, rng: Seed) -> float:
        return float(self._terms_and_derivatives(scores, rng)[0].sum())

    def gradients(self, scores: Floats, rng: Seed) -> Derivatives:
        _, gradient, hessian = self._terms_and_derivatives(scores, rng)
        return gradient, hessian

    def _terms_and_derivatives(self, scores: Floats, rng: Seed) -> Floats:
        from ltrlab.core.team import team_for
        from ltrlab.losses.list_kernels import fill_list_mle

        shaken = self.levels - np.random.default_rng(rng).random(len(scores))
        out = np.empty((3, len(scores)))
        arguments = self.starts, best_first(shaken, self.starts), scores, *out
        fill_list_mle(team_for(15 * len(scores)), 0, len(self.starts) - 1, *arguments)
        out *= self.weights
        return out
