"""A linear scorer for any loss."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ltrlab.core.arrays import Floats, Ids, Seed
from ltrlab.core.checks import LARGEST
from ltrlab.core.options import check_number
from ltrlab.losses.base import Loss
from ltrlab.losses.ranknet import RankNet
from ltrlab.models.base import Ranker
from ltrlab.models.objective import Objective
from ltrlab.models.optimisers import adam, lbfgs
from ltrlab.models.scaling import Fence, find_fences, flag_strays, standardise, within_slates


def dot(features: Floats, coefficients: Floats) -> Floats:
    """`features @ coefficients`, but equal rows get equal scores; BLAS does not promise it."""
    return np.einsum("ij,j->i", features, coefficients)


class LinearRanker(Ranker):
    """s = features · `coef_` + `intercept_`, fitted to any loss.

    A smooth loss is minimised by L-BFGS. One that reweighs itself from the current order, such as
    LambdaRank or YetiRank, is followed downhill by 150 steps of Adam.

    A stray value, far beyond the rest of its column as 9999 for "unknown" is, does not bend the
    line: it counts as the column's last ordinary value, plus an effect of its own that is learnt.

    Args:
        loss: default `RankNet()`.
        l2: the penalty on standardised coefficients, in rows: it holds them at zero as firmly as
            this many average rows would.
        random_state: seeds the shuffle, and the noise of a loss that draws any.

    Attributes:
        coef_: each feature's slope, in its own units.
        intercept_: the score where every feature is 0.
        fences_: the columns in which `fit` met strays, and where they begin. Mostly empty.
        stray_coef_: for each fence, what a value past it adds to the score.

    Example:
        >>> ranker = LinearRanker().fit([[0], [1], [2]], [0, 1, 2], qid=["a", "a", "a"])
        >>> bool(ranker.coef_[0] > 0)
        True
    """

    default_loss = RankNet()
    fences_: tuple[Fence, ...] = ()

    def __init__(
        self, loss: Loss | None = None, *, l2: float = 1.0, random_state: Seed = 0
    ) -> None:
        self.loss = loss
        self.l2 = l2
        self.random_state = random_state

    def fit(
        self,
        features: ArrayLike,
        labels: ArrayLike,
        qid: Ids | None,
        *,
        weights: ArrayLike | None = None,
    ) -> Self:
        """Fit to rows grouped by `qid`; `weights` go to the loss."""
        check_number("l2", self.l2, zero=True)
        rng = np.random.default_rng(self.random_state)
        loss = self.default_loss if self.loss is None else self.loss
        matrix, order, objective = self._training_set(loss, features, labels, qid, weights, rng)
        self.fences_ = find_fences(matrix)
        inputs = flag_strays(matrix[order], self.fences_)
        centre = inputs.mean(axis=0)
        if _sees_differences_only(objective):
            inputs = within_slates(inputs, objective.slates)
        standard, _, spread = standardise(inputs)
        row_hessian, unit = objective.units(rng)
        curvature = row_hessian * len(standard)
        penalty = np.r_[np.full(len(spread), self.l2 / len(standard)), 0]  # the intercept is free

        def scores(w: Floats) -> Floats:
            return unit * (dot(standard, w[:-1]) + w[-1])

        def value(w: Floats) -> float:
            own = objective.value(scores(w), rng) / (curvature * unit**2)
            return own + np.sum(penalty * w**2) / 2

        def gradient(w: Floats) -> Floats:
            lambdas = objective.gradients(scores(w), rng)[0] / (curvature * unit)
            return np.r_[dot(standard.T, lambdas), lambdas.sum()] + penalty * w

        if loss.smooth:
            w = lbfgs(value, gradient, len(penalty))
        else:
            w = adam(gradient, np.zeros(len(penalty)), n_steps=150, rate=0.1)
        slopes = unit * w[:-1] / spread
        self.coef_, self.stray_coef_ = np.split(slopes, [matrix.shape[1]])
        self.intercept_ = float(unit * w[-1] - np.sum(centre * slopes))
        return self

    def predict(self, features: ArrayLike) -> Floats:
        """One score a row; higher is better."""
        inputs = flag_strays(self._fitted_features(features), self.fences_)
        slopes = np.r_[self.coef_, self.stray_coef_] if self.fences_ else self.coef_
        return (dot(inputs, slopes) + self.intercept_).clip(-LARGEST, LARGEST)


def _sees_differences_only(objective: Objective) -> bool:
    """Whether moving each slate's scores as one leaves the gradient as it was."""
    shifts = objective.slates.repeat(1.0 + np.arange(len(objective.slates)) % 2)
    before, after = (objective.gradients(scores, 0)[0] for scores in (0 * shifts, shifts))
    return bool(np.abs(after - before).max() <= 1e-12 * np.abs(before).max())
