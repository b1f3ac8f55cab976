"""The hinge on every pair of unequal labels: RankSVM's loss."""

from dataclasses import dataclass

from ltrlab import textbook
from ltrlab.core.arrays import Floats, Seed
from ltrlab.losses.all_pairs import BoundAllPairs
from ltrlab.losses.base import Loss, as_slate
from ltrlab.losses.bound import Bound, Derivatives, LabelledSlates
from ltrlab.losses.pair_rules import Rules, Weighting
from ltrlab.losses.pairs import check_matrix_fits


@dataclass(frozen=True)
class Hinge(Loss):
    """Σ max(0, 1 − (sᵢ − sⱼ)) over the pairs of a slate with yᵢ > yⱼ (Herbrich et al., 2000).

    It has no curvature. The number of pairs that an item is in, by weight, stands in for its
    Hessian, so that a Newton step moves a score by one margin at most.

    Example:
        >>> Hinge().value([1, 0, 0], [2, 1.5, 0])
        0.5
    """

    smooth = False
    shift_invariant = needs_grades = True

    def slate_value(
        self, labels: Floats, scores: Floats, *, weights: Floats | None = None, rng: Seed = None
    ) -> float:
        y, s, w = as_slate(labels, scores, weights)
        return textbook.hinge_loss(self._preferences(y, w), s)

    def slate_gradients(
        self, labels: Floats, scores: Floats, *, weights: Floats | None = None, rng: Seed = None
    ) -> Derivatives:
        y, s, w = as_slate(labels, scores, weights)
        matrix = self._preferences(y, w)
        return textbook.hinge_gradients(matrix, s), matrix.sum(axis=1) + matrix.sum(axis=0)

    def _preferences(self, labels: Floats, weights: Floats) -> Floats:
        check_matrix_fits(self, len(labels))
        return weights[:, None] * textbook.preferences(labels)

    def _all_at_once(self, rows: LabelledSlates) -> Bound:
        return BoundAllPairs(self, rows, rows.labels, Rules(int(Weighting.EQUAL), hinge=True))
