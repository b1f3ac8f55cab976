"""`evaluate` on several rankings, and on clicks."""

import pydoc

import numpy as np
import pandas as pd
import pytest
from samples import learnable_data
from scipy.stats import norm

import ltr_demo as ltr

DATA = learnable_data(60)
RUNS = pd.DataFrame(DATA.features, columns=DATA.feature_names)


def test_a_frames_columns_are_compared_under_the_librarys_conventions():
    found = ltr.evaluate(DATA.labels, RUNS, DATA.qid, like="lightgbm", baseline="noise")
    alone = ltr.evaluate(DATA.labels, RUNS["good"], DATA.qid, like="lightgbm")
    assert found.reports["good"] == alone
    assert found.table().loc["good", "NDCG@10"] == pytest.approx(alone.values["NDCG@10"])
    assert found.table().loc["noise", "gap"] == 0
    assert found.wins()[0] == ("good", "noise")


def test_the_rankings_order_moves_no_interval():
    one, other = (ltr.evaluate(DATA.labels, runs, DATA.qid) for runs in (RUNS, RUNS.iloc[:, ::-1]))
    assert one.gap("good", "bad") == pytest.approx(other.gap("good", "bad"))


def test_cross_validated_scores_get_the_intervals_of_compare():
    result = ltr.compare({"linear": ltr.LinearRanker(), "noise": ltr.FeatureRanker(2)}, DATA)
    found = ltr.evaluate(result.labels, result.scores, DATA.qid, cross_validated=True)
    assert found.gap("linear", "noise") == result.gap("linear", "noise")


def test_slate_weights_weigh_the_table_and_its_gaps():
    runs = {"a": [1, 0, 1, 0], "b": [0, 1, 0, 1]}
    table = ltr.evaluate([1, 0, 0, 1], runs, [7, 7, 8, 8], k=1, slate_weights=[3, 1]).table()
    assert table.loc["b", ["NDCG@1", "gap"]].tolist() == [1 / 4, 1 / 4 - 3 / 4]


def test_a_trec_runs_masked_scores_get_trec_evals_conventions():
    scores = np.ma.masked_invalid([3, 1, 4, -np.inf, 2])
    found = ltr.evaluate([2, 1, 0, 3, 0], scores)
    assert found.values["NDCG@10"] == pytest.approx(0.3554, abs=5e-5)


def test_clicks_count_for_one_over_their_examination():
    log = {"position": [1, 2, 1, 2], "examination": [1, 0.25]}
    found = ltr.evaluate([1, 1, 0, 0], {"new": [0, 1, 0, 1]}, [7, 7, 8, 8], **log)
    second = 1 / np.log2(3)
    expected = {"logged order": (1 + 4 * second) / 2, "new": (4 + second) / 2}
    assert found.table()["IPS DCG@10"].to_dict() == pytest.approx(expected)


def test_a_lone_report_warns_when_its_log_gives_no_curve():
    with pytest.warns(UserWarning, match="No curve was found"):
        ltr.evaluate([1, 0], [0, 1], position=[1, 2])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scores": {}}, "at least one ranking"),
        ({"baseline": "old"}, "no effect on one ranking"),
        ({"scores": {"new": [0, 1]}, "baseline": "old"}, "baseline='old' is unknown"),
        ({"shuffled": [1, 1]}, "no effect without positions"),
        ({"position": [1, 2], "weights": [1, 2]}, "^weights cannot be used with position"),
        ({"position": [1, 2], "like": "lightgbm", "examination": [1, 1]}, "no effect with like"),
        ({"position": [1]}, "position has 1 values for 2 rows"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        ltr.evaluate(**{"labels": [1, 0], "scores": [0, 1], **options})


def test_a_librarys_lone_report_warns_that_position_biases_it():
    with pytest.warns(UserWarning, match="biased by position"):
        found = ltr.evaluate([1, 0], [0, 1], position=[1, 2], like="lightgbm")
    assert found == ltr.evaluate([1, 0], [0, 1], like="lightgbm")


def test_slates_of_one_row_leave_nothing_to_reorder():
    qid = np.r_[0, np.arange(99)]
    with pytest.raises(ValueError, match="98 of 99 slates have one row, so there is nothing to"):
        ltr.evaluate(np.ones(100), np.arange(100), qid)


def test_the_lowest_score_can_be_the_top():
    found = ltr.evaluate(DATA.labels, RUNS.assign(far=-RUNS["good"]), DATA.qid, lowest_first="far")
    assert found.reports["far"] == found.reports["good"]


@pytest.mark.parametrize(
    ("metric", "title", "function", "options"),
    [
        ("map", "MAP", ltr.average_precision, {}),
        ("P@3", "P@3", ltr.precision, {"k": 3}),
        ("MRR", "MRR@10", ltr.mrr, {"k": 10}),
    ],
)
def test_the_metric_that_is_asked_for_is_compared(metric, title, function, options):
    found = ltr.evaluate(DATA.labels, RUNS[["good", "noise"]], DATA.qid, metric=metric)
    good, noise = (
        function(DATA.labels, RUNS[name], DATA.qid, per_slate=True, **options)
        for name in ("good", "noise")
    )
    assert found.measure == title
    assert found.gap("good", "noise") == pytest.approx(ltr.mean_interval(good - noise))


@pytest.mark.parametrize("metric", ["F1", "P@", "P@ten", "AUC@5"])
def test_an_unknown_metric_is_refused(metric):
    with pytest.raises(ValueError, match="is unknown; choose from"):
        ltr.evaluate(DATA.labels, RUNS, DATA.qid, metric=metric)


def test_a_runs_report_says_how_much_of_its_top_was_judged():
    run = ltr.read_trec({"q": {"a": 0, "b": 1, "z": 1}}, {"q": {"x": 4, "a": 3, "y": 2, "b": 1}})
    values = ltr.evaluate(run.labels, run.scores, run.qid, k=3, judged=run.column("judged")).values
    assert [values[name] for name in ("Judged@3", "MRR@3", "MRR")] == pytest.approx(
        [1 / 3, 0, 1 / 4]
    )


def test_the_baseline_gets_four_fifths_of_the_risk():
    """A baseline with no noise of its own makes the two gaps to it independent."""
    labels, qid = np.tile([1, 0], 900), np.arange(900).repeat(2)
    a, b = np.random.default_rng(0).random((2, 1800))
    found = ltr.evaluate(labels, {"old": 0 * a, "a": a, "b": b}, qid, baseline="old")
    for pair, chance in {("a", "old"): 1 - np.sqrt(1 - 0.04), ("a", "b"): 0.01}.items():
        gap, error = found.gap(*pair), (found.per_slate(pair[0]) - found.per_slate(pair[1])).sem()
        assert (gap.high - gap.mean) / error == pytest.approx(norm.isf(chance / 2), abs=0.15)


def test_the_advice_on_a_missing_score_and_on_padding_gives_the_right_number():
    with pytest.raises(ValueError, match="needs a score below all the others"):
        ltr.ndcg([2, 1, 0], [np.nan, 2, 1])
    with pytest.raises(ValueError, match="drop the rows that are only padding"):
        ltr.ndcg([1, 0, -1], [2, 1, 3])


def test_the_help_fits_two_screens():
    lines = pydoc.render_doc(ltr.evaluate, renderer=pydoc.plaintext).splitlines()
    assert len(lines) < 50 and sum(map(len, lines)) < 3200
