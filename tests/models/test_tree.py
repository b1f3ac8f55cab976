"""One tree: its splits against brute force and LightGBM, its leaves against a dense solve."""

from itertools import pairwise

import lightgbm
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import PAIR_LOSSES, PLAIN_TREE, each, learnable, noiseless
from scipy.special import expit

import ltr_demo as ltr

FEATURES, LABELS, QID = learnable()
FEATURES = FEATURES.round(1)  # few enough values for each to have its own bin


def one_tree(loss, **options):
    return ltr.BoostedRanker(loss, **PLAIN_TREE | options)


def brute_force_tree(features, gradient, size, n_leaves, max_depth, min_leaf, l2):
    """Each leaf's rows as a mask, from trying every split of every leaf."""

    def merit(rows):
        return gradient[rows].sum() ** 2 / (size[rows].sum() + l2)

    leaves = [(np.ones(len(gradient), bool), 0)]
    while len(leaves) < n_leaves:
        best, choice = 0, None
        for n, (rows, depth) in enumerate(leaves):
            for column in features.T if depth < max_depth else []:
                for value in np.unique(column[rows])[:-1]:
                    sides = rows & (column <= value), rows & (column > value)
                    gain = merit(sides[0]) + merit(sides[1]) - merit(rows)
                    if gain > best and min(size[side].sum() for side in sides) >= min_leaf:
                        best, choice = gain, (n, [(side, depth + 1) for side in sides])
        if choice is None:
            break
        leaves[choice[0] : choice[0] + 1] = choice[1]
    return [rows for rows, _ in leaves]


@pytest.mark.parametrize("split_gain", ["newton", "least_squares"])
@pytest.mark.parametrize(
    "limits", [{}, {"l2": 20}, {"min_leaf_size": 30.5}, {"max_depth": 2}, {"n_leaves": 2}], ids=str
)
def test_splits_and_leaves_match_brute_force(split_gain, limits):
    limits = {"n_leaves": 7, "max_depth": 99, "min_leaf_size": 0, "l2": 0} | limits
    gradient, hessian = ltr.RankNet().gradients(LABELS, np.zeros(len(QID)), QID)
    size = hessian / hessian.mean() if split_gain == "newton" else np.ones(len(QID))
    expected = np.zeros(len(QID))
    for rows in brute_force_tree(FEATURES, gradient, size, *limits.values()):
        curvature = hessian[rows].sum() + limits["l2"] * hessian.mean()
        expected[rows] = -gradient[rows].sum() / curvature
    tree = one_tree(ltr.RankNet(), split_gain=split_gain, **limits).fit(FEATURES, LABELS, QID)
    assert_allclose(tree.predict(FEATURES), expected, atol=1e-6)


def test_later_trees_match_brute_force_too():
    labels = LABELS > 0
    model = one_tree(ltr.BCE(), n_trees=6, n_leaves=4, learning_rate=0.5).fit(FEATURES, labels, QID)
    for before, after in pairwise(model.staged_predict(FEATURES)):
        gradient, hessian = ltr.BCE().gradients(labels, before)
        for rows in brute_force_tree(FEATURES, gradient, hessian, 4, 99, 0, 0):
            step = -0.5 * gradient[rows].sum() / hessian[rows].sum()
            assert_allclose((after - before)[rows], step, atol=1e-6)


# Once the Hessians are uneven, LightGBM can pass over a best split that makes a very small leaf.
@pytest.mark.parametrize(
    ("objective", "n_trees"),
    [("regression", 1), ("regression", 5), ("binary", 1), ("lambdarank", 1)],
)
def test_the_trees_are_lightgbms(objective, n_trees):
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
    theirs = lightgbm.train(settings, rows, n_trees).predict(features, raw_score=True)
    ours = one_tree(loss, n_trees=n_trees, n_leaves=6, learning_rate=0.5)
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
