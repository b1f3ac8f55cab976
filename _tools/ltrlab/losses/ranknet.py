"""RankNet and BPR: every pair of unequal labels in a slate."""

from dataclasses import dataclass, field

from ltrlab import textbook
from ltrlab.core.arrays import Floats, Seed
from ltrlab.core.options import check_choice, check_count, check_number
from ltrlab.losses.all_pairs import BoundAllPairs
from ltrlab.losses.base import as_slate
from ltrlab.losses.bound import Bound, LabelledSlates
from ltrlab.losses.pair_rules import Rules, Weighting
from ltrlab.losses.pairs import PairLoss


@dataclass(frozen=True, kw_only=True)
class RankNet(PairLoss):
    """−Σ log σ(a(sᵢ − sⱼ)) over the pairs of a slate with yᵢ > yⱼ (Burges et al., 2005).

    `truncation` and `normalize` act on whatever `pair_weights` returns.

    Args:
        shape: the sigmoid's slope a; default 1.
        truncation: keep only the pairs with an item among this many top ranks; default all.
        normalize: "gap" divides a pair's weight by 0.01 plus its score gap; "slate" scales a
            slate whose λs add up, in size, to S by log₂(1 + S) / S; True does both, as LightGBM
            does. Default False.

    Example:
        >>> RankNet().gradients([1, 0], [0, 0])[0].tolist()
        [-0.5, 0.5]
    """

    shape: float = 1.0
    truncation: int | None = None
    normalize: bool | str = False
    needs_grades = True

    def __post_init__(self) -> None:
        check_number("shape", self.shape)
        check_choice("normalize", self.normalize, (False, True, "gap", "slate"))
        if self.truncation is not None:
            check_count("truncation", self.truncation)

    @property
    def slope(self) -> float:
        return float(self.shape)

    @property
    def smooth(self) -> bool:
        fixed_weights = self._home("pair_weights") is RankNet and self.truncation is None
        return fixed_weights and not self.normalize and super(PairLoss, self).smooth

    def pair_weights(self, labels: Floats, scores: Floats) -> Floats:
        return textbook.preferences(as_slate(labels, scores)[0])

    def _final_weights(self, labels: Floats, scores: Floats, weights: Floats, rng: Seed) -> Floats:
        matrix, rules = super()._final_weights(labels, scores, weights, rng), self._rules()
        if self.truncation is not None:
            matrix = textbook.truncate(matrix, scores, self.truncation)
        if rules.divide_by_gap:
            matrix = textbook.divide_by_gap(matrix, scores)
        return textbook.damp(matrix, scores, self.slope) if rules.damp else matrix

    def _all_at_once(self, rows: LabelledSlates) -> Bound:
        return BoundAllPairs(self, rows, rows.labels, self._rules())

    def _rules(self, weighting: int = Weighting.EQUAL) -> Rules:
        return Rules(
            int(weighting),
            self.slope,
            truncation=int(self.truncation or 0),
            divide_by_gap=self.normalize in (True, "gap"),
            damp=self.normalize in (True, "slate"),
        )


@dataclass(frozen=True)
class BPR(RankNet):
    """−Σ log σ(s⁺ − s⁻) over each slate's preferences (Rendle et al., 2009).

    A higher label is preferred to a lower one, so within slates this is `RankNet()`.
    `BPRFactorization` trains it on sampled pairs.

    Example:
        >>> round(BPR().value([1, 0], [0, 3]), 3)
        3.049
    """

    shape: float = field(default=1.0, init=False, repr=False)
    truncation: int | None = field(default=None, init=False, repr=False)
    normalize: bool | str = field(default=False, init=False, repr=False)
