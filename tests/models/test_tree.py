"""One tree: its splits against the textbook and LightGBM, its leaves against a dense solve."""

import lightgbm
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from samples import PAIR_LOSSES, PLAIN_TREE, each, learnable, noiseless
from scipy.special import expit

import ltr_demo as ltr
from ltr_demo import worked
from ltrlab import textbook
from ltrlab.models.trees.binning import bin_features
from ltrlab.models.trees.growing import Limits, TreeGrower
from ltrlab.models.trees.leaves import newton_leaves

FEATURES, LABELS, QID = learnable()
FEATURES = FEATURES.round(1)  # few enough values for each to have its own bin


def one_tree(loss, **options):
    return ltr.BoostedRanker(loss, **PLAIN_TREE | options)


def few_valued(seed, values):
    """Features with a bin for each value, labels, ids, and base scores with no ties to break."""
    features, labels, qid = learnable(25, seed)
    features = np.clip(np.round(features * values / 4), -values // 2, values // 2)
    return features, labels, qid, np.random.default_rng(seed).normal(size=len(qid))


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(2, 12), st.integers(2, 12), st.integers(1, 6))
def test_without_its_extras_the_ranker_is_the_textbooks(seed, values, leaves, n_trees):
    features, labels, qid, start = few_valued(seed, values)
    size = {"n_trees": n_trees, "n_leaves": leaves, "learning_rate": 0.1}
    ranker = one_tree(ltr.LambdaRank(), split_gain="least_squares", **size)
    ranker.fit(features, labels, qid, base_model=worked.FixedScores(start))
    trees = textbook.lambdamart(features, labels, qid, start, n_trees, leaves, 0.1)
    assert_allclose(ranker.predict(features), start + textbook.predict(trees, features), atol=1e-6)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(2, 12), st.integers(2, 12))
def test_newton_splits_are_the_textbooks(seed, values, leaves):
    features, labels, qid, start = few_valued(seed, values)
    ranker = one_tree(ltr.LambdaRank(), n_leaves=leaves, learning_rate=0.1)
    ranker.fit(features, labels, qid, base_model=worked.FixedScores(start))
    steps = ranker.predict(features) - start
    lambdas, ws = ltr.LambdaRank().gradients(labels, start, qid)
    for leaf in textbook.grow_tree(features, lambdas, ws, leaves):
        rows = textbook.rows_in(leaf, features)
        assert_allclose(steps[rows], 0.1 * textbook.newton_step(lambdas[rows], ws[rows]), atol=1e-6)


@pytest.mark.parametrize("split_gain", ["newton", "least_squares"])
def test_the_least_leaf_is_counted_in_average_rows(split_gain):
    _, hessian = ltr.RankNet().gradients(LABELS, np.zeros(len(QID)), QID)
    size = hessian / hessian.mean() if split_gain == "newton" else np.ones(len(QID))
    tree = one_tree(ltr.RankNet(), split_gain=split_gain, min_leaf_size=20.5, n_leaves=100)
    _, leaf = np.unique(tree.fit(FEATURES, LABELS, QID).predict(FEATURES), return_inverse=True)
    assert 20.5 <= np.bincount(leaf, size).min() < 23


def test_newton_leaves_are_the_textbooks():
    rng = np.random.default_rng(0)
    leaf, (gradient, hessian) = rng.choice([0, 2, 3], 50), rng.random((2, 50))
    for l2 in (0, 7):
        steps = [
            textbook.newton_step(gradient[leaf == n], hessian[leaf == n], l2) for n in range(4)
        ]
        assert_allclose(newton_leaves(leaf, gradient, hessian, np.full(4, l2)), steps)


def test_a_grower_carries_nothing_over_from_tree_to_tree():
    binned, limits = bin_features(FEATURES, np.arange(len(QID)), 255), Limits(12, 12, 1, 8.0, 8.0)
    gradient, hessian = ltr.RankNet().gradients(LABELS, np.zeros(len(QID)), QID)
    used, new = TreeGrower(binned, limits), TreeGrower(binned, limits)
    used.grow(gradient[::-1].copy(), hessian, 0, 0.0, 2)
    found = [grower.grow(gradient, hessian, 0, 0.0, 1) for grower in (used, new)]
    assert_equal(*found)
    assert len(found[0].tree.left) == 23


