"""An examination curve, and how it corrects training and measuring."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ltrlab import textbook
from ltrlab.clicks.pages import check_positions
from ltrlab.core.arrays import Floats, Ids, Ints
from ltrlab.core.checks import check_column, refuse_rows
from ltrlab.core.slates import Slates, group
from ltrlab.losses.base import Loss
from ltrlab.metrics.ranking import dcg
from ltrlab.stats.intervals import Interval
from ltrlab.stats.standings import Standings

HEAVIEST = 30  # in training, a click counts for at most this many at the most examined position
click_dcg = partial(dcg, gain="linear", empty="zero")


@dataclass(frozen=True, eq=False)
class Examination:
    """The chance θ that a user examines each position, as `estimate_examination` found it.

    That is not the chance that the logging policy puts an item there, which is also called a
    propensity. The methods take one value a row, for any rows of the same log. A click may carry a
    grade or a value, which is its gain.

    Attributes:
        curve: θ from the top. All ones if the log holds no evidence of it.
        source: "known", "shuffled" or "joint"; None if there is no evidence.
        assumption: what the curve rests on, or else why there is none.
        errors: one row a position; each column is an independent standard error of log θ.
        click_rates: the share of each position's rows that were clicked.
        top: what the log calls the first position, 0 or 1.

    Example:
        >>> from ltr_demo import clicks
        >>> found = clicks.estimate_examination([0, 1], [1, 2], ["a", "a"], known=[1, 0.5])
        >>> found.dcg([0, 1], [1, 2], scores=[0.1, 0.9], qid=["a", "a"])
        2.0
    """

    curve: Floats
    source: str | None
    assumption: str
    errors: Floats = field(repr=False)
    click_rates: Floats = field(repr=False)
    top: int = 1

    @property
    def decisive(self) -> bool:
        """Whether a curve was found."""
        return self.source is not None

    def table(self) -> pd.DataFrame:
        """By position: the raw click rate, and any curve with a 95% interval from low to high."""
        depth = len(self.click_rates)
        curve, margin = self.curve[:depth], np.exp(1.96 * np.linalg.norm(self.errors, axis=1))
        columns = {"click rate": self.click_rates, "examination": curve}
        columns |= {"low": curve / margin[:depth], "high": curve * margin[:depth]}
        table = pd.DataFrame(columns, pd.RangeIndex(self.top, self.top + depth, name="position"))
        return table.iloc[:, : {None: 1, "known": 2}.get(self.source)]

    def at(self, position: ArrayLike) -> Floats:
        """θ for each row."""
        return self.curve[self._slots(position)]

    def debias(self, clicks: ArrayLike, position: ArrayLike) -> Floats:
        """Each click divided by θ. Its expectation is the item's attractiveness."""
        gains = check_column("clicks", clicks, signed=False)
        return textbook.ips_clicks(gains, self.curve[self._slots(position, len(gains))])

    def training(
        self, clicks: ArrayLike, position: ArrayLike, loss: Loss | None = None
    ) -> tuple[Floats, Floats | None]:
        """The (labels, weights) that correct `loss` for position; a click counts 30 times at most.

        A loss that declares itself `pointwise` gets click / θ as its targets, scaled back into the
        labels' range, and no weights. Any other, and the default None, gets the clicks, with the
        weight 1 / θ on each, so it must take `weights`. That is unbiased for the softmax, and a
        partial correction for pairs and for a sum such as `BCE() + RankNet()`.
        """
        labels = check_column("clicks", clicks, signed=False)
        counts = textbook.ips_clicks(np.ones(1), self.curve / self.curve.max(), HEAVIEST)
        weights = counts[self._slots(position, len(labels))]
        if loss is not None and loss.pointwise:
            return labels * (weights / counts.max()), None
        return labels, np.where(labels > 0, weights, 1)

    def dcg(
        self,
        clicks: ArrayLike,
        position: ArrayLike,
        scores: ArrayLike,
        qid: Ids | Slates,
        *,
        k: int | None = 10,
        per_slate: bool = False,
    ) -> Any:
        """IPS DCG@k: Σ D(new rank) / θ(logged position) over a request's clicks; 0 with none.

        The result is the mean, or with `per_slate` a Series by request.
        """
        return click_dcg(self.debias(clicks, position), scores, qid, k=k, per_slate=per_slate)

    def gap(
        self,
        clicks: ArrayLike,
        position: ArrayLike,
        scores: ArrayLike,
        other: ArrayLike,
        qid: Ids | Slates,
        *,
        k: int | None = 10,
    ) -> Interval:
        """How far `scores` is above `other` in IPS DCG@k, if the curve's `assumption` holds.

        The 95% interval allows for the luck of the clicks and for the curve's own error. Its
        bounds are NaN if no curve was found.
        """
        gains, both = self.debias(clicks, position), {"scores": scores, "other": other}
        slates = group(qid, len(gains))
        quality = {n: click_dcg(gains, s, slates, k=k, per_slate=True) for n, s in both.items()}
        moves = {n: self.sensitivity(gains, position, s, slates, k) for n, s in both.items()}
        return Standings(
            measure="IPS DCG", quality=pd.DataFrame(quality), baseline="other", shared_errors=moves,
            objection=None if self.decisive else self.assumption,
        ).gap(*both)  # fmt: skip

    def sensitivity(
        self, gains: Floats, position: ArrayLike, scores: ArrayLike, slates: Slates, k: int | None
    ) -> Floats:
        """How far the mean DCG@k of these debiased gains moves with each of the `errors`."""
        slots, measure = self._slots(position), partial(click_dcg, scores=scores, qid=slates, k=k)
        # DCG is linear in the gains, which must not be negative: lift them, and take it back.
        lift = np.abs(self.errors).max(initial=0)
        lifted = [measure(gains * (lift - error[slots])) for error in self.errors.T]
        return np.subtract(lifted, lift * measure(gains))

    def _slots(self, position: ArrayLike, n_rows: int | None = None) -> Ints:
        logged, last = check_positions(position, n_rows), self.top + len(self.curve) - 1
        advice = f"the curve covers positions {self.top} to {last}; estimate it on the whole log"
        refuse_rows("position", logged, (logged < self.top) | (logged > last), advice)
        return logged - self.top
