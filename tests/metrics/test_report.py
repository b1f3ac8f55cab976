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


def from_xgboost(metric, k, labels, scores, qid, weight=None, **settings):
    name = {"NDCG": "ndcg", "AP": "map"}[metric] + (f"@{k}" if k else "")
    rows = xgboost.DMatrix(scores[:, None], labels, qid=qid, base_margin=scores, nthread=1)
    rows.set_info(weight=weight)
    settings |= {"objective": "rank:ndcg", "eval_metric": name, "nthread": 1}
    return float(xgboost.train(settings, rows, 0).eval(rows).split(":")[-1])


def from_catboost(metric, k, labels, scores, qid):
    name = {"AP": "MAP", "pFound": "PFound"}.get(metric, metric) + (f":top={k}" if k else "")
    return eval_metric(labels, scores, name, group_id=qid, thread_count=1)[0]


def from_sklearn(metric, k, labels, scores, qid):
    slates = by_slate(qid, labels, scores)
    if metric == "AUC":
        return roc_auc_score(labels, scores)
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


@pytest.mark.parametrize("like", [None, *PEERS, "trec_eval", "letor"])
def test_the_stated_conventions_reproduce_the_values(like):
    functions = {
        "NDCG": ltr.ndcg, "DCG": ltr.dcg, "AP": ltr.average_precision, "MRR": ltr.mrr,
        "AUC": ltr.auc, "ERR": ltr.err, "pFound": ltr.pfound, "P": ltr.precision,
        "Recall": ltr.recall, "MAP": ltr.average_precision,
    }  # fmt: skip
    rows = ragged(top=1)
    report = ltr.evaluate(*rows, k=3, like=like)
    assert report.values == {
        title: functions[title.split("@")[0]](*rows, **options)
        for title, options in report.conventions.items()
    }


def test_xgboost_takes_fractional_labels_with_linear_gain():
    labels, scores, qid = ragged()
    ours = ltr.evaluate(labels / 3, scores, qid, like="xgboost", gain="linear").values
    theirs = from_xgboost("NDCG", 10, labels / 3, scores, qid, ndcg_exp_gain=False)
    assert ours == approx({"NDCG@10": theirs}, abs=1e-6)


def test_xgboost_weighs_slates_as_we_do_while_none_is_empty():
    labels, scores, qid = ragged(4, sizes=(10, 20))
    ours = ltr.evaluate(labels, scores, qid, like="xgboost", slate_weights=[1, 5, 2, 3]).values
    theirs = from_xgboost("NDCG", 10, labels, scores, qid, weight=[1, 5, 2, 3])
    assert ours["NDCG@10"] == approx(theirs, abs=1e-6)


def test_tables_with_a_row_a_slate_give_scikit_learns_numbers():
    labels, scores, _ = ragged(sizes=(6, 6), top=1)
    tables, weights = (labels.reshape(-1, 6), scores.reshape(-1, 6)), np.arange(30)
    ours = ltr.evaluate(*tables, k=3, like="sklearn", slate_weights=weights).values
    assert ours == approx(
        {
            "NDCG@3": ndcg_score(*tables, k=3, sample_weight=weights),
            "DCG@3": dcg_score(*tables, k=3, sample_weight=weights),
            "AUC": roc_auc_score(labels, scores, sample_weight=np.repeat(weights, 6)),
        }
    )


def test_trec_eval_ties_scores_that_agree_to_seven_digits():
    reports = [ltr.evaluate([1, 0], [1 + 1e-9, 1], like=like) for like in (None, "trec_eval")]
    assert [report.values["NDCG@10"] for report in reports] == approx([1, 1 / np.log2(3)])


def test_letors_conventions_by_hand():
    labels, scores, qid = [0, 2, 1, 0, 1, 0, 0, 0], [5, 5, 1, 2, 1, 3, 2, 1], list("aaabbccc")
    report = ltr.evaluate(labels, scores, qid, k=3, like="letor")
    full, short, empty = (3 + 1 / np.log2(3)) / (3 + 1), 0, 0
    assert report.per_slate["NDCG@3"].tolist() == approx([full, short, empty])
    assert report.values == approx({"NDCG@3": full / 3, "MAP": ((1 / 2 + 2 / 3) / 2 + 1 / 2) / 3})


def test_a_report_holds_each_slates_values_by_id():
    labels, scores, qid = (column[::-1] for column in ragged())
    report = ltr.evaluate(labels, scores, qid, k=3)
    assert report.per_slate["AP@3"].equals(
        ltr.average_precision(labels, scores, qid, k=3, per_slate=True)
    )
    assert report.per_slate.mean().to_dict() == approx(report.values)


def test_metrics_that_do_not_apply_are_left_out():
    assert list(ltr.evaluate([1, 59], [1, 2], k=None).values) == ["NDCG", "DCG", "AP", "MRR"]


REFUSED = {
    "unknown library": ([1, 0], {"like": "ranklib"}, "like='ranklib' is unknown"),
    "unknown gain": ([1, 0], {"gain": ""}, "gain='' is unknown"),
    "idle doc": ([1, 0], {"doc": ["a", "b"]}, "doc has no effect"),
    "repeated doc": ([1, 0], {"doc": ["a", "a"], "like": "trec_eval"}, r"doc\[1\] is a"),
    "fraction": ([0.5, 0], {"like": "lightgbm"}, "whole grades"),
    "fraction, 2^y": ([0.5, 0], {"like": "xgboost"}, "unless gain is linear"),
    "row weights": ([1, 0], {"like": "lightgbm", "weights": [1, 2]}, "pass slate_weights"),
    "threshold": ([2, 0], {"like": "xgboost", "relevant_from": 0.0}, "relevant_from=0.0"),
    "past LightGBM's gains": ([31, 0], {"like": "lightgbm"}, "limit of 30"),
    "past XGBoost's gains": ([32, 0], {"like": "xgboost"}, "limit of 31"),
}


@each("case", REFUSED)
def test_refusals(case):
    labels, options, message = case
    with pytest.raises(ValueError, match=message):
        ltr.evaluate(labels, [2, 1], **options)


@pytest.mark.parametrize(("metric", "top"), [("pFound", 3), ("ERR", 5), ("pFound", 5)])
def test_a_metric_that_the_library_lacks_takes_our_scale_of_grades(metric, top):
    rows = [0, top, 1], [3, 2, 1], [7, 7, 7]
    ours, theirs = (ltr.evaluate(*rows, metric=metric, like=like) for like in (None, "trec_eval"))
    assert theirs.values[f"{metric}@10"] == approx(ours.values[f"{metric}@10"])