def test_a_small_tree_keeps_no_room_for_the_largest_that_was_allowed():
    tree = (
        one_tree(ltr.SquaredError(), n_leaves=500).fit(FEATURES, FEATURES[:, 0] > 0, QID).trees_[0]
    )
    assert max(column.base.nbytes for column in tree) <= 4 * tree.value.nbytes < 1000


def test_a_negative_hessian_counts_as_zero():
    binned, limits = bin_features(FEATURES, np.arange(len(QID)), 255), Limits(12, 12, 1, 8.0, 8.0)
    gradient, hessian = np.random.default_rng(0).normal(size=(2, len(QID)))
    found = []
    for weights in (hessian, np.maximum(hessian, 0)):
        tree, leaf, l2 = TreeGrower(binned, limits).grow(gradient, weights, 0, 1.0, 1)
        found.append((tree, newton_leaves(leaf, gradient, weights, l2)))
    assert_equal(*found)


def test_many_sparse_and_constant_features_are_all_searched():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(600, 200)) * (rng.random((600, 200)) < np.linspace(0, 1, 200))
    for feature in (9, 100, 199):
        labels = 1.0 * (features[:, feature] >= 0)
        stump = one_tree(ltr.SquaredError(), n_leaves=2).fit(features, labels, None)
        assert stump.trees_[0].feature[0] == feature
        assert np.mean(stump.predict(features).round() == labels) > 0.99


LIGHTGBM_LIMITS = {
    "none": ({}, {}),
    "l2": ({"l2": 2}, {"lambda_l2": 2}),
    "size": ({"min_leaf_size": 30.5}, {"min_sum_hessian_in_leaf": 30.5}),
    "depth": ({"max_depth": 2}, {"max_depth": 2}),
}


# Once the Hessians are uneven, LightGBM can pass over a best split that makes a very small leaf.
# Under a heavy l2, it gives up on a feature that gained nothing in the parent.
@pytest.mark.parametrize(
    ("objective", "n_trees", "limits"),
    [
        *(("regression", 5, limits) for limits in LIGHTGBM_LIMITS),
        ("binary", 1, "none"),
        ("lambdarank", 1, "none"),
    ],
)
def test_the_trees_are_lightgbms(objective, n_trees, limits):
    our_limits, their_limits = LIGHTGBM_LIMITS[limits]
    loss, labels = {
        "regression": (ltr.SquaredError(), LABELS),
        "binary": (ltr.BCE(), 1.0 * (LABELS > 0)),
        "lambdarank": (ltr.LambdaRank(truncation=30, normalize=True), LABELS),
    }[objective]
    # The two break tied scores differently, so both start from scores without ties.
    features = np.c_[FEATURES, np.arange(len(QID)) % 200]
    line = ltr.LinearRanker(loss, l2=1000).fit(features, labels, QID)
    start = line.predict(features)
    settings = {
        "objective": objective, "learning_rate": 0.5, "num_leaves": 6, "min_data_in_leaf": 1,
        "min_data_in_bin": 1, "num_threads": 1, "verbose": -1,
    }  # fmt: skip
    rows = lightgbm.Dataset(features, labels, group=np.bincount(QID), init_score=start)
    theirs = lightgbm.train(settings | their_limits, rows, n_trees).predict(
        features, raw_score=True
    )
    ours = one_tree(loss, n_trees=n_trees, n_leaves=6, learning_rate=0.5, **our_limits)
    ours.fit(features, labels, QID, base_model=line)
    tolerance = 1e-3 if objective == "lambdarank" else 1e-6
    assert_allclose(ours.predict(features) - start, theirs, atol=tolerance, rtol=0)


