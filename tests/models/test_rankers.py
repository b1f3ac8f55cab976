"""What every ranker promises: it learns from any loss, and behaves as a scikit-learn estimator."""

import io
import pickle
from functools import partial
from itertools import count

import numpy as np
import pandas as pd
import pytest
import tqdm.std
from numpy.testing import assert_allclose, assert_array_equal
from samples import LEARNERS, LOSSES, RANKERS, each, learnable
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import ltr_demo as ltr

FEATURES, LABELS, QID = TRAIN = learnable()
TEST = learnable(seed=1)


class SquaredHinge(ltr.Loss):
    def shortfalls(self, labels, scores):
        return (labels[:, None] > labels) * np.maximum(1 - scores[:, None] + scores, 0)

    def slate_value(self, labels, scores):
        return np.sum(self.shortfalls(labels, scores) ** 2) / 2

    def slate_gradients(self, labels, scores):
        short = self.shortfalls(labels, scores)
        return short.sum(0) - short.sum(1), (short > 0).sum(0) + (short > 0).sum(1)


@each("learner", LEARNERS)
@each("loss", {**LOSSES, "custom": SquaredHinge(), "custom sum": SquaredHinge() + ltr.Softmax()})
def test_every_loss_trains_every_model(learner, loss):
    features, labels, qid = TEST
    one_true_feature = ltr.ndcg(labels, features[:, 0], qid, k=10)
    assert learner(loss).fit(*TRAIN).score(*TEST) > one_true_feature


def test_a_custom_loss_trains_a_head():
    model = ltr.MultiHeadRanker([SquaredHinge(), ltr.Softmax()], n_steps=30)
    scores = model.fit(FEATURES, np.c_[LABELS, 4 - LABELS], QID).predict(TEST[0])
    assert ltr.auc(TEST[1], scores[:, 0]) > 0.9 > 0.1 > ltr.auc(TEST[1], scores[:, 1])


def test_a_custom_loss_refuses_weights_that_it_would_ignore():
    with pytest.raises(ValueError, match="does not say what row weights mean"):
        ltr.LinearRanker(SquaredHinge()).fit(*TRAIN, weights=1 + QID)


@each("learner", LEARNERS)
def test_rows_without_weight_teach_nothing(learner):
    trusted = QID < 15
    lies = np.where(trusted, LABELS, 4 - LABELS)
    heeded, ignored = (learner().fit(FEATURES, lies, QID, weights=w) for w in (None, trusted))
    assert heeded.score(*TEST) < 0.8 < ignored.score(*TEST)


@each("learner", LEARNERS)
def test_the_scale_of_the_weights_changes_nothing(learner):
    light, heavy = (learner().fit(*TRAIN, weights=np.full(len(QID), w)) for w in (2**-10, 2**10))
    assert_allclose(light.predict(FEATURES), heavy.predict(FEATURES), atol=1e-6)


@each("ranker", RANKERS)
def test_clones_refits_and_pickles_predict_alike(ranker):
    model = ranker()
    parameters = model.get_params()
    scores = model.fit(*TEST).fit(*TRAIN).predict(FEATURES)
    assert model.get_params() == parameters == clone(model).get_params()
    assert_array_equal(clone(model).fit(*TRAIN).predict(FEATURES), scores)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(FEATURES), scores)


@each("loss", LOSSES)
def test_a_loss_survives_cloning_and_pickling(loss):
    assert pickle.loads(pickle.dumps(clone(ltr.LinearRanker(loss)))).loss == loss


@each("ranker", RANKERS)
def test_predicting_before_fitting_is_an_error(ranker):
    with pytest.raises(NotFittedError):
        ranker().predict(FEATURES)


@each("ranker", RANKERS)
def test_fitting_leaves_its_arguments_alone(ranker):
    arguments = learnable()
    ranker().fit(*arguments).predict(arguments[0])
    assert_array_equal(np.column_stack(arguments), np.column_stack(learnable()))


@each("learner", LEARNERS)
@pytest.mark.parametrize("loss", [ltr.SquaredError(), ltr.LambdaRank(), ltr.YetiRank()], ids=repr)
def test_row_order_and_id_names_change_no_model(learner, loss):
    order, weights = np.random.default_rng(0).permutation(len(QID)), 1 + np.arange(len(QID)) % 3
    names = [f"user {-7 * n % 101}" for n in QID[order]]
    plain = learner(loss).fit(*TRAIN, weights=weights)
    moved = learner(loss).fit(FEATURES[order], LABELS[order], names, weights=weights[order])
    assert_array_equal(moved.predict(TEST[0]), plain.predict(TEST[0]))


def test_the_best_feature_is_found_in_either_direction():
    for sign in (1, -1):
        features = np.c_[FEATURES, sign * LABELS]
        assert_array_equal(ltr.FeatureRanker().fit(features, LABELS, QID).predict(features), LABELS)


