"""The awkward inputs that users bring, through every metric, loss and ranker that they reach."""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from samples import (
    LEARNERS,
    LOSSES,
    METRICS,
    PAIR_LOSSES,
    RANKERS,
    by_slate,
    each,
    learnable,
    learnable_data,
    noiseless,
    ragged,
    scored_rows,
)

import ltr_demo as ltr

FEATURES, LABELS, QID = learnable()
NOISELESS = noiseless(LOSSES)
TOP_SWAP, NEXT_SWAP = 1 - 1 / np.log2(3), 1 / np.log2(3) - 1 / 2
RELATIVE = {**PAIR_LOSSES, "Softmax": ltr.Softmax()}


def fit_on_scores(ranker, labels, scores, qid):
    features = np.array(scores, float)[:, None]
    return ranker().fit(features, labels, qid).predict(features)


# Everything that can be called with (labels, scores, qid).
SCORERS = {
    **METRICS,
    "evaluate": lambda *rows: list(ltr.evaluate(*rows).values.values()),
    **{f"{name} value": partial(loss.value, rng=0) for name, loss in LOSSES.items()},
    **{f"{name} gradients": partial(loss.gradients, rng=0) for name, loss in LOSSES.items()},
}
FITS = RANKERS | {"named feature": partial(ltr.FeatureRanker, 0)}
ENTRY_POINTS = SCORERS | {name: partial(fit_on_scores, ranker) for name, ranker in FITS.items()}


@each("call", ENTRY_POINTS)
def test_ids_are_names_of_any_kind(call):
    labels, scores = [1, 0, 0, 2], [0.4, 0.1, 0.2, 0.3]
    expected = call(labels, scores, [1, 1, 2, 2])
    for first, second in [(2, 1), ("b", "a"), (1, "1"), ((0, 1), (1, 0)), (2**60, 2**60 + 1)]:
        assert_array_equal(call(labels, scores, [first, first, second, second]), expected)
    for dtype in ("category", "string"):
        ids = pd.Series(list("bbaa"), index=[3, 1, 2, 0], dtype=dtype)
        assert_array_equal(call(pd.Series(labels, dtype="Int64"), scores, ids), expected)


@each("loss", LOSSES)
def test_interleaved_rows_come_back_in_the_callers_order(loss):
    labels, scores, mix = np.array([1, 0, 0, 2]), np.array([0.4, 0.1, 0.2, 0.3]), [0, 2, 1, 3]
    together = np.array(loss.gradients(labels, scores, [1, 1, 2, 2], rng=0))
    mixed = loss.gradients(labels[mix], scores[mix], [1, 2, 1, 2], rng=0)
    assert_allclose(mixed, together[:, mix])


@each("metric", METRICS)
@given(scored_rows(), st.data())
def test_row_order_moves_no_metric(metric, rows, data):
    order = data.draw(st.permutations(range(len(rows[0]))))
    assert metric(*(column[order] for column in rows)) == approx(metric(*rows), abs=1e-12)


BAD_ROWS = {
    "group sizes": ([1, 0, 1, 0], [2, 2], "look like group sizes"),
    "too few ids": ([1, 0, 1, 0], [1, 1, 1], "qid has 3 values for 4 rows"),
    "too few labels": ([1, 0, 1], [1, 1, 1], "has . values for . rows"),
    "negative label": ([-1, 1, 0, 0], None, r"labels\[0\] is -1.0: .*0 or more"),
    "NaN label": ([1, np.nan, 0, 0], None, r"labels\[1\] is nan"),
    "text label": (["good", "bad", "bad", "bad"], None, "labels must hold one number a row"),
    "None id": ([1, 0, 1, 0], ["a", "a", None, "b"], r"qid\[2\] is .*needs an id"),
    "NaN id": ([1, 0, 1, 0], [1, 1, np.nan, 2], r"qid\[2\] is .*needs an id"),
    "NA id": ([1, 0, 1, 0], pd.array([1, 1, pd.NA, 2]), r"qid\[2\] is .*needs an id"),
}