@each("loss", noiseless(PAIR_LOSSES))
def test_joint_leaves_match_a_dense_solve(loss):
    features, labels, qid = learnable()
    line = ltr.LinearRanker(l2=1000).fit(features, labels, qid)
    start = line.predict(features)
    tree = one_tree(loss, n_leaves=6, leaves="joint", l2=3)
    steps = tree.fit(features, labels, qid, base_model=line).predict(features) - start
    _, leaf = np.unique(steps.round(9), return_inverse=True)

    better, worse, weight = loss.pairs(labels, start, qid)
    across = loss.slope * (np.eye(6)[leaf[better]] - np.eye(6)[leaf[worse]])
    wrong = expit(loss.slope * (start[worse] - start[better]))
    hessian, pull = across.T * (weight * wrong * (1 - wrong)) @ across, across.T @ (weight * wrong)
    # The ridge's unit depends on how tied scores were shuffled, so it is read off the solution.
    found = np.bincount(leaf, steps) / np.bincount(leaf)
    ridge = (pull - hessian @ found) @ found / (found @ found)
    assert ridge == pytest.approx(3 * loss.gradients(labels, 0 * start, qid)[1].mean(), rel=0.3)
    assert_allclose(found, np.linalg.solve(hessian + ridge * np.eye(6), pull), atol=1e-6)


def test_a_joint_solve_without_a_penalty_halves_the_step_of_two_opposed_leaves():
    rows = [[0], [1]], [0, 1], None
    for leaves, step in [("newton", 0.5 / 0.25), ("joint", 0.5 / 0.25 / 2)]:
        scores = one_tree(ltr.RankNet(), leaves=leaves).fit(*rows).predict(rows[0])
        assert_allclose(scores, [-step, step], atol=1e-5)


def test_missing_values_can_have_a_leaf_of_their_own():
    features, labels = [[np.nan], [-1e300], [0], [1]], [3, 0, 0, 0]
    tree = one_tree(ltr.SquaredError(), n_leaves=2).fit(features, labels, None)
    assert_allclose(tree.predict([[np.nan], [-1e305], [2]]), [3, 0, 0])


def test_a_missing_value_first_met_in_prediction_counts_as_the_lowest():
    tree = one_tree(ltr.SquaredError()).fit([[0], [1], [2]], [2, 0, 1], None)
    assert_allclose(tree.predict([[np.nan]]), [2])


@pytest.mark.parametrize("low", [1.0, -1e300, 0.0, 1e9])
def test_neighbouring_floats_can_be_told_apart(low):
    features = [[low], [np.nextafter(low, np.inf)]]
    tree = one_tree(ltr.SquaredError()).fit(features, [0, 1], None)
    assert_array_equal(tree.predict(features), [0, 1])


@pytest.mark.parametrize("max_bins", [3, 16, 256])
def test_bins_hold_about_equal_shares(max_bins):
    values = np.arange(256 * 30.0)
    tree = one_tree(ltr.SquaredError(), n_leaves=1000, max_bins=max_bins)
    scores = tree.fit(values[:, None] ** 3, values, None).predict(values[:, None] ** 3)
    _, counts = np.unique(scores, return_counts=True)
    assert len(counts) == max_bins
    assert counts.max() <= 2 * len(values) / max_bins


def test_one_flagged_row_among_many_is_found():
    flags = np.eye(100_000, 4)
    tree = one_tree(ltr.SquaredError(), n_leaves=5).fit(flags, flags @ [1, 2, 3, 4], None)
    assert_allclose(tree.predict(flags[:5]), [1, 2, 3, 4, 0], atol=1e-6)


@pytest.mark.parametrize("n_leaves", [5, 31, 129])
def test_a_large_batch_is_scored_as_its_slates_are(n_leaves):
    model = one_tree(ltr.SquaredError(), n_trees=20, n_leaves=n_leaves, learning_rate=0.1)
    model.fit(FEATURES, LABELS + FEATURES[:, 2] ** 2, QID)
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(10_001, 3)).round(2)
    rows[rng.random(rows.shape) < 0.1] = np.nan
    by_slate = [model.predict(slate) for slate in np.array_split(rows, 50)]
    assert_array_equal(model.predict(rows), np.concatenate(by_slate))
