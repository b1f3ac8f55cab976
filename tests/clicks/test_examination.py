"""A curve corrects measuring and training as the formulas say."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ltr_demo as ltr
from ltr_demo import clicks, textbook

DATA = ltr.simulate_ranking(500, n_features=6, noise=0.3)
LOG = clicks.simulate_log(DATA, 4000, production=DATA.feature("x5"))
SHOWN = LOG.labels, LOG.position
KNOWN = clicks.estimate_examination(*SHOWN, LOG.qid, known=LOG.examination)
CHALLENGER = LOG.feature("x0")


def test_ips_dcg_is_the_textbooks_on_every_request():
    found = KNOWN.dcg(*SHOWN, CHALLENGER, LOG.qid, per_slate=True)
    pages = zip(LOG.labels.reshape(-1, 10)[:200], CHALLENGER.reshape(-1, 10))
    assert_allclose(found[:200], [textbook.ips_dcg(c, KNOWN.curve, s) for c, s in pages])


def test_the_corrected_gap_finds_the_truth_where_the_plain_one_has_the_wrong_sign():
    truth = LOG.true_dcg(CHALLENGER) - LOG.true_dcg(LOG.production)
    gap = KNOWN.gap(*SHOWN, CHALLENGER, LOG.production, LOG.qid)
    assert 0 < gap.low < truth < gap.high
    assert ltr.dcg(LOG.labels, CHALLENGER, LOG.qid) < ltr.dcg(LOG.labels, LOG.production, LOG.qid)


def test_the_curves_error_is_how_far_the_gap_moves_with_the_curve():
    errors = np.random.default_rng(0).normal(0, 0.2, (10, 3))
    unsure, arguments = replace(KNOWN, errors=errors), (CHALLENGER, LOG.production, LOG.qid)

    def gap(curve):
        moved = replace(KNOWN, curve=curve)
        return moved.dcg(*SHOWN, CHALLENGER, LOG.qid) - moved.dcg(*SHOWN, LOG.production, LOG.qid)

    slopes = [(gap(KNOWN.curve * np.exp(1e-6 * e)) - gap(KNOWN.curve)) / 1e-6 for e in errors.T]
    error = np.linalg.norm(slopes)
    sure, wide = KNOWN.gap(*SHOWN, *arguments), unsure.gap(*SHOWN, *arguments)
    assert wide.high - wide.mean == pytest.approx(
        np.hypot(sure.high - sure.mean, 1.96 * error), 1e-4
    )


def test_training_gives_pointwise_losses_targets_and_the_rest_weights():
    found = clicks.estimate_examination([1, 0, 1], [0, 1, 2], ["a"] * 3, known=[1, 0.1, 0.01])
    shown = [1, 1, 1, 0], [0, 1, 2, 2]
    targets, weights = found.training(*shown, ltr.BCE())
    assert_allclose(targets, [1 / 30, 10 / 30, 1, 0])
    assert weights is None
    for loss in (None, ltr.Softmax(), ltr.LambdaRank()):
        labels, weights = found.training(*shown, loss)
        assert_array_equal(labels, shown[0])
        assert_allclose(weights, [1, 10, 30, 1])


@pytest.mark.parametrize(("name", "loss"), ltr.every_loss(1).items())
def test_corrected_training_stops_every_loss_from_copying_production(name, loss):
    def true_dcg(labels, weights):
        ranker = ltr.LinearRanker(loss).fit(LOG.features, labels, LOG.qid, weights=weights)
        return LOG.true_dcg(ranker.predict(LOG.features))

    assert true_dcg(*KNOWN.training(*SHOWN, loss)) > 1.03 * true_dcg(LOG.labels, None)


@pytest.mark.parametrize("position", [0, 11])
def test_a_position_outside_the_curve_is_refused(position):
    with pytest.raises(ValueError, match="covers positions 1 to 10"):
        KNOWN.at([position])


class OwnPairs(ltr.Loss):
    def slate_gradients(self, labels, scores, weights=None):
        return ltr.RankNet().slate_gradients(labels, scores, weights=weights)


class OwnPoints(ltr.Loss):
    pointwise = True

    def slate_gradients(self, labels, scores):
        return np.tanh(scores - labels), np.ones(len(scores))


def test_a_loss_gets_targets_only_if_it_declares_itself_pointwise():
    for loss in (OwnPoints(), ltr.BCE() + ltr.SquaredError(), ltr.BCE() + 0 * ltr.RankNet()):
        assert KNOWN.training(*SHOWN, loss)[1] is None
    for loss in (OwnPairs(), ltr.BCE() + ltr.RankNet()):
        assert_array_equal(KNOWN.training(*SHOWN, loss), KNOWN.training(*SHOWN))


def test_a_grade_is_a_clicks_gain():
    found = clicks.estimate_examination([5, 1, 0], [1, 2, 3], ["a"] * 3, known=[1, 0.5, 0.25])
    shown = [5, 1, 0], [1, 2, 3]
    assert found.dcg(*shown, [1, 3, 2], ["a"] * 3) == 5 / 2 + 1 / 0.5
    assert_array_equal(found.training(*shown), [[5, 1, 0], [1, 2, 1]])
    assert_allclose(found.training(*shown, ltr.BCE(5))[0], [5 / 4, 2 / 4, 0])
