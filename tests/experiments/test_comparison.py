"""`compare` is fair: no ranker meets a test slate early, and a tie is called a tie."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
import pytest
from samples import learnable_data
from scipy.special import expit
from sklearn.base import BaseEstimator

import ltr_demo as ltr

DATA = learnable_data(60)
GOOD, BAD, NOISE = (ltr.FeatureRanker(column) for column in range(3))


class Spy(BaseEstimator):
    """Logs the slates that it meets; its one feature is the slate's id."""

    log: ClassVar[list] = []

    def __init__(self, patience=None):
        self.patience = patience

    def fit(self, features, labels, qid, validation=None, metric=None):
        self.log.append(("fit", set(qid)))
        if validation is not None:
            self.log.append(("stop", set(validation.qid)))
        return self

    def predict(self, features):
        self.log.append(("predict", set(features[:, 0])))
        return features[:, 0]


def spied_on(contestant, data, test=None, **options):
    def marked(rows):
        return rows and ltr.RankingData(rows.qid[:, None], rows.labels, rows.qid, ("id",))

    Spy.log.clear()
    result = ltr.compare({"spy": contestant}, marked(data), marked(test), **options)
    return result, list(Spy.log)


def test_no_test_slate_is_trained_on_stopped_on_or_tuned_on():
    result, log = spied_on([Spy(patience=1), Spy(patience=2)], DATA, n_folds=3)
    assert [kind for kind, _ in log] == (["fit", "stop"] * 2 + ["predict"] * 3) * 3
    tested = []
    for first in range(0, len(log), 7):
        train, stop, train_again, stop_again, tune, tune_again, test = (
            slates for _, slates in log[first : first + 7]
        )
        assert train == train_again
        assert stop == stop_again == tune == tune_again
        assert (len(train), len(stop), len(test), len(train | stop | test)) == (32, 8, 20, 60)
        tested += test
    assert sorted(tested) == list(range(60))
    assert result.scores["spy"].tolist() == DATA.qid.tolist()


def test_a_given_test_set_is_only_predicted():
    test = replace(DATA, qid=DATA.qid + 1000)
    _, (*earlier, last) = spied_on([Spy(patience=1), Spy()], DATA, test)
    assert set().union(*(slates for _, slates in earlier)) == set(DATA.qid)
    assert last == ("predict", set(test.qid))


def test_with_nothing_to_tune_all_training_slates_are_used():
    _, log = spied_on(Spy(), DATA)
    assert [(kind, len(slates)) for kind, slates in log] == [("fit", 48), ("predict", 12)] * 5


def test_many_slates_are_tested_on_one_fifth():
    result, log = spied_on(Spy(), learnable_data(2000))
    assert [len(slates) for _, slates in log] == [1600, 400]
    assert len(result.slates) == 400


def test_tuning_picks_the_best_setting_and_the_table_shows_its_numbers():
    result = ltr.compare({"noise": NOISE, "tuned": [BAD, GOOD, BAD]}, DATA, k=3, gain="linear")
    good, noise = (
        ltr.ndcg(DATA.labels, DATA.feature(name), DATA.qid, k=3, gain="linear", per_slate=True)
        for name in ("good", "noise")
    )
    auc = ltr.auc(DATA.labels, DATA.feature("good"), DATA.qid)
    row = result.table().loc["tuned", ["NDCG@3", "gap", "low", "high", "AUC"]]
    gap, _, high = ltr.mean_interval(good - noise)
    margin = result.widening * (high - gap)
    assert row.tolist() == pytest.approx([good.mean(), gap, gap - margin, gap + margin, auc])


@pytest.mark.parametrize("max_grade", [4, 8])
def test_calibration_is_judged_on_the_scale_that_the_loss_learnt(max_grade):
    result = ltr.compare({"BCE": ltr.LinearRanker(ltr.BCE(max_grade))}, DATA)
    expected = ltr.calibration_error(DATA.labels / max_grade, expit(result.scores["BCE"]))
    assert result.table().loc["BCE", "calibration error"] == pytest.approx(expected)


def test_the_verdict_tells_ties_from_wins():
    verdict = ltr.compare({"bad": BAD, "one": GOOD, "twin": GOOD}, DATA).verdict()
    assert verdict.startswith("one has the highest NDCG@10")
    assert "It ties with twin:" in verdict
    assert verdict.endswith("It beats bad. The baseline, bad, loses to one and twin.")


def test_the_verdict_says_when_nothing_beats_the_baseline():
    result = ltr.compare({"twin": GOOD, "best feature": GOOD}, DATA)
    assert result.verdict().endswith("Nothing is shown to beat the baseline, best feature.")
    with pytest.raises(ValueError, match="baseline='typo' is unknown"):
        result.verdict("typo")


def test_a_steady_runner_up_that_beats_the_baseline_is_named():
    # Of 100 slates of two, the baseline gets 0-49 right, "steady" 0-59 and "erratic" 38-99.
    slate, labels = np.repeat(np.arange(100), 2), np.tile([1, 0], 100)
    right = np.c_[slate < 50, slate < 60, slate >= 38]
    data = ltr.RankingData(right == labels[:, None], labels, slate, ())
    verdict = ltr.compare({"old": GOOD, "steady": BAD, "erratic": NOISE}, data).verdict()
    assert verdict.startswith("erratic has the highest")
    assert verdict.endswith("The baseline, old, loses to steady.")


@pytest.mark.parametrize("scorer", ["linear", "trees"])
def test_the_standard_line_up_runs_on_five_slates_and_claims_nothing(scorer):
    result = ltr.compare(ltr.standard_rankers(4, scorer), learnable_data(5), n_folds=2)
    assert result.table().index.tolist() == ["random", "best feature", *ltr.every_loss(4)]
    assert result.table()["NDCG@10"].between(0, 1).all()
    assert "that is no evidence" in result.verdict()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"data": learnable_data(3)}, "bring more slates"),
        ({"rankers": {"none": []}}, "at least one ranker"),
        ({"test": DATA, "n_folds": 3}, "no effect with a test set"),
        ({"test": replace(DATA, feature_names=("a", "b", "c"))}, "other features"),
        ({"n_folds": 1}, "n_folds=1"),
        ({"k": 0}, "k=0"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(ValueError, match=message):
        ltr.compare(**{"rankers": {"good": GOOD}, "data": DATA, **arguments})
