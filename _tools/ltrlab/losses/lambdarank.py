"""LambdaRank: RankNet's pairs, each weighed by what swapping it would do to a metric."""

from dataclasses import dataclass

import numpy as np

from ltrlab import textbook
from ltrlab.core.arrays import Floats
from ltrlab.core.options import check_choice, check_count
from ltrlab.losses.all_pairs import BoundAllPairs
from ltrlab.losses.base import as_slate
from ltrlab.losses.bound import Bound, LabelledSlates
from ltrlab.losses.pair_rules import Weighting
from ltrlab.losses.ranknet import RankNet
from ltrlab.metrics.gains import GAINS, gains, satisfaction


@dataclass(frozen=True, kw_only=True)
class LambdaRank(RankNet):
    """RankNet with each pair weighed by the metric's change on swapping it (Burges, 2010).

    The value is the implied loss, with the weights as they stand at the given scores. Tied scores
    rank in row order. `LambdaRank(truncation=30, normalize=True)` is LightGBM's `lambdarank`.

    Args:
        shape: as in `RankNet`.
        truncation: as in `RankNet`; the ideal DCG is cut at the same rank.
        normalize: as in `RankNet`.
        metric: "ndcg" (the default), "ap" or "err".
        gain: for NDCG, "exponential" (the default) or "linear".
        max_grade: for ERR, the top of the grade scale; default 4.

    Example:
        >>> LambdaRank().pairs([1, 0], [2, 1]).weight.round(4).tolist()
        [0.3691]
    """

    metric: str = "ndcg"
    gain: str = "exponential"
    max_grade: int = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("metric", self.metric, ("ndcg", "ap", "err"))
        check_choice("gain", self.gain, GAINS)
        check_count("max_grade", self.max_grade)
        for option, metric in [("gain", "ndcg"), ("max_grade", "err")]:
            if self.metric != metric and getattr(self, option) != getattr(LambdaRank, option):
                raise ValueError(f"{option} has no effect unless metric={metric!r}; leave it out")

    def pair_weights(self, labels: Floats, scores: Floats) -> Floats:
        y, s, _ = as_slate(labels, scores)
        worth = self._gains(y)
        if self.metric != "ndcg":
            metric = textbook.average_precision if self.metric == "ap" else textbook.err
            return textbook.swap_weights(metric, worth, s)
        if self.gain == "linear":
            y = np.log2(1 + y / (y.max() or 1))  # labels whose gains are in proportion to y
        return textbook.lambdarank_weights(y, s, self.truncation)

    def _gains(self, labels: Floats) -> Floats:
        """What the metric makes of each label."""
        if self.metric == "ap":
            return (labels > 0).astype(float)
        if self.metric == "err":
            return satisfaction(labels, self.max_grade)
        return gains(labels, self.gain)

    def _all_at_once(self, rows: LabelledSlates) -> Bound:
        rules = self._rules(Weighting[self.metric.upper()])
        return BoundAllPairs(self, rows, self._gains(rows.labels), rules)
