"""Every metric that applies at once, under our conventions or another library's."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ltrlab.core.arrays import Floats, Ids, Ints
from ltrlab.core.checks import check_column, check_ids, refuse_rows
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
from ltrlab.metrics.rows import ScoredRows, mean_over_slates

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


def build_report(
    rows: ScoredRows,
    *,
    k: int | None = 10,
    gain: str | None = None,
    like: str | None = None,
    relevant_from: float | None = None,
    metric: str | None = None,
    doc: Ids | None = None,
    judged: ArrayLike | None = None,
    only_first: bool = False,
) -> Report:
    """Every metric that applies, with `metric` first. The options are those of `evaluate`."""
    if like is not None:
        rows = _as_library(like, rows, gain)
    if doc is not None and like != "trec_eval":
        raise ValueError('doc has no effect unless like="trec_eval"; leave it out')
    order = slice(None) if doc is None else _by_document(rows.slates, doc)
    rows = replace(rows, labels=rows.labels[order], scores=rows.scores[order])
    if like == "xgboost" and k is None:
        k = 32
    asked = {"gain": gain, "relevant_from": relevant_from}
    asked = {name: value for name, value in asked.items() if value is not None}
    applicable = _applicable(rows, like, k, relevant_from)
    wanted = list(applicable.items())
    if like == "trec_eval" and (judged is not None or rows.scores.min() == -np.inf):
        wanted.append(("MRR", applicable["MRR"] | {"k": k}))
    if metric is not None:
        wanted.insert(0, _named(metric, applicable, _our_options(rows)))
    values, conventions, per_slate = {}, {}, {}
    unweighted = replace(rows, slate_weights=None)  # each slate's own value owes nothing to them
    for name, own in wanted[: 1 if only_first else None]:
        options = _settle(METRICS[name], {"k": k, **own, **asked})
        conventions[title := titled(name, options.get("k"))] = options
        if options.get("pooled"):
            values[title] = METRICS[name](rows, None, **options)
        else:
            per_slate[title] = METRICS[name](unweighted, None, **options, per_slate=True).to_numpy()
            values[title] = mean_over_slates(per_slate[title], rows.slate_weights)
    is_used = only_first or any("relevant_from" in used for used in conventions.values())
    if relevant_from is not None and not is_used:
        raise ValueError(f"relevant_from has no effect on {', '.join(values)}; leave it out")
    if judged is not None and not only_first:
        flags = rows.slates.gather(check_column("judged", judged, len(rows.labels)))[order]
        ties = applicable["NDCG"].get("ties", "average")
        conventions[title := titled("Judged", k)] = {"k": k, "ties": ties}
        per_slate[title] = _share_judged(unweighted, flags, conventions[title])
        values[title] = mean_over_slates(per_slate[title], rows.slate_weights)
    table = pd.DataFrame(per_slate, index=pd.Index(rows.slates.ids, tupleize_cols=False))
    n_empty = int((rows.slates.sum(rows.labels) == 0).sum())
    return Report(values, conventions, len(rows.slates), n_empty, table, rows.slate_weights)


def titled(name: str, k: int | None) -> str:
    return name if k is None else f"{name}@{k}"


def _named(metric: str, applicable: Options, ours: Options) -> tuple[str, dict[str, Any]]:
    """A metric such as "map" or "P@5", under the report's conventions."""
    typed, at, cut = str(metric).partition("@")
    name = next((name for name in METRICS if name.lower() == typed.lower()), None)
    if name is None or (at and (name == "AUC" or not cut.isdecimal())):
        raise ValueError(f"metric={metric!r} is unknown; choose from {list(METRICS)}, as in P@5")
    shared = {key: value for key, value in applicable["NDCG"].items() if key in ("ties", "empty")}
    own = applicable.get(name, shared | ours.get(name, {"k": None, "divisor": "relevant"}))
    if own.get("pooled"):
        raise ValueError("a pooled AUC has no value for each slate to compare; pick another metric")
    return name, own | ({"k": int(cut)} if at else {})


def _share_judged(rows: ScoredRows, judged: Floats, options: dict[str, Any]) -> Floats:
    """Of the documents retrieved within the cut-off; NaN if there are none."""
    some, every = (
        METRICS["P"](replace(rows, labels=flags), None, **options, empty="zero", per_slate=True)
        for flags in (judged, np.ones(len(judged)))
    )
    return (some / every).to_numpy()


def _as_library(like: str, rows: ScoredRows, gain: str | None) -> ScoredRows:
    check_choice("like", like, LIBRARIES)
    if rows.weights is not None:
        raise ValueError(f"{like} has no weights a row in its metrics; pass slate_weights")
    check_labels(like, rows.slates.scatter(rows.labels), gain)
    return replace(rows, scores=as_stored(like, rows.scores))


def _by_document(slates: Slates, doc: Ids) -> Ints:
    """Each slate's rows by rising id, compared as text."""
    names = check_ids(doc, slates.n_rows, "doc")
    codes, distinct = pd.factorize(pd.Series(names).astype(str), sort=True)
    cells = slates.slate_of_row * len(distinct) + slates.gather(codes)
    order = np.argsort(cells, kind="stable")
    repeated = np.zeros(len(order), bool)
    repeated[order[1:]] = np.diff(cells[order]) == 0
    advice = "its slate already has that document; drop one"
    refuse_rows("doc", names, slates.scatter(repeated), advice)
    return order


def _our_options(rows: ScoredRows) -> Options:
    """For every metric but MAP, which only other libraries report."""
    top = int(np.ceil(rows.labels.max()))
    ours: Options = {name: {} for name in METRICS if name != "MAP"}
    ours["ERR"] = {"max_grade": max(top, 4)}  # the usual scale of 0 to 4, unless labels pass it
    ours["pFound"] = ours["ERR"] if top > 1 else {}
    return ours


def _applicable(
    rows: ScoredRows, like: str | None, k: int | None, relevant_from: float | None
) -> Options:
    top = rows.labels.max()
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
    chosen = _our_options(rows) if like is None else LIBRARIES[like]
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
