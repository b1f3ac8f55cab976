"""LambdaLoss: pair weights under which the logistic loss bounds 1 − NDCG."""

from dataclasses import dataclass

from ltrlab import textbook
from ltrlab.core.arrays import Floats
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

    Example:
        >>> round(LambdaLoss().value([2, 0, 1, 0], [0.1, 0.5, -0.3, 0.2]), 4)
        0.4875
    """

    needs_grades = True

    def pair_weights(self, labels: Floats, scores: Floats) -> Floats:
        y, s, _ = as_slate(labels, scores)
        gains(y)  # refuses labels whose gain would overflow
        return textbook.lambdaloss_weights(y, s)

    def _all_at_once(self, rows: LabelledSlates) -> Bound:
        return BoundAllPairs(self, rows, gains(rows.labels), Rules(int(Weighting.LAMBDALOSS)))
