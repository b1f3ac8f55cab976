"""Every metric that applies at once, under our conventions or another library's."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ltrlab.core.arrays import Floats, Ids
from ltrlab.core.checks import check_ids, check_same_order, refuse_rows
from ltrlab.core.options import check_choice
from ltrlab.core.slates import Slates
from ltrlab.metrics import ranking
from ltrlab.metrics.libraries import (
    ABOVE_HALF,
    BINARY_ONLY,
    LIBRARIES,
    Options,
    as_stored,
    check_labels,
)
from ltrlab.metrics.rows import ScoredRows, SlateWeights, check_rows, mean_over_slates

METRICS: dict[str, Callable[..., Any]] = {
    "NDCG": ranking.ndcg, "DCG": ranking.dcg, "AP": ranking.average_precision,
    "MAP": ranking.average_precision, "MRR": ranking.mrr, "AUC": ranking.auc, "ERR": ranking.err,
    "pFound": ranking.pfound, "P": ranking.precision, "Recall": ranking.recall,
}  # fmt: skip
ALWAYS_STATED = ("k", "gain", "divisor", "decay", "max_grade", "ties", "empty")


@dataclass(frozen=True)
class Report:
    """Metrics by name, such as "NDCG@10", and the options behind each.

    Attributes:
        values: each metric's mean over slates.
        conventions: each metric's keyword arguments.
        n_slates: how many slates there are.
        n_empty: how many of them have no label above 0.
        per_slate: a row a slate, by id, and a column a metric; NaN where a slate is skipped. A
            pooled AUC has no column.
        slate_weights: the weight of each row of `per_slate` in the means, if any was given.
    """

    values: dict[str, float]
    conventions: Options
    n_slates: int
    n_empty: int
    per_slate: pd.DataFrame = field(repr=False, compare=False)
    slate_weights: Floats | None = field(repr=False, compare=False)


def evaluate(
    labels: ArrayLike,
    scores: ArrayLike,
    qid: Ids | Slates | None = None,
    *,
    k: int | None = 10,
    gain: str | None = None,
    like: str | None = None,
    doc: Ids | None = None,
    relevant_from: float | None = None,
    weights: ArrayLike | None = None,
    slate_weights: SlateWeights | None = None,
) -> Report:
    """Score one ranking by every metric that applies.

    Args:
        labels: each row's relevance.
        scores: each row's score; masked for a judged document that was never retrieved.
        qid: each row's slate id.
        k: the cut-off; None for none, which XGBoost takes to mean 32.
        gain: "exponential" or "linear", in place of the usual one.
        like: report what "lightgbm", "xgboost", "catboost", "sklearn", "trec_eval" (version 9) or
            "letor" would. A metric that the library refuses on these labels is left out.
        doc: each row's document id, by which trec_eval breaks ties. Without it, ids are taken to
            rise with the rows.
        relevant_from: the lowest label that is relevant to AP, MRR, AUC, precision and recall.
        weights: multiply each row's credit. MRR, ERR and pFound, which take none, are left out.
        slate_weights: how much each slate counts in the means.

    Example:
        >>> evaluate([1, 0, 0], [0, 0, 0], like="catboost").values["NDCG@10"]
        0.5
    """
    check_same_order(scores=scores, doc=doc)
    rows = check_rows(labels, scores, qid, weights, slate_weights)
    if like is not None:
        rows = _as_library(like, rows, gain)
    if doc is not None:
        if like != "trec_eval":
            raise ValueError('doc has no effect unless like="trec_eval"; leave it out')
        rows = _by_document(rows, doc)
    if like == "xgboost" and k is None:
        k = 32
    asked = {"gain": gain, "relevant_from": relevant_from}
    asked = {name: value for name, value in asked.items() if value is not None}
    values, conventions, per_slate = {}, {}, {}
    unweighted = replace(rows, slate_weights=None)  # each slate's own value owes nothing to them
    for name, own in _applicable(rows, like, k, relevant_from).items():
        options = _settle(METRICS[name], {"k": k, **own, **asked})
        title = name if options.get("k") is None else f"{name}@{options['k']}"
        conventions[title] = options
        if options.get("pooled"):
            values[title] = METRICS[name](rows, None, **options)
        else:
            per_slate[title] = METRICS[name](unweighted, None, **options, per_slate=True).to_numpy()
            values[title] = mean_over_slates(per_slate[title], rows.slate_weights)
    if relevant_from is not None and not any(
        "relevant_from" in used for used in conventions.values()
    ):
        raise ValueError(f"relevant_from has no effect on {', '.join(values)}; leave it out")
    table = pd.DataFrame(per_slate, index=pd.Index(rows.slates.ids, tupleize_cols=False))
    n_empty = int((rows.slates.sum(rows.labels) == 0).sum())
    return Report(values, conventions, len(rows.slates), n_empty, table, rows.slate_weights)


def _as_library(like: str, rows: ScoredRows, gain: str | None) -> ScoredRows:
    check_choice("like", like, LIBRARIES)
    if rows.weights is not None:
        raise ValueError(f"{like} has no weights a row in its metrics; pass slate_weights")
    check_labels(like, rows.slates.scatter(rows.labels), gain)
    return replace(rows, scores=as_stored(like, rows.scores))


def _by_document(rows: ScoredRows, doc: Ids) -> ScoredRows:
    """Each slate's rows by rising id, compared as text."""
    slates = rows.slates
    names = check_ids(doc, slates.n_rows, "doc")
    codes, distinct = pd.factorize(pd.Series(names).astype(str), sort=True)
    cells = slates.slate_of_row * len(distinct) + slates.gather(codes)
    order = np.argsort(cells, kind="stable")
    repeated = np.zeros(len(order), bool)
    repeated[order[1:]] = np.diff(cells[order]) == 0
    advice = "its slate already has that document; drop one"
    refuse_rows("doc", names, slates.scatter(repeated), advice)
    return replace(rows, labels=rows.labels[order], scores=rows.scores[order])


