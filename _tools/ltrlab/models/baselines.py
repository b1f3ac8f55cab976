"""Rankers that learn next to nothing, for the others to beat."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ltrlab.core.arrays import Floats, Ids
from ltrlab.core.checks import LARGEST
from ltrlab.core.options import check_count
from ltrlab.core.slates import Slates
from ltrlab.metrics.ranking import Metric, bind_metric, ndcg
from ltrlab.models.base import NOT_GIVEN, Features, Ranker

_MOST_TRIED = 1000
_SHORTLIST = 100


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
            the best `metric`, by default NDCG@10. Of more than 1,000 features, a `metric` of your
            own is tried on the 100 with the best NDCG@10.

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
        for column in _candidates(matrix, *rows):
            values = matrix[:, column].copy()
            for sign in (1, -1):
                quality = measure(_missing_last(sign * values))
                if quality > best + 1e-12:
                    best, self.column_, self.sign_ = quality, column, sign
        return self

    def predict(self, features: Features) -> Floats:
        matrix = self._fitted_features(features)
        return _missing_last(self.sign_ * matrix[:, self.column_])


def _candidates(
    matrix: Floats, labels: Floats, slates: Slates, weights: Floats | None
) -> list[int]:
    """The columns worth a call of the metric each."""
    if matrix.shape[1] <= _MOST_TRIED:
        return list(range(matrix.shape[1]))
    order, gains = slates.gather(np.arange(len(matrix))), np.zeros((2, matrix.shape[1]))
    gain = "exponential" if labels.max() < 100 else "linear"  # large labels would overflow
    for rows in (order[slate] for slate in slates):
        if np.ptp(labels[rows]) == 0:
            continue
        # A sparse feature is constant in most slates, where it gains nothing over a tie.
        features = matrix[rows]
        varied = np.flatnonzero((features != features[0]).any(axis=0))
        values = features[:, varied].T
        scores = _missing_last(np.vstack([np.zeros(len(rows)), values, -values]))
        grades = np.broadcast_to(labels[rows], scores.shape)
        quality = ndcg(grades, scores, k=10, gain=gain, per_slate=True).to_numpy()
        weight = 1 if weights is None else weights[rows].mean()
        gains[:, varied] += weight * (quality[1:] - quality[0]).reshape(2, -1)
    best_first = np.argsort(-gains.max(axis=0).round(12), kind="stable")
    return sorted(best_first[:_SHORTLIST].tolist())


def _missing_last(values: Floats) -> Floats:
    return np.minimum(np.fmax(values, -LARGEST), LARGEST)
