"""The contract that every loss keeps, and sums of losses."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit as sigmoid

from ltrlab.core.arrays import Floats, Ids, Ints, Seed
from ltrlab.core.options import check_number
from ltrlab.core.scored import Scored, check_scored
from ltrlab.core.slates import Slates

Derivatives = tuple[Floats, Floats]


class Loss:
    """A loss gives its value, and a gradient and a diagonal Hessian for each row.

    To write your own, subclass it and define `slate_value` and `slate_gradients` in plain NumPy.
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
        """False if the value has kinks, or jumps as the loss reweighs itself from the order."""
        return True

    @property
    def sets_level(self) -> bool:
        """False if the loss has no opinion on how high the scores are, only on their order."""
        return True

    @property
    def level_drifts(self) -> bool:
        """True if a part of the loss sets the level while another is blind to it."""
        return False

    @property
    def lists_pairs(self) -> bool:
        """True if the loss is logistic in weighted pairs, and can list them."""
        return False

    def bind(self, slates: Slates, labels: Floats, weights: Floats) -> "Bound":
        """The loss on checked rows that lie slate by slate, as a function of their scores."""
        return Bound(self, slates, labels, weights)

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
        rows = check_scored(labels, scores, qid, weights)
        return float(self.grouped_value(rows, np.random.default_rng(rng)))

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
            labels: each row's relevance, 0 or more.
            scores: each row's score.
            qid: each row's slate id. Without it, all rows are one slate.
            weights: how much each row's label counts. A pair takes its preferred row's weight.
            rng: a seed or a generator, for a loss that draws noise.
        """
        rows = check_scored(labels, scores, qid, weights)
        gradient, hessian = self.grouped_gradients(rows, np.random.default_rng(rng))
        return rows.slates.scatter(gradient), rows.slates.scatter(hessian)

    def expected_labels(self, scores: Floats, top: float) -> Floats:
        """Scores read as predictions of labels that reach `top`; unless overridden, as logits."""
        return top * sigmoid(scores)

    def slate_value(self, labels: Floats, scores: Floats) -> float:
        """The loss of one slate."""
        raise NotImplementedError(f"{type(self).__name__} must define slate_value(labels, scores)")

    def slate_gradients(self, labels: Floats, scores: Floats) -> Derivatives:
        """The gradient and the diagonal Hessian on one slate."""
        name = type(self).__name__
        raise NotImplementedError(f"{name} must define slate_gradients(labels, scores)")

    def grouped_value(self, rows: Scored, rng: np.random.Generator) -> float:
        """All slates at once. The built-in losses override this and `grouped_gradients`."""
        self._refuse_weights(rows)
        return sum(self.slate_value(*_own_copies(rows, at)) for at in rows.slates)

    def grouped_gradients(self, rows: Scored, rng: np.random.Generator) -> Derivatives:
        self._refuse_weights(rows)
        gradient, hessian = np.empty_like(rows.scores), np.empty_like(rows.scores)
        for at in rows.slates:
            derivatives = self.slate_gradients(*_own_copies(rows, at))
            if not isinstance(derivatives, tuple | list) or len(derivatives) != 2:
                raise ValueError("slate_gradients must return two arrays: (gradient, hessian)")
            gradient[at], hessian[at] = derivatives
        return gradient, hessian

    def _refuse_weights(self, rows: Scored) -> None:
        if (rows.weights != 1).any():
            raise ValueError(
                f"{type(self).__name__} does not say what row weights mean; leave them out, or "
                "override grouped_value and grouped_gradients, which receive them"
            )

    def __add__(self, other: "Loss") -> "Loss":
        return Sum(((1.0, self), (1.0, other))) if isinstance(other, Loss) else NotImplemented

    def __mul__(self, factor: float) -> "Loss":
        check_number("a loss's factor", factor, zero=True)
        return Sum(((factor, self),))

    __rmul__ = __mul__


class Bound:
    """A loss on fixed rows, as a function of their scores."""

    def __init__(self, loss: Loss, slates: Slates, labels: Floats, weights: Floats) -> None:
        self.loss, self.rows = loss, Scored(slates, labels, labels, weights)

    def value(self, scores: Floats, rng: Seed) -> float:
        rows = self.rows._replace(scores=scores)
        return self.loss.grouped_value(rows, np.random.default_rng(rng))

    def gradients(self, scores: Floats, rng: Seed) -> Derivatives:
        rows = self.rows._replace(scores=scores)
        return self.loss.grouped_gradients(rows, np.random.default_rng(rng))

    def pair_hessians(self, scores: Floats, rng: Seed) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Batches of (better row, worse row, the pair's Hessian), if the loss `lists_pairs`."""
        loss: Any = self.loss
        rows = self.rows._replace(scores=scores)
        for better, worse, weight in loss.pair_batches(rows, np.random.default_rng(rng)):
            wrong = sigmoid(loss.slope * (scores[worse] - scores[better]))
            yield better, worse, loss.slope**2 * weight * wrong * (1 - wrong)


def check_loss(loss: object) -> None:
    if not isinstance(loss, Loss):
        raise ValueError(f"loss={loss!r} is not a loss; pass one such as LambdaRank()")


def _own_copies(rows: Scored, at: slice) -> tuple[Floats, Floats]:
    """A slate's labels and scores, which a reader's loss is then free to overwrite."""
    return rows.labels[at].copy(), rows.scores[at].copy()


@dataclass(frozen=True)
class Sum(Loss):
    """Several losses on the same scores, each times its factor."""

    terms: tuple[tuple[float, Loss], ...]

    @property
    def smooth(self) -> bool:
        return all(loss.smooth for _, loss in self.terms)

    @property
    def sets_level(self) -> bool:
        return any(loss.sets_level for factor, loss in self.terms if factor > 0)

    @property
    def level_drifts(self) -> bool:
        return self.sets_level

    def expected_labels(self, scores: Floats, top: float) -> Floats:
        _, leading = max(self.terms, key=lambda term: term[1].sets_level)
        return leading.expected_labels(scores, top)

    def grouped_value(self, rows: Scored, rng: np.random.Generator) -> float:
        return sum(factor * loss.grouped_value(rows, rng) for factor, loss in self.terms)

    def grouped_gradients(self, rows: Scored, rng: np.random.Generator) -> Derivatives:
        parts = [
            factor * np.array(loss.grouped_gradients(rows, rng)) for factor, loss in self.terms
        ]
        gradient, hessian = np.sum(parts, axis=0)
        return gradient, hessian
