"""YetiRank: pairs weighed by how often they meet near the top once the scores are shaken."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numba import njit, prange
from numpy.typing import ArrayLike

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.checks import check_at_most
from ltrlab.core.options import check_count, check_number
from ltrlab.core.ordering import best_first
from ltrlab.core.scored import Scored
from ltrlab.losses.base import Derivatives
from ltrlab.losses.confusion import check_confusion, confidence
from ltrlab.losses.pair_kernels import Pairs, add_listed_pairs
from ltrlab.losses.pairs import PairLoss


class Weighing(NamedTuple):
    rank_worth: Floats  # of meeting at ranks R and R + 1
    confidence: Floats  # c by the two grades; empty if labels are taken at their word
    by_difference: bool


@njit(cache=True)
def pair_neighbours(
    order: Ints, labels: Floats, weights: Floats, weighing: Weighing, backwards: bool, pairs: Pairs
) -> None:
    """Pair each item of one sorted slate with the next, at weight worth(R) × c."""
    rank_worth, trust, by_difference = weighing
    betters, worses, pair_weights = pairs
    for place in range(len(order) - 1):
        upper, lower = order[place], order[place + 1]
        swap = (labels[upper] > labels[lower]) == backwards
        better, worse = (lower, upper) if swap else (upper, lower)
        c = abs(labels[upper] - labels[lower])
        if len(trust) > 0:
            c = trust[int(labels[better]), int(labels[worse])]
        elif not by_difference:
            c = 1.0 * (c > 0)
        betters[place], worses[place] = better, worse
        pair_weights[place] = rank_worth[place] * c * weights[better]
    betters[-1], worses[-1], pair_weights[-1] = order[-1], order[-1], 0.0


@njit(cache=True, parallel=True)
def _pair_each_slate(
    starts: Ints,
    order: Ints,
    labels: Floats,
    weights: Floats,
    weighing: Weighing,
    backwards: bool,
    better: Ints,
    worse: Ints,
    weight: Floats,
) -> None:
    for slate in prange(len(starts) - 1):
        start, stop = starts[slate], starts[slate + 1]
        pairs = Pairs(better[start:stop], worse[start:stop], weight[start:stop])
        pair_neighbours(order[start:stop], labels, weights, weighing, backwards, pairs)


def logistic_noise(rng: np.random.Generator, scale: float, size: int) -> Floats:
    """scale × log(u / (1 − u)) for uniform u. In place, it is far quicker than `rng.logistic`."""
    noise = rng.random(size)
    noise /= 1 - noise
    np.log(noise, out=noise)
    noise *= scale
    return noise


@dataclass(frozen=True, kw_only=True)
class YetiRank(PairLoss):
    """BPR with weights N × c, redrawn at every call (Gulin, Kuralenok and Pavlov, 2011).

    N is the mean, over noisy re-sorts, of a pair's worth when it lands at ranks R and R + 1.
    With no arguments the worth is 1 / R, and c is 1 for the higher label over the lower.

    Args:
        decay: use CatBoost's weights: worth 0.15 × decay^(R − 1), and the label difference as c.
        confusion: use the paper's c, from `confusion[l, u]` = p(true grade u | recorded grade l).
        permutations: how many re-sorts; 10 unless told. The paper uses 100.
        noise: the scale of the logistic noise; 0 sorts once, by the scores as they are.

    Example:
        >>> YetiRank(noise=0).pairs([0, 1, 2], [3, 2, 1]).weight.tolist()
        [1.0, 0.5]
    """

    decay: float | None = None
    confusion: ArrayLike | None = field(default=None, repr=False)
    permutations: int | None = None
    noise: float = 1.0

    def __post_init__(self) -> None:
        check_number("noise", self.noise, zero=True)
        if self.decay is not None:
            check_number("decay", self.decay, most=1)
        if self.permutations is not None:
            check_count("permutations", self.permutations)
            if self.noise == 0 and self.permutations > 1:
                raise ValueError("permutations has no effect with noise=0; leave it out")
        if self.confusion is not None:  # tuples keep the loss comparable and unchangeable
            rows = check_confusion(self.confusion).tolist()
            object.__setattr__(self, "confusion", tuple(map(tuple, rows)))

    @property
    def smooth(self) -> bool:
        return False

    def rank_worth(self, ranks: Floats) -> Floats:
        return 1 / ranks if self.decay is None else 0.15 * self.decay ** (ranks - 1)

    def pair_batches(self, rows: Scored, rng: np.random.Generator) -> Iterator[Pairs]:
        slates, labels, scores, weights = rows
        repeats = (self.permutations or 10) if self.noise else 1
        worth = self.rank_worth(np.arange(1.0, slates.sizes.max())) / repeats
        weighing = Weighing(worth, self._confidence(labels), by_difference=self.decay is not None)
        for _ in range(repeats):
            shaken = logistic_noise(rng, self.noise, len(scores)) + scores
            order = best_first(shaken, slates.starts)
            # If labels can be wrong, the lower-labelled neighbour may be the better one.
            for backwards in [False] if self.confusion is None else [False, True]:
                pairs = Pairs.empty(len(scores))
                _pair_each_slate(slates.starts, order, labels, weights, weighing, backwards, *pairs)
                yield pairs

    def grouped_gradients(self, rows: Scored, rng: np.random.Generator) -> Derivatives:
        gradient, hessian = np.zeros_like(rows.scores), np.zeros_like(rows.scores)
        odds = np.exp(rows.slates.below_top(rows.scores))
        for pairs in self.pair_batches(rows, rng):
            add_listed_pairs(rows.slates.starts, rows.scores, odds, pairs, gradient, hessian)
        return gradient, hessian

    def _confidence(self, labels: Floats) -> Floats:
        if self.confusion is None:
            return np.empty((0, 0))
        trust = confidence(self.confusion)
        check_at_most(labels, len(trust) - 1, "the confusion matrix needs a row for each grade")
        if (labels % 1).any():
            stray = labels[(labels % 1).argmax()]
            raise ValueError(f"a confusion matrix needs whole grades, but one label is {stray:g}")
        return np.ascontiguousarray(trust)
