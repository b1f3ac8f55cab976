"""`refit` gives the leader, with the settings that tuning chose, fitted to all the data."""

from dataclasses import replace

import pytest
from numpy.testing import assert_array_equal
from samples import learnable_data

import ltr_demo as ltr

DATA = learnable_data(120)
GRID = [ltr.LinearRanker(ltr.BCE(4), l2=1), ltr.FeatureRanker(2)]
BASELINES = {"random": ltr.RandomRanker(), "best feature": ltr.FeatureRanker()}


@pytest.mark.filterwarnings("error")
def test_the_leader_is_fitted_to_every_slate_with_its_best_setting():
    result = ltr.compare(BASELINES | {"tuned": GRID[::-1]}, DATA)
    assert result.leader == "tuned"
    assert_array_equal(result.refit().predict(DATA), GRID[0].fit(DATA).predict(DATA))


def test_a_test_set_is_never_trained_on():
    test = replace(learnable_data(80, seed=1), qid=-1 - learnable_data(80, seed=1).qid)
    fitted = ltr.compare({"tuned": GRID}, DATA, test).refit()
    assert_array_equal(fitted.coef_, GRID[0].fit(DATA).coef_)


def test_trees_are_as_many_as_early_stopping_kept():
    fitted = ltr.compare({"trees": ltr.BoostedRanker(n_trees=500, patience=5)}, DATA).refit()
    assert fitted.patience is None and 1 < len(fitted.trees_) == fitted.n_trees < 100


def test_a_ranker_that_was_not_shown_to_win_comes_with_a_warning():
    result = ltr.compare(BASELINES | {"poor": ltr.LinearRanker()}, DATA.without(["good", "bad"]))
    with pytest.warns(UserWarning, match="poor was not shown to beat the baseline, best feature"):
        assert isinstance(result.refit(), ltr.LinearRanker)
    with pytest.raises(ValueError, match="name='typo' is unknown"):
        result.refit("typo")


def test_the_model_scores_rows_that_still_hold_the_baselines_column():
    fitted = ltr.compare({"new": ltr.LinearRanker()}, DATA, baseline="noise").refit()
    assert_array_equal(fitted.predict(DATA), fitted.predict(DATA.without("noise")))


def test_it_does_so_when_the_columns_have_only_their_default_names():
    plain = ltr.RankingData(DATA.features, DATA.labels, DATA.qid)
    last = plain.feature_names[-1]
    fitted = ltr.compare({"new": ltr.LinearRanker()}, plain, baseline=last).refit()
    assert_array_equal(fitted.predict(plain), fitted.predict(plain.without(last)))
