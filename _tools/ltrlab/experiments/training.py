"""Training the contestants, fold by fold, and choosing among each one's settings."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from inspect import signature
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from ltrlab.core.arrays import Floats
from ltrlab.core.dataset import RankingData
from ltrlab.core.progress import progress
from ltrlab.experiments.contestants import Grids
from ltrlab.experiments.folds import Plan
from ltrlab.experiments.measures import Measure, weighted
from ltrlab.metrics.ranking import Metric
from ltrlab.models.base import Ranker
from ltrlab.models.baselines import FeatureRanker, RandomRanker


class Trained(NamedTuple):
    scores: dict[str, Floats]
    seconds: dict[str, float]
    best_features: tuple[str, ...]


def train_in_folds(
    grids: Grids, data: RankingData, test: RankingData | None, plan: Plan, measure: Measure
) -> Trained:
    """Tune every ranker in every fold, and score the fold's test rows."""
    tunes = any(len(grid) > 1 or getattr(grid[0], "patience", None) for grid in grids.values())
    scores = {name: np.zeros(len(plan.tested)) for name in grids}
    seconds, picks = dict.fromkeys(grids, 0.0), dict[str, None]()
    for fold in progress(plan.folds, "folds"):
        train = data.take(fold.training & ~(fold.tuning & tunes))
        validation = measure.judged(data.take(fold.tuning))
        held_out = data.features[fold.testing] if test is None else test.features
        for name in progress(grids, "rankers"):
            started = time.perf_counter()
            model = tune(grids[name], partial(_lesson, train, measure), validation, measure.metric)
            seconds[name] += time.perf_counter() - started
            if isinstance(model, FeatureRanker) and model.column is None:
                way = "highest" if model.sign_ > 0 else "lowest"
                picks[f"{data.feature_names[model.column_]!r}, {way} first"] = None
            scores[name][fold.testing] = model.predict(held_out)
        del train, validation, held_out  # a fold is as large as the data
    return Trained(scores, seconds, tuple(picks))


def _lesson(train: RankingData, measure: Measure, ranker: Ranker) -> RankingData:
    """What this ranker trains on. The best feature is picked by the measure itself."""
    if isinstance(ranker, FeatureRanker):
        return measure.judged(train)
    loss = getattr(ranker, "loss", None) or getattr(ranker, "default_loss", None)
    return measure.taught(train, loss)


def tune(
    grid: Sequence[Ranker],
    train: RankingData | Callable[[Ranker], RankingData],
    validation: RankingData,
    metric: Metric,
) -> Ranker:
    """Fit each setting on `train`, and keep the one that scores best on `validation`."""
    fitted = [
        _fit(setting, train(setting) if callable(train) else train, validation, metric)
        for setting in grid
    ]

    def quality(model: Ranker) -> float:
        scores = model.predict(validation.features)
        return round(weighted(metric, validation)(validation.labels, scores, validation.qid), 9)

    return max(fitted, key=quality) if len(fitted) > 1 else fitted[0]


def _fit(setting: Ranker, train: RankingData, validation: RankingData, metric: Metric) -> Ranker:
    takes, extras = signature(setting.fit).parameters, dict[str, Any]()
    if getattr(setting, "patience", None):
        extras["validation"] = validation
        if "metric" in takes:
            extras["metric"] = weighted(metric, validation)
    elif isinstance(setting, FeatureRanker):
        extras["metric"] = weighted(metric, train)
    if train.weights is not None and not isinstance(setting, FeatureRanker | RandomRanker):
        if "weights" not in takes:
            raise ValueError(
                f"the rows have weights, or are clicks that need them, but {type(setting).__name__}"
                ".fit takes none; give it a weights argument"
            )
        extras["weights"] = train.weights
    return clone(setting).fit(train.features, train.labels, qid=train.qid, **extras)
