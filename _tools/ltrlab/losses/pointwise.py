"""Pointwise losses: each term reads one item."""

from dataclasses import dataclass

from ltrlab import textbook
from ltrlab.core.arrays import Floats, Seed
from ltrlab.core.checks import check_at_most
from ltrlab.core.options import check_number
from ltrlab.core.slates import group
from ltrlab.losses.base import Loss, as_slate
from ltrlab.losses.bound import Bound, Derivatives, LabelledSlates


@dataclass(frozen=True)
class SquaredError(Loss):
    """½ Σ (s − y)²: the score is a prediction of the label.

    Example:
        >>> SquaredError().value([2, 0], [1, 1])
        1.0
    """

    pointwise = True

    def slate_value(
        self, labels: Floats, scores: Floats, *, weights: Floats | None = None, rng: Seed = None
    ) -> float:
        return textbook.squared_error(*as_slate(labels, scores, weights))

    def slate_gradients(
        self, labels: Floats, scores: Floats, *, weights: Floats | None = None, rng: Seed = None
    ) -> Derivatives:
        y, s, w = as_slate(labels, scores, weights)
        return w * textbook.squared_error_gradients(y, s), w.copy()

    def expected_labels(self, scores: Floats, top: float) -> Floats:
        return scores.clip(0, top)

    def _all_at_once(self, rows: LabelledSlates) -> Bound:
        return _as_one_slate(self, rows)


@dataclass(frozen=True)
class BCE(Loss):
    """Binary cross-entropy, −Σ y log σ(s) + (1 − y) log(1 − σ(s)): the score is a logit.

    Args:
        max_grade: labels are divided by it, and must then lie in [0, 1]; default 1.

    Example:
        >>> round(BCE().value([1], [-3]), 3)
        3.049
    """

    max_grade: float = 1
    pointwise = needs_grades = True

    def __post_init__(self) -> None:
        check_number("max_grade", self.max_grade)

    def slate_value(
        self, labels: Floats, scores: Floats, *, weights: Floats | None = None, rng: Seed = None
    ) -> float:
        y, s, w = as_slate(labels, scores, weights)
        return textbook.bce_loss(self._targets(y), s, w)

    def slate_gradients(
        self, labels: Floats, scores: Floats, *, weights: Floats | None = None, rng: Seed = None
    ) -> Derivatives:
        y, s, w = as_slate(labels, scores, weights)
        targets = self._targets(y)
        return w * textbook.bce_gradients(targets, s), w * textbook.bce_hessians(targets, s)

    def expected_labels(self, scores: Floats, top: float) -> Floats:
        return self.max_grade * textbook.sigmoid(scores)

    def _targets(self, labels: Floats) -> Floats:
        advice = "BCE needs targets in [0, 1]; BCE(max_grade=…) divides grades by the top one"
        check_at_most(labels, self.max_grade, advice)
        return labels / self.max_grade

    def _all_at_once(self, rows: LabelledSlates) -> Bound:
        return _as_one_slate(self, rows)


def _as_one_slate(loss: Loss, rows: LabelledSlates) -> Bound:
    """Slates mean nothing to a pointwise loss, so one call of its formula does for all rows."""
    return Bound(loss, rows._replace(slates=group(None, len(rows.labels))))
