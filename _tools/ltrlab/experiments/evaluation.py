"""Scoring rankings that already exist, one alone or several against each other."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ltrlab.core.arrays import Ids
from ltrlab.core.checks import check_column, check_ids, check_same_order
from ltrlab.core.dataset import ScoredData
from ltrlab.core.options import check_choice
from ltrlab.core.slates import group
from ltrlab.experiments.measures import (
    LOGGED_ORDER,
    ClickMeasure,
    as_production_ordered,
    refuse_click_options,
)
from ltrlab.experiments.standings import Standings
from ltrlab.metrics import report
from ltrlab.metrics.report import Report

ALONE = "the score"  # the name of a ranking that was given none
BIASED = "these are {}'s numbers on raw clicks, which are biased by position towards the log"


@dataclass(frozen=True, kw_only=True, eq=False)
class Evaluation(Standings):
    """Several rankings of the same slates, compared as in a `Comparison`.

    Attributes:
        reports: every metric of each ranking, by its name.

    Example:
        >>> runs = {"old": [0, 1] * 8, "new": [1, 0] * 8}
        >>> evaluate([1, 0] * 8, runs, qid=np.arange(16) // 2).wins()
        [('new', 'old')]
    """

    reports: dict[str, Report]


def evaluate(
    labels: ArrayLike,
    scores: ArrayLike | Mapping[str, ArrayLike],
    qid: Ids | None = None,
    *,
    k: int | None = 10,
    gain: str | None = None,
    like: str | None = None,
    doc: Ids | None = None,
    relevant_from: float | None = None,
    weights: ArrayLike | None = None,
    slate_weights: ArrayLike | None = None,
    baseline: str | None = None,
    cross_validated: bool = False,
    position: ArrayLike | None = None,
    shuffled: ArrayLike | None = None,
    examination: ArrayLike | None = None,
) -> Any:
    """Score a ranking by every metric that applies, or compare several by paired intervals.

    Args:
        labels: each row's relevance.
        scores: each row's score, for a `Report`; or a dict of rankings, for an `Evaluation`.
        qid: each row's slate id; by default all rows are one slate.
        k: the cut-off, 10 by default; None for none, which XGBoost takes to mean 32.
        gain: "exponential" or "linear"; by default exponential, or the one that `like` uses.
        like: report as "lightgbm", "xgboost", "catboost", "sklearn", "trec_eval" or "letor" would.
            A metric that the library refuses on these labels is left out. By default ours,
            or "trec_eval" for masked scores, which `read_trec` returns.
        doc: each row's document id, by which trec_eval breaks ties. By default ids are taken to
            rise with the rows.
        relevant_from: the lowest label that the binary metrics count; by default any above 0.
        weights: each row's weight, which multiplies its gain; 1 by default.
        slate_weights: each slate's weight in the means, one a slate or one a row; 1 by default.
        baseline: the ranking that gaps are measured from; by default the first.
        cross_validated: whether the rankings were scored fold by fold, by models trained on the
            other folds; their intervals are then a fifth wider. False by default.
        position: where a click log showed each row. The first metric, and the one compared, is then
            "IPS DCG@k", which is corrected for position; the others are not. A dict of one ranking
            is compared with the "logged order". If the log gives no curve, the metric is "raw
            DCG@k". With `like`, nothing is corrected. In both cases no win is claimed.
        shuffled: 1 on a click log's rows that were shown in random order.
        examination: a click log's chance that each rank is examined, from rank 1. By default it is
            estimated, from the shuffled rows or with scores that reproduce the logged order.

    Example:
        >>> evaluate([1, 0, 0], [0, 0, 0], like="catboost").values["NDCG@10"]
        0.5
        >>> clicks = evaluate([0, 1], [0, 9], position=[1, 2], examination=[1, 0.5])
        >>> clicks.values["IPS DCG@10"]
        2.0
    """
    runs = _by_name(scores, labels)
    named = runs or {ALONE: scores}
    if runs is None and (baseline is not None or cross_validated):
        option = "cross_validated" if baseline is None else "baseline"
        raise ValueError(f"{option} has no effect on one ranking; give another to compare with it")
    if baseline is not None:
        check_choice("baseline", baseline, named)
    if like is None and weights is None and any(map(np.ma.isMaskedArray, named.values())):
        like = "trec_eval"
    score: Callable[..., Report] = partial(
        report.evaluate, labels, qid=qid, k=k, gain=gain, like=like, doc=doc,
        relevant_from=relevant_from, weights=weights, slate_weights=slate_weights,
    )  # fmt: skip
    if like is not None and (shuffled is not None or examination is not None):
        raise ValueError(
            f"shuffled and examination have no effect with like, as {like} does not correct for "
            "position; leave them or like out"
        )
    if position is None or like is not None:
        refuse_click_options(shuffled, examination)
        objection = None
        if position is not None:
            check_column("position", position, np.size(labels))
            objection = f"No win is claimed: {BIASED.format(like)}. Leave like out to correct them."
        if runs is None:
            if objection:
                warnings.warn(BIASED.format(like), stacklevel=2)
            return score(scores)
        found = _on_labels({name: score(run) for name, run in runs.items()}, baseline)
        return replace(found, cross_validated=cross_validated, objection=objection)
    if weights is not None:
        raise ValueError("weights cannot be used with position; leave one out")
    check_same_order(labels=labels, position=position, shuffled=shuffled)
    clicks = check_column("labels", labels)
    log = ScoredData(
        clicks, named, check_ids(np.zeros(len(clicks)) if qid is None else qid, len(clicks)),
        positions=check_column("position", position, len(clicks)),
    )  # fmt: skip
    reports = {name: score(run) for name, run in named.items()}
    found = _on_clicks(log, reports, k, baseline, shuffled, examination)
    if runs is None and found.examination and not found.examination.decisive:
        warnings.warn(found.examination.assumption, stacklevel=2)
    return replace(found, cross_validated=cross_validated) if runs else found.reports[ALONE]


def _by_name(scores: Any, labels: ArrayLike) -> dict[str, Any] | None:
    """Several rankings, from a dict or a frame's columns; None if the scores are one ranking."""
    is_frame = isinstance(scores, pd.DataFrame) and scores.shape[1] > 1 and np.ndim(labels) == 1
    if not (is_frame or isinstance(scores, Mapping)):
        return None
    if not len(scores):
        raise ValueError("scores must name at least one ranking")
    return dict(scores.items())


def _on_labels(reports: dict[str, Report], baseline: str | None) -> Evaluation:
    """The standings by NDCG, under the reports' own conventions."""
    first, its_report = next(iter(reports.items()))
    measure = next(title for title in its_report.values if title.startswith("NDCG"))
    quality = pd.DataFrame({name: one.per_slate[measure] for name, one in reports.items()})
    return Evaluation(
        measure=measure, quality=quality, baseline=baseline or first, reports=reports,
        challenged=baseline is not None, weights=its_report.slate_weights,
    )  # fmt: skip


def _on_clicks(
    log: ScoredData,
    reports: dict[str, Report],
    k: int | None,
    baseline: str | None,
    shuffled: ArrayLike | None,
    known: ArrayLike | None,
) -> Evaluation:
    """The standings by the corrected measure, which also heads each report."""
    from ltrlab.experiments.clicks import estimate_examination

    slates, positions = group(log.qid, len(log.labels)), np.asarray(log.positions)
    found = estimate_examination(
        log.labels, positions, slates, scores=log.runs, shuffled=shuffled, known=known
    )
    alone = len(log.runs) == 1
    runs = {LOGGED_ORDER: -positions, **log.runs} if alone else log.runs
    fields = ClickMeasure(k, "linear", found).standings(log, runs, slates)
    title, quality = fields["measure"], fields["quality"]
    weights = next(iter(reports.values())).slate_weights
    corrected = {
        name: replace(
            plain,
            values={title: float(np.average(quality[name], weights=weights)), **plain.values},
            conventions={title: {"k": k, "examination": found.source}, **plain.conventions},
            per_slate=pd.concat([quality[name].rename(title), plain.per_slate], axis=1),
        )
        for name, plain in reports.items()
    }
    if alone and shuffled is not None:
        is_shuffled = slates.sum(slates.gather(np.asarray(shuffled, float))) > 0
        quality[~as_production_ordered(np.ones(len(slates), bool), is_shuffled)] = np.nan
    first = LOGGED_ORDER if alone else baseline or next(iter(runs))
    return Evaluation(
        **fields,
        baseline=first,
        challenged=baseline is not None,
        weights=weights,
        reports=corrected,
    )
