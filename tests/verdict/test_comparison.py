"""`compare` is fair: no ranker meets a test slate early, and a tie is called a tie."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
import pytest
from samples import learnable_data
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.ensemble import GradientBoostingRegressor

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
        return rows and replace(rows, features=rows.qid[:, None], feature_names=("id",))

    Spy.log.clear()
    result = ltr.compare({"spy": contestant}, marked(data), marked(test), **options)
    return result, list(Spy.log)


def test_no_test_slate_is_trained_on_stopped_on_or_tuned_on():
    result, log = spied_on([Spy(patience=1), Spy(patience=2)], DATA, n_folds=3)
    assert [kind for kind, _ in log] == (["fit", "stop", "predict"] * 2 + ["predict"]) * 3
    tested = []
    for first in range(0, len(log), 7):
        train, stop, tune, train_again, stop_again, tune_again, test = (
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
    margin = 1.2 * (high - gap)
    assert row.tolist() == pytest.approx([good.mean(), gap, gap - margin, gap + margin, auc])


@pytest.mark.parametrize("max_grade", [4, 8])
def test_calibration_is_judged_on_the_scale_that_the_loss_learnt(max_grade):
    result = ltr.compare({"BCE": ltr.LinearRanker(ltr.BCE(max_grade))}, DATA)
    expected = ltr.calibration_error(DATA.labels / max_grade, expit(result.scores["BCE"]))
    assert result.table().loc["BCE", "calibration error"] == pytest.approx(expected)


def test_the_verdict_tells_ties_from_wins():
    verdict = ltr.compare({"bad": BAD, "one": GOOD, "twin": GOOD}, DATA).verdict()
    assert verdict.startswith("one has the highest NDCG@10")
    assert "It cannot be told apart from twin." in verdict
    assert "It beats bad. The baseline, bad, loses to one and twin." in verdict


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
    verdict = ltr.compare(
        {"old": GOOD, "steady": BAD, "erratic": NOISE}, data, keep=data.feature_names
    )
    verdict = verdict.verdict()
    assert verdict.startswith("erratic has the highest")
    assert "The baseline, old, loses to steady." in verdict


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
        ({"data": DATA.take(DATA.qid < 0)}, "data.labels is empty"),
        ({"data": DATA.features}, "data is a ndarray; pass RankingData"),
        ({"test": DATA.features}, "test is a ndarray; pass RankingData"),
        ({"rankers": {"none": []}}, "at least one ranker"),
        ({"test": replace(DATA, qid=DATA.qid + 1000), "n_folds": 3}, "no effect with a test set"),
        ({"test": replace(DATA, feature_names=("a", "b", "c"))}, "other features"),
        ({"n_folds": 1}, "n_folds=1"),
        ({"k": 0}, "k=0"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(ValueError, match=message):
        ltr.compare(**{"rankers": {"good": GOOD}, "data": DATA, **arguments})


def test_table_gap_wins_and_verdict_read_the_same_intervals():
    rankers = {"bad": BAD, "noise": NOISE, "random": ltr.RandomRanker(), "good": GOOD}
    result = ltr.compare(rankers, DATA)
    for baseline in rankers:
        table = result.table(baseline)
        for name in rankers:
            gap = result.gap(name, baseline)
            assert tuple(table.loc[name, ["gap", "low", "high"]]) == gap
            assert gap.low == -result.gap(baseline, name).high
            assert ((name, baseline) in result.wins()) == (gap.low > 0)
    assert ("good", "noise") in result.wins()
    assert not {("noise", "random"), ("random", "noise")} & set(result.wins())


def test_pairs_chosen_beforehand_get_narrower_intervals_than_every_pair():
    result = ltr.compare({"bad": BAD, "noise": NOISE, "good": GOOD}, DATA)
    chosen, every = result.gaps([("good", "noise")])["good", "noise"], result.gap("good", "noise")
    assert chosen.mean == every.mean
    assert every.low < chosen.low < chosen.high < every.high


def test_only_cross_validated_intervals_are_widened():
    rankers, widths = {"noise": NOISE, "good": GOOD}, []
    for test in (None, replace(DATA, qid=DATA.qid + 1000)):
        _, low, high = ltr.compare(rankers, DATA, test).gap("good", "noise")
        widths.append(high - low)
    assert widths[0] == pytest.approx(1.2 * widths[1])


def test_one_ranker_has_no_wins():
    result = ltr.compare({"good": GOOD}, DATA)
    assert result.wins() == []
    assert result.table().loc["good", "gap"] == 0


def carrying(**columns):
    return replace(DATA, columns=columns)


def test_a_baseline_column_competes_and_is_not_trained_on_unless_kept():
    rankers = {"best feature": ltr.FeatureRanker()}
    result = ltr.compare(rankers, DATA, baseline="good")
    assert (result.baseline, result.features) == ("good", ("bad", "noise"))
    assert result.scores["good"].tolist() == DATA.feature("good").tolist()
    assert result.table().loc["good", "gap"] == 0
    assert ltr.compare(rankers, DATA, baseline="good", keep="good").features == DATA.feature_names


def test_naming_the_baseline_narrows_the_gaps_to_it_at_the_cost_of_the_others():
    rankers = {f"l2={l2}": ltr.LinearRanker(l2=l2) for l2 in (1, 10, 100, 1000, 10_000)}
    named = ltr.compare(rankers, carrying(old=DATA.feature("noise")), baseline="old")
    even = replace(named, challenged=False)
    assert named.gap("l2=1", "old").low > even.gap("l2=1", "old").low
    assert named.gap("l2=1", "l2=1000").low < even.gap("l2=1", "l2=1000").low


def test_dropping_a_feature_keeps_the_split():
    many = learnable_data(2000)
    one, other = (ltr.compare({"good": GOOD}, rows) for rows in (many, many.without("noise")))
    assert one.slates.ids.tolist() == other.slates.ids.tolist()


def test_a_win_on_repeated_queries_is_said_to_be_about_new_ids():
    rng, query = np.random.default_rng(0), np.arange(400).repeat(5) % 20
    item = 5 * query + np.tile(np.arange(5), 400)
    features, labels = rng.random((100, 3))[item], rng.integers(3, size=100)[item]
    noise = ltr.RankingData(features, labels, np.arange(400).repeat(5), columns={"query": query})
    rankers = {"random": ltr.RandomRanker(), "trees": ltr.BoostedRanker(n_trees=20)}
    fooled = ltr.compare(rankers, noise)
    assert fooled.wins() and "slates with new ids" in fooled.verdict()
    assert "--split-by" in fooled.verdict()
    assert ("trees", "random") not in ltr.compare(rankers, noise, split_by="query").wins()


def test_rows_are_grouped_once(monkeypatch):
    checked = []
    monkeypatch.setattr("ltrlab.core.slates.check_ids", lambda ids, _: checked.append(1) or ids)
    ltr.compare(ltr.standard_rankers(4), DATA).table()
    assert len(checked) == 1


def test_a_contestant_whose_loss_is_a_string_competes():
    class Boosted(GradientBoostingRegressor):
        def fit(self, features, labels, qid, weights=None):
            return super().fit(features, labels, weights)

    rankers = {"random": ltr.RandomRanker(), "theirs": Boosted(n_estimators=10)}
    assert ltr.compare(rankers, DATA).table().loc["theirs", "low"] > 0
    log = ltr.clicks.simulate_log(DATA, 300)
    assert ltr.compare(rankers, log, n_folds=2).table().loc["theirs"].notna().all()


def test_a_user_stays_in_one_fold_and_counts_once_in_the_intervals():
    data = carrying(user=DATA.qid % 12)
    _, log = spied_on(Spy(patience=1), data, split_by="user", n_folds=3)
    for first in range(0, len(log), 3):
        users = [{slate % 12 for slate in slates} for _, slates in log[first : first + 3]]
        assert sum(map(len, users)) == len(set().union(*users)) == 12
    few = ltr.compare({"bad": BAD, "good": GOOD}, carrying(user=DATA.qid % 5), split_by="user")
    assert few.wins() == []
    assert "so few groups of slates" in few.verdict()


@pytest.mark.parametrize("as_text", [False, True])
def test_a_split_by_time_tests_on_the_latest_days_whole(as_text):
    day = 9 - DATA.qid // 7  # slates 0 to 6 come last, and 7 to 13 the day before
    when = np.array([f"2024-03-{d:02}" for d in day]) if as_text else day
    _, (*earlier, last) = spied_on(Spy(patience=1), carrying(day=when), time="day")
    assert last == ("predict", set(range(14)))
    assert set().union(*(slates for _, slates in earlier)) == set(range(14, 60))


def test_by_time_and_by_user_no_tested_user_is_trained_on():
    data = carrying(day=DATA.qid, user=DATA.qid % 30)
    _, log = spied_on(Spy(), data, time="day", split_by="user")
    assert log == [("fit", {*range(18), *range(30, 48)}), ("predict", set(range(48, 60)))]


def test_the_datas_weights_are_trained_with_and_weigh_the_slates():
    # The heavy slates want the feature high, and the many light ones want it low.
    slate = np.repeat(np.arange(60), 2)
    feature, heavy = np.tile([1.0, 0], 60), slate < 20
    data = ltr.RankingData(feature[:, None], feature == heavy, slate, weights=1 + 9 * heavy)
    rankers = {"linear": ltr.LinearRanker(), "best feature": ltr.FeatureRanker()}
    result = ltr.compare(rankers, data, keep="x0")
    expected = (200 + 40 / np.log2(3)) / 240
    assert result.table()["NDCG@10"].tolist() == pytest.approx([expected] * 2)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({}, {"baseline": "absent"}, "no column is named 'absent'"),
        ({}, {"baseline": DATA.labels}, "must be a column's name"),
        ({"old": DATA.qid * np.nan}, {"baseline": "old"}, "'old' needs a number in every row"),
        ({"mine": DATA.qid}, {"baseline": "mine"}, "both a ranker and the baseline"),
        ({}, {"keep": "absent"}, "no column is named 'absent'"),
        ({}, {"split_by": "noise"}, "two values in slate"),
        ({"user": DATA.qid % 2}, {"split_by": "user"}, "needs 5 values of 'user'"),
        ({"day": DATA.qid * 0}, {"time": "day"}, "none is the latest"),
        ({"day": np.full(len(DATA.qid), "3/4/24")}, {"time": "day"}, "a date such as"),
        ({"day": DATA.qid}, {"time": "day", "n_folds": 3}, "no effect with a split by time"),
        (
            {"day": DATA.qid, "u": DATA.qid % 5},
            {"time": "day", "split_by": "u"},
            "nothing to train",
        ),
        ({}, {"examination": [1, 0.5]}, "no effect without positions"),
    ],
)
def test_columns_that_cannot_play_their_role_are_refused(columns, options, message):
    with pytest.raises(ValueError, match=message):
        ltr.compare({"mine": GOOD}, carrying(**columns), **options)
