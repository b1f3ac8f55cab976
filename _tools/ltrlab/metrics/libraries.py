"""What each library reports, under which conventions, and what it refuses."""

from typing import Any

import numpy as np

from ltrlab.core.arrays import Floats
from ltrlab.core.checks import check_at_most, refuse_rows

Options = dict[str, dict[str, Any]]

_FIRST_ROW = {"ties": "first", "empty": "one"}
_WORST = {"ties": "worst", "empty": "zero"}
_LAST_ID = {"ties": "last", "empty": "zero"}
_LETOR = {"ties": "first", "empty": "zero"}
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
        "AUC": {"pooled": True},
    },
    "trec_eval": {
        "NDCG": {**_LAST_ID, "gain": "linear"},
        "AP": {**_LAST_ID, "divisor": "relevant"},
        "MAP": {**_LAST_ID, "divisor": "relevant", "k": None},
        "MRR": {**_LAST_ID, "k": None},
        "P": _LAST_ID,
        "Recall": _LAST_ID,
    },
    "letor": {
        "NDCG": {**_LETOR, "discount": "letor", "short": "zero"},
        "MAP": {**_LETOR, "divisor": "relevant", "k": None},
    },
}
ABOVE_HALF = {"relevant_from": float(np.nextafter(0.5, 1))}  # CatBoost's, for AP and MRR
BINARY_ONLY = {"xgboost": "AP", "sklearn": "AUC"}  # the library refuses any other labels
TOP_GRADE = {"lightgbm": 30, "xgboost": 31}  # that it takes with exponential gain


def check_labels(like: str, labels: Floats, gain: str | None) -> None:
    if like in ("lightgbm", "trec_eval", "letor") or (like == "xgboost" and gain != "linear"):
        advice = f"{like} takes whole grades only" + ", unless gain is linear" * (like == "xgboost")
        refuse_rows("labels", labels, labels != np.floor(labels), advice)
    if like in TOP_GRADE and gain != "linear":
        check_at_most(labels, TOP_GRADE[like], f"{like} refuses them; use linear gain")


def as_stored(like: str, scores: Floats) -> Floats:
    """XGBoost and trec_eval 9 hold scores in single precision, where more of them tie."""
    if like not in ("xgboost", "trec_eval"):
        return scores
    largest = float(np.finfo(np.float32).max)
    rounded = scores.clip(-largest, largest).astype(np.float32)
    return np.where(np.isfinite(scores), rounded, scores)
