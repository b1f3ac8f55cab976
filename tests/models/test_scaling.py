"""Stray values and slates' offsets cost a linear or network ranker nothing, nor does the cure."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from samples import each, learnable
from scipy.special import expit

import ltr_demo as ltr
from ltrlab.models.scaling import find_fences

FEATURES, LABELS, QID = learnable(150)
TEST = learnable(150, seed=1)
HUGE = np.finfo(float).max
MODELS = {
    "linear": ltr.LinearRanker,
    "linear BCE": lambda: ltr.LinearRanker(ltr.BCE(max_grade=4)),
    "linear LambdaRank": lambda: ltr.LinearRanker(ltr.LambdaRank()),
    "network": ltr.NetworkRanker,
}
RNG = np.random.default_rng(0)


def spoil(features, rows, value):
    spoilt = features.copy()
    spoilt[rows, 0] = value
    return spoilt


@each("model", MODELS)
@pytest.mark.parametrize("strays", [[9999], [HUGE], [-HUGE, -999, 9999, HUGE]], ids=str)
def test_strays_leave_the_feature_its_worth(model, strays):
    rows = 17 * np.arange(len(strays))
    clean = model().fit(FEATURES, LABELS, QID).score(*TEST)
    fitted = model().fit(spoil(FEATURES, rows, strays), LABELS, QID)
    assert fitted.score(*TEST) == pytest.approx(clean, abs=0.005)
    assert fitted.score(spoil(TEST[0], rows, strays), *TEST[1:]) > clean - 0.02


@each("model", MODELS)
def test_a_stray_first_met_in_predicting_spoils_no_other_row(model):
    fitted = model().fit(FEATURES / 100, LABELS, QID)
    scores = fitted.predict(spoil(TEST[0], 0, HUGE))
    assert_allclose(scores[1:], fitted.predict(TEST[0])[1:])
    assert 0 < ltr.ndcg(TEST[1], scores, TEST[2]) <= 1


@each("model", MODELS)
def test_a_code_on_a_fifth_of_the_rows_is_as_good_as_filling_in_the_mean(model):
    def quality(value):
        fitted = model().fit(spoil(FEATURES, np.s_[::5], value), LABELS, QID)
        return fitted.score(spoil(TEST[0], np.s_[::5], value), *TEST[1:])

    assert quality(-999) > quality(0) - 0.01


def test_the_coefficients_describe_the_ordinary_rows():
    clean = ltr.LinearRanker().fit(FEATURES, LABELS, QID)
    fitted = ltr.LinearRanker().fit(spoil(FEATURES, 3, 9999), LABELS, QID)
    assert [(fence.column, fence.side) for fence in fitted.fences_] == [(0, 1)]
    assert_allclose(fitted.coef_, clean.coef_, atol=0.05)
    assert_allclose(fitted.predict(3 * TEST[0]), 3 * TEST[0] @ fitted.coef_ + fitted.intercept_)


HONEST = {
    "rare flag": 9999.0 * (np.arange(5000) == 7),
    "lognormal": RNG.lognormal(0, 2, 5000),
    "counts": RNG.zipf(2.5, 5000),
    "mostly zero": RNG.lognormal(5, 1, 5000) * (RNG.random(5000) < 0.01),
    "sparse": RNG.uniform(0.95, 1, 5000) * (RNG.random(5000) < 0.1),
    "two scales": np.r_[RNG.random(4000), RNG.uniform(100, 10_000, 1000)],
    "constant": np.ones(5000),
}


@each("column", HONEST)
def test_an_honest_column_has_no_fence(column):
    assert find_fences(np.c_[column, -column]) == ()


def test_a_far_value_that_means_something_keeps_its_meaning():
    features = [[0], [1], [100]]
    assert ltr.LinearRanker().fit(features, [0, 1, 2], None).score(features, [0, 1, 2], None) == 1


class OwnSoftmax(ltr.Loss):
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


@pytest.mark.parametrize("stray", [9999, HUGE])
def test_a_stray_among_offsets_is_found_too(stray):
    features = spoil(FEATURES + 1e5 * np.cos(QID)[:, None], 3, stray)
    plain, moved = (ltr.LinearRanker().fit(x, LABELS, QID) for x in (FEATURES, features))
    assert moved.score(*TEST) == pytest.approx(plain.score(*TEST), abs=0.005)


def test_a_feature_of_the_slate_alone_gets_no_weight_from_a_pair_loss():
    blurred = (0.1 * QID + FEATURES[:, 2] / 1000) - FEATURES[:, 2] / 1000 + 1
    assert ltr.LinearRanker().fit(np.c_[FEATURES, blurred], LABELS, QID).coef_[3] == 0


@pytest.mark.parametrize("masked", [1, 600, 3000])
def test_platt_is_fitted_to_the_rows_that_are_not_masked(masked):
    scores = np.random.default_rng(0).normal(size=2000)
    clicks = np.random.default_rng(1).random(2000) < expit(2 * scores - 1)
    calibrate = ltr.fit_platt(np.r_[clicks, [0] * masked], np.r_[scores, [-1e9] * masked])
    assert_allclose(calibrate(scores), ltr.fit_platt(clicks, scores)(scores), atol=1e-4)
    assert calibrate([-1e9]) < 1e-3
