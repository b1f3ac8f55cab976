"""Rankers measured on the same slates: their gaps, who beats whom, and the verdict in words."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ltrlab.core.arrays import Floats
from ltrlab.core.options import check_choice
from ltrlab.experiments.intervals import LEVEL, Interval, mean_intervals

if TYPE_CHECKING:
    from ltrlab.experiments.clicks import Examination

Pair = tuple[str, str]

BASELINES_SHARE = 0.8  # of the 5% chance of a false claim, where the question is who beats it
# Each fold trains on the others' test slates, so a fluke in the labels is counted on both sides.
# This width holds false wins on noise to one set in twenty: see benchmarks/verdicts.py.
CROSS_VALIDATED_WIDENING = 1.2


@dataclass(frozen=True, kw_only=True, eq=False)
class Standings:
    """Several rankers' quality on the same slates.

    `gap`, `table`, `wins` and `verdict` read one set of intervals, which hold together over every
    pair of rankers. So the leader may be picked after the results are in.

    Attributes:
        measure: what is measured, such as "NDCG@10".
        quality: the measure, with one column a ranker and one row a slate; NaN if it is skipped.
        baseline: the ranker that gaps are measured from, unless another is asked for.
        challenged: whether the baseline was named as the one to beat. Gaps to it are then
            narrower, and the others wider.
        weights: each slate's weight, if they differ.
        clusters: each slate's user or the like, if slates are not independent.
        cross_validated: whether the scores came from several folds, which widens the intervals.
        examination: a click log's curve, and the assumption behind it.
        sensitivities: how far each ranker's mean moves with each of that curve's errors.
        objection: why the measure can show no win, if it cannot; it is then the verdict.
    """

    measure: str
    quality: pd.DataFrame
    baseline: str
    challenged: bool = False
    weights: Floats | None = None
    clusters: NDArray[Any] | None = None
    cross_validated: bool = False
    examination: "Examination | None" = None
    sensitivities: Mapping[str, Floats] = field(default_factory=dict)
    objection: str | None = None

    @property
    def widening(self) -> float:
        """What the intervals' widths are multiplied by: 1.2 if cross-validated, or else 1."""
        return CROSS_VALIDATED_WIDENING if self.cross_validated else 1.0

    def per_slate(self, name: str) -> pd.Series:
        """One ranker's measure on each slate."""
        check_choice("ranker", name, self.quality.columns)
        return self.quality[name]

    def gap(self, name: str, baseline: str) -> Interval:
        """How far one ranker is above another, paired by slate, allowing for every other pair."""
        for ranker in (name, baseline):
            check_choice("ranker", ranker, self.quality.columns)
        return self._every_gap.get((name, baseline), Interval(0.0, 0.0, 0.0))

    def gaps(self, pairs: Iterable[Pair]) -> dict[Pair, Interval]:
        """Intervals that hold together over these (ranker, baseline) pairs alone.

        They are narrower than `gap`'s, and honest only if the pairs were chosen before the results.
        """
        return self._gaps(pairs, 1 - LEVEL)

    def _gaps(self, pairs: Iterable[Pair], risk: float) -> dict[Pair, Interval]:
        """Intervals of which any fails with the chance `risk`."""
        differences = {(a, b): (self.per_slate(a) - self.per_slate(b)).round(12) for a, b in pairs}
        if not differences:
            return {}
        found: dict[Pair, Interval]
        found = mean_intervals(
            differences, level=1 - risk, weights=self.weights, clusters=self.clusters
        )
        reach = NormalDist().inv_cdf(1 - risk / 2 / len(found))  # Bonferroni's
        for pair, (mean, _, high) in found.items():
            ours, theirs = (self.sensitivities.get(name, 0) for name in pair)
            from_curve = reach * float(np.linalg.norm(ours - theirs))
            margin = math.hypot(self.widening * (high - mean), from_curve)
            margin = margin if self._is_decisive else math.nan
            found[pair] = Interval(mean, mean - margin, mean + margin)
        return found

    def wins(self) -> list[Pair]:
        """Every (better, worse) pair whose interval lies above 0, from the leader down."""
        return [pair for pair in combinations(self._ranking, 2) if self.gap(*pair).low > 0]

    def table(self, baseline: str | None = None) -> pd.DataFrame:
        """Each ranker's mean, and its `gap` to the baseline, bounded from `low` to `high`."""
        baseline = self._baseline(baseline)
        rows = {name: (mean, *self.gap(name, baseline)) for name, mean in self._means.items()}
        columns = [self.measure, "gap", "low", "high"]
        return pd.DataFrame.from_dict(rows, orient="index", columns=columns)

    def verdict(self, baseline: str | None = None) -> str:
        """Who leads, whom it beats and whom not, and who beats the baseline."""
        baseline = self._baseline(baseline)
        if self.objection is not None:
            return self.objection
        if self.examination is None:
            return self._outcome(baseline)
        if not self.examination.decisive:
            return self.examination.assumption
        return f"{self._outcome(baseline)} {self.examination.assumption}"

    def _outcome(self, baseline: str) -> str:
        leader, *others = self._ranking
        said = f"{leader} has the highest {self.measure}, {self._means[leader]:.4f}."
        if not others:
            return said
        if all(np.isnan(gap.low) for gap in self._every_gap.values()):
            units = "scored slates" if self.clusters is None else "groups of slates"
            return f"{said} With so few {units} that is no evidence: test on more."
        wins = self.wins()
        if close := [name for name in others if (leader, name) not in wins]:
            said += f" It cannot be told apart from {in_words(close)}."
        if beaten := [name for name in others if (leader, name) in wins]:
            said += f" It beats {in_words(beaten)}."
        # A steadier ranker can beat a baseline that the leader does not.
        above = [better for better, worse in wins if worse == baseline]
        if not above:
            said += f" Nothing is shown to beat the baseline, {baseline}."
        elif above != [leader]:
            said += f" The baseline, {baseline}, loses to {in_words(above)}."
        return said

    @property
    def _is_decisive(self) -> bool:
        return self.objection is None and (self.examination is None or self.examination.decisive)

    @cached_property
    def _means(self) -> dict[str, float]:
        weights = np.ones(len(self.quality)) if self.weights is None else self.weights
        totals = self.quality.mul(weights, axis=0).sum()
        return (totals / self.quality.notna().mul(weights, axis=0).sum()).to_dict()

    @cached_property
    def _ranking(self) -> list[str]:
        return sorted(self._means, key=lambda name: -round(self._means[name], 9))

    @cached_property
    def _every_gap(self) -> dict[Pair, Interval]:
        pairs = list(combinations(self.quality.columns, 2))
        rest = [pair for pair in pairs if self.baseline not in pair]
        if self.challenged and rest:
            risk, main = 1 - LEVEL, [pair for pair in pairs if self.baseline in pair]
            gaps = self._gaps(main, BASELINES_SHARE * risk)
            gaps |= self._gaps(rest, (1 - BASELINES_SHARE) * risk)
        else:
            gaps = self.gaps(pairs)
        turned = {(b, a): Interval(-m, -high, -low) for (a, b), (m, low, high) in gaps.items()}
        return gaps | turned

    def _baseline(self, baseline: str | None) -> str:
        if baseline is None:
            return self.baseline
        check_choice("baseline", baseline, self.quality.columns)
        return baseline


def in_words(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(map(str, names[:-1])), str(names[-1])]))
