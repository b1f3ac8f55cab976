"""YetiRank: pairs weighed by how often they meet near the top once the scores are shaken."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ltrlab import textbook
from ltrlab.core.arrays import Floats, Seed
from ltrlab.core.checks import check_at_most
from ltrlab.core.options import check_count, check_number
from ltrlab.core.ordering import best_first
from ltrlab.losses.base import as_slate
from ltrlab.losses.bound import Bound, Derivatives, LabelledSlates
from ltrlab.losses.confusion import check_confusion
from ltrlab.losses.noise import draw_seeds, uniform
from ltrlab.losses.pairs import BoundPairs, PairLoss, Pairs


@dataclass(frozen=True, kw_only=True)
class YetiRank(PairLoss):
    """BPR with weights N × c, redrawn at every call (Gulin, Kuralenok and Pavlov, 2011).

    N is the mean, over noisy re-sorts, of a pair's worth when it lands at ranks R and R + 1.
    With no arguments the worth is 1 / R, and c is 1 for the higher label over the lower.

    Args:
        decay: use CatBoost's weights: worth 0.15 × decay^(R − 1), and the label difference as c.
        confusion: use the paper's c, from `confusion[l, u]` = p(true grade u | recorded grade l).
        permutations: how many re-sorts; default 10. The paper uses 100.
        noise: the scale of the logistic noise; default 1. 0 sorts once, by the scores alone.

    Example:
        >>> YetiRank(noise=0).pairs([0, 1, 2], [3, 2, 1]).weight.tolist()
        [1.0, 0.5]
    """

    decay: float | None = None
    confusion: ArrayLike | None = field(default=None, repr=False)
    permutations: int | None = None
    noise: float = 1.0
    needs_grades = True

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

    def draw_noise(self, n_rows: int, rng: Seed = None) -> Floats:
        """The noise that `gradients` and `pairs` add for the same `rng`: a row for each re-sort.

        The columns follow the rows slate by slate, with the slates in order of first appearance.

        Example:
            >>> YetiRank().draw_noise(4, rng=0).shape
            (10, 4)
        """
        check_count("n_rows", n_rows)
        resorts = np.arange(self._n_resorts, dtype=np.uint64)[:, None]
        return self.noise * textbook.logistic_noise(uniform(draw_seeds(n_rows, rng), resorts))

    def pair_weights(self, labels: Floats, scores: Floats, *, rng: Seed = None) -> Floats:
        y, s, _ = as_slate(labels, scores)
        noise = self.draw_noise(len(y), rng)
        return textbook.yetirank_weights(y, s, noise, self._confusion_for(y), self.decay)

    @property
    def _n_resorts(self) -> int:
        return int(self.permutations or 10) if self.noise else 1

    def _confusion_for(self, labels: Floats) -> Floats | None:
        if self.confusion is None:
            return None
        matrix = np.array(self.confusion)
        check_at_most(labels, len(matrix) - 1, "the confusion matrix needs a row for each grade")
        if (labels % 1).any():
            stray = labels[(labels % 1).argmax()]
            raise ValueError(f"a confusion matrix needs whole grades, but one label is {stray:g}")
        return matrix

    def _all_at_once(self, rows: LabelledSlates) -> Bound:
        return _BoundYetiRank(self, rows)


class _BoundYetiRank(BoundPairs):
    """Only neighbours are paired, so that time and memory stay linear."""

    loss: YetiRank

    def __init__(self, loss: YetiRank, rows: LabelledSlates) -> None:
        super().__init__(loss, rows)
        slates, labels, _ = rows
        ranks = np.arange(1.0, slates.sizes.max())
        self.worth = textbook.rank_worth(ranks, loss.decay) / loss._n_resorts
        confusion = loss._confusion_for(labels)
        self.confidence = None if confusion is None else textbook.confidence(confusion).copy()
        # If labels can be wrong, even equal ones make a pair.
        counted = slates.varies(labels) if confusion is None else slates.sizes > 1
        self.starts, self.stops = slates.starts[:-1][counted], slates.starts[1:][counted]

    def value(self, scores: Floats, rng: Seed) -> float:
        return -sum(
            float(np.sum(weight * textbook.log_sigmoid(scores[better] - scores[worse])))
            for better, worse, weight in self.batches(scores, rng)
        )

    def gradients(self, scores: Floats, rng: Seed) -> Derivatives:
        from ltrlab.core.team import team_for
        from ltrlab.losses.yetirank_kernels import add_neighbours

        loss, (_, labels, weights) = self.loss, self.rows
        gradient, hessian = np.zeros_like(scores), np.zeros_like(scores)
        seeds, n_resorts = draw_seeds(len(scores), rng), loss._n_resorts
        add_neighbours(
            team_for(4 * n_resorts * len(scores)), 0, len(self.starts), self.starts, self.stops,
            labels, weights, scores, seeds, n_resorts, float(loss.noise), self.worth,
            self.confidence, loss.decay is not None, gradient, hessian,
        )  # fmt: skip
        return gradient, hessian

    def batches(self, scores: Floats, rng: Seed) -> Iterator[Pairs]:
        loss, (slates, labels, weights) = self.loss, self.rows
        seeds, places = draw_seeds(len(scores), rng), np.flatnonzero(slates.ranks > 1)
        worth = self.worth[slates.ranks[places] - 2]
        for resort in np.arange(loss._n_resorts, dtype=np.uint64)[:, None]:
            shaken = scores + loss.noise * textbook.logistic_noise(uniform(seeds, resort))
            order = best_first(shaken, slates.starts)
            upper, lower = order[places - 1], order[places]
            for better, worse in [(upper, lower), (lower, upper)]:
                c = self._confidence(labels[better], labels[worse])
                at = np.flatnonzero(c > 0)
                yield Pairs(better[at], worse[at], worth[at] * c[at] * weights[better[at]])

    def _confidence(self, better: Floats, worse: Floats) -> Floats:
        if self.confidence is not None:
            return self.confidence[better.astype(int), worse.astype(int)]
        return np.sign(better - worse) if self.loss.decay is None else better - worse