def _applicable(
    rows: ScoredRows, like: str | None, k: int | None, relevant_from: float | None
) -> Options:
    top = int(np.ceil(rows.labels.max()))
    ours: Options = {name: {} for name in METRICS if name != "MAP"}
    ours["ERR"] = {"max_grade": max(top, 4)}  # the usual scale of 0 to 4, unless labels pass it
    ours["pFound"] = ours["ERR"] if top > 1 else {}
    relevant, left_out = rows.relevant(relevant_from), []
    good, bad = (rows.slates.sum(rows.weigh(kind)) > 0 for kind in (relevant, 1 - relevant))
    if not (good.any() and bad.any() if like == "sklearn" else (good & bad).any()):
        left_out += ["AUC"]
    if top > (50 if like is None else 1):
        left_out += ["ERR", "pFound"]
    if rows.weights is not None:
        left_out += ["MRR", "ERR", "pFound"]
    if k is None and rows.scores.min() > -np.inf and like is None:
        left_out += ["P", "Recall"]  # the same for every ranking
    if like in BINARY_ONLY and not (relevant_from or np.isin(rows.labels, (0, 1)).all()):
        left_out += [BINARY_ONLY[like]]
    chosen = ours if like is None else LIBRARIES[like]
    if like == "catboost" and (rows.labels % 1).any():
        chosen = chosen | {name: chosen[name] | ABOVE_HALF for name in ("AP", "MRR")}
    return {name: options for name, options in chosen.items() if name not in left_out}


def _settle(metric: Callable[..., Any], wanted: dict[str, Any]) -> dict[str, Any]:
    """The conventions that the metric has: as wanted, or else its default."""
    return {
        name: wanted.get(name, parameter.default)
        for name, parameter in signature(metric).parameters.items()
        if name in ALWAYS_STATED or name in wanted
    }
