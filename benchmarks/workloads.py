"""The real rows that the benchmarks run on, larger sets drawn from them, and our two rankers."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import ltr_demo as ltr
from ltrlab.core.arrays import Ints
from ltrlab.core.slates import group
from ltrlab.datasets.mq2008 import MQ2008

LIGHTGBM_LOSS = ltr.LambdaRank(truncation=30, normalize=True)
CATBOOST_LOSS = ltr.YetiRank(decay=0.85)
FILES: dict[str, list[str]] = {}  # each set that the command line names


class Split(NamedTuple):
    train: ltr.RankingData
    test: ltr.RankingData


@cache
def real_sets() -> dict[str, ltr.RankingData]:
    sets = {"MovieLens": pooled([ltr.load_movielens("popular")])}
    if MQ2008.is_at_hand():
        sets["MQ2008"] = pooled(ltr.load_mq2008()[0])
    for name, (first, *others) in FILES.items():
        like = ltr.read_ranking(first)
        sets[name] = pooled([like, *(ltr.read_ranking(path, like=like) for path in others)])
    return sets


def pooled(parts: Sequence[ltr.RankingData]) -> ltr.RankingData:
    """One set, slate by slate, numbered from 0. Rows are shuffled: the peers break ties by row."""
    ids = [f"{number} {qid}" for number, part in enumerate(parts) for qid in part.qid]
    qid = np.unique(ids, return_inverse=True)[1]
    features = np.concatenate([part.features for part in parts])
    data = ltr.RankingData(features, np.concatenate([part.labels for part in parts]), qid)
    return data.take(np.lexsort((np.random.default_rng(0).random(len(qid)), qid)))


def drawn(data: ltr.RankingData, n_rows: int) -> ltr.RankingData:
    """Whole slates in random order up to `n_rows`; none comes again until all have come."""
    slates, rng = group(data.qid, len(data.qid)), np.random.default_rng(0)
    rounds = range(n_rows // len(data.qid) + 1)
    picks = np.concatenate([rng.permutation(len(slates)) for _ in rounds])
    picks = picks[slates.sizes[picks].cumsum() <= n_rows]
    rows = np.concatenate([np.arange(*slates.starts[pick : pick + 2]) for pick in picks])
    qid = np.repeat(np.arange(len(picks)), slates.sizes[picks])
    return ltr.RankingData(data.features[rows], data.labels[rows], qid)


def drawn_split(data: ltr.RankingData, n_rows: int) -> Split:
    """Every fourth slate is held out before any is drawn, so no copy of it is trained on."""
    held_out = data.qid % 4 == 0
    return Split(drawn(data.take(~held_out), n_rows), data.take(held_out))


def boost(train: ltr.RankingData, loss: ltr.Loss, **options: Any) -> ltr.BoostedRanker:
    return ltr.BoostedRanker(loss, **options).fit(train.features, train.labels, train.qid)


def compile_boosting() -> None:
    """Keep compilation, which the part first-use measures, out of the other timings."""
    data = drawn(real_sets()["MovieLens"], 1000)
    for loss in (LIGHTGBM_LOSS, CATBOOST_LOSS):
        boost(data, loss).predict(data.features)


def interactions(count: int) -> tuple[Ints, Ints]:
    """Distinct (user, item) pairs, about a hundred a user, with a few items far more popular."""
    rng, n_items = np.random.default_rng(0), 10_000
    users, items = rng.integers(count // 100, size=count), n_items * rng.random(count) ** 3
    return np.divmod(np.unique(users * n_items + items.astype(np.int64)), n_items)


def write_letor(data: ltr.RankingData, path: Path) -> Path:
    cells = [f"{number + 1}:%.6g" for number in range(data.features.shape[1])]
    np.savetxt(path, np.c_[data.labels, data.qid, data.features], " ".join(["%d qid:%d", *cells]))
    return path
