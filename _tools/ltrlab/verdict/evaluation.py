"""Scoring rankings that already exist, one alone or several against each other."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ltrlab.core.arrays import Ids
from ltrlab.core.checks import check_column, check_same_order
from ltrlab.core.dataset import as_names
from ltrlab.core.options import check_choice
from ltrlab.metrics.report import Report
from ltrlab.metrics.rows import check_rows
from ltrlab.stats.standings import Standings
from ltrlab.verdict.measures import Measure, Rankings

if TYPE_CHECKING:
    from ltrlab.clicks.examination import Examination

ALONE = "the score"  # the name of a ranking that was given none
BIASED = "these are {}'s numbers on raw clicks, which are biased by position towards the log"
RESTS_ON = {
    "shuffled": "That is DCG on each item's click rate under shuffling, which needs no curve.",
    "range": "The table's gaps are estimates. A win must hold from raw to fully corrected clicks, "
    "which assumes that the logged order is no worse than a random one.",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Evaluation(Standings):
    """Several rankings of the same slates, and who beats whom.

    `gap`, `table`, `wins` and `verdict` read one set of intervals, which hold together over every
    pair of rankings.

    Attributes:
        measure: what is compared, such as "NDCG@10".
        baseline: the ranking that gaps are measured from, unless another is asked for.
        reports: every metric of each ranking, by its name.
        evidence: what a click log's verdict rests on: "known", "fit", "shuffled" or "range".
        examination: a click log's curve, and the assumption behind it.
        notes: what was decided unasked, or is worth knowing.

    Example:
        >>> runs = {"old": [0, 1] * 8, "new": [1, 0] * 8}
        >>> evaluate([1, 0] * 8, runs, qid=np.arange(16) // 2).wins()
        [('new', 'old')]
    """

    reports: dict[str, Report]
    evidence: str | None = None
    examination: Examination | None = None
    mean_examination: float = 1.0
    notes: tuple[str, ...] = ()

    def verdict(self, baseline: str | None = None) -> str:
        """Who leads, whom it beats and whom not, who beats the baseline, and on what evidence."""
        said, baseline = super().verdict(baseline), self._baseline(baseline)
        if self.examination is None or self.objection is not None:
            return said
        if self.evidence not in RESTS_ON:
            return f"{said} {self.examination.assumption}"
        said += f" {RESTS_ON[self.evidence]}"
        gaps = {name: self.gap(name, baseline) for name in self.ranking}
        unsettled = [name for name, gap in gaps.items() if gap.mean and gap.low <= 0 <= gap.high]
        if not unsettled or any(gap.low > 0 for gap in gaps.values()):
            return said
        rival, gap = unsettled[0], gaps[unsettled[0]]
        raw = self.bounds[0] if self.bounds else self.quality
        size, named = gap.mean * self.mean_examination, "a gap of that size"
        if self.bounds and not self.examination.decisive:
            size, named = 0.05 * raw[baseline].mean(), "a gap of 5%"
        else:
            said += f" The estimate for {rival} over {baseline} is {gap.mean:+.4f}."
        needed = (2.8 * (raw[rival] - raw[baseline]).std() / size) ** 2  # for a power of 80%
        return f"{said} About {float(f'{needed:.2g}'):,.0f} shuffled requests would settle {named}."


def evaluate(
    labels: ArrayLike,
    scores: ArrayLike | Rankings,
    qid: Ids | None = None,
    *,
    k: int | None = 10,
    gain: str | None = None,
    like: str | None = None,
    metric: str | None = None,
    baseline: str | None = None,
    lowest_first: str | Iterable[str] = (),
    relevant_from: float | None = None,
    doc: Ids | None = None,
    judged: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    slate_weights: ArrayLike | None = None,
    cross_validated: bool = False,
    position: ArrayLike | None = None,
    shuffled: ArrayLike | None = None,
    examination: ArrayLike | str | None = None,
) -> Any:
    """Score a ranking by every metric that applies, or compare several by paired intervals.

    Args:
        labels: each row's relevance.
        scores: each row's score, for a `Report`; or a dict of rankings, for an `Evaluation`.
        qid: each row's slate id; by default all rows are one slate.
        k: the cut-off; None for none, which XGBoost takes to mean 32.
        gain: "exponential" or "linear"; by default linear on clicks, or the one that `like` uses.
        like: report as "lightgbm", "xgboost", "catboost", "sklearn", "trec_eval" or "letor" would;
            by default as we do, or as trec_eval does for the runs of `read_trec`.
        metric: what is compared, such as "MAP" or "P@5"; default NDCG.
        baseline: the ranking that gaps are measured from; default the first.
        lowest_first: the rankings whose lowest score is the top, such as ranks or distances.
        relevant_from: the lowest label that the binary metrics count; default any above 0.
        doc: each row's document id, by which trec_eval breaks ties; default the order of the rows.
        judged: whether each row's label came from a judge, for "Judged@k".
        weights: each row's weight, which multiplies its gain.
        slate_weights: each slate's weight in the means, one a slate or one a row.
        cross_validated: the scores came from several folds, so intervals are a fifth wider.
        position: where a click log showed each row. The one metric is then DCG, corrected for
            position, and a dict of one ranking is compared with the "logged order".
        shuffled: 1 on a click log's rows that were shown in random order.
        examination: the chance of a look at each position, or "fit" to trust the estimated curve.
            By default no win rests on a curve.

    Example:
        >>> evaluate([1, 0, 0], [0, 0, 0], like="catboost").values["NDCG@10"]
        0.5
        >>> evaluate([0, 1], [0, 9], position=[1, 2], examination=[1, 0.5]).values
        {'IPS DCG@10': 2.0}
    """
    is_frame = isinstance(scores, pd.DataFrame) and scores.shape[1] > 1 and np.ndim(labels) == 1
    several = is_frame or isinstance(scores, Mapping)
    runs: dict[str, Any] = dict(scores.items()) if several else {ALONE: scores}  # type: ignore[union-attr]
    if not runs:
        raise ValueError("scores must name at least one ranking")
    if not several and (baseline is not None or cross_validated):
        option = "cross_validated" if baseline is None else "baseline"
        raise ValueError(f"{option} has no effect on one ranking; give another to compare with it")
    for run in runs.values():
        check_same_order(scores=run, labels=labels, qid=qid, doc=doc, judged=judged)
    check_same_order(labels=labels, position=position, shuffled=shuffled)
    if like is None and weights is None and any(map(np.ma.isMaskedArray, runs.values())):
        like = "trec_eval"
    rows = check_rows(labels, next(iter(runs.values())), qid, weights, slate_weights)
    if np.shape(labels)[1:] > (1,):  # a table, with a row a slate
        runs = {name: np.ravel(run) for name, run in runs.items()}
    options = {"k": k, "gain": gain, "like": like, "metric": metric, "doc": doc, "judged": judged}
    plain = Measure(
        labels=rows.slates.scatter(rows.labels), slates=rows.slates,
        metric_weights=None if weights is None else np.ravel(weights),
        slate_weights=rows.slate_weights, options=options | {"relevant_from": relevant_from},
    )  # fmt: skip
    runs = highest_first(runs, lowest_first)
    measure = choose_measure(plain, runs, baseline, position, shuffled, examination)
    found = judge(measure, runs, baseline, cross_validated=cross_validated)
    if several:
        return found
    if found.objection:
        warnings.warn(found.objection, stacklevel=2)
    elif found.examination and found.measure.startswith("raw"):
        warnings.warn(found.examination.assumption, stacklevel=2)
    return found.reports[ALONE]


def highest_first(rankings: Rankings, lowest_first: str | Iterable[str]) -> dict[str, Any]:
    """The rankings, with those whose low end is the top turned round."""
    turned = dict(rankings)
    for name in as_names(lowest_first):
        check_choice("lowest_first", name, rankings)
        turned[name] = np.negative(np.asanyarray(rankings[name], float))
    return turned


def choose_measure(
    plain: Measure,
    given: Rankings,
    baseline: str | None,
    position: ArrayLike | None,
    shuffled: ArrayLike | None,
    examination: ArrayLike | str | None,
) -> Measure:
    """The plain measure, or a click log's. Of the `given` rankings it reads only the baseline."""
    slates, like = plain.slates, plain.options.get("like")
    if baseline is not None:
        check_choice("baseline", baseline, given)
    is_run = any(map(np.ma.isMaskedArray, given.values()))  # which may find the one judged item
    if len(slates) >= 10 and np.mean(slates.sizes == 1) > 0.9 and not is_run:
        raise ValueError(
            f"{np.sum(slates.sizes == 1):,} of {len(slates):,} slates have one row, so there is "
            "nothing to reorder; check that the rows of one request share its id"
        )
    if position is not None and like is None:
        from ltrlab.verdict.click_measure import ClickMeasure

        first = {name: given[name] for name in ([baseline] if baseline else list(given)[:1])}
        has_baseline = baseline is not None or len(given) > 1
        return ClickMeasure.of(plain, position, shuffled, examination, first, has_baseline)
    if shuffled is not None or examination is not None:
        when = "without positions" if position is None else f"with like, as {like} corrects nothing"
        raise ValueError(f"shuffled and examination have no effect {when}; leave them out")
    if position is None:
        return plain
    check_column("position", position, slates.n_rows)
    objection = f"No win is claimed: {BIASED.format(like)}. Leave like out to correct them."
    return replace(plain, objection=objection)


def judge(measure: Measure, rankings: Rankings, baseline: str | None, **fields: Any) -> Evaluation:
    """The end of every path: measure each ranking slate by slate, for intervals on the gaps.

    `fields` are those of `Standings` that say how the scores were made.
    """
    fields.setdefault("challenged", baseline is not None)
    fields.setdefault("notes", measure.notes)
    if implied := measure.implied_baseline:
        if clash := implied.keys() & rankings.keys():
            raise ValueError(f"{clash.pop()!r} names the baseline; give the ranking another name")
        rankings, baseline = {**implied, **rankings}, next(iter(implied))
    if not (scored := measure.scored).all():
        rows, n_rows = measure.slates.rows(scored), measure.slates.n_rows
        rankings = {name: check_column("scores", s, n_rows)[rows] for name, s in rankings.items()}
        measure = measure.take(scored)
    reports = {name: measure.report(scores) for name, scores in rankings.items()}
    quality = pd.DataFrame({name: one.per_slate.iloc[:, 0] for name, one in reports.items()})
    first, its_report = next(iter(reports.items()))
    return Evaluation(
        measure=its_report.per_slate.columns[0], quality=quality, baseline=baseline or first,
        reports=reports, weights=measure.slate_weights,
        **measure.evidence_for(rankings, quality) | fields,
    )  # fmt: skip
