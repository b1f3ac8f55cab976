"""The losses on every pair of unequal labels, for all slates at once."""

from collections.abc import Iterator

import numpy as np

from ltrlab.core.arrays import Floats, Ints, Seed
from ltrlab.core.ordering import best_first
from ltrlab.core.slates import unsort
from ltrlab.losses.base import Loss
from ltrlab.losses.bound import Derivatives, LabelledSlates
from ltrlab.losses.pair_rules import Graded, Rules, Weighting
from ltrlab.losses.pairs import BoundPairs, Pairs
from ltrlab.textbook import discount

MOST_PAIRS_IN_A_SLATE = 200_000_000  # all the pairs of 20,000 items


class BoundAllPairs(BoundPairs):
    """Keeps all that does not depend on the scores. `gains` says which item of a pair is better."""

    def __init__(self, loss: Loss, rows: LabelledSlates, gains: Floats, rules: Rules) -> None:
        super().__init__(loss, rows)
        slates, longest = rows.slates, int(rows.slates.sizes.max())
        depth = min(rules.truncation or longest, longest)
        check_pair_count(longest, depth)
        by_gain = best_first(gains, slates.starts)
        gain, weight = gains[by_gain], rows.weights[by_gain]
        place, discounts = slates.ranks - 1, discount(np.arange(1, longest + 1))
        if rules.weighting == Weighting.AP:
            weight /= slates.repeat(np.maximum(slates.sum(gain), 1))
        elif rules.weighting in (Weighting.NDCG, Weighting.LAMBDALOSS):
            ideal = slates.sum(gain * discounts[place] * (place < depth))
            weight /= slates.repeat(np.where(ideal > 0, ideal, 1))
        ends_a_run = np.r_[(gain[1:] != gain[:-1]) | (place[1:] == 0), True]
        run_ends = np.flatnonzero(ends_a_run)
        first_worse = np.repeat(place[run_ends] + 1, np.diff(run_ends, prepend=-1))
        starts, stops = slates.starts[:-1], slates.starts[1:]
        paired = first_worse[starts] < slates.sizes
        self.graded = Graded(
            starts[paired], stops[paired], unsort(place, by_gain), first_worse, gain, weight,
            discounts,
        )  # fmt: skip
        self.rules = rules._replace(truncation=depth)
        sizes = slates.sizes[paired]
        self.nanoseconds = int(sizes @ (12 + np.minimum(sizes, 2 * depth) // 3))

    def value(self, scores: Floats, rng: Seed) -> float:
        from ltrlab.core.team import team_for
        from ltrlab.losses.pair_kernels import fill_values

        graded, order = self._damped(scores)
        values = np.empty(len(graded.starts))
        arguments = graded, self.rules, scores, order, values
        fill_values(team_for(self.nanoseconds), 0, len(values), *arguments)
        return float(values.sum())

    def gradients(self, scores: Floats, rng: Seed) -> Derivatives:
        return self._derivatives(scores, best_first(scores, self.rows.slates.starts))[:2]

    def batches(self, scores: Floats, rng: Seed) -> Iterator[Pairs]:
        from ltrlab.losses.pair_kernels import list_pairs

        graded, order = self._damped(scores)
        slate = item = 0
        while slate < len(graded.starts):
            room = Pairs.empty(2 * len(scores))
            slate, item, count = list_pairs(slate, item, graded, self.rules, scores, order, room)
            yield Pairs._make(column[:count] for column in room)

    def _derivatives(self, scores: Floats, order: Ints) -> tuple[Floats, Floats, Floats]:
        """The gradient, the Hessian, and the factor by which each slate's were damped."""
        from ltrlab.core.team import team_for
        from ltrlab.losses.pair_kernels import fill_derivatives

        n_slates = len(self.graded.starts)
        out = np.zeros_like(scores), np.zeros_like(scores), np.empty(n_slates)
        arguments = self.graded, self.rules, scores, order, *out
        fill_derivatives(team_for(self.nanoseconds), 0, n_slates, *arguments)
        return out

    def _damped(self, scores: Floats) -> tuple[Graded, Ints]:
        """The items, with any damping folded into their weights, and the rows by score."""
        slates, graded = self.rows.slates, self.graded
        order = best_first(scores, slates.starts)
        if not self.rules.damp:
            return graded, order
        factors = np.ones(len(slates))
        factors[slates.starts.searchsorted(graded.starts)] = self._derivatives(scores, order)[2]
        return graded._replace(weight=graded.weight * slates.repeat(factors)), order


def check_pair_count(longest: int, depth: int) -> None:
    if depth * (longest - depth / 2) > MOST_PAIRS_IN_A_SLATE:
        raise ValueError(
            f"a slate of {longest:,} items has over {MOST_PAIRS_IN_A_SLATE:,} pairs; check "
            "qid, or use LambdaRank(truncation=30), YetiRank or Softmax, which stay linear"
        )
