"""`evaluate` reports what each library reports, on ragged slates with ties and empty slates."""

import lightgbm
import numpy as np
import pytest
import xgboost
from catboost.utils import eval_metric
from pytest import approx
from samples import by_slate, each, ragged
from sklearn.metrics import dcg_score, ndcg_score, roc_auc_score

import ltr_demo as ltr


def from_lightgbm(metric, k, labels, scores, qid):
    settings = {
        "objective": "lambdarank", "metric": {"NDCG": "ndcg", "AP": "map"}[metric],
        "eval_at": [k or len(qid)], "num_threads": 1, "verbose": -1,
    }  # fmt: skip
    rows = lightgbm.Dataset(scores[:, None], labels, group=np.bincount(qid), init_score=scores)
    return lightgbm.Booster(settings, rows).eval_train()[0][2]


def from_xgboost(metric, k, labels, scores, qid):
    name = {"NDCG": "ndcg", "AP": "map"}[metric] + (f"@{k}" if k else "")
    rows = xgboost.DMatrix(scores[:, None], labels, qid=qid, base_margin=scores, nthread=1)
    settings = {"objective": "rank:ndcg", "eval_metric": name, "nthread": 1}
    return float(xgboost.train(settings, rows, 0).eval(rows).split(":")[-1])


def from_catboost(metric, k, labels, scores, qid):
    name = {"AP": "MAP", "pFound": "PFound"}.get(metric, metric) + (f":top={k}" if k else "")
    return eval_metric(labels, scores, name, group_id=qid, thread_count=1)[0]


def from_sklearn(metric, k, labels, scores, qid):
    slates = by_slate(qid, labels, scores)
    if metric == "AUC":
        return np.mean([roc_auc_score(y, s) for y, s in slates if np.ptp(y) > 0])
    function = {"NDCG": ndcg_score, "DCG": dcg_score}[metric]
    return np.mean([function([y], [s], k=k) for y, s in slates])


PEERS = {
    "lightgbm": from_lightgbm,
    "xgboost": from_xgboost,
    "catboost": from_catboost,
    "sklearn": from_sklearn,
}
REPORTED = {
    ("lightgbm", 1): "NDCG AP",
    ("lightgbm", 4): "NDCG AP",
    ("xgboost", 1): "NDCG AP",
    ("xgboost", 4): "NDCG",
    ("catboost", 1): "NDCG DCG AP MRR ERR pFound",
    ("catboost", 4): "NDCG DCG AP MRR",
    ("sklearn", 1): "NDCG DCG AUC",
    ("sklearn", 4): "NDCG DCG",
}
CUT_OFFS = pytest.mark.parametrize("k", [1, 3, 10, 40, None])


def assert_agreement(like, k, rows, metrics):
    report = ltr.evaluate(*rows, k=k, like=like)
    ours = {title.split("@")[0]: value for title, value in report.values.items()}
    theirs = {metric: PEERS[like](metric, k, *rows) for metric in metrics.split()}
    assert ours == approx(theirs, abs=1e-6, rel=0)


@CUT_OFFS
@pytest.mark.parametrize(("like", "top"), REPORTED)
def test_every_reported_metric_is_the_librarys(like, top, k):
    shortest = 2 if like == "sklearn" else 1  # it refuses a slate of one
    assert_agreement(like, k, ragged(sizes=(shortest, 45), top=top), REPORTED[like, top])


@CUT_OFFS
@pytest.mark.parametrize("levels", [4, 10])
def test_catboost_on_fractional_labels(k, levels):
    labels, scores, qid = ragged(top=levels)
    assert_agreement("catboost", k, (labels / levels, scores, qid), REPORTED["catboost", 1])


@pytest.mark.parametrize("like", PEERS)
def test_scores_that_differ_only_in_double_precision(like):
    labels, scores, qid = ragged(sizes=(2, 20))
    scores = scores + 10 + 1e-10 * np.random.default_rng(0).random(len(qid))
    assert_agreement(like, 5, (labels, scores, qid), REPORTED[like, 4])


@pytest.mark.parametrize(
    ("labels", "scores", "expected"),
    [
        ([1, 0, 3], [3, 2, 1], [0.589705, 0.589705, 0.688529, 0.688529, 0.688529]),
        ([1, 0, 0], [0, 0, 0], [1, 1, 0.5, 0.710310, 0.5]),
        ([0, 0, 1], [0, 0, 0], [0.5, 0.5, 0.5, 0.710310, 1]),
        ([0, 0, 0], [3, 2, 1], [1, 1, 1, 0, 0]),
    ],
)
def test_one_slate_gives_each_library_its_own_ndcg(labels, scores, expected):
    reports = [ltr.evaluate(labels, scores, like=like) for like in [*PEERS, "trec_eval"]]
    assert [report.values["NDCG@10"] for report in reports] == approx(expected, abs=1e-6)


@pytest.mark.parametrize("like", [None, *PEERS, "trec_eval"])
def test_the_stated_conventions_reproduce_the_values(like):
    functions = {
        "NDCG": ltr.ndcg, "DCG": ltr.dcg, "AP": ltr.average_precision, "MRR": ltr.mrr,
        "AUC": ltr.auc, "ERR": ltr.err, "pFound": ltr.pfound,
    }  # fmt: skip
    rows = ragged(top=1)
    report = ltr.evaluate(*rows, k=3, like=like)
    assert report.values == {
        title: functions[title.split("@")[0]](*rows, **options)
        for title, options in report.conventions.items()
    }


def test_metrics_that_do_not_apply_are_left_out():
    assert list(ltr.evaluate([1, 59], [1, 2], k=None).values) == ["NDCG", "DCG", "AP", "MRR"]


REFUSED = {
    "unknown library": ([1, 0], {"like": "ranklib"}, "like='ranklib' is unknown"),
    "unknown gain": ([1, 0], {"gain": ""}, "gain='' is unknown"),
    "idle doc": ([1, 0], {"doc": ["a", "b"]}, "doc has no effect"),
    "repeated doc": ([1, 0], {"doc": ["a", "a"], "like": "trec_eval"}, r"doc\[1\] is a"),
    "fraction": ([0.5, 0], {"like": "lightgbm"}, "whole grades"),
    "past LightGBM's gains": ([31, 0], {"like": "lightgbm"}, "limit of 30"),
    "past XGBoost's gains": ([32, 0], {"like": "xgboost"}, "limit of 31"),
}


@each("case", REFUSED)
def test_refusals(case):
    labels, options, message = case
    with pytest.raises(ValueError, match=message):
        ltr.evaluate(labels, [2, 1], **options)
