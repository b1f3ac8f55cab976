"""ApproxNDCG: the metric itself, made smooth."""

from dataclasses import dataclass

import numpy as np

from ltrlab import textbook
from ltrlab.core.arrays import Floats, Ints, Seed
from ltrlab.core.options import check_number
from ltrlab.core.ordering import best_first
from ltrlab.losses.all_pairs import check_pair_count
from ltrlab.losses.base import Loss, as_slate, slate_weight
from ltrlab.losses.bound import Bound, Derivatives, LabelledSlates
from ltrlab.losses.pairs import check_matrix_fits
from ltrlab.metrics.gains import gains


@dataclass(frozen=True)
class ApproxNDCG(Loss):
    """−NDCG, with each rank replaced by 1 + Σ σ((sⱼ − sᵢ) / T) over the others (Qin et al., 2010).

    It is not convex, so a constant stands in for the Hessian: 1 / (100 n T²) on each row of a slate
    of n items, unless none is relevant. A slate weighs the mean of its row weights, taken in
    proportion to the labels.

    Args:
        temperature: T; default 1. The lower it is, the closer the loss follows NDCG's steps.

    Example:
        >>> round(ApproxNDCG().value([2, 0, 1, 0], [0.1, 0.5, -0.3, 0.2]), 4)
        -0.5945
    """

    temperature: float = 1.0
    shift_invariant = needs_grades = True

    def __post_init__(self) -> None:
        check_number("temperature", self.temperature)

    def slate_value(
        self, labels: Floats, scores: Floats, *, weights: Floats | None = None, rng: Seed = None
    ) -> float:
        y, s, w = as_slate(labels, scores, weights)
        return self._weight(y, w) * textbook.approx_ndcg_loss(y, s, self.temperature)

    def slate_gradients(
        self, labels: Floats, scores: Floats, *, weights: Floats | None = None, rng: Seed = None
    ) -> Derivatives:
        y, s, w = as_slate(labels, scores, weights)
        weight, sizes = self._weight(y, w), np.full(len(y), len(y))
        gradient = textbook.approx_ndcg_gradients(y, s, self.temperature)
        return weight * gradient, weight * self._stand_in(sizes)

    def _weight(self, labels: Floats, weights: Floats) -> float:
        check_matrix_fits(self, len(labels))
        return slate_weight(labels, weights) * gains(labels).any()

    def _stand_in(self, sizes: Ints) -> Floats:
        return 1 / (100 * sizes * self.temperature**2)

    def _all_at_once(self, rows: LabelledSlates) -> Bound:
        return _BoundApproxNDCG(self, rows)


class _BoundApproxNDCG(Bound):
    def __init__(self, loss: ApproxNDCG, rows: LabelledSlates) -> None:
        self.slates = slates = rows.slates
        check_pair_count(slates.sizes.max(), slates.sizes.max())
        self.temperature, gain = loss.temperature, gains(rows.labels)
        ideal = slates.sum(gain[best_first(gain, slates.starts)] * textbook.discount(slates.ranks))
        weights = rows.slate_weights() * (ideal > 0)
        self.gains = gain * slates.repeat(weights / np.where(ideal > 0, ideal, 1))
        self.hessian = slates.repeat(weights * loss._stand_in(slates.sizes))
        self.nanoseconds = 2 * int(slates.repeat(slates.sizes)[gain > 0].sum())

    def value(self, scores: Floats, rng: Seed) -> float:
        return float(self._terms_and_gradient(scores)[0].sum())

    def gradients(self, scores: Floats, rng: Seed) -> Derivatives:
        return self._terms_and_gradient(scores)[1] / self.temperature, self.hessian.copy()

    def _terms_and_gradient(self, scores: Floats) -> Floats:
        from ltrlab.core.team import team_for
        from ltrlab.losses.list_kernels import fill_approx_ndcg

        scaled, out = self.slates.below_top(scores) / self.temperature, np.zeros((2, len(scores)))
        arguments = self.slates.starts, self.gains, np.exp(scaled), scaled, *out
        fill_approx_ndcg(team_for(self.nanoseconds), 0, len(self.slates), *arguments)
        return out
