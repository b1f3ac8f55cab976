"""Every loss keeps the contract: its gradient and Hessian are the derivatives of its value."""

from math import exp, log

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from samples import (
    LOSSES,
    PAIR_LOSSES,
    STAND_IN_HESSIANS,
    central_difference,
    each,
    ragged,
    scored_rows,
)

import ltr_demo as ltr

LABELS, SCORES = [2, 0, 1, 0], [0.1, 0.5, -0.3, 0.2]
BLIND_TO_THE_LEVEL = "Softmax", "Hinge", "ListMLE", "ApproxNDCG"


def frozen_value(loss, labels, scores, qid, weights):
    """The loss as a function of the scores, with any pair weights held as they are at `scores`."""
    if hasattr(loss, "terms"):
        parts = [(a, frozen_value(term, labels, scores, qid, weights)) for a, term in loss.terms]
        return lambda moved: sum(factor * part(moved) for factor, part in parts)
    if loss.smooth or not loss.lists_pairs:
        return lambda moved: loss.value(labels, moved, qid, weights=weights, rng=0)
    better, worse, weight = loss.pairs(labels, scores, qid, weights=weights, rng=0)
    return lambda moved: weight @ np.logaddexp(0, loss.slope * (moved[worse] - moved[better]))


@each("loss", {**LOSSES, "BCE + YetiRank": ltr.BCE(4) + 0.5 * ltr.YetiRank()})
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("ties", [False, True])
def test_derivatives_match_finite_differences(loss, weighted, ties):
    rng = np.random.default_rng(0)
    labels, scores, qid = ragged(6, (1, 8), ties=ties)
    scores, qid = 0.9 * scores, rng.permutation(qid)  # no pair sits on the hinge's kink
    weights = rng.choice([0, 0.5, 1, 3], len(qid)) if weighted else None
    value = frozen_value(loss, labels, scores, qid, weights)
    gradient, hessian = loss.gradients(labels, scores, qid, weights=weights, rng=0)
    step = 1e-3
    bends = [value(scores + d) + value(scores - d) for d in step * np.eye(len(qid))]
    assert gradient.any()
    assert loss.value(labels, scores, qid, weights=weights, rng=0) == approx(value(scores))
    assert_allclose(gradient, central_difference(value, scores), rtol=1e-6, atol=1e-7)
    if isinstance(loss, STAND_IN_HESSIANS):
        assert (hessian[gradient != 0] > 0).all()
    else:
        curvature = (np.array(bends) - 2 * value(scores)) / step**2
        assert_allclose(hessian, curvature, rtol=1e-5, atol=1e-6)


FIVE_PAIRS = sum(log(1 + exp(-margin)) for margin in (-0.4, 0.4, -0.1, -0.8, -0.5))


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        (ltr.SquaredError(), (1.9**2 + 0.5**2 + 1.3**2 + 0.2**2) / 2),
        (ltr.BCE(2), sum(log(1 + exp(s)) for s in SCORES) - 0.1 + 0.5 * 0.3),
        (ltr.RankNet(), FIVE_PAIRS),
        (ltr.BPR(), 5 * 0.863121),
        (3 * ltr.RankNet() + ltr.Softmax(), 3 * FIVE_PAIRS + 4.752955),
        (ltr.Softmax(), 3 * log(sum(map(exp, SCORES))) - 2 * 0.1 + 0.3),
        (
            ltr.ListCE(),
            3 * log(sum(1 / (1 + exp(-s)) for s in SCORES))
            + 2 * log(1 + exp(-0.1))
            + log(1 + exp(0.3)),
        ),
    ],
)
def test_values_worked_by_hand(loss, expected):
    assert loss.value(LABELS, SCORES) == approx(expected)


@pytest.mark.parametrize(
    ("loss", "gradient", "hessian"),
    [
        (
            ltr.LambdaRank(),
            [-0.319444, 0.355515, -0.127193, 0.091121],
            [0.135407, 0.132797, 0.055676, 0.039938],
        ),
        (
            ltr.LambdaRank(truncation=30, normalize=True),
            [-0.806716, 0.513778, -0.114011, 0.406949],
            [0.355425, 0.197684, 0.062199, 0.188734],
        ),
        (
            ltr.RankNet(truncation=32, normalize=True),  # XGBoost's, which doubles the Hessian
            [-1.666357, 0.534236, -0.252676, 1.384797],
            [1.589308 / 2, 0.392855 / 2, 0.605803 / 2, 1.260633 / 2],
        ),
    ],
)
def test_derivatives_on_one_small_slate(loss, gradient, hessian):
    assert_allclose(loss.gradients(LABELS, SCORES), [gradient, hessian], atol=1e-6)


