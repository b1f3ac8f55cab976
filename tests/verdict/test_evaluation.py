"""`evaluate` on several rankings, and on clicks."""

import numpy as np
import pandas as pd
import pytest
from samples import learnable_data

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
    with pytest.warns(UserWarning, match="cannot separate position from relevance"):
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
