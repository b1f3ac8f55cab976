"""An examination curve, and how it corrects training and measuring."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from ltrlab import textbook
from ltrlab.core.arrays import Floats, Ids, Ints
from ltrlab.core.checks import refuse_rows
from ltrlab.core.slates import Slates, group
from ltrlab.experiments.clicks.impressions import check_clicks, check_positions
from ltrlab.experiments.intervals import Interval, mean_interval
from ltrlab.losses.base import Loss
from ltrlab.metrics.ranking import dcg

HEAVIEST = 30  # in training, a click counts for at most this many at the most examined rank


@dataclass(frozen=True, eq=False)
class Examination:
    """The chance θ that a user examines each rank, as `estimate_examination` found it.

    That is not the chance that the logging policy puts an item there, which is also called a
    propensity. The methods take one value a row, for any rows of the same log.

    Attributes:
        curve: θ from rank 1. All ones if the log holds no evidence of it.
        source: "known", "shuffled" or "joint"; None if there is no evidence.
        decisive: whether the log can show that one ranker beats another.
        assumption: what a verdict rests on, or else why there is none and what to log.
        errors: one row a rank; each column is an independent standard error of log θ.
        top: the position that the log gives to rank 1, which is 0 or 1.

    Example:
        >>> from ltr_demo import clicks
        >>> found = clicks.estimate_examination([0, 1], [1, 2], ["a", "a"], known=[1, 0.5])
        >>> found.dcg([0, 1], [1, 2], scores=[0.1, 0.9], qid=["a", "a"])
        2.0
    """

    curve: Floats
    source: str | None
    decisive: bool
    assumption: str
    errors: Floats = field(repr=False)
    top: int = 1

    def at(self, position: ArrayLike) -> Floats:
        """θ for each row."""
        return self.curve[self._slots(position)]

    def debias(self, clicks: ArrayLike, position: ArrayLike) -> Floats:
        """Each click divided by θ. Its expectation is the item's attractiveness."""
        clicked = check_clicks(clicks)
        return textbook.ips_clicks(clicked, self.at(check_positions(position, len(clicked))))

    def training(
        self, clicks: ArrayLike, position: ArrayLike, loss: Loss | None = None
    ) -> tuple[Floats, Floats | None]:
        """The (labels, weights) that correct `loss` for position; a click counts 30 times at most.

        A pointwise loss, in which no row's gradient depends on another row, gets click / θ as its
        targets, scaled into [0, 1], and no weights. Any other, and the default None, gets the
        clicks, with the weight 1 / θ on each, so it must take `weights`. That is unbiased for the
        softmax, and a partial correction for pairs and for a sum such as `BCE() + RankNet()`.
        """
        clicked = check_clicks(clicks)
        relative = self.curve / self.curve.max()
        theta = relative[self._slots(check_positions(position, len(clicked)))]
        counted = textbook.ips_clicks(clicked, theta, HEAVIEST)
        if loss is not None and _is_pointwise(loss):
            return counted / min(1 / relative.min(), HEAVIEST), None
        return clicked, np.maximum(counted, 1)

    def dcg(
        self,
        clicks: ArrayLike,
        position: ArrayLike,
        scores: ArrayLike,
        qid: Ids | Slates,
        *,
        k: int = 10,
        per_slate: bool = False,
    ) -> Any:
        """IPS DCG@k: Σ D(new rank) / θ(logged rank) over a request's clicks, and 0 with none.

        `k` is 10 unless told. The result is the mean, or with `per_slate` a Series by request.
        """
        counted = self.debias(clicks, position)
        return dcg(counted, scores, qid, k=k, gain="linear", empty="zero", per_slate=per_slate)

    def gap(
        self,
        clicks: ArrayLike,
        position: ArrayLike,
        scores: ArrayLike,
        other: ArrayLike,
        qid: Ids | Slates,
        *,
        k: int = 10,
    ) -> Interval:
        """How far `scores` is above `other` in IPS DCG@k; `k` is 10 unless told.

        The 95% interval allows for the luck of the clicks and for the curve's own error. Its
        bounds are NaN unless the log is `decisive`.
        """
        ours, theirs = (
            self.dcg(clicks, position, each, qid, k=k, per_slate=True) for each in (scores, other)
        )
        mean, low, high = mean_interval(ours - theirs)
        if not self.decisive:
            return Interval(mean, np.nan, np.nan)
        moves = [self.sensitivity(clicks, position, each, qid, k=k) for each in (scores, other)]
        margin = ndtri(0.975) * np.linalg.norm(moves[0] - moves[1])
        below, above = np.hypot([mean - low, high - mean], margin).tolist()
        return Interval(mean, mean - below, mean + above)

    def sensitivity(
        self,
        clicks: ArrayLike,
        position: ArrayLike,
        scores: ArrayLike,
        qid: Ids | Slates,
        *,
        k: int = 10,
    ) -> Floats:
        """How far IPS DCG@k moves with each of the curve's `errors`; `k` is 10 unless told."""
        counted, slots = self.debias(clicks, position), self._slots(position)
        slates = group(qid, len(counted))
        measure = partial(dcg, scores=scores, qid=slates, k=k, gain="linear", empty="zero")
        # DCG is linear in the gains, which must not be negative: lift them, and take it back.
        lift = np.abs(self.errors).max(initial=0)
        lifted = [measure(counted * (lift - error[slots])) for error in self.errors.T]
        return np.subtract(lifted, lift * measure(counted))

    def _slots(self, position: ArrayLike) -> Ints:
        places = check_positions(position)
        last = self.top + len(self.curve) - 1
        advice = f"the curve covers positions {self.top} to {last}; estimate it on the whole log"
        refuse_rows("position", places, (places < self.top) | (places > last), advice)
        return places - self.top


def _is_pointwise(loss: Loss) -> bool:
    """Whether two rows keep their gradients when the rest of their slate changes."""
    before, _ = loss.gradients([1, 0, 0, 0], [0.1, 0.2, 0.4, -0.3], rng=0)
    after, _ = loss.gradients([1, 0, 1, 1], [0.1, 0.2, -0.5, 0.6], rng=0)
    return np.array_equal(before[:2], after[:2])
