"""The contract that every loss keeps, and sums of losses."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ltrlab.core.arrays import Floats, Ids, Seed
from ltrlab.core.options import check_number
from ltrlab.core.scored import Scored, check_scored
from ltrlab.core.slates import Slates, group
from ltrlab.losses.bound import Bound, BoundSum, Derivatives, LabelledSlates
from ltrlab.textbook import sigmoid

FEW_ROWS = 100  # up to here, one call is answered from the formulas, and compiles nothing
FORMULAS = ("slate_value", "slate_gradients", "pair_weights", "slope", "draw_noise")


class Loss:
    """A loss gives its value, and a gradient and a diagonal Hessian for each row.

    To write your own, subclass it and define `slate_value` and `slate_gradients` in plain NumPy.
    Either may also take the keywords `weights` and `rng`; a loss that draws noise must take `rng`
    for a seed to repeat its results. A subclass of a built-in loss that overrides either is asked
    slate by slate, in training too. Try yours with `check_gradients`.
    Losses add up and scale: `BCE() + 0.5 * RankNet()` is a loss.

    Example:
        >>> class LogCosh(Loss):
        ...     def slate_value(self, labels, scores):
        ...         return np.log(np.cosh(scores - labels)).sum()
        ...     def slate_gradients(self, labels, scores):
        ...         return np.tanh(scores - labels), 1 / np.cosh(scores - labels) ** 2
        >>> LogCosh().gradients([1, 0, 2], [1, 1, 1], qid=["a", "b", "a"])[0].round(2).tolist()
        [0.0, 0.76, -0.76]
    """

    @property
    def smooth(self) -> bool:
        """Whether an optimiser may rely on the value: no kinks, no noise, no weights that jump.

        True unless overridden, or unless `slate_gradients` was overridden without `slate_value`.
        """
        return issubclass(self._home("slate_value"), self._home("slate_gradients"))

    @property
    def pointwise(self) -> bool:
        """Set it to True if each term reads one row. Clicks then need no weights to correct."""
        return False

    @property
    def shift_invariant(self) -> bool:
        """Set it to True if adding a constant to a slate's scores changes nothing."""
        return False

    @property
    def sets_level(self) -> bool:
        """Whether the loss says how high scores should be; by default, unless shift-invariant."""
        return not self.shift_invariant

    @property
    def needs_grades(self) -> bool:
        """Set it to True to refuse labels below 0, which a regression's targets may be."""
        return False

    @property
    def level_drifts(self) -> bool:
        """True for a sum that sets the level, as its ranking terms let boosted scores drift."""
        return False

    @property
    def lists_pairs(self) -> bool:
        """True if the loss is logistic in weighted pairs, and can list them."""
        return False

    def slate_value(
        self, labels: Floats, scores: Floats, *, weights: Floats | None = None, rng: Seed = None
    ) -> float:
        """The loss of one slate. The arguments are those of `slate_gradients`."""
        raise NotImplementedError(f"{type(self).__name__} must define slate_value(labels, scores)")

    def slate_gradients(
        self, labels: Floats, scores: Floats, *, weights: Floats | None = None, rng: Seed = None
    ) -> Derivatives:
        """The gradient and the diagonal Hessian on one slate.

        Args:
            labels: the slate's labels.
            scores: its scores.
            weights: its row weights; default all 1. A loss without this keyword refuses them.
            rng: the generator to draw any noise from, so that a seed repeats the result.
        """
        name = type(self).__name__
        raise NotImplementedError(f"{name} must define slate_gradients(labels, scores)")

    def value(
        self,
        labels: ArrayLike,
        scores: ArrayLike,
        qid: Ids | Slates | None = None,
        *,
        weights: ArrayLike | None = None,
        rng: Seed = None,
    ) -> float:
        """The loss, summed over all slates. The arguments are those of `gradients`."""
        slates, grades, values, row_weights = self._checked(labels, scores, qid, weights)
        return self.bind(slates, grades, row_weights, once=True).value(values, rng)

    def gradients(
        self,
        labels: ArrayLike,
        scores: ArrayLike,
        qid: Ids | Slates | None = None,
        *,
        weights: ArrayLike | None = None,
        rng: Seed = None,
    ) -> Derivatives:
        """The first and second derivative of the loss in each score, in the caller's order.

        Args:
            labels: each row's relevance; 0 or more, if the loss `needs_grades`.
            scores: each row's score.
            qid: each row's slate id. Without it, all rows are one slate.
            weights: how much each row's label counts. A pair takes its preferred row's weight.
            rng: a seed or a generator, for a loss that draws noise.
        """
        slates, grades, values, row_weights = self._checked(labels, scores, qid, weights)
        gradient, hessian = self.bind(slates, grades, row_weights, once=True).gradients(values, rng)
        return slates.scatter(gradient), slates.scatter(hessian)

    def expected_labels(self, scores: Floats, top: float) -> Floats:
        """Scores read as predictions of labels that reach `top`; unless overridden, as logits."""
        return top * sigmoid(scores)

    def bind(self, slates: Slates, labels: Floats, weights: Floats, *, once: bool = False) -> Bound:
        """The loss on checked rows that lie slate by slate, as a function of their scores.

        `once` says that it will be called too seldom to repay compiling for a few rows.
        """
        rows, home = LabelledSlates(slates, labels, weights), self._home("_all_at_once")
        overridden = any(not issubclass(home, self._home(name)) for name in FORMULAS)
        if overridden or (once and slates.n_rows <= FEW_ROWS):
            return self._slate_by_slate(rows)
        return self._all_at_once(rows)

    def _checked(self, *columns: Any) -> Scored:
        return check_scored(*columns, signed=not self.needs_grades)

    def _slate_by_slate(self, rows: LabelledSlates) -> Bound:
        return Bound(self, rows)

    def _all_at_once(self, rows: LabelledSlates) -> Bound:
        """A quicker way to the same numbers. It is used only with the `FORMULAS` of its class."""
        return self._slate_by_slate(rows)

    def _home(self, method: str) -> type:
        """The class whose definition of a method this loss uses."""
        return next((cls for cls in type(self).__mro__ if method in vars(cls)), object)

    def __add__(self, other: "Loss") -> "Loss":
        return Sum(((1.0, self), (1.0, other))) if isinstance(other, Loss) else NotImplemented

    def __mul__(self, factor: float) -> "Loss":
        check_number("a loss's factor", factor, zero=True)
        return Sum(((factor, self),))

    __rmul__ = __mul__


