"""The libraries to compare with, at 100 trees, 31 leaves, rate 0.1 and their other defaults.

Each takes rows in any order and returns the fitted model. They use as many threads as we do.
"""

from typing import Any

import numpy as np
from catboost import CatBoostRanker
from lightgbm import LGBMRanker
from xgboost import XGBRanker

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.dataset import RankingData
from ltrlab.core.slates import group
from ltrlab.core.threads import thread_count

N_TREES, N_LEAVES, RATE = 100, 31, 0.1


def lightgbm(train: RankingData, seed: int = 0) -> Any:
    """LightGBM's `lambdarank`."""
    features, labels, slate = _slate_by_slate(train)
    model = LGBMRanker(
        n_estimators=N_TREES,
        num_leaves=N_LEAVES,
        learning_rate=RATE,
        n_jobs=thread_count(),
        random_state=seed,
        verbose=-1,
    )
    return model.fit(features, labels, group=np.bincount(slate))


def xgboost(train: RankingData, seed: int = 0) -> Any:
    """XGBoost's `rank:ndcg`, grown best leaf first."""
    features, labels, slate = _slate_by_slate(train)
    model = XGBRanker(
        n_estimators=N_TREES,
        max_leaves=N_LEAVES,
        grow_policy="lossguide",
        learning_rate=RATE,
        n_jobs=thread_count(),
        random_state=seed,
    )
    return model.fit(features, labels, qid=slate)


def catboost(train: RankingData, seed: int = 0) -> Any:
    """CatBoost's YetiRank at depth 5, which is 32 leaves."""
    features, labels, slate = _slate_by_slate(train)
    model = CatBoostRanker(
        loss_function="YetiRank",
        iterations=N_TREES,
        depth=5,
        learning_rate=RATE,
        thread_count=thread_count(),
        random_seed=seed,
        verbose=False,
        allow_writing_files=False,
    )
    return model.fit(features, labels, group_id=slate)


def _slate_by_slate(train: RankingData) -> tuple[Floats, Floats, Ints]:
    """Features, labels and slate numbers, with each slate's rows together as the peers need."""
    slates = group(train.qid, len(train.labels))
    numbers = slates.repeat(np.arange(len(slates)))
    return slates.gather(train.features), slates.gather(train.labels), numbers
