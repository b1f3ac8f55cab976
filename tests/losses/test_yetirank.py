"""YetiRank's weights and noise, and the confidence that a confusion implies."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import CONFUSION, each, ragged
from scipy import stats
from scipy.linalg import block_diag

import ltr_demo as ltr
from ltrlab.chapter.worked import EDITORS_CONFUSION, YAHOO_CONFUSION
from ltrlab.losses.noise import uniform

FORMS = {
    "plain": {},
    "quiet": {"noise": 0.3, "permutations": 25},
    "CatBoost": {"decay": 0.6},
    "paper": {"confusion": np.array(CONFUSION)},
}


@each("options", FORMS)
@pytest.mark.parametrize("n_slates", [2, 30])
def test_the_textbook_gives_the_same_weights_from_the_drawn_noise(options, n_slates):
    loss, (labels, scores, qid) = ltr.YetiRank(**options), ragged(n_slates)
    noise, found = loss.draw_noise(len(qid), rng=3), np.zeros((len(qid), len(qid)))
    better, worse, weight = loss.pairs(labels, scores, qid, rng=3)
    found[better, worse] = weight
    form = options.get("confusion"), options.get("decay")
    expected = [
        ltr.textbook.yetirank_weights(labels[own], scores[own], noise[:, own], *form)
        for own in (qid == slate for slate in range(n_slates))
    ]
    assert_allclose(found, block_diag(*expected), atol=1e-14)


def test_the_noise_is_logistic_and_independent():
    loss, n_rows = ltr.YetiRank(noise=2), 50_000
    noise = loss.draw_noise(n_rows, rng=0)
    assert stats.kstest(noise.ravel(), stats.logistic(scale=2).cdf).pvalue > 0.001
    # Between re-sorts, between a row and the next, and between one seed and the next.
    series = np.r_[noise, np.roll(noise, 1, axis=1), loss.draw_noise(n_rows, rng=1)]
    for values in (series, np.abs(series)):
        assert np.abs(np.corrcoef(values) - np.eye(30)).max() < 4.5 / np.sqrt(n_rows)


def test_the_generator_is_splitmix64():
    known = np.array([0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F], np.uint64)
    found = uniform(np.zeros(3, np.uint64), np.arange(1, 4, dtype=np.uint64))
    assert_allclose(found, known / 2.0**64, atol=2.0**-52, rtol=0)


@pytest.mark.parametrize(("width", "n_pairs", "distance"), [(3, 903, 29.8), (30, 709, 7.2)])
def test_wider_scores_gather_the_weight_on_near_pairs(width, n_pairs, distance):
    rows = np.arange(100), np.linspace(0, width, 100)
    draws = [ltr.YetiRank().pairs(*rows, rng=seed) for seed in range(40)]
    assert_allclose(np.mean([len(pairs.weight) for pairs in draws]), n_pairs, rtol=0.01)
    assert_allclose(np.mean([np.mean(b - w) for b, w, _ in draws]), distance, rtol=0.025)


def test_a_seed_repeats_the_noise_and_a_generator_moves_on():
    loss, rows, rng = ltr.YetiRank(), ragged(5), np.random.default_rng(0)
    assert_array_equal(loss.gradients(*rows, rng=3), loss.gradients(*rows, rng=3))
    assert not np.allclose(loss.gradients(*rows, rng=rng), loss.gradients(*rows, rng=rng))


def test_a_perfect_confusion_matrix_changes_nothing():
    trusting, rows = ltr.YetiRank(confusion=np.eye(5)), ragged(5)
    assert_allclose(trusting.gradients(*rows, rng=0), ltr.YetiRank().gradients(*rows, rng=0))


@pytest.mark.parametrize(
    ("matrix", "expected"), [(YAHOO_CONFUSION, [0.862, 0.993]), (EDITORS_CONFUSION, [0.484, 0.964])]
)
def test_confidence_under_the_papers_matrices(matrix, expected):
    assert_allclose(ltr.confidence(matrix)[[3, 4], [2, 0]], expected, atol=5e-4)


def test_inverting_a_confusion_is_bayes_rule():
    inverted = ltr.invert_confusion([[0.8, 0.2], [0.3, 0.7]], prior=[0.9, 0.1])
    assert_allclose(inverted, [[72 / 75, 3 / 75], [18 / 25, 7 / 25]])


def test_a_transposed_matrix_is_refused():
    with pytest.raises(ValueError, match="transposed"):
        ltr.YetiRank(confusion=np.transpose(EDITORS_CONFUSION))


@pytest.mark.parametrize(("label", "message"), [(5, "a row for each grade"), (0.5, "whole grades")])
def test_a_label_outside_the_matrix_is_refused(label, message):
    with pytest.raises(ValueError, match=message):
        ltr.YetiRank(confusion=CONFUSION).gradients([label, 0], [0, 0])
