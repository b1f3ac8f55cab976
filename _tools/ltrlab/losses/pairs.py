"""The logistic loss on weighted pairs. Its members differ only in the weights."""

from collections.abc import Iterator
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from ltrlab import textbook
from ltrlab.core.arrays import Floats, Ids, Ints, Seed
from ltrlab.core.slates import Slates
from ltrlab.losses.base import Loss, as_slate
from ltrlab.losses.bound import Bound, Derivatives, LabelledSlates, seeded

MOST_LISTED_PAIRS = 50_000_000
LONGEST_MATRIX = 5_000  # items; a matrix of their pairs takes 200 MB, and a formula needs several


class Pairs(NamedTuple):
    """Row `better[p]` should score above row `worse[p]`, and that matters by `weight[p]`."""

    better: Ints
    worse: Ints
    weight: Floats

    @staticmethod
    def empty(count: int) -> "Pairs":
        return Pairs(np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count))


class PairLoss(Loss):
    """−Σ weight × log σ(sᵢ − sⱼ) over a slate's pairs. A subclass defines `pair_weights` alone.

    The gradient and the Hessian hold the weights still, as LambdaRank does.

    Example:
        >>> class ByGradeGap(PairLoss):
        ...     def pair_weights(self, labels, scores):
        ...         return np.maximum(labels[:, None] - labels[None, :], 0)
        >>> ByGradeGap().gradients([3, 0], [0, 0])[0].tolist()
        [-1.5, 1.5]
    """

    shift_invariant = lists_pairs = True

    @property
    def slope(self) -> float:
        """The factor a on every difference of scores."""
        return 1.0

    @property
    def smooth(self) -> bool:
        return False  # the weights may depend on the scores

    def pair_weights(self, labels: Floats, scores: Floats) -> Floats:
        """One slate's matrix: [i, j], 0 or more, is how much it matters that i outscores j.

        It may also take the keyword `rng`. Row weights are applied to it afterwards.
        """
        raise NotImplementedError(f"{type(self).__name__} must define pair_weights(labels, scores)")

    def slate_value(
        self, labels: Floats, scores: Floats, *, weights: Floats | None = None, rng: Seed = None
    ) -> float:
        y, s, w = as_slate(labels, scores, weights)
        return textbook.pair_loss(self._final_weights(y, s, w, rng), s, self.slope)

    def slate_gradients(
        self, labels: Floats, scores: Floats, *, weights: Floats | None = None, rng: Seed = None
    ) -> Derivatives:
        y, s, w = as_slate(labels, scores, weights)
        matrix, a = self._final_weights(y, s, w, rng), self.slope
        return textbook.pair_gradients(matrix, s, a), textbook.pair_hessians(matrix, s, a)

    def pairs(
        self,
        labels: ArrayLike,
        scores: ArrayLike,
        qid: Ids | Slates | None = None,
        *,
        weights: ArrayLike | None = None,
        rng: Seed = None,
    ) -> Pairs:
        """Each pair with weight, once: arrays `better` and `worse` of row numbers, and `weight`.

        The arguments are those of `gradients`.
        """
        slates, grades, values, row_weights = self._checked(labels, scores, qid, weights)
        bound = cast(BoundPairs, self.bind(slates, grades, row_weights, once=True))
        batches, count = [Pairs.empty(0)], 0
        for batch in bound.batches(values, rng):
            batches.append(batch)
            count += len(batch.weight)
            if count > MOST_LISTED_PAIRS:
                raise ValueError(f"over {MOST_LISTED_PAIRS:,} pairs to list; pass fewer slates")
        better, worse, weight = map(np.concatenate, zip(*batches))
        n_rows, kept = slates.n_rows, weight > 0
        own_row = slates.gather(np.arange(n_rows))
        codes = own_row[better[kept]] * n_rows + own_row[worse[kept]]
        distinct, which = np.unique(codes, return_inverse=True)
        merged = np.bincount(which, weight[kept]).astype(float)
        return Pairs(distinct // n_rows, distinct % n_rows, merged)

    def _final_weights(self, labels: Floats, scores: Floats, weights: Floats, rng: Seed) -> Floats:
        """`pair_weights`, checked, with each pair scaled by its preferred row's weight."""
        check_matrix_fits(self, len(labels))
        matrix = np.asarray(seeded(self.pair_weights, rng)(labels.copy(), scores.copy()), float)
        if matrix.shape != (len(labels),) * 2 or not 0 <= matrix.min() <= matrix.max() < np.inf:
            raise ValueError(
                f"{type(self).__name__}.pair_weights must return a {len(labels)} × {len(labels)} "
                f"matrix of finite numbers, 0 or more, but did not for the labels {labels}"
            )
        weighted = weights[:, None] * matrix
        np.fill_diagonal(weighted, 0)  # no item outscores itself
        return weighted

    def _slate_by_slate(self, rows: LabelledSlates) -> Bound:
        return BoundPairs(self, rows)


class BoundPairs(Bound):
    """A bound loss that can also list its pairs."""

    loss: PairLoss

    def batches(self, scores: Floats, rng: Seed) -> Iterator[Pairs]:
        """All the pairs, a part at a time. A pair may come more than once."""
        slates, labels, weights = self.rows
        rng = np.random.default_rng(rng)
        for at in slates:
            matrix = self.loss._final_weights(labels[at], scores[at], weights[at], rng)
            better, worse = matrix.nonzero()
            yield Pairs(at.start + better, at.start + worse, matrix[better, worse])

    def pair_hessians(self, scores: Floats, rng: Seed) -> Iterator[tuple[Ints, Ints, Floats]]:
        a = self.loss.slope
        for better, worse, weight in self.batches(scores, rng):
            wrong = textbook.sigmoid(a * (scores[worse] - scores[better]))
            yield better, worse, a**2 * weight * wrong * (1 - wrong)


def check_matrix_fits(loss: Loss, n_items: int) -> None:
    if n_items > LONGEST_MATRIX:
        raise ValueError(
            f"a slate of {n_items:,} items is too long for the matrix of pairs that "
            f"{type(loss).__name__} makes, which takes {LONGEST_MATRIX:,}; check qid, or split it"
        )
