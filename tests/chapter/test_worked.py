"""The worked examples arrive at the figures that the chapter teaches."""

import numpy as np
from numpy.testing import assert_allclose
from pytest import approx

import ltr_demo as ltr
from ltr_demo import worked
from ltrlab.chapter.tables import worked_tables


def test_two_discounts():
    worth = worked.discounts([1, 2, 3, 5, 10, 20], decay=0.85).T
    expected = [[1, 0.6309, 0.5, 0.3869, 0.2891, 0.2277], [1, 0.85, 0.7225, 0.522, 0.2316, 0.0456]]
    assert_allclose(worth, expected, atol=5e-5)
    assert_allclose(worked.top_share(3, 20, 0.85), [0.303, 0.401], atol=5e-4)


def test_cross_entropy():
    expected = [[0.047, 3.049, 0.049], [0.5, 0.693, 0.693], [0.953, 0.049, 3.049]]
    assert_allclose(worked.bce_costs([-3, 0, 3]), expected, atol=5e-4)


def test_a_doubled_logit_keeps_the_order_and_loses_two_thirds():
    items = worked.stretched([0.3, 0.2, 0.1, 0.05, 0.02], [100, 200, 900, 400, 300], scale=2)
    assert_allclose(items["model p"], [0.1552, 0.0588, 0.0122, 0.0028, 0.0004], atol=5e-5)
    cost = worked.cost_of_stretching(items)
    assert cost.pop("top slot").tolist() == ["C", "A"]
    assert_allclose(cost, [[90, 1, 0.3466], [30, 1, 0.4394]], atol=5e-5)


def test_bpr_weights():
    expected = [0.9526, 0.7311, 0.5, 0.2689, 0.0474, 0.0067]
    assert_allclose(worked.bpr_weights([-3, -1, 0, 1, 3, 5]), expected, atol=5e-5)


def test_burges_example():
    verdicts = worked.wrong_pairs_and_ndcg([[1, 15], [4, 10]], 16)
    assert_allclose(verdicts, [[13, 0.7664], [11, 0.4413]], atol=5e-5)
    arrows = worked.arrows([4, 10], 16, top_score=0.5).loc[[4, 10]]
    assert_allclose(arrows, [[6.45, 0.66], [7.15, 0.57]], atol=5e-3)


def test_swaps():
    changes = worked.swaps([1, 2, 5, 9], 10).loc["change"]
    assert_allclose(changes, [0.3691, 0.1309, 0.0306, 0.012], atol=5e-5)


def test_each_tree_takes_a_newton_step_from_the_last():
    first, second = worked.follow_slate([1, 3, 2], [0, 2, 1], [1.0, 0.5, 0.0], 2, 0.5)
    assert_allclose(second["score"], first["new score"])
    for table in (first, second):
        sums = table.groupby("leaf")[["λ", "w"]].transform("sum")
        assert_allclose(table["leaf value"], -sums["λ"] / sums["w"], rtol=1e-6)


def test_yetirank_touches_few_pairs_and_nearer_ones_as_scores_spread():
    counts = worked.pair_counts([10, 100, 1000], 10)
    assert counts["all pairs"].tolist() == [45, 4950, 499_500]
    assert counts.loc[100, "touched, at most"] == 10 * 99
    spread = worked.pair_spread([3, 30], 100, 10, draws=200)
    assert_allclose(spread["pairs with weight"], [[903, 8], [709, 12]], atol=3)
    assert_allclose(spread["rank distance"], [[29.8, 0.8], [7.2, 0.2]], atol=0.2)


def test_confidence_under_the_papers_matrices():
    matrices = {"Yahoo!": worked.YAHOO_CONFUSION, "editors": worked.EDITORS_CONFUSION}
    found = worked.confidences(matrices, [(3, 2), (4, 0)])
    assert_allclose(found, [[0.862, 0.484], [0.993, 0.964]], atol=5e-4)


def test_a_newcomer_takes_a_share():
    expected = [[0.4551, 0.276, 0.1674, 0.1015, np.nan], [0.2034, 0.1234, 0.0748, 0.0454, 0.553]]
    assert_allclose(worked.shares([2, 1.5, 1, 0.5], 3), expected, atol=5e-5)


def test_the_conditional_logit():
    fit = worked.conditional_logit(ltr.load_cracker())["fit"]
    assert_allclose(fit[["price", "display", "advert"]], [-0.03125, 0.09192, 0.49613], atol=5e-6)
    assert fit["log-likelihood"] == approx(-3347.713, abs=5e-4)


def test_the_script_has_tables_for_sections_1_to_9():
    assert {title[0] for title, _, _ in worked_tables()} == set("123456789")
