"""Rankers measured on the same slates: their gaps, who beats whom, and the verdict in words."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, permutations
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ltrlab.core.arrays import Floats
from ltrlab.core.options import check_choice
from ltrlab.core.words import in_words
from ltrlab.stats.intervals import LEVEL, Interval, mean_intervals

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
        bounds: other ways to measure `quality`. If there are any, an interval spans all of theirs.
        shared_errors: how far each ranker's mean moves with each error that all slates share.
        objection: why the measure can show no win, if it cannot; it is then the verdict.
        scope: which slates are measured, in words.
    """

    measure: str
    quality: pd.DataFrame
    baseline: str
    challenged: bool = False
    weights: Floats | None = None
    clusters: NDArray[Any] | None = None
    cross_validated: bool = False
    bounds: Sequence[pd.DataFrame] = ()
    shared_errors: Mapping[str, Floats] = field(default_factory=dict)
    objection: str | None = None
    scope: str = "slates"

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

    def wins(self) -> list[Pair]:
        """Every (better, worse) pair whose interval lies above 0, from the leader down."""
        return [pair for pair in permutations(self.ranking, 2) if self.gap(*pair).low > 0]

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
        leader, *others = self.ranking
        said = (
            f"{leader} has the highest {self.measure}, {self._means[leader]:.4f}, over "
            f"{self.quality[leader].count():,} {self.scope}."
        )
        if not others:
            return said
        if all(np.isnan(gap.low) for gap in self._every_gap.values()):
            units = "scored slates" if self.clusters is None else "groups of slates"
            return f"{said} With so few {units} that is no evidence: test on more."
        wins = self.wins()
        if close := [name for name in others if self.gap(leader, name).is_tie]:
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

    @cached_property
    def ranking(self) -> list[str]:
        """The rankers' names, from the highest mean down."""
        return sorted(self._means, key=lambda name: -round(self._means[name], 9))

    @cached_property
    def _means(self) -> dict[str, float]:
        weights = np.ones(len(self.quality)) if self.weights is None else self.weights
        totals = self.quality.mul(weights, axis=0).sum()
        return (totals / self.quality.notna().mul(weights, axis=0).sum()).to_dict()

    def _gaps(self, pairs: Iterable[Pair], risk: float) -> dict[Pair, Interval]:
        """Intervals of which any fails with the chance `risk`."""
        if not (pairs := list(pairs)):
            return {}
        for pair in pairs:
            check_choice("ranker", pair[0], self.quality.columns)
            check_choice("ranker", pair[1], self.quality.columns)
        found = [self._margins(table, pairs, risk) for table in self.bounds or [self.quality]]
        means, margins = np.swapaxes(found, 0, 1)
        margins = margins if self.objection is None else np.nan
        low, high = (means - margins).min(axis=0), (means + margins).max(axis=0)
        gaps = [self._means[a] - self._means[b] for a, b in pairs] if self.bounds else means[0]
        return dict(zip(pairs, map(Interval._make, np.c_[gaps, low, high].tolist())))

    def _margins(self, table: pd.DataFrame, pairs: list[Pair], risk: float) -> list[Floats]:
        """Each pair's mean gap in one table of qualities, and how far off that may be."""
        differences = {at: (table[a] - table[b]).round(12) for at, (a, b) in enumerate(pairs)}
        found: dict[int, Interval] = mean_intervals(
            differences, level=1 - risk, weights=self.weights, clusters=self.clusters
        )
        means, _, highs = np.transpose(list(found.values()))
        sampling = (highs - means) * (CROSS_VALIDATED_WIDENING if self.cross_validated else 1)
        errors = self.shared_errors
        shared = [np.linalg.norm(errors[a] - errors[b]) if errors else 0 for a, b in pairs]
        bonferroni = NormalDist().inv_cdf(1 - risk / 2 / len(pairs))
        return [means, np.hypot(sampling, bonferroni * np.array(shared))]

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
