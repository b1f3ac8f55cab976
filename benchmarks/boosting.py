"""Fitting and predicting with boosted trees, beside LightGBM, XGBoost and CatBoost."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import ltr_demo as ltr
from benchmarks import peers, workloads
from benchmarks.measuring import heading, speedup, timed
from benchmarks.workloads import CATBOOST_LOSS, LIGHTGBM_LOSS, Split
from ltrlab.core.arrays import Floats
from ltrlab.core.slates import group

SIZES = (10_000, 50_000, 250_000)
SAME_WORK = {"n_thresholds": None, "max_depth": None}


class Fit(NamedTuple):
    seconds: float
    ndcgs: Floats  # of each held-out slate


def lambdamart() -> None:
    heading("LambdaMART's fit; then our held-out NDCG@10 minus the faster peer's")
    for work, split in splits(SIZES):
        rivals = {"LightGBM": fit(peers.lightgbm, split), "XGBoost": fit(peers.xgboost, split)}
        ours = partial(workloads.boost, loss=LIGHTGBM_LOSS)
        report(work, fit(ours, split), rivals)
        report("  every threshold, any depth", fit(partial(ours, **SAME_WORK), split), rivals)


def yetirank() -> None:
    heading("YetiRank's fit; then our held-out NDCG@10 minus CatBoost's, with its interval")
    for work, split in splits(SIZES[:2]):
        ours = fit(partial(workloads.boost, loss=CATBOOST_LOSS), split)
        report(work, ours, {"CatBoost": fit(peers.catboost, split)})


def predict() -> None:
    heading("LambdaMART's predict, on held-out rows; one slate is the mean over all of them")
    for work, (train, test) in splits(SIZES[1:2]):
        ours, theirs = workloads.boost(train, LIGHTGBM_LOSS), peers.lightgbm(train)
        batch = [workloads.drawn(test, SIZES[1]).features]
        slates = [test.features[rows] for rows in group(test.qid, len(test.qid))]
        for name, calls in {
            work: batch,
            f"  one slate of {len(test.qid) // len(slates)}": slates,
        }.items():
            own = mean_time(ours, calls)
            speedup(name, own, {"LGBMRanker": mean_time(theirs, calls)})
            speedup(
                "    beside its bare Booster", own, {"Booster": mean_time(theirs.booster_, calls)}
            )


def mean_time(model: Any, calls: Sequence[Floats]) -> float:
    model.predict(calls[0])  # compiles
    return timed(lambda: [model.predict(rows) for rows in calls]).seconds / len(calls)


def splits(sizes: Sequence[int]) -> Iterator[tuple[str, Split]]:
    workloads.compile_boosting()
    for name, data in workloads.real_sets().items():
        for n_rows in sizes:
            work = f"{name}, {n_rows:,} × {data.features.shape[1]}"
            yield work, workloads.drawn_split(data, n_rows)


def fit(trainer: Callable[[ltr.RankingData], Any], split: Split) -> Fit:
    train, test = split
    seconds, model = timed(partial(trainer, train), most_runs=3)
    ndcgs = ltr.ndcg(test.labels, model.predict(test.features), test.qid, k=10, per_slate=True)
    return Fit(seconds, ndcgs.dropna().to_numpy())


def report(work: str, ours: Fit, rivals: Mapping[str, Fit]) -> None:
    fastest = min(rivals.values(), key=lambda rival: rival.seconds)
    gap = ltr.mean_interval(ours.ndcgs - fastest.ndcgs)
    note = f"{gap:+.3f}" + (", behind: the ratio does not count" if gap.high < 0 else "")
    speedup(work, ours.seconds, {name: rival.seconds for name, rival in rivals.items()}, note)
