"""LambdaRank: RankNet's pairs, each weighed by what swapping it would do to a metric."""

from dataclasses import dataclass

import numpy as np

from ltrlab.core.arrays import Floats
from ltrlab.core.options import check_choice, check_count
from ltrlab.core.ordering import running_sum
from ltrlab.core.slates import Slates
from ltrlab.losses.pair_kernels import Stakes
from ltrlab.losses.ranknet import RankNet
from ltrlab.metrics.gains import GAINS, discount, gains, satisfaction
from ltrlab.metrics.ranking import ideal_dcg


def ndcg_stakes(item_gains: Floats, slates: Slates, truncation: int | None) -> Stakes:
    """|ΔNDCG| = |Gᵢ − Gⱼ| × |D(rᵢ) − D(rⱼ)| / ideal DCG, for items in rank order."""
    discounts = discount(np.arange(1, slates.sizes.max() + 1))
    ideal = ideal_dcg(item_gains, slates, discounts[:truncation])
    at_rank = discounts[slates.ranks - 1]
    return Stakes(item_gains, _one_over(ideal, slates), upper=at_rank, lower=at_rank)


def ap_stakes(relevant: Floats, slates: Slates) -> Stakes:
    """|ΔAP|: a hit trades its precision for the other rank's; each hit between shifts by 1/r."""
    hits = running_sum(relevant, slates.starts)
    shifts = running_sum(relevant / slates.ranks, slates.starts)
    upper = (hits + 1 - relevant) / slates.ranks - shifts
    lower = (hits + relevant) / slates.ranks - shifts
    return Stakes(relevant, _one_over(slates.sum(relevant), slates), upper, lower)


def err_stakes(chances: Floats, slates: Slates) -> Stakes:
    """|ΔERR|: the two ranks trade chances, which rescales how many users reach those between."""
    passes = np.exp(running_sum(np.log1p(-chances), slates.starts))
    worth = passes / (1 - chances) / slates.ranks  # the chance of arriving, over the rank
    either_way = running_sum(worth * chances, slates.starts) + worth * (1 - chances)
    return Stakes(chances, 1 / (1 - chances), upper=either_way, lower=either_way)


def _one_over(totals: Floats, slates: Slates) -> Floats:
    return slates.repeat(1 / np.where(totals > 0, totals, np.inf))


@dataclass(frozen=True, kw_only=True)
class LambdaRank(RankNet):
    """RankNet with each pair weighed by the metric's change on swapping it (Burges, 2010).

    The value is the implied loss, with the weights as they stand at the given scores. Tied scores
    rank in row order. `LambdaRank(truncation=30, normalize=True)` is LightGBM's `lambdarank`.

    Args:
        shape: as in `RankNet`.
        truncation: as in `RankNet`; the ideal DCG is cut at the same rank.
        normalize: as in `RankNet`.
        metric: "ndcg", "ap" or "err".
        gain: for NDCG, "exponential" or "linear".
        max_grade: for ERR, the top of the grade scale.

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

    @property
    def smooth(self) -> bool:
        return False

    def stakes(self, labels: Floats, slates: Slates) -> Stakes:
        if self.metric == "ap":
            return ap_stakes((labels > 0).astype(float), slates)
        if self.metric == "err":
            return err_stakes(satisfaction(labels, self.max_grade), slates)
        return ndcg_stakes(gains(labels, self.gain), slates, self.truncation)
