"""Measuring calibration, and repairing it."""

import pickle
from math import inf, log

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

import ltr_demo as ltr

RNG = np.random.default_rng(0)
LOGITS = RNG.normal(-1, 1.5, 20_000)
CLICKS = RNG.random(len(LOGITS)) < expit(LOGITS)


def test_log_loss_by_hand():
    assert ltr.log_loss([1, 0, 0.5], [0.8, 0.4, 0.5]) == approx(-log(0.8 * 0.6 * 0.5) / 3)
    assert ltr.log_loss([1, 0], [1, 0]) == 0
    assert ltr.log_loss([1, 0], [0, 0]) == inf


def test_doubling_the_logits_keeps_the_order_and_costs_log_loss():
    truth = np.array([0.3, 0.2, 0.1, 0.05, 0.02])
    doubled = expit(2 * logit(truth))
    assert ltr.ndcg(truth, doubled) == 1
    assert [ltr.log_loss(truth, p) for p in (truth, doubled)] == approx([0.3466, 0.4394], abs=5e-5)


def test_reliability_and_its_error_by_hand():
    rows = [1, 0, 1, 0, 1], [0.9, 0.1, 0.3, 0.5, 0.7]
    assert_allclose(ltr.reliability(*rows, n_bins=2), [[0.2, 1 / 2, 2], [0.7, 2 / 3, 3]])
    assert ltr.calibration_error(*rows, n_bins=2) == approx((2 * 0.3 + 3 * (0.7 - 2 / 3)) / 5)


def test_equal_predictions_share_a_bin():
    assert_allclose(ltr.reliability([1] * 10 + [0] * 10, [0.5] * 20), [[0.5, 0.5, 20]])


def test_platt_is_logistic_regression_on_the_score():
    scores = 2 * LOGITS[:, None] + 3
    theirs = LogisticRegression(C=np.inf, tol=1e-10).fit(scores, CLICKS).predict_proba(scores)
    assert_allclose(ltr.fit_platt(CLICKS, scores)(scores), theirs[:, 1], atol=1e-6)


def test_isotonic_pools_the_scores_that_are_out_of_order():
    assert_allclose(ltr.fit_isotonic([0, 1, 0, 1], [1, 2, 3, 4])([-9, 2, 3, 9]), [0, 0.5, 0.5, 1])


REPAIRS = pytest.mark.parametrize("fit", [ltr.fit_platt, ltr.fit_isotonic])


@REPAIRS
def test_a_repair_holds_on_other_rows(fit):
    bent, truth = 2 * LOGITS + 3, expit(LOGITS)
    repaired = fit(CLICKS[::2], bent[::2])(bent[1::2])
    assert ltr.calibration_error(truth[1::2], repaired) < 0.02
    assert ltr.calibration_error(truth[1::2], expit(bent[1::2])) > 0.2


@REPAIRS
def test_constant_scores_map_to_the_base_rate(fit):
    assert_allclose(fit([1, 0, 0, 0], [7, 7, 7, 7])([7, 9]), 1 / 4, atol=1e-6)


@REPAIRS
@pytest.mark.parametrize(
    ("labels", "message"), [([2, 0, 1], r"labels\[0\] is 2"), ([1, 0], "values for . rows")]
)
def test_a_repair_refuses_bad_labels(fit, labels, message):
    with pytest.raises(ValueError, match=message):
        fit(labels, [3, 2, 1])


def test_undoing_downsampling_restores_the_rate():
    # 10 clicks in 1,010 rows, of whose 1,000 negatives a fiftieth was kept.
    assert_allclose(expit(ltr.undo_downsampling([logit(10 / 30)], kept=1 / 50)), [10 / 1010])


@pytest.mark.parametrize("measure", [ltr.log_loss, ltr.reliability, ltr.calibration_error])
def test_logits_are_not_taken_for_probabilities(measure):
    with pytest.raises(ValueError, match=r"probabilities\[1\] is -2.0"):
        measure([1, 0], [0.5, -2])


@pytest.mark.parametrize("fit", [ltr.fit_platt, ltr.fit_isotonic])
def test_a_calibrator_survives_pickling(fit):
    calibrator = fit([0, 1, 0, 1], [1, 2, 3, 4])
    assert pickle.loads(pickle.dumps(calibrator))([2.5]) == calibrator([2.5])
