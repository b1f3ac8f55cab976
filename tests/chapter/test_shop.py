"""The click simulator: weights repair position bias, and only exploration reaches the unshown."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import each
from scipy import stats

import ltr_demo as ltr
from ltr_demo import clicks

SHOP = clicks.make_shop("niche")
EVERYONE = np.arange(300).reshape(30, 10)  # thirty pages, on which each item has a fixed rank


def estimates(pages, weigh, n_logs=200):
    rng = np.random.default_rng(0)
    logs = (SHOP.click(np.tile(pages, (100, 1)), rng) for _ in range(n_logs))
    return np.mean([clicks.estimate_appeal(log, weigh=weigh) for log in logs], axis=0)


def assert_unbiased(found, items):
    """Each item's error, in standard errors of 20,000 showings, should be a standard normal."""
    look, appeal = 1 / (1 + items % 10), SHOP.appeal[items]
    z = (found[items] - appeal) / np.sqrt(appeal * (1 - look * appeal) / look / 20_000)
    assert abs(z.mean()) < 3.5 / np.sqrt(len(z))
    assert np.sum(z**2) < stats.chi2.ppf(0.999, len(z))


def test_the_weighted_estimate_is_unbiased_where_every_item_is_shown():
    assert_unbiased(estimates(EVERYONE, weigh=True), EVERYONE.ravel())


def test_the_plain_estimate_falls_with_the_rank():
    by_rank = estimates(EVERYONE, weigh=False)[EVERYONE].sum(0) / SHOP.appeal[EVERYONE].sum(0)
    assert_allclose(by_rank, 1 / np.arange(1, 11), rtol=0.05)


def test_no_weight_repairs_an_item_that_is_never_shown():
    found = estimates(EVERYONE[2:], weigh=True)
    assert_unbiased(found, EVERYONE[2:].ravel())
    assert found[SHOP.special].max() == 0
    assert SHOP.appeal[SHOP.special].min() > 0.5


def test_a_click_weighs_its_rank_up_to_the_clip():
    log = clicks.ClickLog(EVERYONE[:1], np.array([[1, 0, 1, 0, 0, 0, 0, 0, 0, 1.0]]))
    assert_allclose(clicks.propensity_weights(log), [[1, 1, 3, 1, 1, 1, 1, 1, 1, 10]])
    assert_allclose(clicks.propensity_weights(log, clip=4), [[1, 1, 3, 1, 1, 1, 1, 1, 1, 4]])
    with pytest.raises(ValueError, match="clip=0"):
        clicks.propensity_weights(log, clip=0)


GREEDY = {
    "pointwise": clicks.Greedy(ltr.BCE()),
    "pairwise": clicks.Greedy(ltr.BPR()),
    "listwise": clicks.Greedy(ltr.Softmax()),
    "weighted": clicks.Greedy(weigh=True),
}
EXPLORING = {"epsilon": clicks.Greedy(epsilon=0.1), "Thompson": clicks.Thompson()}


@each("policy", GREEDY | EXPLORING | {"random": clicks.Greedy(epsilon=1)})
def test_a_page_holds_ten_different_candidates(policy):
    rng = np.random.default_rng(0)
    candidates = SHOP.draw_candidates(100, rng)
    log = SHOP.click(clicks.first_page(SHOP, candidates), rng)
    pages = policy.show(SHOP, log, candidates, rng)
    assert [len(set(page) & set(own)) for page, own in zip(pages, candidates)] == [10] * 100


@each("policy", GREEDY)
def test_a_greedy_loop_finds_withheld_items_and_never_the_niche(policy):
    withheld = clicks.run_loop(clicks.make_shop("withheld"), policy, n_rounds=10)
    niche = clicks.run_loop(SHOP, policy, n_rounds=10)
    assert withheld["share of slots"][1] == 0 < 0.1 < withheld["share of slots"][10]
    assert niche["share of slots"].max() == 0
    assert niche["share of best clicks"][10] < 0.9 < withheld["share of best clicks"][10]


@each("policy", EXPLORING)
def test_exploration_finds_the_niche(policy):
    rounds = clicks.run_loop(SHOP, policy, n_rounds=5)
    assert rounds["share of slots"][5] > 0.1
    assert 0.9 < rounds["share of best clicks"][5] <= 1
    assert_array_equal(clicks.run_loop(SHOP, policy, n_rounds=3), rounds[:3])
