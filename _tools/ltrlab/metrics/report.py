"""Every metric that applies at once, under our conventions or another library's."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ltrlab.core.arrays import Floats, Ids
from ltrlab.core.checks import check_at_most, check_column, check_ids, refuse_rows
from ltrlab.core.options import check_choice
from ltrlab.core.slates import group
from ltrlab.metrics.ranking import auc, average_precision, dcg, err, mrr, ndcg, pfound

Options = dict[str, dict[str, Any]]

METRICS: dict[str, Callable[..., float]] = {
    "NDCG": ndcg, "DCG": dcg, "AP": average_precision, "MRR": mrr, "AUC": auc, "ERR": err,
    "pFound": pfound,
}  # fmt: skip

_FIRST_ROW = {"ties": "first", "empty": "one"}
_WORST = {"ties": "worst", "empty": "zero"}
_LAST_ID = {"ties": "last", "empty": "zero"}
LIBRARIES: dict[str, Options] = {
    "lightgbm": {"NDCG": _FIRST_ROW, "AP": _FIRST_ROW},
    "xgboost": {"NDCG": _FIRST_ROW, "AP": _FIRST_ROW},
    "catboost": {
        "NDCG": {**_WORST, "gain": "linear", "empty": "one"},
        "DCG": {**_WORST, "gain": "linear"},
        "AP": _WORST,
        "MRR": _WORST,
        "ERR": {**_WORST, "max_grade": None},
        "pFound": _WORST,
    },
    "sklearn": {
        "NDCG": {"gain": "linear", "empty": "zero"},
        "DCG": {"gain": "linear", "empty": "zero"},
        "AUC": {},
    },
    "trec_eval": {
        "NDCG": {**_LAST_ID, "gain": "linear"},
        "AP": {**_LAST_ID, "divisor": "relevant"},
        "MRR": {**_LAST_ID, "k": None},
    },
}
BINARY_ONLY = {"xgboost": "AP", "sklearn": "AUC"}  # the library refuses any other labels
TOP_GRADE = {"lightgbm": 30, "xgboost": 31}  # that it takes with exponential gain


@dataclass(frozen=True)
class Report:
    """Metrics by name, such as "NDCG@10", and the options behind each.

    Attributes:
        values: each metric's mean over slates.
        conventions: each metric's keyword arguments.
        n_slates: how many slates there are.
        n_empty: how many of them have nothing relevant.
    """

    values: dict[str, float]
    conventions: Options
    n_slates: int
    n_empty: int


def evaluate(
    labels: ArrayLike,
    scores: ArrayLike,
    qid: Ids | None = None,
    *,
    k: int | None = 10,
    gain: str | None = None,
    like: str | None = None,
    doc: Ids | None = None,
) -> Report:
    """Score one ranking by every metric that applies.

    Args:
        labels: each row's relevance.
        scores: each row's score.
        qid: each row's slate id.
        k: the cut-off; None for none, which XGBoost takes to mean 32.
        gain: "exponential" or "linear", in place of the usual one.
        like: report what "lightgbm", "xgboost", "catboost", "sklearn" or "trec_eval" would.
            A metric that the library refuses on these labels is left out.
        doc: each row's document id, by which trec_eval breaks ties. Without it, ids are taken to
            rise with the rows.

    Example:
        >>> evaluate([1, 0, 0], [0, 0, 0], like="catboost").values["NDCG@10"]
        0.5
    """
    grades = check_column("labels", labels, signed=False)
    values = check_column("scores", scores, len(grades))
    if like is not None:
        check_choice("like", like, LIBRARIES)
    if like in ("lightgbm", "xgboost", "trec_eval"):
        refuse_rows("labels", grades, grades % 1 > 0, f"{like} takes whole grades only")
    if like in TOP_GRADE and gain != "linear":
        check_at_most(grades, TOP_GRADE[like], f"{like} refuses them; use linear gain")
    if like == "xgboost":
        values, k = values.astype(np.float32).astype(float), 32 if k is None else k
    if doc is not None:
        if like != "trec_eval":
            raise ValueError('doc has no effect unless like="trec_eval"; leave it out')
        names = check_ids(doc, len(grades), "doc").astype(str)
        qid = np.zeros(len(grades)) if qid is None else check_ids(qid, len(grades))
        repeated = pd.DataFrame({"qid": qid, "doc": names}).duplicated().to_numpy()
        refuse_rows("doc", names, repeated, "its slate already has that document; drop one")
        by_id = np.argsort(names, kind="stable")
        qid = qid[by_id]
        grades, values = grades[by_id], values[by_id]
    slates = group(qid, len(grades))
    relevant = slates.gather(np.sign(grades))
    found, conventions = {}, {}
    own_gain = {} if gain is None else {"gain": gain}
    for name, own in _applicable(grades, like, bool(slates.varies(relevant).any())).items():
        options = _settle(METRICS[name], {"k": k, **own, **own_gain})
        title = name if options.get("k") is None else f"{name}@{options['k']}"
        # CatBoost's binary metrics call an item relevant above one half.
        halved = like == "catboost" and name in ("AP", "MRR")
        found[title] = METRICS[name](grades > 0.5 if halved else grades, values, slates, **options)
        conventions[title] = options
    return Report(found, conventions, len(slates), int((slates.sum(relevant) == 0).sum()))


def _applicable(grades: Floats, like: str | None, has_auc: bool) -> Options:
    top = int(np.ceil(grades.max()))
    ours: Options = {name: {} for name in METRICS}
    ours["ERR"] = {"max_grade": max(top, 4)}  # the usual scale of 0 to 4, unless labels pass it
    ours["pFound"] = ours["ERR"] if top > 1 else {}
    left_out = [] if has_auc else ["AUC"]
    if top > (50 if like is None else 1):
        left_out += ["ERR", "pFound"]
    if like in BINARY_ONLY and not np.isin(grades, (0, 1)).all():
        left_out.append(BINARY_ONLY[like])
    chosen = ours if like is None else LIBRARIES[like]
    return {name: options for name, options in chosen.items() if name not in left_out}


def _settle(metric: Callable[..., float], wanted: dict[str, Any]) -> dict[str, Any]:
    """Every convention that the metric has: as wanted, or else its default."""
    return {
        name: wanted.get(name, parameter.default)
        for name, parameter in signature(metric).parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY and name != "per_slate"
    }