@each("call", ENTRY_POINTS)
def test_bad_labels_and_ids_are_named(call):
    loss = getattr(getattr(call, "func", None), "__self__", None)
    takes_targets = not getattr(loss, "needs_grades", True)
    for labels, qid, message in BAD_ROWS.values():
        if takes_targets and -1 in labels:
            continue
        with pytest.raises(ValueError, match=message):
            call(labels, [4, 3, 2, 1], qid)


@each("call", SCORERS)
def test_a_score_that_is_not_finite_is_named(call):
    for score in (np.nan, np.inf, -np.inf):
        with pytest.raises(ValueError, match=rf"scores\[1\] is {score}"):
            call([0, 1, 0], [2, score, 1], None)


@pytest.mark.parametrize("labels", [[1, 0, 0], [0, 0, 1]])
def test_a_constant_scorer_equals_a_random_one(labels):
    assert ltr.ndcg(labels, [0, 0, 0]) == approx((1 + 1 / np.log2(3) + 1 / 2) / 3)


@each("ranker", RANKERS)
def test_a_file_sorted_by_label_gives_nothing_away(ranker):
    def quality(order):
        rows = np.sign(FEATURES[order]), LABELS[order], QID[order]  # coarse, so that scores tie
        return ranker().fit(*rows).score(*rows)

    shuffled = np.random.default_rng(0).permutation(len(QID))
    assert quality(np.lexsort((-LABELS, QID))) == approx(quality(shuffled), abs=1e-12)


def test_a_report_states_its_gain_cut_off_ties_and_empty_slates():
    for gain, expected in [(None, 0.589705), ("linear", 0.688529)]:
        report = ltr.evaluate([1, 0, 3], [3, 2, 1], gain=gain)
        stated = {"k": 10, "gain": gain or "exponential", "ties": "average", "empty": "skip"}
        assert report.values["NDCG@10"] == approx(expected, abs=1e-6)
        assert report.conventions["NDCG@10"] == stated


@each("metric", METRICS)
def test_a_slate_of_zeros_is_left_out_unless_told(metric):
    rows, alone = ([0, 0, 0, 0, 1], [3, 2, 1, 2, 1], list("aaabb")), metric([0, 1], [2, 1])
    found = [metric(*rows, empty=empty) for empty in ("skip", "zero", "one")]
    assert found == approx([alone, alone / 2, (alone + 1) / 2])
    assert metric(*rows) == alone
    assert (ltr.evaluate(*rows).n_slates, ltr.evaluate(*rows).n_empty) == (2, 1)
    with pytest.raises(ValueError, match="no slate can be scored"):
        metric([0, 0, 0], [3, 2, 1])


@each("learner", LEARNERS)
@pytest.mark.parametrize(("labels", "qid"), [(0 * LABELS, QID), (LABELS, np.arange(len(QID)))])
def test_slates_without_a_preference_are_nothing_to_learn(learner, labels, qid):
    with pytest.raises(ValueError, match="nothing to learn"):
        learner().fit(FEATURES, labels, qid)


@pytest.mark.parametrize("labels", [[1], [1, 1]])
def test_one_item_or_equal_labels_have_metrics(labels):
    values = ltr.evaluate(labels, np.arange(len(labels))).values
    assert [values[f"{name}@10"] for name in ("NDCG", "AP", "MRR", "pFound")] == [1] * 4
    assert values["ERR@10"] == approx(1 / 16 + (len(labels) - 1) * 15 / 16 / 16 / 2)
    assert "AUC" not in values


@each("loss", {name: loss for name, loss in PAIR_LOSSES.items() if "confusion" not in name})
@pytest.mark.parametrize("labels", [[1], [1, 1], [0, 0, 0]])
def test_one_item_or_equal_labels_make_no_pairs(loss, labels):
    rows = labels, np.arange(len(labels))
    assert loss.value(*rows) == len(loss.pairs(*rows).weight) == 0
    assert_array_equal(loss.gradients(*rows), 0)


def test_fractional_labels_have_an_ndcg():
    low, high, second = 2**0.5 - 1, 2**1.5 - 1, 1 / np.log2(3)
    expected = (low + high * second) / (high + low * second)
    assert ltr.ndcg([0.5, 1.5, 0], [3, 2, 1]) == approx(expected)


