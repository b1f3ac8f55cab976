"""Our gradients and Hessians against the libraries', read off the leaves of one tree.

With the row number as its feature and our scores as its start, a tree's leaves are
−Σg / (Σh + l2). Two values of l2 pin both g and h.
"""

import catboost
import lightgbm
import numpy as np
import pytest
import xgboost
from numpy.testing import assert_allclose
from samples import each, ragged

import ltr_demo as ltr

TWO_PENALTIES = pytest.mark.parametrize("l2", [0.01, 0.1])


def newton_steps(leaf, gradient, hessian, l2):
    leaf = np.ravel(leaf).astype(int)
    assert len(set(leaf)) >= 15, "too few leaves to tell the rows apart"
    return -(np.bincount(leaf, gradient) / (np.bincount(leaf, hessian) + l2))[leaf]


def row_numbers(qid):
    return np.arange(len(qid), dtype=float)[:, None]


def slates(start):
    labels, scores, qid = ragged(6, (5, 45), ties=start == "ties")
    return labels, scores * (start != "zero"), qid


STARTS = pytest.mark.parametrize("start", ["distinct", "ties", "zero"])
LIGHTGBM = {
    "default": ({}, ltr.LambdaRank(truncation=30, normalize=True)),
    "textbook": ({"lambdarank_norm": False, "lambdarank_truncation_level": 99}, ltr.LambdaRank()),
    "steep and short": (
        {"sigmoid": 2, "lambdarank_truncation_level": 3},
        ltr.LambdaRank(shape=2, truncation=3, normalize=True),
    ),
    "linear": (
        {"label_gain": [0, 1, 2, 3, 4]},
        ltr.LambdaRank(gain="linear", truncation=30, normalize=True),
    ),
}


@TWO_PENALTIES
@STARTS
@each("case", LIGHTGBM)
def test_lightgbm(case, start, l2):
    (options, loss), (labels, scores, qid) = case, slates(start)
    settings = {
        "objective": "lambdarank", "learning_rate": 1, "num_leaves": 255, "lambda_l2": l2,
        "min_data_in_leaf": 1, "min_data_in_bin": 1, "min_sum_hessian_in_leaf": 1e-6,
        "num_threads": 1, "verbose": -1,
    }  # fmt: skip
    rows = lightgbm.Dataset(row_numbers(qid), labels, group=np.bincount(qid), init_score=scores)
    tree = lightgbm.train(settings | options, rows, 1)
    leaf = tree.predict(row_numbers(qid), pred_leaf=True, num_threads=1)
    ours = newton_steps(leaf, *loss.gradients(labels, scores, qid), l2)
    # LightGBM reads its sigmoid from a table.
    assert_allclose(ours, tree.predict(row_numbers(qid), num_threads=1), atol=1e-3, rtol=0)


PLAIN = {"lambdarank_normalization": False, "lambdarank_score_normalization": False}
XGBOOST = {
    "ndcg": ({"objective": "rank:ndcg"}, ltr.LambdaRank(truncation=32, normalize=True)),
    "ndcg by gap": (
        {"objective": "rank:ndcg", "lambdarank_normalization": False},
        ltr.LambdaRank(truncation=32, normalize="gap"),
    ),
    "ndcg by slate": (
        {"objective": "rank:ndcg", "lambdarank_score_normalization": False},
        ltr.LambdaRank(truncation=32, normalize="slate"),
    ),
    "pairwise": ({"objective": "rank:pairwise"}, ltr.RankNet(truncation=32, normalize=True)),
    "plain pairwise": (
        {"objective": "rank:pairwise", "lambdarank_num_pair_per_sample": 99, **PLAIN},
        ltr.RankNet(),
    ),
}


@TWO_PENALTIES
@STARTS
@each("case", XGBOOST)
def test_xgboost(case, start, l2):
    (options, loss), (labels, scores, qid) = case, slates(start)
    settings = {
        "eta": 1, "lambda": l2, "max_depth": 0, "min_child_weight": 0, "base_score": 0,
        "nthread": 1,
    }  # fmt: skip
    rows = xgboost.DMatrix(row_numbers(qid), labels, qid=qid, base_margin=scores, nthread=1)
    tree, bare = xgboost.train(settings | options, rows, 1), xgboost.DMatrix(row_numbers(qid))
    gradient, hessian = loss.gradients(labels, scores, qid)
    ours = newton_steps(tree.predict(bare, pred_leaf=True), gradient, 2 * hessian, l2)
    assert_allclose(ours, tree.predict(bare, output_margin=True), atol=1e-5, rtol=0)


CATBOOST = {
    "PairLogit": ltr.RankNet(),
    "QuerySoftMax": ltr.Softmax(),
    "YetiRank:noise=No": ltr.YetiRank(decay=0.85, noise=0),
    "YetiRank:noise=No;decay=0.5": ltr.YetiRank(decay=0.5, noise=0),
    "YetiRank:noise=No;mode=NDCG;num_neighbors=-1;dcg_type=Exp": ltr.LambdaRank(),
    "YetiRank:noise=No;mode=NDCG;num_neighbors=-1": ltr.LambdaRank(gain="linear"),
}


@TWO_PENALTIES
@pytest.mark.parametrize("name", CATBOOST)
def test_catboost(name, l2):
    labels, scores, qid = ragged(6, (5, 20), ties=False)
    # Its trees use one split a level, so binary digits make more leaves than a row number does.
    digits = np.arange(len(qid))[:, None] >> np.arange(7) & 1
    settings = {
        "loss_function": name, "iterations": 1, "learning_rate": 1, "depth": 7, "l2_leaf_reg": l2,
        "leaf_estimation_method": "Newton", "leaf_estimation_iterations": 1,
        "leaf_estimation_backtracking": "No", "bootstrap_type": "No", "random_strength": 0,
        "thread_count": 1, "logging_level": "Silent", "allow_writing_files": False,
    }  # fmt: skip
    tree = catboost.CatBoost(settings)
    tree.fit(catboost.Pool(digits, labels, group_id=qid, baseline=scores[:, None], thread_count=1))
    gradient, hessian = CATBOOST[name].gradients(labels, scores, qid)
    if name == "QuerySoftMax":
        hessian += 0.01 * np.bincount(qid, labels)[qid]
    ours = newton_steps(tree.calc_leaf_indexes(digits, thread_count=1), gradient, hessian, l2)
    theirs = tree.predict(digits, thread_count=1)
    # Pair losses recentre their leaves.
    assert_allclose(ours - ours.mean(), theirs - theirs.mean(), atol=1e-5, rtol=0)
