"""Boosting: the rounds, early stopping, continued training, importances and the defaults."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import PLAIN_TREE, learnable

import ltr_demo as ltr

TRAIN, VALIDATION = learnable(), learnable(seed=1)
FEATURES = TRAIN[0]


def trees(loss=None, **options):
    settings = PLAIN_TREE | {"n_trees": 20, "n_leaves": 8, "learning_rate": 0.3}
    return ltr.BoostedRanker(loss or ltr.RankNet(), **settings | options)


def test_each_round_removes_the_learning_rates_share_of_the_residual():
    model = trees(ltr.SquaredError(), n_trees=3).fit([[0], [1]], [0, 2], None)
    expected = [[0.7**n, 2 - 0.7**n] for n in (1, 2, 3)]
    assert_allclose(list(model.staged_predict([[0], [1]])), expected, atol=1e-6)


@pytest.mark.parametrize("rate", [0.001, 0.25, 0.999])
def test_bce_starts_from_the_log_odds(rate):
    labels = np.arange(1000) < 1000 * rate
    model = trees(ltr.BCE(), n_trees=1).fit(labels[:, None], labels, None)
    assert model.intercept_ == pytest.approx(np.log(rate / (1 - rate)), abs=1e-4)


def test_the_validation_curve_scores_the_staged_predictions_and_changes_no_tree():
    features, labels, qid = VALIDATION
    model = trees().fit(*TRAIN, validation=VALIDATION)
    curve = [ltr.ndcg(labels, scores, qid, k=10) for scores in model.staged_predict(features)]
    assert model.validation_scores_ == pytest.approx(curve)
    assert_array_equal(model.predict(features), trees().fit(*TRAIN).predict(features))


def test_early_stopping_keeps_the_trees_up_to_the_best():
    model = trees(n_trees=500, patience=7).fit(*TRAIN, validation=VALIDATION)
    best = int(np.argmax(model.validation_scores_)) + 1
    assert (len(model.trees_), len(model.validation_scores_)) == (best, best + 7)
    assert_array_equal(model.predict(FEATURES), trees(n_trees=best).fit(*TRAIN).predict(FEATURES))


def test_continued_training_equals_one_longer_run():
    first = trees(n_trees=4).fit(*TRAIN)
    continued = trees(n_trees=6).fit(*TRAIN, base_model=first)
    assert_allclose(continued.predict(FEATURES), trees(n_trees=10).fit(*TRAIN).predict(FEATURES))


def test_refitting_the_base_model_leaves_the_continued_one_alone():
    base = ltr.LinearRanker().fit(*TRAIN)
    model = trees().fit(*TRAIN, base_model=base)
    before = model.predict(FEATURES)
    base.fit(*VALIDATION)
    assert_array_equal(model.predict(FEATURES), before)


def test_a_model_can_continue_from_itself():
    model = trees(n_trees=5).fit(*TRAIN)
    model.fit(*TRAIN, base_model=model)
    assert_allclose(model.predict(FEATURES), trees(n_trees=10).fit(*TRAIN).predict(FEATURES))


def test_importances_are_shares_of_the_variance_removed():
    features = np.array([[0, 0, 7], [0, 1, 7], [1, 0, 7], [1, 1, 7]])
    model = trees(ltr.SquaredError()).fit(features, features @ [1, 2, 0], None)
    assert_allclose(model.feature_importances_, [1 / 5, 4 / 5, 0], atol=1e-6)


def test_a_feature_counts_by_its_order_alone():
    stretched = np.exp(3 * FEATURES)
    plain, other = (trees().fit(x, *TRAIN[1:]).predict(x) for x in (FEATURES, stretched))
    assert_allclose(plain, other, atol=1e-6)


def test_the_seed_moves_the_random_thresholds():
    first, second = (trees(n_thresholds=1, random_state=seed).fit(*TRAIN) for seed in (0, 1))
    assert not np.allclose(first.predict(FEATURES), second.predict(FEATURES))


@pytest.mark.parametrize(
    ("n_rows", "n_leaves", "depth"),
    [(2000, 8, 3), (2000, 9, 4), (29_999, 8, 3), (30_000, 8, 4), (89_999, 8, 4), (90_000, 8, 5)],
)
def test_the_automatic_depth_holds_the_leaves_and_grows_as_the_rows_triple(n_rows, n_leaves, depth):
    # Each label is four times the last, so a tree would peel them off one by one.
    steps = np.arange(n_rows) % 12
    model = trees(ltr.SquaredError(), n_trees=1, n_leaves=n_leaves, max_depth="auto")
    assert model.fit(steps[:, None], 4.0**steps, None).trees_[0].depth.max() == depth


def first_thresholds(labels, **options):
    values = np.arange(len(labels))[:, None] % 100
    stumps = (
        trees(ltr.SquaredError(), n_trees=1, n_leaves=2, random_state=seed, **options)
        for seed in range(40)
    )
    return {stump.fit(values, labels, None).trees_[0].threshold[0] for stump in stumps}


def cut_worth(times_noise):
    """Labels whose cut at 49.5 gains so many times Σg² / Σh, beside a part that no cut explains."""
    rows = np.arange(200)
    signal = np.sqrt(times_noise / (200 - times_noise))
    return 2 + np.where(rows < 100, 1, -1) + signal * np.where(rows % 100 < 50, 1, -1)


def test_the_automatic_threshold_is_random_until_another_beats_it_by_eight_times_the_noise():
    assert len(first_thresholds(cut_worth(7.9), n_thresholds="auto")) > 25
    # A cut at t gains a share min(t, 100 − t) / max(t, 100 − t) of the best.
    for worth, nearest in [(16, 100 / 3), (80, 100 * 0.9 / 1.9)]:
        found = np.array(list(first_thresholds(cut_worth(worth), n_thresholds="auto"))) + 0.5
        assert 50 in found
        assert nearest <= np.minimum(found, 100 - found).min() < nearest + 3


def test_a_number_of_thresholds_is_a_limit_and_none_is_none():
    assert first_thresholds(cut_worth(1), n_thresholds=None) == {49.5}
    assert len(first_thresholds(cut_worth(80), n_thresholds=1)) > 25
    assert all(abs(t - 49.5) <= 5 for t in first_thresholds(cut_worth(80), n_thresholds=10))


@pytest.mark.parametrize(("lift", "l2"), [(1.0, 100), (1.1, 2)])
def test_the_automatic_penalty_is_100_but_2_for_a_leaf_that_stands_out(lift, l2):
    # Ten flagged rows gain lift² · (100/12 − 100/110) by the lighter penalty: 7.4, or 9.0.
    flag = np.arange(10_000) < 10
    labels = 2 + (-1.0) ** np.arange(10_000) + lift * flag
    model = trees(ltr.SquaredError(), n_trees=1, learning_rate=1, l2="auto")
    step = model.fit(flag[:, None], labels, None).predict([[1]]) - model.intercept_
    assert step == pytest.approx(10 * (lift - lift / 1000) / (10 + l2), rel=1e-5)


@pytest.mark.parametrize("loss", [ltr.SquaredError(), ltr.BCE()], ids=str)
def test_rare_clicks_at_random_pay_no_penalty(loss):
    rng = np.random.default_rng(0)
    features, clicks = rng.normal(size=(10_000, 5)), rng.random(10_000) < 0.003
    tolled, forbidden = (
        ltr.BoostedRanker(loss, n_trees=5, **options).fit(features, clicks, None).predict(features)
        for options in ({}, {"l2": 100, "n_thresholds": 1})
    )
    assert_array_equal(tolled, forbidden)


def test_the_defaults_find_a_narrow_band_that_one_random_threshold_blurs():
    rng = np.random.default_rng(0)
    features, qid = rng.normal(size=(8000, 10)), np.arange(8000) // 20
    labels = np.abs(features[:, 0] - 0.3) < 0.1
    train, test = ((features[at], labels[at], qid[at]) for at in (qid < 200, qid >= 200))
    blurred = ltr.BoostedRanker(n_trees=3, n_thresholds=1).fit(*train).score(*test)
    assert ltr.BoostedRanker(n_trees=3).fit(*train).score(*test) > 0.99 > blurred


@pytest.mark.parametrize("n_features", [1, 3])
def test_validation_with_the_labels_first_is_refused(n_features):
    features, labels, qid = np.abs(TRAIN[0][:, :n_features]), *TRAIN[1:]
    with pytest.raises(ValueError, match=r"\(features, labels, qid\)"):
        trees().fit(features, labels, qid, validation=(labels, features, qid))
