"""What section 13's table says of the other libraries is what they do."""

import catboost
import lightgbm
import numpy as np
import pytest
import xgboost
from samples import learnable

FEATURES, LABELS, QID = learnable()
CLICKS, SIZES = 1.0 * (LABELS > 0), np.bincount(QID)
QUIET = {"iterations": 2, "verbose": 0, "allow_writing_files": False, "thread_count": 1}


@pytest.mark.parametrize("loss", ["PairLogit", "LambdaMart", "YetiRank", "QuerySoftMax"])
def test_catboosts_ranker_has_these_losses_and_takes_string_ids(loss):
    ranker = catboost.CatBoostRanker(loss_function=loss, **QUIET)
    assert ranker.fit(FEATURES, LABELS, group_id=[f"q{n}" for n in QID]).tree_count_ == 2


def test_cross_entropy_is_for_catboosts_classifier_alone():
    settings = QUIET | {"loss_function": "CrossEntropy"}
    assert catboost.CatBoostClassifier(**settings).fit(FEATURES, CLICKS).tree_count_ == 2
    with pytest.raises(catboost.CatBoostError, match="CrossEntropy"):
        catboost.CatBoostRanker(**settings).fit(FEATURES, CLICKS, group_id=QID)


@pytest.mark.parametrize("objective", ["cross_entropy", "lambdarank", "rank_xendcg"])
def test_lightgbm_has_these_losses_and_stops_by_a_callback(objective):
    rows = lightgbm.Dataset(FEATURES, CLICKS, group=SIZES)
    reversed_rows = lightgbm.Dataset(FEATURES, 1 - CLICKS, group=SIZES)
    settings, stop = {"objective": objective, "verbose": -1}, lightgbm.early_stopping(2)
    booster = lightgbm.train(settings, rows, 50, [reversed_rows], callbacks=[stop])
    assert booster.num_trees() < 50


def test_lightgbm_refuses_a_slate_of_over_ten_thousand():
    rows = lightgbm.Dataset(np.arange(10_001.0)[:, None], np.arange(10_001) % 2, group=[10_001])
    with pytest.raises(lightgbm.basic.LightGBMError, match="10000"):
        lightgbm.train({"objective": "lambdarank", "verbose": -1}, rows, 1)


def test_xgboost_wants_sorted_ids():
    with pytest.raises(xgboost.core.XGBoostError, match="sorted"):
        xgboost.DMatrix(FEATURES, LABELS, qid=QID[::-1].copy())
