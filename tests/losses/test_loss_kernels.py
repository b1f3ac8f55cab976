"""What runs in training equals the textbook, which the loss answers slate by slate."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from samples import LOSSES, PAIR_LOSSES, each, ragged, scored_rows

import ltr_demo as ltr
from ltrlab.core import threads
from ltrlab.core.scored import check_scored
from ltrlab.losses.bound import Bound, LabelledSlates
from ltrlab.losses.pairs import BoundPairs

SINGLE = {name: loss for name, loss in LOSSES.items() if not hasattr(loss, "terms")}


def both_ways(loss, labels, scores, qid, plain=Bound):
    weights = np.random.default_rng(0).choice([0, 0.5, 1, 1, 3], len(qid))
    slates, labels, scores, weights = check_scored(labels, scores, qid, weights)
    return (
        loss.bind(slates, labels, weights),
        plain(loss, LabelledSlates(slates, labels, weights)),
        scores,
    )


def assert_same_numbers(loss, *rows):
    fast, plain, scores = both_ways(loss, *rows)
    assert_allclose(fast.value(scores, 7), plain.value(scores, 7), rtol=1e-12, atol=1e-12)
    assert_allclose(fast.gradients(scores, 7), plain.gradients(scores, 7), rtol=1e-12, atol=1e-12)


def pair_matrix(batches, size):
    matrix = np.zeros((size, size))
    for better, worse, weight in batches:
        np.add.at(matrix, (better, worse), weight)
    return matrix


@each("loss", SINGLE)
@given(scored_rows(), st.sampled_from([0, 1, 1, 1, 100]))
def test_values_and_derivatives(loss, rows, spread):
    labels, scores, qid = rows
    assert_same_numbers(loss, labels, spread * scores, qid)


@each("loss", SINGLE)
@pytest.mark.parametrize("ties", [False, True])
def test_longer_slates(loss, ties):
    by_swapping = getattr(loss, "metric", "ndcg") != "ndcg"  # slow, slate by slate
    assert_same_numbers(loss, *ragged(6, (20, 30) if by_swapping else (30, 300), ties=ties))


@each("loss", SINGLE)
def test_scores_so_far_apart_that_their_odds_underflow(loss):
    labels, scores, qid = ragged(2, (40, 40))
    assert_same_numbers(loss, labels, scores + 800 * (np.arange(80) % 3), qid)


@each("loss", PAIR_LOSSES)
@given(scored_rows())
def test_listed_pairs(loss, rows):
    *ways, scores = both_ways(loss, *rows, plain=BoundPairs)
    found, expected = (pair_matrix(way.batches(scores, 7), len(scores)) for way in ways)
    assert_allclose(found, expected, rtol=1e-12, atol=1e-12)


@each("loss", PAIR_LOSSES)
def test_the_pairs_hessians_add_up_to_the_rows(loss):
    bound, _, scores = both_ways(loss, *ragged(3, (40, 60)))
    matrix = pair_matrix(bound.pair_hessians(scores, 7), len(scores))
    assert_allclose((matrix + matrix.T).sum(axis=1), bound.gradients(scores, 7)[1], atol=1e-12)


@each("loss", LOSSES)
def test_neither_threads_nor_earlier_calls_change_a_bit(loss, monkeypatch):
    bound, _, scores = both_ways(loss, *ragged())
    alone = bound.value(scores, 7), *bound.gradients(scores, 7)
    bound.gradients(-scores, 8)
    monkeypatch.setattr(threads, "LEAST_SHARE", 1)
    monkeypatch.setattr(threads, "thread_count", lambda: 3)
    assert bound.value(scores, 7) == alone[0]
    assert_array_equal(bound.gradients(scores, 7), alone[1:])


@pytest.mark.parametrize("loss", [ltr.RankNet(truncation=3), ltr.YetiRank()], ids=repr)
@pytest.mark.parametrize("size", [*range(2, 20), 31, 32, 33, 64, 65])
def test_every_length_of_slate_is_sorted(loss, size):
    assert_same_numbers(loss, *ragged(3, (size, size)))


def test_small_calls_and_losses_without_pairs_compile_nothing():
    program = """
import sys, ltr_demo as ltr
for loss in ltr.RankNet(), ltr.LambdaRank(truncation=2, normalize=True), ltr.YetiRank():
    for call in loss.value, loss.gradients, loss.pairs, (ltr.BCE(2) + loss).gradients:
        call([2, 0, 1], [1, 2, 3])
for loss in ltr.SquaredError(), ltr.BCE(), ltr.Softmax(), ltr.ListCE():
    loss.gradients([0, 1] * 500, range(1000), [0, 1, 2, 3] * 250)
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
