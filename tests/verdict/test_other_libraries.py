"""LightGBM's, XGBoost's and CatBoost's rankers enter `compare` as they are."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from catboost import CatBoostRanker
from lightgbm import LGBMRanker, LGBMRegressor
from samples import learnable_data
from xgboost import XGBRanker

import ltr_demo as ltr

SORTED = learnable_data(120)
MIXED = SORTED.take(np.random.default_rng(0).permutation(len(SORTED.qid)))
DATA = replace(MIXED, qid=MIXED.qid.astype(str))
LIBRARIES = {
    "LightGBM": lambda **more: LGBMRanker(n_estimators=20, n_jobs=1, verbose=-1, **more),
    "XGBoost": lambda **more: XGBRanker(n_estimators=20, n_jobs=1, **more),
    "CatBoost": lambda **more: CatBoostRanker(iterations=20, thread_count=1, **more),
}


@pytest.mark.parametrize("settings", [{}, {"early_stopping_rounds": 3}])
@pytest.mark.parametrize("library", LIBRARIES)
def test_it_learns_from_scattered_slates_quietly(library, settings, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    model = LIBRARIES[library](**settings)
    before = model.get_params()
    result = ltr.compare({"random": ltr.RandomRanker(), "theirs": model}, DATA, n_folds=2)
    assert result.wins() == [("theirs", "random")]
    assert model.get_params() == before
    assert (capfd.readouterr().out, list(tmp_path.iterdir())) == ("", [])


@pytest.mark.parametrize("library", LIBRARIES)
def test_it_trains_with_the_datas_weights(library):
    slate = np.repeat(np.arange(300), 2)
    feature, heavy = np.tile([1.0, 0], 300), slate < 100
    data = ltr.RankingData(feature[:, None], feature == heavy, slate, weights=1 + 9 * heavy)
    scores = ltr.compare({"theirs": LIBRARIES[library]()}, data, n_folds=2, keep="x0").scores[
        "theirs"
    ]
    assert (scores.to_numpy()[::2] > scores.to_numpy()[1::2]).all()


def test_its_fits_run_one_at_a_time_on_the_callers_thread():
    seen = set()

    class Recording(LGBMRanker):
        def fit(self, features, labels, group, sample_weight):
            seen.add(threading.current_thread())
            return super().fit(features, labels, group=group)

    ltr.compare({"theirs": [Recording(n_estimators=n, verbose=-1) for n in (5, 6, 7)]}, DATA)
    assert seen == {threading.current_thread()}


def test_a_regressor_is_no_ranker():
    with pytest.raises(ValueError, match="is no ranker"):
        ltr.compare({"theirs": LGBMRegressor()}, DATA)


LOG = ltr.clicks.simulate_log(SORTED, 300, n_shown=4)


def test_on_clicks_lightgbm_gets_one_weight_a_slate():
    class Recording(LGBMRanker):
        def fit(self, features, labels, group, sample_weight):
            self.seen_ = labels.reshape(-1, 4), sample_weight.reshape(-1, 4)
            return super().fit(features, labels, group=group, sample_weight=sample_weight)

    theirs = Recording(n_estimators=2, n_jobs=1, verbose=-1)
    result = ltr.compare({"theirs": theirs}, LOG, n_folds=2, examination=LOG.examination)
    with pytest.warns(UserWarning, match="not shown to beat"):
        labels, weights = result.refit().seen_
    assert (weights == weights[:, :1]).all()
    assert (labels * weights).sum() == pytest.approx((LOG.labels * LOG.position).sum())


def test_a_catboost_loss_that_ignores_weights_is_refused_on_clicks():
    with pytest.raises(ValueError, match="LambdaMart ignores weights"):
        ltr.compare({"theirs": LIBRARIES["CatBoost"](loss_function="LambdaMart:metric=DCG")}, LOG)
