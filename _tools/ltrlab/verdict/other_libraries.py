"""LightGBM's, XGBoost's and CatBoost's rankers, behind our `fit(features, labels, qid)`."""

from inspect import signature
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from ltrlab.core.arrays import Floats, Ids, Ints
from ltrlab.core.features import feature_matrix
from ltrlab.core.shuffling import shuffle
from ltrlab.core.slates import group
from ltrlab.losses.bound import LabelledSlates
from ltrlab.models.estimator import Estimator

LIBRARIES = ("lightgbm", "xgboost", "catboost")
PATIENCE = ("early_stopping_rounds", "early_stopping_round", "n_iter_no_change", "od_wait")
CATBOOST_IGNORES_WEIGHTS = ("LambdaMart", "StochasticRank", "StochasticFilter")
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


class LibraryRanker(Estimator):
    """Trains a copy of `model`, with its own settings and its own metric for stopping early."""

    # LightGBM scales a row's whole gradient, so a weight on the click corrects half of each pair.
    weighs_whole_slates = True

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
        validation: tuple[ArrayLike, ArrayLike, Ids] | None = None,
    ) -> Self:
        rows = _grouped(features, labels, qid, weights)
        check = None if validation is None else _grouped(*validation)
        model, library = clone(self.model), _library(self.model)
        arguments = {"lightgbm": _lightgbm, "xgboost": _xgboost, "catboost": _catboost}
        extras = arguments[str(library)](model, rows, check)
        self.model_ = model.fit(rows.features, rows.labels, **extras)
        return self

    def predict(self, features: ArrayLike) -> Floats:
        return np.asarray(self.model_.predict(features), float)


def _grouped(features: Any, labels: Any, qid: Any, weights: Any = None) -> _Grouped:
    """Shuffled as for our own rankers, since the libraries break ties by row."""
    matrix = feature_matrix(features)
    order, slates = shuffle(matrix, labels, group(qid, len(labels)), np.random.default_rng(0))
    rows = matrix[order], labels[order], slates.slate_of_row
    if weights is None:
        return _Grouped(*rows, None, None)
    # Two of the libraries weigh whole slates only: by the relevant rows, which lead every pair.
    by_slate = LabelledSlates(slates, labels[order], weights[order]).slate_weights()
    return _Grouped(*rows, weights[order], by_slate)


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

    settings = model.get_params()
    loss = str(settings.get("loss_function") or settings.get("objective")).partition(":")[0]
    if rows.weights is not None and loss in CATBOOST_IGNORES_WEIGHTS:
        raise ValueError(
            f"CatBoost's {loss} ignores weights, which these rows have or, as clicks, need; choose "
            "another loss, such as YetiRank"
        )
    # Left to itself it prints every tree, and writes a folder into the working directory.
    model.set_params(
        allow_writing_files=settings.get("allow_writing_files", "train_dir" in settings)
    )
    return {
        "group_id": rows.slate,
        "group_weight": None if rows.slate_weights is None else rows.slate_weights[rows.slate],
        "eval_set": check and Pool(check.features, check.labels, group_id=check.slate),
        "silent": None if CATBOOST_LOGGING & set(settings) else True,
    }
