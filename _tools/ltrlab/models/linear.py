"""A linear scorer for any loss."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ltrlab.core.arrays import Floats, Ids, Seed
from ltrlab.core.checks import LARGEST
from ltrlab.core.options import check_number
from ltrlab.losses.base import Loss
from ltrlab.losses.ranknet import RankNet
from ltrlab.models.base import NOT_GIVEN, Features, Ranker
from ltrlab.models.optimisers import adam, lbfgs
from ltrlab.models.scaling import Fence, apply_fences, standardise, within_slates


def dot(features: Floats, coefficients: Floats) -> Floats:
    """`features @ coefficients`, but equal rows get equal scores; BLAS does not promise it."""
    return np.einsum("ij,j->i", features, coefficients)


class LinearRanker(Ranker):
    """s = features · `coef_` + `intercept_`, fitted to any loss.

    A smooth loss is minimised by L-BFGS. One that reweighs itself from the current order, such as
    LambdaRank or YetiRank, is followed downhill by 150 steps of Adam.

    Args:
        loss: default `RankNet()`.
        l2: the penalty on standardised coefficients, in rows: it holds them at zero as firmly as
            this many average rows would.
        random_state: seeds the shuffle, and the noise of a loss that draws any.

    Attributes:
        coef_: each feature's slope, in its own units.
        intercept_: the score where every feature is 0.

    Example:
        >>> ranker = LinearRanker().fit([[0], [1], [2]], [0, 1, 2], qid=["a", "a", "a"])
        >>> bool(ranker.coef_[0] > 0)
        True
    """

    default_loss = RankNet()
    fences_: tuple[Fence, ...] = ()  # these two are set only in a model stored by 0.2.0
    stray_coef_: Floats = np.empty(0)

    def __init__(
        self, loss: Loss | None = None, *, l2: float = 1.0, random_state: Seed = 0
    ) -> None:
        self.loss = loss
        self.l2 = l2
        self.random_state = random_state

    def fit(
        self,
        features: Features,
        labels: ArrayLike | None = None,
        qid: Ids | None = NOT_GIVEN,
        *,
        weights: ArrayLike | None = None,
    ) -> Self:
        """Fit to a `RankingData`, or to its columns one by one. `weights` go to the loss."""
        check_number("l2", self.l2, zero=True)
        rng = np.random.default_rng(self.random_state)
        loss = self.default_loss if self.loss is None else self.loss
        matrix, order, objective = self._training_set(loss, rng, features, labels, qid, weights)
        inputs = matrix[order]
        if loss.shift_invariant:
            standard, _, spread = standardise(within_slates(inputs, objective.slates))
            centre = inputs.mean(axis=0)
        else:
            standard, centre, spread = standardise(inputs)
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
        self.coef_, self.fences_ = unit * w[:-1] / spread, ()
        self.intercept_ = float(unit * w[-1] - np.sum(centre * self.coef_))
        return self

    def predict(self, features: Features) -> Floats:
        """One score a row; higher is better."""
        inputs = apply_fences(self._fitted_features(features), self.fences_)
        slopes = np.r_[self.coef_, self.stray_coef_] if self.fences_ else self.coef_
        return (dot(inputs, slopes) + self.intercept_).clip(-LARGEST, LARGEST)
