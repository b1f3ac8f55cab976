"""LightGBM's, XGBoost's and CatBoost's rankers, behind our `fit(features, labels, qid)`."""

from inspect import signature
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from ltrlab.core.arrays import Floats, Ids, Ints
from ltrlab.core.dataset import RankingData
from ltrlab.core.shuffling import shuffle
from ltrlab.core.slates import group
from ltrlab.models.base import Ranker

LIBRARIES = ("lightgbm", "xgboost", "catboost")
PATIENCE = ("early_stopping_rounds", "early_stopping_round", "n_iter_no_change", "od_wait")
CATBOOST_LOGGING = {"verbose", "silent", "logging_level"}


def as_ranker(model: Any) -> Any:
    """The model, wrapped if it is one of the three libraries' rankers."""
    return LibraryRanker(model) if _library(model) else model


def _library(model: Any) -> str | None:
    """Told by its classes' modules, so that no library is imported."""
    homes = {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
    library = next((name for name in LIBRARIES if name in homes), None)
    # Their classifiers and regressors take no slates.
    return library if library and {"group", "group_id"} & _fit_parameters(model) else None


def _fit_parameters(model: Any) -> set[str]:
    return set(signature(model.fit).parameters) if hasattr(model, "fit") else set()


class _Grouped(NamedTuple):
    """Rows slate by slate, as all three need them."""

    features: Floats
    labels: Floats
    slate: Ints
    weights: Floats | None
    slate_weights: Floats | None


class LibraryRanker(Ranker):
    """Trains a copy of `model`, with its own settings and its own metric for stopping early."""

    takes_missing_values = True

    def __init__(self, model: Any) -> None:
        self.model = model

    @property
    def patience(self) -> int | None:
        return next(filter(None, map(self.model.get_params().get, PATIENCE)), None)

    def fit(
        self,
        features: ArrayLike,
        labels: ArrayLike,
        qid: Ids,
        *,
        weights: ArrayLike | None = None,
        validation: RankingData | None = None,
    ) -> Self:
        rows = _grouped(RankingData(features, labels, qid, weights=weights))  # type: ignore[arg-type]
        check = None if validation is None else _grouped(validation)
        model, library = clone(self.model), _library(self.model)
        arguments = {"lightgbm": _lightgbm, "xgboost": _xgboost, "catboost": _catboost}
        extras = arguments[str(library)](model, rows, check)
        self.model_ = model.fit(rows.features, rows.labels, **extras)
        return self

    def predict(self, features: ArrayLike) -> Floats:
        return np.asarray(self.model_.predict(features), float)


def _grouped(data: RankingData) -> _Grouped:
    """Shuffled as for our own rankers, since the libraries break ties by row."""
    slates = group(data.qid, len(data.labels))
    order, slates = shuffle(data.features, data.labels, slates, np.random.default_rng(0))
    labels, number = data.labels[order], slates.repeat(np.arange(len(slates)))
    if data.weights is None:
        return _Grouped(data.features[order], labels, number, None, None)
    # Two of the libraries weigh whole slates only: by the relevant rows, which lead every pair.
    weights = data.weights[order]
    counted = (labels > 0) | slates.repeat(slates.sum(labels) == 0)
    slate_weights = slates.sum(weights * counted) / slates.sum(counted)
    return _Grouped(data.features[order], labels, number, weights, slate_weights)


def _lightgbm(model: Any, rows: _Grouped, check: _Grouped | None) -> dict[str, Any]:
    extras = {"group": np.bincount(rows.slate), "sample_weight": rows.weights}
    if check is None:
        return extras
    return extras | {
        "eval_X": check.features, "eval_y": check.labels, "eval_group": [np.bincount(check.slate)]
    }  # fmt: skip


def _xgboost(model: Any, rows: _Grouped, check: _Grouped | None) -> dict[str, Any]:
    extras = {"qid": rows.slate, "sample_weight": rows.slate_weights}
    if check is None:
        return extras
    return extras | {
        "eval_set": [(check.features, check.labels)],
        "eval_qid": [check.slate],
        "verbose": False,
    }


def _catboost(model: Any, rows: _Grouped, check: _Grouped | None) -> dict[str, Any]:
    from catboost import Pool

    # Left to itself it prints every tree, and writes a folder into the working directory.
    settings = model.get_params()
    model.set_params(
        allow_writing_files=settings.get("allow_writing_files", "train_dir" in settings)
    )
    return {
        "group_id": rows.slate,
        "group_weight": None if rows.slate_weights is None else rows.slate_weights[rows.slate],
        "eval_set": check and Pool(check.features, check.labels, group_id=check.slate),
        "silent": None if CATBOOST_LOGGING & set(settings) else True,
    }
