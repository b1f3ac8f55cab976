"""LambdaLoss: pair weights under which the logistic loss bounds 1 − NDCG."""

from dataclasses import dataclass

from ltrlab import textbook
from ltrlab.core.arrays import Floats
from ltrlab.core.options import check_number
from ltrlab.losses.all_pairs import BoundAllPairs
from ltrlab.losses.base import as_slate
from ltrlab.losses.bound import Bound, LabelledSlates
from ltrlab.losses.pair_rules import Rules, Weighting
from ltrlab.losses.pairs import PairLoss
from ltrlab.metrics.gains import gains


@dataclass(frozen=True)
class LambdaLoss(PairLoss):
    """NDCG-Loss2 (Wang et al., 2018), in natural logarithms.

    A pair whose ranks are d apart weighs (Gᵢ − Gⱼ)(D(d) − D(d + 1)) / ideal DCG. The gradient and
    the Hessian are those of the logistic loss with the ranks held still.

    Args:
        mu: makes it NDCG-Loss2++, whose weight is `mu` times that, plus LambdaRank's. 10 is usual.

    Example:
        >>> round(LambdaLoss().value([2, 0, 1, 0], [0.1, 0.5, -0.3, 0.2]), 4)
        0.4875
    """

    mu: float | None = None

    needs_grades = True

    def __post_init__(self) -> None:
        if self.mu is not None:
            check_number("mu", self.mu)

    def pair_weights(self, labels: Floats, scores: Floats) -> Floats:
        y, s, _ = as_slate(labels, scores)
        gains(y)  # refuses labels whose gain would overflow
        return textbook.lambdaloss_weights(y, s, self.mu)

    def _all_at_once(self, rows: LabelledSlates) -> Bound:
        rules = Rules(int(Weighting.LAMBDALOSS), mu=float(self.mu or 0))
        return BoundAllPairs(self, rows, gains(rows.labels), rules)
