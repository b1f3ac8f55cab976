"""The simulated data that the benchmarks run on, and our two boosted rankers."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import ltr_demo as ltr
from ltrlab.core.arrays import Floats, Ints

LIGHTGBM_LOSS = ltr.LambdaRank(truncation=30, normalize=True)
CATBOOST_LOSS = ltr.YetiRank(decay=0.85)


class Shape(NamedTuple):
    n_rows: int
    n_features: int
    slate_size: int

    def __str__(self) -> str:
        return f"{self.n_rows:,} × {self.n_features}"


SMALL, MEDIUM, LARGE = Shape(10_000, 46, 20), Shape(50_000, 50, 50), Shape(230_000, 136, 120)


class Split(NamedTuple):
    train: ltr.RankingData
    test: ltr.RankingData


def simulated(shape: Shape) -> ltr.RankingData:
    n_slates = shape.n_rows // shape.slate_size
    return ltr.simulate_ranking(n_slates, shape.slate_size, shape.n_features)


@lru_cache(maxsize=3)
def simulated_split(shape: Shape) -> Split:
    """About `n_rows` to train on, and up to 50,000 more from the same rule to test on."""
    data = simulated(shape._replace(n_rows=shape.n_rows + min(4 * shape.n_rows, 50_000)))
    held_out = data.qid >= shape.n_rows // shape.slate_size
    return Split(data.take(~held_out), data.take(held_out))


def sparse(data: ltr.RankingData) -> ltr.RankingData:
    """About nine values in ten become zero."""
    return replace(data, features=np.where(data.features > 1.8, data.features, 0))


def tied(data: ltr.RankingData) -> ltr.RankingData:
    """Every feature takes three values."""
    return replace(data, features=np.sign(data.features.round()))


def scattered(data: ltr.RankingData) -> ltr.RankingData:
    """Rows in random order, with strings for ids."""
    named = replace(data, qid=np.array([f"query-{n}" for n in data.qid], dtype=object))
    return named.take(np.random.default_rng(0).permutation(len(data.qid)))


def random_scores(data: ltr.RankingData) -> Floats:
    return np.random.default_rng(0).normal(size=len(data.labels))


def interactions(count: int) -> tuple[Ints, Ints]:
    """Distinct (user, item) pairs, about a hundred a user, with a few items far more popular."""
    rng, n_items = np.random.default_rng(0), 10_000
    users, items = rng.integers(count // 100, size=count), n_items * rng.random(count) ** 3
    return np.divmod(np.unique(users * n_items + items.astype(np.int64)), n_items)


def boost(train: ltr.RankingData, loss: ltr.Loss, **options: Any) -> ltr.BoostedRanker:
    ranker = ltr.BoostedRanker(loss, n_trees=100, n_leaves=31, learning_rate=0.1, **options)
    return ranker.fit(train.features, train.labels, train.qid)


def compile_boosting() -> None:
    """Keep compilation, which the notebooks' part measures, out of the other timings."""
    data = simulated(Shape(200, 3, 10))
    for loss in (LIGHTGBM_LOSS, CATBOOST_LOSS):
        boost(data, loss).score(data.features, data.labels, data.qid)


def write_letor(data: ltr.RankingData, path: Path) -> Path:
    cells = [f"{number + 1}:%.6g" for number in range(data.features.shape[1])]
    np.savetxt(path, np.c_[data.labels, data.qid, data.features], " ".join(["%d qid:%d", *cells]))
    return path
