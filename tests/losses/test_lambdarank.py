"""LambdaRank's weights are what swapping two items does to the metric."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from samples import each, scored_rows

import ltr_demo as ltr

TARGETS = {
    "ndcg": (ltr.LambdaRank(), ltr.ndcg),
    "linear ndcg": (ltr.LambdaRank(gain="linear"), partial(ltr.ndcg, gain="linear")),
    "ap": (ltr.LambdaRank(metric="ap"), ltr.average_precision),
    "err": (ltr.LambdaRank(metric="err"), ltr.err),
    "err to 6": (ltr.LambdaRank(metric="err", max_grade=6), partial(ltr.err, max_grade=6)),
}


@each("target", TARGETS)
@given(scored_rows())
def test_weights_equal_brute_force_swapping(target, rows):
    (loss, metric), (labels, scores, qid) = target, rows
    expected, found = np.zeros((2, len(qid), len(qid)))
    for slate in np.unique(qid[labels > 0]):
        own = qid == slate
        expected[np.ix_(own, own)] = ltr.textbook.swap_weights(metric, labels[own], scores[own])
    better, worse, weight = loss.pairs(labels, scores, qid)
    found[better, worse] = weight
    assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize("rank", [1, 2, 5, 9])
def test_a_swap_of_neighbours_weighs_the_drop_in_discount(rank):
    ranks = np.arange(1, 11)
    _, worse, weight = ltr.LambdaRank().pairs(ranks == rank, -ranks)
    assert_allclose(weight[ranks[worse] == rank + 1], 1 / np.log2(1 + rank) - 1 / np.log2(2 + rank))


def test_lambdarank_favours_the_upper_hit_and_ranknet_the_lower():
    rows = np.isin(np.arange(1, 17), [4, 10]), np.linspace(0.5, 0, 16)
    assert_allclose(-ltr.RankNet().gradients(*rows)[0][[3, 9]], [6.45, 7.15], atol=0.005)
    assert_allclose(-ltr.LambdaRank().gradients(*rows)[0][[3, 9]], [0.66, 0.57], atol=0.005)


def test_truncation_keeps_the_pairs_that_touch_the_top():
    better, worse, _ = ltr.LambdaRank(truncation=1).pairs([1, 0, 2, 0], [4, 3, 2, 1])
    assert sorted(zip(better, worse)) == [(0, 1), (0, 3), (2, 0)]
