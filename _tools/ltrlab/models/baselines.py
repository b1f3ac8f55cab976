"""Rankers that learn next to nothing, for the others to beat."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ltrlab.core.arrays import Floats, Ids
from ltrlab.core.checks import LARGEST
from ltrlab.core.options import check_count
from ltrlab.metrics.ranking import Metric, bind_metric
from ltrlab.models.base import NOT_GIVEN, Features, Ranker


class RandomRanker(Ranker):
    """Ties every item. As metrics average over ties, it scores a random order's exact mean.

    Example:
        >>> RandomRanker().fit([[5], [6]], [1, 0], qid=[7, 7]).predict([[5], [6]]).tolist()
        [0.0, 0.0]
    """

    takes_missing_values = True

    def fit(
        self, features: Features, labels: ArrayLike | None = None, qid: Ids | None = NOT_GIVEN
    ) -> Self:
        self._labelled(features, labels, qid)
        return self

    def predict(self, features: Features) -> Floats:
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
        features: Features,
        labels: ArrayLike | None = None,
        qid: Ids | None = NOT_GIVEN,
        *,
        metric: Metric | None = None,
    ) -> Self:
        matrix, rows = self._labelled(features, labels, qid)
        measure, best = bind_metric(metric, *rows), -np.inf
        if self.column is not None:
            check_count("column", self.column, least=0, most=matrix.shape[1] - 1)
            self.column_, self.sign_ = self.column, 1
            return self
        for column in range(matrix.shape[1]):
            values = matrix[:, column].copy()
            for sign in (1, -1):
                quality = measure(_missing_last(sign * values))
                if quality > best + 1e-12:
                    best, self.column_, self.sign_ = quality, column, sign
        return self

    def predict(self, features: Features) -> Floats:
        matrix = self._fitted_features(features)
        return _missing_last(self.sign_ * matrix[:, self.column_])


def _missing_last(values: Floats) -> Floats:
    return np.minimum(np.fmax(values, -LARGEST), LARGEST)
