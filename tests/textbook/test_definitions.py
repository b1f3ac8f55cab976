"""The textbook is the other tests' oracle, so it answers to hand-worked values and calculus."""

import inspect
from functools import partial
from itertools import permutations
from math import log2

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from samples import central_difference, each

from ltr_demo import textbook as tb

LABELS, SCORES = np.array([0.0, 2, 0, 1, 0]), np.array([1.2, 0.8, 0.3, -0.2, -0.9])
CHANCES = tb.satisfaction(LABELS, 2)
WEIGHTS, ORDER = tb.lambdarank_weights(LABELS, SCORES), np.array([1, 3, 4, 0, 2])


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        (tb.precision(LABELS, SCORES, 3), 1 / 3),
        (tb.recall(LABELS, SCORES, 3), 1 / 2),
        (tb.auc(LABELS, SCORES), 3 / 6),
        (tb.auc(LABELS, 0 * SCORES), 1 / 2),
        (tb.reciprocal_rank(LABELS, SCORES), 1 / 2),
        (tb.reciprocal_rank(LABELS, SCORES, k=1), 0),
        (tb.average_precision(LABELS, SCORES), (1 / 2 + 2 / 4) / 2),
        (tb.ndcg(LABELS, SCORES), (3 / log2(3) + 1 / log2(5)) / (3 + 1 / log2(3))),
        (tb.ndcg(LABELS, SCORES, k=2), 3 / log2(3) / (3 + 1 / log2(3))),
        (tb.err(CHANCES, SCORES), 3 / 4 / 2 + 1 / 4 * 1 / 4 / 4),
        (tb.pfound(CHANCES, SCORES), 3 / 4 * 0.85 + 1 / 4 * 1 / 4 * 0.85**3),
        (tb.mean_over_ties(tb.ndcg, np.array([1, 0, 0]), np.zeros(3)), (1 + 1 / log2(3) + 0.5) / 3),
        (tb.log_loss(np.array([1, 0]), np.array([1, 0.5])), np.log(2) / 2),
        (tb.calibration_error(np.array([0, 0, 1, 0]), np.array([0.1, 0.1, 0.9, 0.9]), 2), 0.25),
        (tb.warp_weight(n_items=10, draws=3), 1 + 1 / 2 + 1 / 3),
        (tb.newton_step(np.array([1.0, 2]), np.array([0.5, 0.5]), l2=1), -3 / 2),
        (tb.ips_dcg(np.array([0, 1]), np.array([1, 0.25]), np.array([0, 1])), 4),
        (tb.ips_dcg(np.array([0, 1]), np.array([1, 0.25]), np.array([1, 0]), clip=2), 2 / log2(3)),
    ],
)
def test_values_worked_by_hand(found, expected):
    assert found == approx(expected)


FAMILIES = {
    "squared error": (LABELS, tb.squared_error, tb.squared_error_gradients, None),
    "BCE": (LABELS / 2, tb.bce_loss, tb.bce_gradients, tb.bce_hessians),
    "pairs": (
        WEIGHTS,
        *(partial(f, a=2) for f in (tb.pair_loss, tb.pair_gradients, tb.pair_hessians)),
    ),
    "hinge": (WEIGHTS, tb.hinge_loss, tb.hinge_gradients, None),
    "softmax": (LABELS, tb.softmax_loss, tb.softmax_gradients, tb.softmax_hessians),
    "ListCE": (LABELS, tb.list_ce_loss, tb.list_ce_gradients, tb.list_ce_hessians),
    "ListMLE": (ORDER, tb.list_mle_loss, tb.list_mle_gradients, tb.list_mle_hessians),
    "ApproxNDCG": (
        LABELS,
        partial(tb.approx_ndcg_loss, T=0.5),
        partial(tb.approx_ndcg_gradients, T=0.5),
        None,
    ),
}


@each("family", FAMILIES)
def test_derivatives_match_finite_differences(family):
    truth, loss, gradients, hessians = family
    scores = SCORES * 0.9  # off the hinge's corner
    assert_allclose(
        gradients(truth, scores), central_difference(partial(loss, truth), scores), atol=1e-8
    )
    if hessians:
        slopes = central_difference(partial(gradients, truth), scores)
        assert_allclose(hessians(truth, scores), slopes.diagonal(), atol=1e-8)


@each("family", FAMILIES)
def test_huge_scores_do_not_overflow(family):
    truth, *functions = family
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        assert all(np.isfinite(f(truth, 1e4 * SCORES)).all() for f in functions if f)


def test_the_closed_form_is_the_change_on_really_swapping():
    assert_allclose(WEIGHTS, tb.swap_weights(tb.ndcg, LABELS, SCORES), atol=1e-15)