@each("loss", {name: loss for name, loss in RELATIVE.items() if "confusion" not in name})
def test_fractional_labels_push_the_best_up_and_the_worst_down(loss):
    gradient, _ = loss.gradients([0.5, 1.5, 0], [0.1, 0, 0.2], rng=0)
    assert gradient[1] < 0 < gradient[2]


def test_ranks_as_labels_keep_ndcg_in_range():
    ranks = np.arange(60)
    assert 0 < ltr.ndcg(ranks, -ranks) < ltr.ndcg(ranks, ranks) == 1
    assert np.isfinite(ltr.LambdaRank().gradients(ranks, -ranks)).all()


@pytest.mark.parametrize(
    "call",
    [ltr.dcg, ltr.ndcg, ltr.evaluate, lambda *rows, **gain: ltr.LambdaRank(**gain).value(*rows)],
)
def test_an_overflowing_gain_suggests_the_linear_one_which_works(call):
    with pytest.raises(ValueError, match=r"2000.*linear gain"):
        call([2000, 0], [1, 2])
    assert call([2000, 0], [1, 2], gain="linear")


@pytest.mark.parametrize("scorer", ["linear", "trees"])
def test_linear_gain_carries_huge_labels_through_a_comparison(scorer):
    data = ltr.RankingData(FEATURES, 500 * LABELS, QID, ())
    rankers = ltr.standard_rankers(2000, scorer, gain="linear")
    chosen = {name: rankers[name] for name in ("random", "best feature", "LambdaRank")}
    assert ltr.compare(chosen, data, gain="linear", n_folds=2).verdict().startswith("LambdaRank")


@pytest.mark.parametrize("call", [ltr.pfound, ltr.BCE().value, ltr.BCE().gradients])
def test_grades_are_not_taken_for_probabilities(call):
    with pytest.raises(ValueError, match=r"labels reach 4.*max_grade"):
        call([4, 3, 0], [3, 2, 1])


@each("loss", LOSSES)
def test_huge_scores_give_finite_derivatives(loss):
    rows = [0, 2, 1, 3, 0], [1e4, -1e4, 0, 1e4, -1e4]
    assert np.isfinite(loss.value(*rows))
    assert np.isfinite(loss.gradients(*rows)).all()


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        (ltr.BCE(), [1, -1, 0]),
        (ltr.Softmax(), [1, -1, 0]),
        (ltr.RankNet(), [1, -1.5, 0.5]),
        (ltr.YetiRank(noise=0), [1, -1 - 0.5 / 2, 0.5 / 2]),
        (ltr.LambdaRank(), [TOP_SWAP, -TOP_SWAP - NEXT_SWAP / 2, NEXT_SWAP / 2]),
    ],
)
def test_huge_scores_give_the_right_gradients(loss, expected):
    assert_allclose(loss.gradients([0, 1, 0], [1e4, -1e4, -1e4])[0], expected, atol=1e-12)


@each("loss", NOISELESS)
@pytest.mark.parametrize("spread", [30, 300, 3000])
def test_widely_spread_scores_keep_the_gradient_of_their_value(loss, spread):
    labels, scores, _ = ragged(1, (40, 40), ties=False)
    scores = spread * scores
    gradient, _ = loss.gradients(labels, scores)
    if hasattr(loss, "pairs"):
        better, worse, weight = loss.pairs(labels, scores)
        margin = loss.slope * (scores[better] - scores[worse])
        pull = loss.slope * weight * np.exp(-np.logaddexp(0, margin))
        expected = np.bincount(worse, pull, 40) - np.bincount(better, pull, 40)
        assert_allclose(gradient, expected, atol=1e-10)
    else:
        step = 1e-3 * np.cos(np.arange(40))
        change = loss.value(labels, scores + step) - loss.value(labels, scores - step)
        assert change / 2 == approx(gradient @ step, rel=1e-5)


@each("loss", RELATIVE)
def test_a_shift_of_all_scores_changes_no_pair_or_list_loss(loss):
    labels, scores, qid = ragged(6)
    plain, shifted = (loss.gradients(labels, s, qid, rng=0) for s in (scores, scores + 100))
    assert_allclose(shifted, plain, atol=1e-10)