@pytest.mark.parametrize("seed", range(3))
def test_a_shortlist_of_many_sparse_features_holds_the_best(monkeypatch, seed):
    rng = np.random.default_rng(seed)
    features = rng.choice([0, 1, -2, np.nan], (120, 1200), p=[0.94, 0.02, 0.02, 0.02])
    rows = features, rng.integers(3, size=120), rng.integers(25, size=120)
    monkeypatch.setattr("ltrlab.models.baselines._SHORTLIST", 1)
    quick = ltr.FeatureRanker().fit(*rows)
    monkeypatch.setattr("ltrlab.models.baselines._MOST_TRIED", 1200)
    thorough = ltr.FeatureRanker().fit(*rows)
    assert (quick.column_, quick.sign_) == (thorough.column_, thorough.sign_)


def test_a_named_feature_puts_missing_values_last():
    features = [[9, np.nan], [1, -5], [0, 3]]
    scores = ltr.FeatureRanker(column=1).fit(features, [2, 1, 0], None).predict(features)
    assert scores[0] < scores[1] < scores[2]


LONG_FITS = {
    "trees": partial(ltr.BoostedRanker(n_trees=3).fit, *TRAIN),
    "steps": partial(ltr.NetworkRanker(n_steps=3).fit, *TRAIN),
    "epochs": partial(ltr.BPRFactorization(n_epochs=3).fit, [1, 2], [1, 2]),
}


@pytest.mark.parametrize("unit", LONG_FITS)
@pytest.mark.parametrize("terminal", [False, True])
def test_a_long_fit_shows_progress_on_a_terminal_only(unit, terminal, monkeypatch, capsys):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    with monkeypatch.context() as patch:
        patch.setattr("sys.stderr", stream)
        patch.setattr(tqdm.std, "time", count(step=10).__next__)  # every step seems slow
        LONG_FITS[unit]()
    assert unit in stream.getvalue() if terminal else stream.getvalue() == ""
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("ranker", [ltr.LinearRanker, ltr.NetworkRanker, ltr.BoostedRanker])
@pytest.mark.parametrize("size", [1e-9, 1, 1e4])
def test_squared_error_is_learnt_at_any_size_of_label(ranker, size):
    x = np.random.default_rng(0).uniform(size=(1000, 1))
    labels = size * (1 + x[:, 0])
    predicted = ranker(ltr.SquaredError()).fit(x, labels, np.arange(1000) // 10).predict(x)
    assert np.abs(predicted - labels).mean() < 0.05 * size


def test_trees_keep_bces_level_under_a_heavy_ranking_term():
    data = ltr.simulate_ranking(100, 40, 5, grade_shares=(0.93, 0.07))
    ranker = ltr.BoostedRanker(ltr.BCE() + 100 * ltr.Softmax())
    logits = ranker.fit(data.features, data.labels, data.qid).predict(data.features)
    assert np.mean(1 / (1 + np.exp(-logits))) == pytest.approx(data.labels.mean(), rel=1e-4)


def test_a_custom_metric_gets_the_callers_ids():
    data = ltr.simulate_ranking(12, 5, 2)
    ranker = ltr.BoostedRanker(n_trees=2)
    ranker.fit(
        data.features, data.labels, data.qid, validation=data, metric=lambda y, s, q: len(set(q))
    )
    assert ranker.validation_scores_ == [12, 12]


def test_a_loss_may_overwrite_its_arguments():
    class InPlace(ltr.Loss):
        def slate_gradients(self, labels, scores):
            scores -= labels
            return scores, np.ones(len(scores))

    data = ltr.simulate_ranking(12, 5, 2)
    careless, careful = (
        ltr.BoostedRanker(loss).fit(data.features, data.labels, data.qid).predict(data.features)
        for loss in (InPlace(), ltr.SquaredError())
    )
    assert careless.tolist() == careful.tolist()


def test_a_pipeline_passes_the_ids_on():
    data = ltr.simulate_ranking(12, 5, 2)
    rows = data.features, data.labels
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(StandardScaler(), ltr.LinearRanker()).fit(*rows, qid=data.qid)
        found = pipeline.score(*rows, qid=data.qid)
    assert found == pytest.approx(ltr.LinearRanker().fit(*rows, data.qid).score(*rows, data.qid))


@pytest.mark.parametrize("column", [["a", "b"], pd.to_datetime(["2020", "2021"])])
def test_a_feature_that_is_no_number_is_named(column):
    with pytest.raises(ValueError, match="feature 'when' holds"):
        ltr.BoostedRanker().fit(pd.DataFrame({"x": [0, 1], "when": column}), [0, 1], [7, 7])
