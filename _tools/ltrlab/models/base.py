"""What all rankers share: checked input, a shuffled training order, and scikit-learn's ways."""

from __future__ import annotations

from dataclasses import replace
from types import MappingProxyType
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted, validate_data

from ltrlab.core.arrays import Floats, Ids, Ints
from ltrlab.core.checks import check_column, check_features, check_same_order, check_weights
from ltrlab.core.dataset import RankingData, default_names
from ltrlab.core.features import feature_matrix
from ltrlab.core.shuffling import shuffle
from ltrlab.core.slates import Slates, group
from ltrlab.losses.base import Loss, check_loss
from ltrlab.metrics.ranking import ndcg
from ltrlab.models.estimator import Estimator
from ltrlab.models.objective import Objective

Features = ArrayLike | RankingData
NOT_GIVEN: Any = ...  # None is taken: as `qid`, it means that all rows are one slate


class MissingSlateIds(BaseException):
    """No `Exception`, which a scikit-learn search would turn into NaN, and pick its first model."""


class Columns(NamedTuple):
    """Labelled rows, whether they came as a `RankingData` or one column at a time."""

    labels: Any
    slates: Slates
    weights: Any


def columns_of(features: Features, labels: Any, qid: Any, weights: Any = None) -> Columns:
    """What `fit` or `score` was given beside the features."""
    if not isinstance(features, RankingData):
        if labels is None or qid is NOT_GIVEN:
            raise TypeError("give features, labels and qid, or a RankingData that holds all three")
        check_same_order(features=features, labels=labels, qid=qid, weights=weights)
        return Columns(labels, group(qid, np.shape(features)[0]), weights)
    if labels is not None or qid is not NOT_GIVEN or weights is not None:
        raise ValueError("a RankingData holds its own labels, qid and weights; leave those out")
    slates = group(features.qid, len(features.labels))
    if features.positions is not None or features.has_position_column(slates):
        raise ValueError(
            "these rows are a click log, and a ranker does not correct clicks for position. Use "
            "compare(rankers, data) to judge rankers, and its refit() for a trained one. To take "
            "the clicks as they are, pass features, labels and qid"
        )
    return Columns(features.labels, slates, features.weights)


class Ranker(Estimator):
    """A scikit-learn estimator whose `fit` takes a `RankingData`, or features, labels and ids."""

    takes_missing_values = False
    default_loss: Loss | None = None  # what `loss=None` stands for
    _columns: list[Any] | None = None  # the training columns' names, if they had any
    # With metadata routing on, searches and pipelines hand on `qid` unasked.
    __metadata_request__fit = __metadata_request__score = MappingProxyType({"qid": True})

    def predict(self, features: Features) -> Floats:
        """One score a row; higher is better."""
        raise NotImplementedError

    def score(
        self,
        features: Features,
        labels: ArrayLike | None = None,
        qid: Ids | None = NOT_GIVEN,
        *,
        gain: str = "exponential",
        sample_weight: None = None,  # pipelines pass it
    ) -> float:
        """The mean NDCG@10 on a `RankingData`, or on features, labels and slate ids."""
        if qid is NOT_GIVEN and not isinstance(features, RankingData):
            raise MissingSlateIds(
                "score needs qid, which scikit-learn's searches pass on only after "
                "sklearn.set_config(enable_metadata_routing=True)"
            )
        if sample_weight is not None:
            raise ValueError("sample_weight has no effect on NDCG; leave it out")
        return self._quality(columns_of(features, labels, qid), self.predict(features), gain)

    def _quality(self, rows: Columns, scores: Floats, gain: str) -> float:
        labels, slates, weights = rows
        return ndcg(labels, scores, slates, k=10, gain=gain, slate_weights=slates.weigh(weights))

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn; `loss__truncation=5` sets an option of the loss."""
        options = {name[6:]: params.pop(name) for name in list(params) if name.startswith("loss__")}
        super().set_params(**params)
        if options:
            loss: Any = self.get_params().get("loss") or self.default_loss
            check_loss(loss)
            super().set_params(loss=replace(loss, **options))
        return self

    def _features(self, features: Features, *, fitting: bool = False) -> Floats:
        """The checked matrix. Names are compared whenever both it and the model have some."""
        if isinstance(features, RankingData):
            matrix, names = features.features, list(features.feature_names)
        else:
            matrix, names = feature_matrix(features), list(getattr(features, "columns", ()))
        known = [] if fitting else self._columns or list(getattr(self, "feature_names_in_", ()))
        is_named = hasattr(self, "feature_names_in_") or known != default_names(len(known))
        if isinstance(features, RankingData) and is_named:
            # Columns that `compare` gave a role, such as the position, may still be there.
            wanted = np.isin(names, known)
            if wanted.sum() == len(known) < len(names):
                matrix, names = matrix[:, wanted], np.compress(wanted, names).tolist()
        if names and known and names != known:
            raise ValueError(
                f"features has the columns {names}, but fit had {known}; pass the same ones in the "
                "same order, with none missing. To read a file so, pass like=<the training data>"
            )
        # This check takes as long as scoring a slate, so it is skipped where it could say nothing.
        lost_names = not names and hasattr(self, "feature_names_in_")
        if fitting or lost_names or matrix.shape[1] != self.n_features_in_:
            checked = features if hasattr(features, "iloc") else matrix
            validate_data(self, checked, reset=fitting, skip_check_array=True)
        if fitting:
            self._columns = names or None
        check_features(matrix, for_trees=self.takes_missing_values)
        # Always read-only, as pandas's arrays are: Numba would compile the two kinds apart.
        matrix = np.ascontiguousarray(matrix).view()
        matrix.flags.writeable = False
        return matrix

    def _fitted_features(self, features: Features) -> Floats:
        check_is_fitted(self)
        return self._features(features)

    def _labelled(
        self, features: Features, *others: Any, signed: bool = False
    ) -> tuple[Floats, Columns]:
        """The checked features and columns of a fit."""
        matrix = self._features(features, fitting=True)
        labels, slates, weights = columns_of(features, *others)
        labels = check_column("labels", labels, len(matrix), signed=signed)
        return matrix, Columns(labels, slates, weights)

    def _training_set(
        self, loss: Loss, rng: np.random.Generator, *given: Any
    ) -> tuple[Floats, Ints, Objective]:
        """The features as given, the order to train in, and the objective in that order."""
        check_loss(loss)
        matrix, (labels, slates, weights) = self._labelled(*given, signed=not loss.needs_grades)
        weights = check_weights(weights, len(matrix))
        order, slates = shuffle(matrix, labels, slates, rng)
        return matrix, order, Objective(loss, labels[order], slates, weights[order])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.takes_missing_values
        return tags
