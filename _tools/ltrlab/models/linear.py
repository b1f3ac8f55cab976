"""A linear scorer for any loss."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ltrlab.core.arrays import Floats, Ids, Ints, Seed
from ltrlab.core.options import check_number
from ltrlab.losses.base import Loss
from ltrlab.losses.ranknet import RankNet
from ltrlab.models.base import Ranker
from ltrlab.models.optimisers import adam, lbfgs


def standardise(features: Floats, order: Ints) -> tuple[Floats, Floats, Floats]:
    """The rows in `order`, at mean 0 and spread 1, with each column's mean and spread."""
    standard = np.asfortranarray(features[order])  # NumPy is quickest down long columns
    mean = standard.mean(axis=0)
    standard -= mean
    spread = np.sqrt(np.einsum("ij,ij->j", standard, standard) / len(standard))
    spread[np.ptp(standard, axis=0) == 0] = np.inf  # a constant column gets no say
    standard /= spread
    return standard, mean, spread


def dot(features: Floats, coefficients: Floats) -> Floats:
    """`features @ coefficients`, but equal rows get equal scores; BLAS does not promise it."""
    return np.einsum("ij,j->i", features, coefficients)


class LinearRanker(Ranker):
    """s = features · `coef_` + `intercept_`, fitted to any loss.

    A smooth loss is minimised by L-BFGS. One that reweighs itself from the current order, such as
    LambdaRank or YetiRank, is followed downhill by 150 steps of Adam.

    Args:
        loss: `RankNet()` unless told.
        l2: the penalty on standardised coefficients, in rows: it holds them at zero as firmly as
            this many average rows would.
        random_state: seeds the shuffle, and the noise of a loss that draws any.

    Example:
        >>> ranker = LinearRanker().fit([[0], [1], [2]], [0, 1, 2], qid=["a", "a", "a"])
        >>> bool(ranker.coef_[0] > 0)
        True
    """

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
        loss = RankNet() if self.loss is None else self.loss
        matrix, order, objective = self._training_set(loss, features, labels, qid, weights, rng)
        standard, mean, spread = standardise(matrix, order)
        row_hessian, unit = objective.units(rng)
        curvature = row_hessian * len(standard)
        penalty = np.r_[np.full(len(mean), self.l2 / len(standard)), 0]  # the intercept is free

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
        self.coef_ = unit * w[:-1] / spread
        self.intercept_ = float(unit * w[-1] - np.sum(mean * self.coef_))
        return self

    def predict(self, features: ArrayLike) -> Floats:
        """One score a row; higher is better."""
        return dot(self._fitted_features(features), self.coef_) + self.intercept_
