"""The linear ranker finds the same optimum as scikit-learn and the textbook conditional logit."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from samples import learnable
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge

import ltr_demo as ltr
from ltrlab.models.scaling import standardise

FEATURES, LABELS, QID = learnable()
EXACT = {"tol": 1e-10, "solver": "newton-cholesky"}


def assert_same_line(ours, theirs):
    expected = np.r_[theirs.coef_.ravel(), theirs.intercept_]
    assert_allclose([*ours.coef_, ours.intercept_], expected, rtol=1e-5, atol=1e-6)


def test_squared_error_is_weighted_least_squares_at_any_feature_scale():
    features, weights = FEATURES * [1e3, 1e-3, 1] + 5, 1 + QID % 3
    ours = ltr.LinearRanker(ltr.SquaredError(), l2=0).fit(features, LABELS, QID, weights=weights)
    assert_same_line(ours, LinearRegression(tol=0).fit(features, LABELS, weights))


def test_the_penalty_is_counted_in_rows():
    standard = standardise(FEATURES)[0]
    squared = ltr.LinearRanker(ltr.SquaredError(), l2=40).fit(standard, LABELS, QID)
    assert_same_line(squared, Ridge(alpha=40).fit(standard, LABELS))
    # At a score of zero a BCE row's Hessian is a quarter.
    logistic = ltr.LinearRanker(ltr.BCE(), l2=40).fit(standard, LABELS > 0, QID)
    assert_same_line(logistic, LogisticRegression(C=4 / 40, **EXACT).fit(standard, LABELS > 0))


def test_ranknet_is_logistic_regression_on_differences():
    better, worse = np.nonzero((QID[:, None] == QID) & (LABELS[:, None] > LABELS))
    gaps = FEATURES[better] - FEATURES[worse]
    theirs = LogisticRegression(C=np.inf, fit_intercept=False, **EXACT)
    theirs.fit(np.r_[gaps, -gaps], np.repeat([1, 0], len(gaps)))
    ours = ltr.LinearRanker(ltr.RankNet(), l2=0).fit(FEATURES, LABELS, QID)
    assert_allclose(ours.coef_, theirs.coef_[0], rtol=1e-5)  # no pair feels the intercept


def test_softmax_on_the_cracker_purchases_is_the_conditional_logit():
    data = ltr.load_cracker()
    ranker = ltr.LinearRanker(ltr.Softmax(), l2=0).fit(data.features, data.labels, data.qid)
    loss = ltr.Softmax().value(data.labels, ranker.predict(data.features), data.qid)
    assert_allclose(ranker.coef_[:3], [-0.03125, 0.09192, 0.49613], atol=1e-5)
    assert loss == pytest.approx(3347.713, abs=5e-4)


def test_a_constant_column_gets_no_weight():
    features = np.c_[FEATURES, np.full(len(QID), 0.1)]
    assert ltr.LinearRanker().fit(features, LABELS, QID).coef_[3] == 0


def test_a_gradient_that_does_not_belong_to_the_value_is_noticed():
    class WrongSign(ltr.Loss):
        def slate_value(self, labels, scores):
            return np.sum((scores - labels) ** 2) / 2

        def slate_gradients(self, labels, scores):
            return labels - scores, np.ones(len(scores))

    with pytest.warns(ConvergenceWarning, match="gradient"):
        ltr.LinearRanker(WrongSign()).fit(FEATURES, LABELS, QID)
