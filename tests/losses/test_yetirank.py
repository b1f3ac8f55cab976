"""YetiRank's weights against a plain simulation, and the confidence that a confusion implies."""

from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import CONFUSION, each, ragged

import ltr_demo as ltr
from ltrlab.chapter.worked import EDITORS_CONFUSION, YAHOO_CONFUSION


def truly_better(a, b):
    return sum(CONFUSION[a][u] * CONFUSION[b][v] for u in range(5) for v in range(u))


FORMS = {
    "plain": ({}, lambda rank: 1 / rank, lambda a, b: a > b),
    "quiet": ({"noise": 0.3}, lambda rank: 1 / rank, lambda a, b: a > b),
    "CatBoost": ({"decay": 0.6}, lambda rank: 0.15 * 0.6 ** (rank - 1), lambda a, b: max(a - b, 0)),
    "paper": ({"confusion": CONFUSION}, lambda rank: 1 / rank, truly_better),
}


@each("form", FORMS)
def test_weights_match_a_plain_simulation(form):
    options, worth, confidence = form
    labels, scores, draws = [3, 0, 1, 1, 4], np.array([0.0, 2.0, -1.0, 0.5, 3.5]), 20_000
    noise = np.random.default_rng(0).logistic(0, options.get("noise", 1), (draws, 5))
    meetings = np.zeros((5, 5))
    for order in np.argsort(-(scores + noise)).tolist():
        for rank, (upper, lower) in enumerate(pairwise(order), 1):
            meetings[upper, lower] += worth(rank) / draws
    expected = (meetings + meetings.T) * [[confidence(a, b) for b in labels] for a in labels]

    copies, found = 5000, np.zeros((5, 5))
    rows = np.tile(labels, copies), np.tile(scores, copies), np.repeat(np.arange(copies), 5)
    better, worse, weight = ltr.YetiRank(**options).pairs(*rows, rng=1)
    np.add.at(found, (better % 5, worse % 5), weight / copies)
    # One draw's weight has an SD under a half, so this allows over three standard errors.
    assert_allclose(found, expected, atol=0.015)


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