@pytest.mark.parametrize(
    ("loss", "labels", "value", "gradient"),
    [
        (ltr.Hinge(), LABELS, 6.4, [-3, 2, -1, 2]),
        (ltr.ListMLE(), [3, 0, 2, 1], 3.889309, [-0.765661, 1.380626, -0.637758, 0.022793]),
        (ltr.ApproxNDCG(), LABELS, -0.594545, [-0.068405, 0.030206, 0.006507, 0.031692]),
        (ltr.ApproxNDCG(0.1), LABELS, -0.553939, [-0.202719, 0.015688, 0.011964, 0.175067]),
        (ltr.LambdaLoss(), LABELS, 0.487540, [-0.306435, 0.077939, 0.045965, 0.182532]),
    ],
)
@pytest.mark.parametrize("copies", [1, 50])
def test_values_and_gradients_that_rax_gives(loss, labels, value, gradient, copies):
    rows = labels * copies, SCORES * copies, np.repeat(np.arange(copies), 4)
    assert loss.value(*rows) / copies == approx(value, abs=1e-6)
    assert_allclose(loss.gradients(*rows)[0], gradient * copies, atol=1e-6)


def test_what_stands_in_for_a_hessian():
    assert_allclose(ltr.Hinge().gradients(LABELS, SCORES)[1], [3, 2, 3, 2])
    assert_allclose(ltr.ApproxNDCG(0.5).gradients(LABELS, SCORES)[1], 1 / (100 * 4 * 0.5**2))
    assert_array_equal(ltr.ApproxNDCG().gradients([0, 0], [1, 2]), 0)


def test_list_mle_favours_no_order_of_equal_labels():
    rows = [1, 0, 0] * 4000, np.zeros(12_000), np.repeat(np.arange(4000), 3)
    means = ltr.ListMLE().gradients(*rows, rng=0)[0].reshape(-1, 3).mean(axis=0)
    assert_allclose(means, [-2 / 3, 1 / 3, 1 / 3], atol=0.03)  # four standard errors


@pytest.mark.parametrize("loss", [ltr.ListMLE(), ltr.ApproxNDCG()], ids=repr)
def test_a_whole_slate_takes_the_weights_of_its_relevant_rows(loss):
    weighted = loss.value(LABELS, SCORES, weights=[2, 9, 5, 9], rng=0)
    assert weighted == approx((2 * 2 + 1 * 5) / 3 * loss.value(LABELS, SCORES, rng=0))


def test_softmax_on_two_items_is_bpr():
    rows = [1, 0], [0.3, 1.1]
    assert_allclose(ltr.Softmax().gradients(*rows), ltr.BPR().gradients(*rows))


@each("loss", {**PAIR_LOSSES, **{name: LOSSES[name] for name in BLIND_TO_THE_LEVEL}})
@given(scored_rows())
def test_gradients_cancel_within_a_slate_and_curvature_is_never_negative(loss, rows):
    gradient, hessian = loss.gradients(*rows, rng=0)
    assert_allclose(np.bincount(rows[2], gradient), 0, atol=1e-9)
    assert hessian.min() >= 0


@each("loss", LOSSES)
def test_arguments_are_left_as_they_were(loss):
    labels, scores, qid = ragged(6)
    weights = np.full(len(qid), 2.0)
    loss.value(labels, scores, qid, weights=weights)
    loss.gradients(labels, scores, qid, weights=weights)
    assert_array_equal([labels, scores, qid, weights], [*ragged(6), np.full(len(qid), 2)])


@pytest.mark.parametrize("loss", [ltr.SquaredError(), ltr.BCE(2)])
def test_a_pointwise_weight_of_two_is_a_repeated_row(loss):
    repeated = loss.value([2, *LABELS], [0.1, *SCORES])
    assert loss.value(LABELS, SCORES, weights=[2, 1, 1, 1]) == approx(repeated)


def test_a_pair_takes_its_preferred_rows_weight():
    pairs = ltr.RankNet().pairs([0, 2, 1], [3, 2, 1], weights=[7, 3, 5])
    assert sorted(zip(*pairs)) == [(1, 0, 3), (1, 2, 3), (2, 0, 5)]


def test_softmax_weights_scale_the_labels():
    weighted = ltr.Softmax().gradients(LABELS, SCORES, weights=[2, 9, 3, 9])
    assert_allclose(weighted, ltr.Softmax().gradients([4, 0, 3, 0], SCORES))


def test_lambdaloss_with_mu_adds_lambdaranks_weights():
    scores = [0.1, 0.5, -0.3, 0.2]
    both = (10 * ltr.LambdaLoss() + ltr.LambdaRank()).gradients(LABELS, scores)
    assert_allclose(ltr.LambdaLoss(mu=10).gradients(LABELS, scores), both)
    with pytest.raises(ValueError, match="mu=0"):
        ltr.LambdaLoss(mu=0)
