"""Rankers among scikit-learn's tools and pandas's objects, and after a fit that fails."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from samples import LEARNERS, RANKERS, each, learnable
from sklearn import config_context
from sklearn.exceptions import NotFittedError
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold

import ltr_demo as ltr
from ltrlab.models.base import MissingSlateIds

FEATURES, LABELS, QID = TRAIN = learnable()


@each("ranker", RANKERS)
def test_a_failed_fit_leaves_the_old_model_whole(ranker):
    model = ranker().fit(*TRAIN)
    scores = model.predict(FEATURES)
    with pytest.raises(ValueError, match="qid has"):
        model.fit(pd.DataFrame(FEATURES[:, :2], columns=["a", "b"]), LABELS, QID[1:])
    assert_array_equal(model.predict(FEATURES), scores)


@each("ranker", RANKERS)
def test_a_failed_first_fit_leaves_no_model(ranker):
    model = ranker()
    with pytest.raises(ValueError, match="labels"):
        model.fit(FEATURES, -LABELS, QID)
    with pytest.raises(NotFittedError):
        model.predict(FEATURES)


@each("learner", LEARNERS)
def test_an_interrupted_fit_leaves_the_old_model_whole(learner):
    class Interrupted(ltr.Loss):
        def slate_gradients(self, labels, scores):
            raise KeyboardInterrupt

    model = learner().fit(*TRAIN)
    scores = model.predict(FEATURES)
    with pytest.raises(KeyboardInterrupt):
        model.set_params(loss=Interrupted()).fit(9 * FEATURES[:, :2], LABELS, QID)
    assert_array_equal(model.predict(FEATURES), scores)


def test_a_failed_factorisation_leaves_the_old_one_whole():
    model = ltr.BPRFactorization(n_epochs=2).fit([1, 2], [1, 2])
    scores = model.predict([1, 2], [2, 2])
    with pytest.raises(ValueError, match="nothing to learn"):
        model.fit([5], [6])
    assert_array_equal(model.predict([1, 2], [2, 2]), scores)


@each("ranker", RANKERS)
def test_reordered_columns_with_numbers_for_names_are_refused(ranker):
    frame = pd.DataFrame(FEATURES)
    model = ranker().fit(frame, LABELS, QID)
    assert_array_equal(model.predict(frame), model.predict(FEATURES))
    with pytest.raises(ValueError, match=r"columns \[2, 1, 0\], but fit had \[0, 1, 2\]"):
        model.predict(frame[[2, 1, 0]])


@each("ranker", RANKERS)
def test_labels_in_another_order_than_the_frame_are_refused(ranker):
    with pytest.raises(ValueError, match="labels and features have the same index"):
        ranker().fit(pd.DataFrame(FEATURES), pd.Series(LABELS).sort_values(), QID)


@pytest.mark.parametrize(
    ("ranker", "option", "expected"),
    [
        (ltr.BoostedRanker, {"loss__decay": 0.5}, ltr.YetiRank(decay=0.5)),
        (ltr.BoostedRanker, {"loss__permutations": 3}, ltr.YetiRank(decay=0.85, permutations=3)),
        (ltr.LinearRanker, {"loss__shape": 2}, ltr.RankNet(shape=2)),
        (ltr.NetworkRanker, {"loss__shape": 2}, ltr.RankNet(shape=2)),
    ],
)
def test_an_option_of_the_default_loss_can_be_set(ranker, option, expected):
    assert ranker().set_params(**option).loss == expected
    assert ranker().loss is None


def search(**options):
    return GridSearchCV(ltr.FeatureRanker(), {"column": [2, 0]}, cv=GroupKFold(2), **options)


def test_a_search_without_routing_stops_and_says_how_to_switch_it_on():
    with pytest.raises(MissingSlateIds, match="enable_metadata_routing=True"):
        search().fit(FEATURES, LABELS, groups=QID, qid=QID)
    with pytest.raises(MissingSlateIds):
        ltr.RandomRanker().fit(FEATURES, LABELS, QID).score(FEATURES, LABELS)


def test_a_routed_scorer_sees_the_slates():
    with config_context(enable_metadata_routing=True):
        scorer = make_scorer(ltr.mrr, k=3).set_score_request(qid=True)
        found = search(scoring=scorer).fit(FEATURES, LABELS, groups=QID, qid=QID)
    folds = [test for _, test in GroupKFold(2).split(FEATURES, groups=QID)]
    expected = np.mean([ltr.mrr(LABELS[at], FEATURES[at, 0], QID[at], k=3) for at in folds])
    assert (found.best_params_, found.best_score_) == ({"column": 0}, pytest.approx(expected))
