"""Rankers take a `RankingData` whole, so that its names, weights and slates are not lost."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from samples import LEARNERS, RANKERS, each, learnable_data

import ltr_demo as ltr

DATA = learnable_data()
COLUMNS = DATA.features, DATA.labels, DATA.qid
WEIGHTED = replace(DATA, weights=1 + 9.0 * (DATA.qid % 4 == 0))
REVERSED = ltr.RankingData(DATA.features[:, ::-1], *COLUMNS[1:], DATA.feature_names[::-1])


@each("ranker", RANKERS)
@pytest.mark.filterwarnings("error")
def test_the_whole_gives_what_its_columns_give(ranker):
    whole, apart = ranker().fit(DATA), ranker().fit(*COLUMNS)
    assert_array_equal(whole.predict(DATA), apart.predict(DATA))
    assert_array_equal(whole.predict(DATA.features), apart.predict(DATA.features))
    assert whole.score(DATA) == apart.score(*COLUMNS)


@each("ranker", LEARNERS)
def test_its_weights_are_trained_and_scored_with(ranker):
    whole = ranker().fit(WEIGHTED)
    scores = ranker().fit(*COLUMNS, weights=WEIGHTED.weights).predict(DATA)
    assert_array_equal(whole.predict(DATA), scores)
    weighted = ltr.ndcg(DATA.labels, scores, DATA.qid, k=10, slate_weights=WEIGHTED.weights)
    assert whole.score(WEIGHTED) == pytest.approx(weighted) != whole.score(DATA)


def test_validation_data_is_scored_with_its_weights():
    fitted = ltr.BoostedRanker(n_trees=3).fit(DATA, validation=WEIGHTED)
    assert fitted.validation_scores_[-1] == pytest.approx(fitted.score(WEIGHTED))


@each("ranker", RANKERS)
@pytest.mark.parametrize("other", [REVERSED, DATA.without("bad")], ids=["reversed", "missing"])
def test_other_columns_are_an_error(ranker, other):
    with pytest.raises(ValueError, match="pass the same ones in the same order"):
        ranker().fit(DATA).predict(other)


def test_validation_data_with_its_columns_reversed_is_an_error():
    with pytest.raises(ValueError, match="pass the same ones in the same order"):
        ltr.BoostedRanker().fit(DATA, validation=REVERSED)


def test_one_more_unnamed_column_is_an_error():
    fitted = ltr.LinearRanker().fit(ltr.RankingData(DATA.features[:, :2], *COLUMNS[1:]))
    with pytest.raises(ValueError, match="pass the same ones"):
        fitted.predict(ltr.RankingData(*COLUMNS))


@pytest.mark.parametrize("name", ["labels", "qid", "weights"])
def test_a_column_beside_the_whole_is_an_error(name):
    with pytest.raises(ValueError, match="holds its own labels, qid and weights"):
        ltr.LinearRanker().fit(DATA, **{name: DATA.labels})


def test_features_alone_are_an_error():
    with pytest.raises(TypeError, match="give features, labels and qid"):
        ltr.LinearRanker().fit(DATA.features, DATA.labels)


@pytest.mark.parametrize(
    "log", [ltr.clicks.simulate_log(DATA, 50), replace(DATA, positions=np.ones(len(DATA.qid)))]
)
def test_a_click_log_is_an_error_that_names_compare_and_refit(log):
    fitted = ltr.BoostedRanker(n_trees=2).fit(DATA)
    for call in (fitted.fit, fitted.score, lambda rows: fitted.fit(DATA, validation=rows)):
        with pytest.raises(ValueError, match=r"compare\(.*refit\("):
            call(log)
    assert len(fitted.predict(log)) == len(log.labels)


class MarginError(ltr.Loss):
    def slate_value(self, labels, scores):
        return len(labels) * np.var(scores - labels) / 2

    def slate_gradients(self, labels, scores):
        return scores - labels - np.mean(scores - labels), np.ones(len(labels))


@each("ranker", LEARNERS)
@pytest.mark.parametrize("loss", [ltr.SquaredError(), MarginError()])
def test_a_teachers_logits_may_be_negative(ranker, loss):
    logits = DATA.feature("good") - 1
    scores = ranker(loss).fit(DATA.features, logits, DATA.qid).predict(DATA)
    assert np.corrcoef(scores, logits)[0, 1] > 0.9
    with pytest.raises(ValueError, match="labels must be 0 or more"):
        ranker(loss + ltr.Softmax()).fit(DATA.features, logits, DATA.qid)
