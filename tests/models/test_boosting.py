"""Boosting: the rounds, early stopping, continued training, importances and threads."""

import os
import subprocess
import sys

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


FIT_AND_DIGEST = """
import hashlib, numba
import ltr_demo as ltr
data = ltr.simulate_ranking(30, 10, 7)
print(numba.get_num_threads())
for loss in ltr.every_loss(4).values():
    model = ltr.BoostedRanker(loss, n_trees=3).fit(data.features, data.labels, data.qid)
    print(hashlib.sha256(model.predict(data.features)).hexdigest())
"""


def test_one_thread_and_two_give_the_same_model():
    def digests(threads):
        settings = os.environ | {"NUMBA_NUM_THREADS": threads, "OMP_WAIT_POLICY": "passive"}
        output = subprocess.check_output([sys.executable, "-c", FIT_AND_DIGEST], env=settings)
        used, *found = output.decode().split()
        assert (used, len(found)) == (threads, 6)
        return found

    assert digests("1") == digests("2")
