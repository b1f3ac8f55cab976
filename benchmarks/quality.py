"""Held-out NDCG@10 beside the peers', on real sets and on simulated ones, noisy and sharp."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

import ltr_demo as ltr
from benchmarks import peers, sharp, workloads
from benchmarks.measuring import heading, line
from benchmarks.workloads import CATBOOST_LOSS, LIGHTGBM_LOSS, Split
from ltrlab.datasets.packaged import packaged_table

N_FOLDS, N_SEEDS = 3, 3
FEW_ROWS = 20_000  # a larger set is cross-validated only once
N_TRAIN, N_TEST = 500, 1500  # simulated slates


def ours(loss: ltr.Loss, train: ltr.RankingData, seed: int) -> ltr.BoostedRanker:
    return workloads.boost(train, loss, random_state=seed)


RANKERS: dict[str, Callable[[ltr.RankingData, int], Any]] = {
    "default": partial(ours, CATBOOST_LOSS),
    "LambdaMART": partial(ours, LIGHTGBM_LOSS),
    "LightGBM": peers.lightgbm,
    "XGBoost": peers.xgboost,
    "CatBoost": peers.catboost,
}
PEERS = list(RANKERS)[2:]


def main() -> None:
    heading(f"Real sets: {N_FOLDS}-fold cross-validation by slate, {N_SEEDS} times on small sets")
    line("", *(f"{name:>10}" for name in RANKERS), "default minus the best peer")
    table = pd.DataFrame([report(name, folds(data)) for name, data in real_sets().items()])
    heading("Mean gap over the real sets, with Student's 95% interval")
    for one, other in [("LambdaMART", "LightGBM"), *(("default", peer) for peer in PEERS)]:
        gaps = table[one] - table[other]
        interval = ltr.Interval(gaps.mean(), *stats.ttest_1samp(gaps, 0).confidence_interval())
        line(f"{one} minus {other}", f"{interval:+.4f}")
    heading(f"Simulated sets: {N_TRAIN} slates to train and {N_TEST:,} to test, {N_SEEDS} times")
    for name, rule in sharp.RULES.items():
        report(name, simulations(partial(sharp.sharp_set, rule)))
    report("smooth and noisy", simulations(partial(ltr.simulate_ranking, noise=2)))


def real_sets() -> dict[str, ltr.RankingData]:
    return workloads.real_sets() | {
        "MovieLens, rated films": workloads.pooled([ltr.load_movielens("rated")]),
        "Cracker": workloads.pooled([ltr.load_cracker()]),
        "doctor visits": as_slates("AER", "NMES1988", "visits"),
        "house prices": as_slates("mosaicData", "SaratogaHouses", "price"),
    }


def as_slates(package: str, name: str, target: str) -> ltr.RankingData:
    """A real regression table as a ranking task: random slates of 16, graded by quantile."""
    table = packaged_table(package, name).drop(columns="rownames").sample(frac=1, random_state=0)
    table = table.head(10_000)
    value = table.pop(target).to_numpy(float)
    labels = np.searchsorted(np.quantile(value, [0.6, 0.85]), value).astype(float)
    features = pd.get_dummies(table).to_numpy(float)
    return ltr.RankingData(features, labels, np.arange(len(labels)) // 16)


def folds(data: ltr.RankingData) -> Iterator[Split]:
    for seed in range(N_SEEDS if len(data.qid) < FEW_ROWS else 1):
        fold_of_row = ltr.slate_folds(data, N_FOLDS, seed)
        for fold in range(N_FOLDS):
            yield Split(data.take(fold_of_row != fold), data.take(fold_of_row == fold))


def simulations(simulate: Callable[..., ltr.RankingData]) -> Iterator[Split]:
    for seed in range(N_SEEDS):
        data = simulate(N_TRAIN + N_TEST, random_state=seed)
        yield Split(data.take(data.qid < N_TRAIN), data.take(data.qid >= N_TRAIN))


def report(name: str, splits: Iterable[Split]) -> pd.Series:
    means = pd.DataFrame([qualities(split, seed) for seed, split in enumerate(splits)]).mean()
    gap = means["default"] - means[PEERS].max()
    line(name, *(f"{mean:10.4f}" for mean in means), f"{gap:+.4f}")
    return means


def qualities(split: Split, seed: int) -> dict[str, float]:
    train, test = split
    return {
        name: ltr.ndcg(test.labels, fit(train, seed).predict(test.features), test.qid, k=10)
        for name, fit in RANKERS.items()
    }
