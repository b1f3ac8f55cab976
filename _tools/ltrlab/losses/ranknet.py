"""RankNet and BPR: every pair of unequal labels in a slate."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.options import check_choice, check_count, check_number
from ltrlab.core.ordering import best_first
from ltrlab.core.scored import Scored
from ltrlab.core.slates import Slates
from ltrlab.losses import pair_kernels
from ltrlab.losses.base import Derivatives
from ltrlab.losses.pair_kernels import Pairs, Ranked, Rules, Stakes
from ltrlab.losses.pairs import PairLoss

MOST_PAIRS_IN_A_SLATE = 200_000_000  # all the pairs of 20,000 items


@dataclass(frozen=True, kw_only=True)
class RankNet(PairLoss):
    """−Σ log σ(a(sᵢ − sⱼ)) over the pairs of a slate with yᵢ > yⱼ (Burges et al., 2005).

    Args:
        shape: the sigmoid's slope a.
        truncation: keep only the pairs with an item among this many top ranks.
        normalize: "gap" divides a pair's weight by 0.01 plus its score gap; "slate" scales a
            slate whose pulls add up to S by log₂(1 + S) / S; True does both, as LightGBM does.

    Example:
        >>> RankNet().gradients([1, 0], [0, 0])[0].tolist()
        [-0.5, 0.5]
    """

    shape: float = 1.0
    truncation: int | None = None
    normalize: bool | str = False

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
        return self.truncation is None and not self.normalize

    def stakes(self, labels: Floats, slates: Slates) -> Stakes | None:
        """What rides on each pair, given the labels in rank order; None if all weigh 1."""
        return None

    def grouped_value(self, rows: Scored, rng: np.random.Generator) -> float:
        _, ranked, rules = self._rank_and_damp(rows)
        return pair_kernels.every_pair_loss(rows.slates.starts, ranked, rules)

    def grouped_gradients(self, rows: Scored, rng: np.random.Generator) -> Derivatives:
        gradient, hessian, _ = self._lambdas(rows.slates, *self._rank(rows))
        return gradient, hessian

    def pair_batches(self, rows: Scored, rng: np.random.Generator) -> Iterator[Pairs]:
        order, ranked, rules = self._rank_and_damp(rows)
        slates, longer = rows.slates, np.arange(len(rows.slates))
        for place in range(rules.truncation):
            longer = longer[slates.sizes[longer] > place + 1]
            room = Pairs.empty(slates.sizes[longer].sum())
            count = pair_kernels.list_pairs_under(
                place, longer, slates.starts, order, ranked, rules, room
            )
            yield Pairs._make(column[:count] for column in room)

    def _rank(self, rows: Scored) -> tuple[Ints, Ranked, Rules]:
        longest = int(rows.slates.sizes.max())
        depth = min(self.truncation or longest, longest)
        if depth * (longest - depth / 2) > MOST_PAIRS_IN_A_SLATE:
            raise ValueError(
                f"a slate of {longest:,} items has over {MOST_PAIRS_IN_A_SLATE:,} pairs; check "
                "qid, or use LambdaRank(truncation=30), YetiRank or Softmax, which stay linear"
            )
        order = best_first(rows.scores, rows.slates.starts)
        labels = rows.labels[order]
        stakes = self.stakes(labels, rows.slates)
        rules = Rules(self.slope, int(depth), stakes is None, self.normalize in (True, "gap"))
        stakes = stakes or Stakes(labels, labels, labels, labels)
        return order, Ranked(rows.scores[order], rows.weights[order], *stakes), rules

    def _rank_and_damp(self, rows: Scored) -> tuple[Ints, Ranked, Rules]:
        """`_rank`, with each slate's log₂(1 + S) / S folded into its row weights."""
        order, ranked, rules = self._rank(rows)
        if self._damps:
            *_, factors = self._lambdas(rows.slates, order, ranked, rules)
            ranked = ranked._replace(weight=ranked.weight * rows.slates.repeat(factors))
        return order, ranked, rules

    def _lambdas(
        self, slates: Slates, order: Ints, ranked: Ranked, rules: Rules
    ) -> tuple[Floats, Floats, Floats]:
        out = np.empty(slates.n_rows), np.empty(slates.n_rows), np.empty(len(slates))
        work = tuple(np.empty((5, slates.n_rows)))
        pair_kernels.fill_lambdas(slates.starts, order, ranked, rules, self._damps, work, *out)
        return out

    @property
    def _damps(self) -> bool:
        return self.normalize in (True, "slate")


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