def test_trees_treat_a_missing_feature_one_way_in_fitting_and_predicting():
    missing = np.where(FEATURES < -0.5, np.nan, FEATURES)
    lowest = np.nan_to_num(missing, nan=-99).round(1)
    trees = LEARNERS["trees"](ltr.RankNet(), n_thresholds=None)  # nothing left to chance
    found, expected = (trees.fit(x, LABELS, QID).predict(x) for x in (missing.round(1), lowest))
    assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "value"), [("linear", np.nan), ("network", np.nan), *((n, np.inf) for n in RANKERS)]
)
def test_other_models_refuse_a_missing_feature_and_all_an_infinite_one(name, value):
    spoilt = FEATURES.copy()
    spoilt[5, 1] = value
    with pytest.raises(ValueError, match=rf"features\[5, 1\] is {value}"):
        RANKERS[name]().fit(spoilt, LABELS, QID)
    with pytest.raises(ValueError, match=rf"features\[5, 1\] is {value}"):
        RANKERS[name]().fit(FEATURES, LABELS, QID).predict(spoilt)


@each("ranker", RANKERS)
def test_reordered_or_missing_columns_are_refused(ranker):
    frame = pd.DataFrame(FEATURES, columns=["a", "b", "c"])
    named, bare = ranker().fit(frame, LABELS, QID), ranker().fit(FEATURES, LABELS, QID)
    assert_array_equal(named.predict(frame), bare.predict(FEATURES))
    for columns, message in [(["c", "b", "a"], "same order"), (["a", "b"], "missing")]:
        with pytest.raises(ValueError, match=message):
            named.predict(frame[columns])
    with pytest.raises(ValueError, match="expecting 3 features"):
        bare.predict(FEATURES[:, :2])


ALL_PAIRS = {"BPR": ltr.BPR(), "RankNet": ltr.RankNet(), "LambdaRank": ltr.LambdaRank()}
LINEAR_COST = {
    **METRICS,
    **{
        name: LOSSES[name].gradients
        for name in ("SquaredError", "BCE", "Softmax", "ListCE", "YetiRank decay")
    },
    "truncated": ltr.LambdaRank(truncation=30, normalize=True).gradients,
    "trees": lambda y, s: ltr.BoostedRanker(ltr.Softmax(), n_trees=2).fit(s[:, None], y, None),
}


def assert_linear_memory(call, size):
    labels, scores, _ = ragged(1, (size, size), ties=False)
    call(labels[:50], scores[:50])  # compiling takes memory of its own
    tracemalloc.start()
    try:
        call(labels, scores)
        assert tracemalloc.get_traced_memory()[1] < 500 * size
    finally:
        tracemalloc.stop()


@each("call", LINEAR_COST)
def test_a_slate_of_100_000_takes_linear_memory(call):
    assert_linear_memory(call, 100_000)


@each("loss", ALL_PAIRS)
def test_all_pairs_of_10_001_take_linear_memory_and_of_100_000_are_refused(loss):
    assert_linear_memory(loss.gradients, 10_001)
    with pytest.raises(ValueError, match="100,000 items has over 200,000,000 pairs"):
        loss.gradients(np.arange(100_000) % 2, np.zeros(100_000))


@pytest.mark.parametrize("ranker", [ltr.LinearRanker, ltr.NetworkRanker, ltr.BoostedRanker])
@each("loss", {"default": None, **ltr.every_loss(1)})
def test_two_rows_are_learnt(ranker, loss):
    low, high = ranker(loss).fit([[0], [1]], [0, 1], ["a", "a"]).predict([[0], [1]])
    assert low < high


def test_trees_say_why_no_split_was_made():
    with pytest.warns(UserWarning, match=r"no split was made.*min_leaf_size"):
        ltr.BoostedRanker(min_leaf_size=5).fit([[0], [1]], [0, 1], ["a", "a"])


def fitted(ranker, **options):
    return lambda: ranker(**options).fit(FEATURES, LABELS, QID)


