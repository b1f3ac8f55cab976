"""What all rankers share: checked input, a shuffled training order, and scikit-learn's ways."""

from dataclasses import replace
from types import MappingProxyType
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted, validate_data

from ltrlab.core.arrays import Floats, Ids, Ints
from ltrlab.core.checks import check_column, check_features, check_same_order, check_weights
from ltrlab.core.features import feature_matrix
from ltrlab.core.shuffling import shuffle
from ltrlab.core.slates import group
from ltrlab.losses.base import Loss, check_loss
from ltrlab.metrics.ranking import ndcg
from ltrlab.models.estimator import Estimator
from ltrlab.models.objective import Objective

NOT_GIVEN: Any = object()  # None is taken: it means that all rows are one slate


class Ranker(Estimator):
    """A scikit-learn estimator whose `fit` also takes each row's slate id."""

    takes_missing_values = False
    default_loss: Loss | None = None  # what `loss=None` stands for
    _columns: list[Any] | None = None  # of the training frame; scikit-learn keeps only text names
    # With metadata routing on, searches and pipelines hand on `qid` unasked.
    __metadata_request__fit = __metadata_request__score = MappingProxyType({"qid": True})

    def predict(self, features: ArrayLike) -> Floats:
        """One score a row; higher is better."""
        raise NotImplementedError

    def score(
        self,
        features: ArrayLike,
        labels: ArrayLike,
        qid: Ids | None = NOT_GIVEN,
        *,
        gain: str = "exponential",
        sample_weight: None = None,  # pipelines pass it
    ) -> float:
        """The mean NDCG@10 of the predictions."""
        if qid is NOT_GIVEN:
            # A search turns a raised error into NaN and crowns its first candidate, but it stops
            # at a score that is no number.
            return TypeError(  # type: ignore[return-value]
                "score needs qid, which scikit-learn's searches pass on only after "
                "sklearn.set_config(enable_metadata_routing=True)"
            )
        if sample_weight is not None:
            raise ValueError("sample_weight has no effect on NDCG; leave it out")
        check_same_order(features=features, labels=labels, qid=qid)
        return self._quality(labels, self.predict(features), qid, gain)

    def _quality(self, labels: ArrayLike, scores: Floats, qid: Ids | None, gain: str) -> float:
        return ndcg(labels, scores, qid, k=10, gain=gain)

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn; `loss__truncation=5` sets an option of the loss."""
        options = {name[6:]: params.pop(name) for name in list(params) if name.startswith("loss__")}
        super().set_params(**params)
        if options:
            loss: Any = self.get_params().get("loss") or self.default_loss
            check_loss(loss)
            super().set_params(loss=replace(loss, **options))
        return self

    def _features(self, features: ArrayLike, *, fitting: bool = False) -> Floats:
        matrix = np.ascontiguousarray(feature_matrix(features))
        columns = list(features.columns) if hasattr(features, "columns") else None
        named = columns or self._columns or hasattr(self, "feature_names_in_")
        # This check takes as long as scoring a slate, so it is skipped where it could say nothing.
        if fitting or named or matrix.shape[1] != self.n_features_in_:
            checked = features if columns else matrix
            validate_data(self, checked, reset=fitting, skip_check_array=True)
        if fitting:
            self._columns = columns
        elif columns and self._columns and columns != self._columns:
            raise ValueError(
                f"features has the columns {columns}, but fit had {self._columns}; pass the same "
                "ones in the same order"
            )
        check_features(matrix, allow_missing=self.takes_missing_values)
        # Always read-only, as pandas's arrays are: Numba would compile the two kinds apart.
        matrix = matrix.view()
        matrix.flags.writeable = False
        return matrix

    def _fitted_features(self, features: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self._features(features)

    def _labelled(
        self, features: ArrayLike, labels: ArrayLike, qid: Ids | None
    ) -> tuple[Floats, Floats]:
        """The checked features and labels of a fit."""
        check_same_order(features=features, labels=labels, qid=qid)
        matrix = self._features(features, fitting=True)
        return matrix, check_column("labels", labels, len(matrix), signed=False)

    def _training_set(
        self,
        loss: Loss,
        features: ArrayLike,
        labels: ArrayLike,
        qid: Ids | None,
        weights: ArrayLike | None,
        rng: np.random.Generator,
    ) -> tuple[Floats, Ints, Objective]:
        """The features as given, the order to train in, and the objective in that order."""
        check_loss(loss)
        check_same_order(features=features, weights=weights)
        matrix, grades = self._labelled(features, labels, qid)
        row_weights = check_weights(weights, len(matrix))
        order, slates = shuffle(matrix, grades, group(qid, len(matrix)), rng)
        return matrix, order, Objective(loss, grades[order], slates, row_weights[order])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.takes_missing_values
        return tags
