"""Ranking quality beside the peers: repeated cross-validation by slate, over many sets.

`python -m benchmarks.quality TRAIN[,TEST] …` adds your own files, each pair pooled into one set.
"""

import sys
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import stats

import ltr_demo as ltr
from benchmarks import peers
from benchmarks.workloads import LIGHTGBM_LOSS
from ltrlab.datasets.packaged import packaged_table

N_FOLDS, N_REPEATS = 3, 3
Fit = Callable[[ltr.RankingData, int], peers.Predict]


def ours(loss: ltr.Loss | None) -> Fit:
    def fit(train: ltr.RankingData, seed: int) -> peers.Predict:
        ranker = ltr.BoostedRanker(loss, random_state=seed)
        return ranker.fit(train.features, train.labels, train.qid).predict

    return fit


RANKERS: dict[str, Fit] = {
    "default": ours(None),
    "LambdaMART": ours(LIGHTGBM_LOSS),
    "LightGBM": peers.lightgbm,
    "XGBoost": peers.xgboost,
    "CatBoost": peers.catboost,
}
DUELS = [("LambdaMART", "LightGBM"), *(("default", peer) for peer in list(RANKERS)[2:])]


def as_slates(package: str, name: str, target: str) -> ltr.RankingData:
    """A real regression table as a ranking task: random slates of 16, graded by quantile."""
    table = packaged_table(package, name).drop(columns="rownames").sample(frac=1, random_state=0)
    table = table.head(10_000)
    value = table.pop(target).to_numpy(float)
    labels = np.searchsorted(np.quantile(value, [0.6, 0.85]), value).astype(float)
    features = pd.get_dummies(table).to_numpy(float)
    return ltr.RankingData(features, labels, np.arange(len(labels)) // 16)


def pooled(paths: str) -> ltr.RankingData:
    first, *others = paths.split(",")
    parts = [ltr.read_ranking(first)]
    parts += [ltr.read_ranking(path, like=parts[0]) for path in others]
    return ltr.RankingData(
        np.concatenate([part.features for part in parts]),
        np.concatenate([part.labels for part in parts]),
        np.concatenate([f"{number} " + part.qid for number, part in enumerate(parts)]),
        parts[0].feature_names,
    )


def sets(files: Sequence[str]) -> Iterator[tuple[str, ltr.RankingData]]:
    yield "MovieLens, popular", ltr.load_movielens("popular")
    yield "MovieLens, rated", ltr.load_movielens("rated")
    yield "Cracker", ltr.load_cracker()
    yield "doctor visits", as_slates("AER", "NMES1988", "visits")
    yield "house prices", as_slates("mosaicData", "SaratogaHouses", "price")
    mostly_zero = (0.75, 0.17, 0.08)
    for slates, size, features, noise in [
        (700, 15, 46, 1.0),
        (500, 20, 50, 2.0),
        (300, 100, 30, 0.5),
    ]:
        data = ltr.simulate_ranking(
            slates, size, features, noise=noise, grade_shares=mostly_zero, random_state=features
        )
        yield f"simulated {slates} × {size}, noise {noise}", data
    for paths in files:
        yield paths.split(",")[0].rsplit("/", 1)[-1], pooled(paths)


def cross_validate(fit: Fit, data: ltr.RankingData) -> float:
    qualities = []
    for seed in range(N_REPEATS):
        # The peers break ties by row, so a file sorted by label must not reach them as it is.
        rows = data.take(np.random.default_rng(seed).permutation(len(data.labels)))
        folds, scores = ltr.slate_folds(rows, N_FOLDS, seed), np.zeros(len(rows.labels))
        for held_out in (folds == fold for fold in range(N_FOLDS)):
            scores[held_out] = fit(rows.take(~held_out), seed)(rows.features[held_out])
        qualities.append(ltr.ndcg(rows.labels, scores, rows.qid, k=10))
    return float(np.mean(qualities))


def main(files: Sequence[str] = ()) -> None:
    print(f"NDCG@10 over {N_REPEATS} repeats of {N_FOLDS}-fold cross-validation by slate")
    print(f"{'':32}", *(f"{name:>10}" for name in RANKERS))
    found = []
    for name, data in sets(files):
        found.append({ranker: cross_validate(fit, data) for ranker, fit in RANKERS.items()})
        print(f"{name:32}", *(f"{value:10.4f}" for value in found[-1].values()), flush=True)
    table = pd.DataFrame(found)
    print("Mean gap over the sets, with Student's 95% interval")
    for one, other in DUELS:
        gaps = table[one] - table[other]
        interval = ltr.Interval(gaps.mean(), *stats.ttest_1samp(gaps, 0).confidence_interval())
        print(f"  {one} less {other}: {interval:+.4f}")


if __name__ == "__main__":
    main(sys.argv[1:])