def test_the_probabilities_of_all_orders_add_up_to_one():
    losses = [tb.list_mle_loss(np.array(order), SCORES) for order in permutations(range(5))]
    assert np.exp(-np.array(losses)).sum() == approx(1)


def test_a_bpr_step_descends_the_penalised_loss():
    vectors = np.random.default_rng(0).normal(size=9)

    def loss(flat):
        user, liked, other = flat.reshape(3, 3)
        return -tb.log_sigmoid(user @ (liked - other)) + 0.1 * flat @ flat / 2

    stepped = np.ravel(tb.bpr_step(*vectors.reshape(3, 3), rate=0.5, l2=0.1))
    assert_allclose(stepped, vectors - 0.5 * central_difference(loss, vectors), atol=1e-8)


def test_neighbours_are_credited_by_rank():
    noise = np.array([[0, 0, 0], [0, 0, 9]])  # the orders A B C and C A B
    N = tb.neighbour_weights(np.array([3.0, 2, 1]), noise)
    assert_allclose([N[0, 1], N[1, 2], N[0, 2]], [(1 + 1 / 2) / 2, 1 / 2 / 2, 1 / 2])
    assert_array_equal(N, N.T)


def test_a_tree_spends_its_leaves_where_the_gain_is():
    X, lambdas = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([4.0, 4, -1, -3])
    assert tb.best_split(X, lambdas, np.ones(4)) == (8**2 / 2 + 4**2 / 2 - 4**2 / 4, 0, 0)
    leaves = tb.grow_tree(X, lambdas, np.ones(4), n_leaves=9)
    assert [tb.rows_in(leaf, X).nonzero()[0].tolist() for leaf in leaves] == [[0, 1], [2], [3]]


def test_click_models_click_at_their_stated_rates():
    gamma, theta = np.array([0.5, 0.4, 0.8]), np.array([1, 0.5, 0.25])
    pages, rng = np.tile(gamma, (40_000, 1)), np.random.default_rng(0)
    clicks = tb.position_based_clicks(pages, theta, rng)
    assert_allclose(tb.ips_clicks(clicks, theta).mean(axis=0), gamma, atol=0.03)
    assert_allclose(tb.cascade_clicks(pages, rng).mean(axis=0), [0.5, 0.2, 0.24], atol=0.01)
    shuffled = tb.position_based_clicks(rng.permuted(pages, axis=1), theta, rng)
    assert_allclose(tb.examination_from_shuffles(shuffled), theta, atol=0.02)


def test_team_draft_favours_neither_side_at_any_rank():
    rng, a, b = np.random.default_rng(0), np.arange(5), np.array([4, 0, 3, 2, 1])
    pages, from_a = zip(*(tb.team_draft(a, b, rng) for _ in range(2000)))
    assert_array_equal(np.sort(pages), np.tile(a, (2000, 1)))
    assert_allclose(np.mean(from_a, axis=0), 0.5, atol=0.04)
    assert (np.sum(np.array(from_a)[:, :4], axis=1) == 2).all()


def test_a_rare_prediction_does_not_hide_in_the_bin_of_a_common_one():
    p, labels = np.repeat([0.1, 0.9], [950, 50]), np.arange(1000) < 140
    assert tb.calibration_error(labels, p) == approx(0.95 * (140 / 950 - 0.1) + 0.05 * 0.9)


@pytest.mark.parametrize("kind", [bool, np.uint8, int])
def test_labels_of_any_type_give_the_same_gradients(kind):
    clicks = np.sign(LABELS)
    expected = tb.lambdarank_gradients(clicks, SCORES)
    assert_array_equal(tb.lambdarank_gradients(clicks.astype(kind), SCORES), expected)


def test_a_slate_is_held_out_whole():
    qid = np.arange(30) % 10
    rows = tb.held_out(qid, 0.3, np.random.default_rng(0))
    assert sorted(np.bincount(qid, rows)) == [0] * 7 + [3] * 3


def test_bootstrap_means_spread_by_the_standard_error():
    means = tb.bootstrap_means(np.arange(100) % 2, np.random.default_rng(0))
    assert (means.mean(), means.std()) == approx((0.5, 0.5 / 10), abs=0.003)


def test_every_definition_is_short_and_lambdamart_is_under_eighty_lines():
    lines = {name: len(inspect.getsourcelines(getattr(tb, name))[0]) for name in tb.__all__}
    whole = "lambdarank_weights pair_gradients pair_hessians newton_step best_split rows_in"
    assert max(lines.values()) <= 25
    assert sum(lines[name] for name in f"{whole} grow_tree predict lambdamart".split()) < 80
