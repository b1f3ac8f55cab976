"""Weights, documents that were never retrieved, and the shapes that the metrics take."""

import subprocess
import sys
from functools import partial
from math import log2

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from samples import METRICS, each, ragged
from sklearn.metrics import roc_auc_score

import ltr_demo as ltr

CUT = {"precision": partial(ltr.precision, k=3), "recall": partial(ltr.recall, k=3)}
ALL = METRICS | CUT
WEIGHTED = {name: ALL[name] for name in ("dcg", "ndcg", "ap", "auc", *CUT)}
LABELS, SCORES, QID = ROWS = ragged(10, sizes=(4, 9))


@pytest.mark.parametrize(
    ("metric", "options", "expected"),
    [
        (ltr.dcg, {}, 2 * 3 + 8 / 2),
        (ltr.ndcg, {}, (2 * 3 + 8 / 2) / (8 + 2 * 3 / log2(3))),
        (ltr.precision, {"k": 2}, 2 / 2),
        (ltr.recall, {"k": 2}, 2 / (2 + 8)),
        (ltr.average_precision, {}, (2 * 1 + 8 * 2 / 3) / (2 + 8)),
        (ltr.average_precision, {"k": 1}, 2 / 8),
        (ltr.auc, {}, (2 * 5 + 2 * 1 + 8 * 1) / (10 * 6)),
    ],
)
def test_row_weights_by_hand(metric, options, expected):
    assert metric([2, 0, 1, 0], [4, 3, 2, 1], weights=[2, 5, 8, 1], **options) == approx(expected)


@each("metric", WEIGHTED)
def test_weighted_ties_give_the_mean_of_both_orders(metric):
    weighed = partial(metric, [1, 0, 2, 1], weights=[2, 5, 8, 1])
    assert weighed([4, 3, 2, 2]) == approx((weighed([4, 3, 2, 1]) + weighed([4, 3, 1, 2])) / 2)


def test_a_weighted_auc_is_scikit_learns_beside_any_other_slate():
    weights = 1 + np.arange(len(QID)) % 7
    expected = roc_auc_score(LABELS > 0, SCORES, sample_weight=weights)
    assert ltr.auc(*ROWS, weights=weights, pooled=True) == approx(expected)
    rows = np.tile(LABELS, 2), np.tile(SCORES, 2), np.repeat([0, 1], len(QID))
    found = ltr.auc(*rows, weights=np.r_[1e30 * weights, weights], per_slate=True)
    assert found.tolist() == approx([expected] * 2)


@each("metric", ALL)
@pytest.mark.parametrize("empty", ["skip", "zero", "one"])
def test_a_slates_weight_counts_as_that_many_copies_of_it(metric, empty):
    copied = np.isin(QID, [1, 4])  # slate 4 is empty
    more = (np.r_[column, column[copied]] for column in (LABELS, SCORES))
    expected = metric(*more, np.r_[QID, 10 + QID[copied]], empty=empty)
    by_id = pd.Series(1 + copied).groupby(QID).first()
    backwards = [column[::-1] for column in ROWS]
    for weights in (1 + copied[::-1], by_id, by_id.to_dict(), by_id.tolist()[::-1]):
        assert metric(*backwards, empty=empty, slate_weights=weights) == approx(expected)


def test_an_empty_slates_one_is_weighted_too():
    rows = [0, 0, 1, 0], [2, 1, 2, 1], [1, 1, 2, 2]
    report = ltr.evaluate(*rows, like="lightgbm", slate_weights=[0.1, 0.1])
    assert report.values["NDCG@10"] == 1  # LightGBM itself gives 5.5


def test_a_weighted_report_has_the_metrics_that_take_weights():
    order = np.random.default_rng(0).permutation(len(QID))
    rows, weights = [column[order] for column in ROWS], 1.0 + order % 3
    values = ltr.evaluate(*rows, weights=weights, slate_weights=1 + QID[order]).values
    assert list(values) == ["NDCG@10", "DCG@10", "AP@10", "AUC", "P@10", "Recall@10"]
    expected = ltr.ndcg(*ROWS, k=10, weights=1 + np.arange(len(QID)) % 3, slate_weights=1 + QID)
    assert values["NDCG@10"] == approx(expected)


