"""Rankers that learn next to nothing, for the others to beat."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ltrlab.core.arrays import Floats, Ids
from ltrlab.core.checks import LARGEST, check_ids
from ltrlab.core.options import check_count
from ltrlab.core.slates import group
from ltrlab.metrics.ranking import NDCG_AT_10, Metric
from ltrlab.models.base import Ranker


class RandomRanker(Ranker):
    """Ties every item. As metrics average over ties, it scores a random order's exact mean.

    Example:
        >>> RandomRanker().fit([[5], [6]], [1, 0], qid=[7, 7]).predict([[5], [6]]).tolist()
        [0.0, 0.0]
    """

    takes_missing_values = True

    def fit(self, features: ArrayLike, labels: ArrayLike, qid: Ids | None) -> Self:
        group(qid, len(self._labelled(features, labels, qid)[0]))
        return self

    def predict(self, features: ArrayLike) -> Floats:
        return np.zeros(len(self._fitted_features(features)))


class FeatureRanker(Ranker):
    """Sorts by one feature, with missing values last.

    Args:
        column: the feature's number. By default `fit` finds the feature and the direction with
            the best `metric`, by default NDCG@10.

    Example:
        >>> FeatureRanker().fit([[5, 1], [5, 2]], [1, 0], qid=[7, 7]).predict([[5, 3]]).tolist()
        [-3.0]
    """

    takes_missing_values = True

    def __init__(self, column: int | None = None) -> None:
        self.column = column

    def fit(
        self,
        features: ArrayLike,
        labels: ArrayLike,
        qid: Ids | None,
        *,
        metric: Metric = NDCG_AT_10,
    ) -> Self:
        matrix, labels = self._labelled(features, labels, qid)
        ids, best = None if qid is None else check_ids(qid, len(matrix)), -np.inf
        if self.column is not None:
            check_count("column", self.column, least=0, most=matrix.shape[1] - 1)
            self.column_, self.sign_ = self.column, 1
            return self
        for column in range(matrix.shape[1]):
            values = matrix[:, column].copy()
            for sign in (1, -1):
                quality = metric(labels, _missing_last(sign * values), ids)
                if quality > best + 1e-12:
                    best, self.column_, self.sign_ = quality, column, sign
        return self

    def predict(self, features: ArrayLike) -> Floats:
        matrix = self._fitted_features(features)
        return _missing_last(self.sign_ * matrix[:, self.column_])


def _missing_last(values: Floats) -> Floats:
    return np.minimum(np.fmax(values, -LARGEST), LARGEST)