BAD_OPTIONS = {
    "gain='exp'": partial(ltr.ndcg, [1], [1], gain="exp"),
    "divisor='all'": partial(ltr.average_precision, [1], [1], divisor="all"),
    "decay=1.5": partial(ltr.pfound, [1], [1], decay=1.5),
    "metric='map'": partial(ltr.LambdaRank, metric="map"),
    "normalize='yes'": partial(ltr.RankNet, normalize="yes"),
    "truncation=0": partial(ltr.LambdaRank, truncation=0),
    "shape=-1": partial(ltr.RankNet, shape=-1),
    "factor=-1": lambda: -1 * ltr.BCE(),
    "gain has no effect": partial(ltr.LambdaRank, metric="ap", gain="linear"),
    "max_grade has no effect": partial(ltr.LambdaRank, max_grade=3),
    "permutations has no effect": partial(ltr.YetiRank, noise=0, permutations=5),
    "clip has no effect": partial(ltr.clicks.Greedy, clip=3),
    "patience has no effect": fitted(ltr.BoostedRanker, patience=5),
    "metric has no effect": partial(
        ltr.BoostedRanker().fit, [[0], [1]], [0, 1], [7, 7], metric=ltr.mrr
    ),
    "needs a pair loss": fitted(ltr.BoostedRanker, loss=ltr.Softmax(), leaves="joint"),
    "loss='lambdarank'": fitted(ltr.BoostedRanker, loss="lambdarank"),
    "split_gain='gini'": fitted(ltr.BoostedRanker, split_gain="gini"),
    "n_leaves=1": fitted(ltr.BoostedRanker, n_leaves=1),
    "n_trees=2.5": fitted(ltr.BoostedRanker, n_trees=2.5),
    "max_depth=-1": fitted(ltr.BoostedRanker, max_depth=-1),
    "l2=-1": fitted(ltr.LinearRanker, l2=-1),
    "n_hidden=0": fitted(ltr.NetworkRanker, n_hidden=0),
    "column=3": fitted(ltr.FeatureRanker, column=3),
    "framing='all'": partial(ltr.load_movielens, "all"),
    "scorer='forest'": partial(ltr.standard_rankers, 4, "forest"),
}


@pytest.mark.parametrize("message", BAD_OPTIONS)
def test_an_idle_or_unknown_option_is_named(message):
    with pytest.raises(ValueError, match=message):
        BAD_OPTIONS[message]()


@each("metric", METRICS)
def test_every_metric_checks_its_options(metric):
    cut_offs = [] if metric is ltr.auc else [("k", 0), ("k", 2.5), ("k", True)]
    for name, value in [("ties", "random"), ("empty", "nan"), *cut_offs]:
        with pytest.raises(ValueError, match=f"{name}={value!r}"):
            metric([1, 0], [2, 1], **{name: value})


@each("metric", METRICS)
def test_a_slates_metric_is_the_same_alone_or_among_others(metric):
    labels, scores, qid = ragged(10)
    alone = [metric(y, s, empty="zero") for y, s in by_slate(qid, labels, scores)]
    assert_array_equal(metric(labels, scores, qid, empty="zero", per_slate=True), alone)


@each("loss", NOISELESS)
def test_a_slates_gradient_is_the_same_alone_or_among_others(loss):
    labels, scores, qid = ragged(10)
    alone = [loss.gradients(y, s) for y, s in by_slate(qid, labels, scores)]
    assert_allclose(loss.gradients(labels, scores, qid), np.hstack(alone), atol=1e-14)


@each("ranker", RANKERS)
def test_a_rows_score_is_the_same_alone_or_among_others(ranker):
    model = ranker().fit(FEATURES, LABELS, QID)
    alone = [model.predict(row[None])[0] for row in FEATURES[:70]]
    assert_array_equal(model.predict(FEATURES)[:70], alone)


def test_ids_shared_by_training_and_test_data_are_pointed_out():
    data = learnable_data()
    train, test = data.take(data.qid < 25), data.take(data.qid >= 22)
    assert "3 of the test slates' ids" in str(ltr.describe(test, train))
    with pytest.warns(UserWarning, match="3 of the test slates' ids"):
        ltr.compare({"random": ltr.RandomRanker()}, train, test)
    assert "leakage" not in str(ltr.describe(data.take(data.qid >= 25), train))


def test_a_missing_time_is_no_score():
    with pytest.raises(ValueError, match=r"scores\[1\] is NaT"):
        ltr.ndcg([1, 0], pd.to_datetime(["2020", None]))
