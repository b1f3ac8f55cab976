"""Linear and network rankers fit the values that they are given, on a robust scale."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from samples import each, learnable
from scipy.special import expit

import ltr_demo as ltr
from ltrlab.models.scaling import standardise

FEATURES, LABELS, QID = learnable(150)
TEST = learnable(150, seed=1)
HUGE = np.finfo(float).max
MODELS = {
    "linear": ltr.LinearRanker,
    "linear BCE": lambda: ltr.LinearRanker(ltr.BCE(max_grade=4)),
    "linear LambdaRank": lambda: ltr.LinearRanker(ltr.LambdaRank()),
    "network": ltr.NetworkRanker,
}


def spoil(features, rows, value):
    spoilt = features.copy()
    spoilt[rows, 0] = value
    return spoilt


PRICES = np.repeat([0, 0.99, 1.99, 49, 99, 199], 20)


def test_prices_with_a_wide_gap_get_a_straight_line():
    fitted = ltr.LinearRanker(ltr.SquaredError(), l2=0).fit(PRICES[:, None], PRICES / 50, None)
    assert_allclose(fitted.predict(PRICES[:, None]), PRICES / 50, atol=1e-4)
    chances = expit(PRICES / 50 - 2)
    assert_allclose(ltr.fit_platt(chances, PRICES)(PRICES), chances, atol=1e-4)


def test_an_outlier_is_fitted_as_it_is():
    features = spoil(FEATURES, 3, 9999)
    fitted = ltr.LinearRanker(ltr.SquaredError(), l2=0).fit(features, LABELS, QID)
    exact = np.linalg.lstsq(np.c_[features, np.ones(len(QID))], LABELS)[0]
    assert_allclose([*fitted.coef_, fitted.intercept_], exact, atol=1e-3)


def test_an_outlier_does_not_set_the_scale():
    _, centre, spread = standardise(spoil(FEATURES, 3, 1e9))
    assert_allclose(np.c_[centre, spread], [[0, 1]] * 3, atol=0.1)


@each("model", MODELS)
def test_a_value_too_large_to_compute_with_is_an_error(model):
    with pytest.raises(ValueError, match=r"features\[3, 0\] is 1.79"):
        model().fit(spoil(FEATURES, 3, HUGE), LABELS, QID)
    with pytest.raises(ValueError, match="no larger than 1e"):
        model().fit(FEATURES, LABELS, QID).predict(spoil(TEST[0], 0, -HUGE))


def test_a_far_value_that_means_something_keeps_its_meaning():
    features = [[0], [1], [100]]
    assert ltr.LinearRanker().fit(features, [0, 1, 2], None).score(features, [0, 1, 2], None) == 1


class OwnSoftmax(ltr.Loss):
    shift_invariant = True

    def slate_value(self, labels, scores):
        return ltr.Softmax().value(labels, scores)

    def slate_gradients(self, labels, scores):
        return ltr.Softmax().gradients(labels, scores)


@pytest.mark.parametrize("loss", [ltr.RankNet(), ltr.Softmax(), ltr.LambdaRank(), OwnSoftmax()])
@pytest.mark.parametrize("size", [100, 1e9])
def test_an_offset_in_each_slate_changes_no_coefficient(loss, size):
    offsets = size * np.random.default_rng(0).normal(size=(150, 3))[QID] * [1, 0, 1]
    plain, moved = (ltr.LinearRanker(loss).fit(FEATURES + by, LABELS, QID) for by in (0, offsets))
    assert_allclose(moved.coef_, plain.coef_, atol=1e-4 if loss.smooth else 0.02)


def test_a_feature_of_the_slate_alone_gets_no_weight_from_a_pair_loss():
    blurred = (0.1 * QID + FEATURES[:, 2] / 1000) - FEATURES[:, 2] / 1000 + 1
    assert ltr.LinearRanker().fit(np.c_[FEATURES, blurred], LABELS, QID).coef_[3] == 0