def check_loss(loss: object) -> None:
    if not isinstance(loss, Loss):
        raise ValueError(f"loss={loss!r} is not a loss; pass one such as LambdaRank()")


def as_slate(
    labels: ArrayLike, scores: ArrayLike, weights: ArrayLike | None = None
) -> tuple[Floats, Floats, Floats]:
    """A slate's labels, scores and row weights, as the arrays that the textbook takes."""
    grades, values = np.asarray(labels, float), np.asarray(scores, float)
    return grades, values, np.ones(len(grades)) if weights is None else np.asarray(weights, float)


def slate_weight(labels: Floats, weights: Floats) -> float:
    return LabelledSlates(group(None, len(labels)), labels, weights).slate_weights()[0]


@dataclass(frozen=True)
class Sum(Loss):
    """Several losses on the same scores, each times its factor."""

    terms: tuple[tuple[float, Loss], ...]

    @property
    def smooth(self) -> bool:
        return all(loss.smooth for _, loss in self.terms)

    @property
    def pointwise(self) -> bool:
        return all(loss.pointwise for factor, loss in self.terms if factor > 0)

    @property
    def shift_invariant(self) -> bool:
        return all(loss.shift_invariant for factor, loss in self.terms if factor > 0)

    @property
    def needs_grades(self) -> bool:
        return any(loss.needs_grades for _, loss in self.terms)

    @property
    def sets_level(self) -> bool:
        return any(loss.sets_level for factor, loss in self.terms if factor > 0)

    @property
    def level_drifts(self) -> bool:
        return self.sets_level

    def slate_value(
        self, labels: Floats, scores: Floats, *, weights: Floats | None = None, rng: Seed = None
    ) -> float:
        return self.value(labels, scores, weights=weights, rng=rng)

    def slate_gradients(
        self, labels: Floats, scores: Floats, *, weights: Floats | None = None, rng: Seed = None
    ) -> Derivatives:
        return self.gradients(labels, scores, weights=weights, rng=rng)

    def expected_labels(self, scores: Floats, top: float) -> Floats:
        _, leading = max(self.terms, key=lambda term: term[1].sets_level)
        return leading.expected_labels(scores, top)

    def bind(self, slates: Slates, labels: Floats, weights: Floats, *, once: bool = False) -> Bound:
        return BoundSum(
            [(factor, loss.bind(slates, labels, weights, once=once)) for factor, loss in self.terms]
        )