BAD_WEIGHTS = {
    r"weights\[1\] is -1": {"weights": [1, -1, 1, 1]},
    "pass them as slate_weights": {"weights": [1, 1, 2, 2]},
    r"slate_weights\[3\] is 3.0: an earlier row": {"slate_weights": [1, 1, 2, 3]},
    "each of the 2 slates, or of the 4 rows": {"slate_weights": [1, 1, 2]},
    "lacks slate 'b'": {"slate_weights": {"a": 1}},
    "is 0 for every slate": {"slate_weights": [0, 0]},
    "no effect with per_slate": {"slate_weights": [1, 2], "per_slate": True},
}


@pytest.mark.parametrize("message", BAD_WEIGHTS)
def test_bad_weights_are_named(message):
    with pytest.raises(ValueError, match=message):
        ltr.ndcg([1, 0, 1, 0], [4, 3, 2, 1], list("aabb"), **BAD_WEIGHTS[message])


def test_a_judged_document_that_was_never_retrieved_has_no_rank():
    labels, scores = [0, 2, 0, 1, 3], np.ma.masked_invalid([4, 3, 2, 1, np.nan])
    values = ltr.evaluate(labels, scores, like="trec_eval").values
    assert values == approx(
        {"NDCG@10": 0.3554, "AP@10": 1 / 3, "MAP": 1 / 3, "MRR": 1 / 2, "P@10": 2 / 10}
        | {"Recall@10": 2 / 3, "MRR@10": 1 / 2},
        abs=5e-5,
    )
    assert ltr.evaluate(labels, scores, like="trec_eval", relevant_from=2).values["MAP"] == 1 / 4
    assert (ltr.precision(labels, scores), ltr.recall(labels, scores)) == approx((2 / 4, 2 / 3))
    assert ltr.auc(labels, scores) == approx(1 / 6)


@each("metric", {name: metric for name, metric in ALL.items() if name != "auc"})
@pytest.mark.parametrize("ties", ["average", "last"])
def test_a_run_that_retrieved_nothing_scores_zero(metric, ties):
    assert metric([1, 0, 2], np.ma.masked_all(3), ties=ties) == 0


def test_a_mask_is_never_dropped_in_silence():
    masked = np.ma.masked_equal([1, 0], 0)
    with pytest.raises(ValueError, match=r"labels\[1\] is masked"):
        ltr.ndcg(masked, [2, 1])
    with pytest.raises(ValueError, match=r"scores\[1\] is masked"):
        ltr.RankNet().value([1, 0], masked)


@each("metric", ALL)
def test_a_table_has_a_slate_in_each_row(metric):
    labels, scores, qid = ragged(sizes=(5, 5))
    tables = labels.reshape(-1, 5).tolist(), pd.DataFrame(scores.reshape(-1, 5))
    assert metric(*tables) == metric(labels, scores, qid)
    with pytest.raises(ValueError, match=r"scores has shape \(5, 30\) and labels \(30, 5\)"):
        metric(tables[0], tables[1].T)
    with pytest.raises(ValueError, match="leave qid out"):
        metric(*tables, qid)


@pytest.mark.parametrize(
    "call", [*ALL.values(), ltr.evaluate, ltr.RankNet().value, ltr.fit_platt, ltr.log_loss]
)
def test_series_in_different_orders_are_not_paired_by_position(call):
    labels, scores = pd.Series([1, 0, 0], list("abc")), pd.Series([0.1, 0.2, 0.9], list("cba"))
    with pytest.raises(ValueError, match="same index in different orders"):
        call(labels, scores)


def test_a_small_evaluation_needs_neither_a_compiler_nor_scikit_learn():
    program = (
        "import sys, ltr_demo as ltr; ltr.evaluate([1, 0, 2], [3, 3, 1], list('aba'));"
        "print({'numba', 'scipy', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
