"""A network with one hidden layer, and one head or several."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ltrlab.core.arrays import Floats, Ids, Seed
from ltrlab.core.checks import LARGEST, check_column, check_same_order
from ltrlab.core.options import check_count, check_number
from ltrlab.losses.base import Loss, check_loss
from ltrlab.losses.ranknet import RankNet
from ltrlab.models.base import NOT_GIVEN, Columns, Features, Ranker
from ltrlab.models.optimisers import adam
from ltrlab.models.scaling import Fence, apply_fences, standardise


class Layers(NamedTuple):
    trunk: Floats  # features × hidden units
    trunk_bias: Floats
    heads: Floats  # hidden units × heads
    head_bias: Floats

    def flatten(self) -> Floats:
        return np.concatenate([part.ravel() for part in self])

    def refill(self, flat: Floats) -> "Layers":
        pieces = np.split(flat, np.cumsum([part.size for part in self])[:-1])
        return Layers(*(piece.reshape(part.shape) for piece, part in zip(pieces, self)))


def forward(layers: Layers, features: Floats) -> tuple[Floats, Floats]:
    """The hidden units, and one score a head."""
    hidden = (layers.trunk.T @ features.T).T  # column by column, where NumPy is quickest
    hidden += layers.trunk_bias
    hidden *= hidden > 0
    # Rounded, so that equal rows tie whichever way BLAS adds them up.
    return hidden, (hidden @ layers.heads + layers.head_bias).round(9)


def backward(layers: Layers, features: Floats, hidden: Floats, lambdas: Floats) -> Layers:
    """The gradient in the parameters, from λ = ∂L/∂s: all that a network needs from a loss."""
    at_hidden = np.einsum("ih,uh->iu", lambdas, layers.heads, order="F")
    at_hidden *= hidden > 0
    return Layers(features.T @ at_hidden, at_hidden.sum(0), hidden.T @ lambdas, lambdas.sum(0))


class _Network(Ranker):
    n_hidden: int
    n_steps: int
    learning_rate: float
    l2: float
    random_state: Seed
    fences_: tuple[Fence, ...] = ()  # set only in a model stored by 0.2.0

    def _fit_heads(
        self,
        losses: Sequence[Loss],
        features: Features,
        labels: Sequence[Any],
        qid: Ids | None,
        weights: ArrayLike | None,
    ) -> Self:
        check_count("n_hidden", self.n_hidden)
        check_count("n_steps", self.n_steps)
        check_number("learning_rate", self.learning_rate)
        check_number("l2", self.l2, zero=True)
        rng = np.random.default_rng(self.random_state)
        matrix, order, first = self._training_set(losses[0], rng, features, labels[0], qid, weights)
        objectives = [first]
        for loss, own in zip(losses[1:], labels[1:]):
            own = check_column("labels", own, signed=not loss.needs_grades)
            objectives.append(replace(first, loss=loss, labels=own[order]))
        standard, self.mean_, self.spread_ = standardise(matrix[order])
        n_rows, n_features = standard.shape
        row_hessians, self.units_ = np.transpose([head.units(rng) for head in objectives])
        start = Layers(
            rng.uniform(-1, 1, (n_features, self.n_hidden)) / np.sqrt(n_features),
            np.zeros(self.n_hidden),
            rng.uniform(-1, 1, (self.n_hidden, len(losses))) / np.sqrt(self.n_hidden),
            np.zeros(len(losses)),
        )
        penalty = Layers(*(np.full(p.shape, p.ndim - 1) for p in start)).flatten()  # not biases

        def gradient(flat: Floats) -> Floats:
            layers = start.refill(flat)
            hidden, scores = forward(layers, standard)
            scores *= self.units_
            lambdas = np.c_[*(head.gradients(s, rng)[0] for head, s in zip(objectives, scores.T))]
            lambdas /= n_rows * row_hessians * self.units_
            slope = backward(layers, standard, hidden, lambdas).flatten()
            return slope + self.l2 / n_rows * penalty * flat

        fitted = adam(gradient, start.flatten(), self.n_steps, self.learning_rate)
        self.layers_, self.fences_ = start.refill(fitted), ()
        return self

    def _scores(self, features: Features) -> Floats:
        inputs = apply_fences(self._fitted_features(features), self.fences_)
        _, scores = forward(self.layers_, (inputs - self.mean_) / self.spread_)
        return (self.units_ * scores).clip(-LARGEST, LARGEST)


class NetworkRanker(_Network):
    """One hidden layer of rectified units, trained on all slates at once by Adam.

    Args:
        loss: default `RankNet()`.
        n_hidden: the width of the hidden layer.
        n_steps: how many passes over the data.
        learning_rate: Adam's first rate.
        l2: the penalty on the weights, in rows, as in `LinearRanker`.
        random_state: seeds the first weights, the shuffle and the loss's noise.

    Example:
        >>> ranker = NetworkRanker().fit([[0], [1]], [0, 1], qid=["a", "a"])
        >>> ranker.score([[0], [1]], [0, 1], qid=["a", "a"])
        1.0
    """

    default_loss = RankNet()

    def __init__(
        self,
        loss: Loss | None = None,
        *,
        n_hidden: int = 16,
        n_steps: int = 150,
        learning_rate: float = 0.05,
        l2: float = 30.0,
        random_state: Seed = 0,
    ) -> None:
        self.loss = loss
        self.n_hidden = n_hidden
        self.n_steps = n_steps
        self.learning_rate = learning_rate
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
        loss = self.default_loss if self.loss is None else self.loss
        return self._fit_heads([loss], features, [labels], qid, weights)

    def predict(self, features: Features) -> Floats:
        """One score a row; higher is better."""
        return self._scores(features)[:, 0]


class MultiHeadRanker(_Network):
    """A shared hidden layer under several heads, each with its own loss and column of labels.

    Each loss is divided by its curvature at zero, so that none drowns the others.

    Args:
        losses: one loss a head. The other arguments are `NetworkRanker`'s.

    Example:
        >>> ranker = MultiHeadRanker([RankNet(), RankNet()])
        >>> scores = ranker.fit([[0], [1]], [[0, 1], [1, 0]], qid=[7, 7]).predict([[0], [1]])
        >>> scores.argmax(axis=0).tolist()
        [1, 0]
    """

    def __init__(
        self,
        losses: Sequence[Loss],
        *,
        n_hidden: int = 16,
        n_steps: int = 150,
        learning_rate: float = 0.05,
        l2: float = 30.0,
        random_state: Seed = 0,
    ) -> None:
        self.losses = losses
        self.n_hidden = n_hidden
        self.n_steps = n_steps
        self.learning_rate = learning_rate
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
        """Fit to `labels` with one column a head."""
        check_same_order(features=features, labels=labels)
        columns = np.asarray(labels)
        if columns.ndim != 2 or not 0 < columns.shape[1] == len(self.losses):
            raise ValueError(
                f"labels has shape {columns.shape}; give one column for each of the "
                f"{len(self.losses)} losses"
            )
        for loss in self.losses:
            check_loss(loss)
        return self._fit_heads(self.losses, features, list(columns.T), qid, weights)

    def predict(self, features: Features) -> Floats:
        """One column of scores a head."""
        return self._scores(features)

    def _quality(self, rows: Columns, scores: Floats, gain: str) -> float:
        """The mean over the heads, each against its own column of labels."""
        heads, quality = zip(np.asarray(rows.labels).T, scores.T), super()._quality
        return float(np.mean([quality(rows._replace(labels=y), s, gain) for y, s in heads]))
