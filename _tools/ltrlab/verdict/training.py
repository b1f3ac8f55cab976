"""Training the contestants, fold by fold, and choosing among each one's settings."""

import time
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from ltrlab.core.arrays import Floats, Mask
from ltrlab.core.dataset import RankingData
from ltrlab.core.progress import progress
from ltrlab.core.threads import side_by_side
from ltrlab.losses.bound import takes
from ltrlab.models.baselines import FeatureRanker, RandomRanker
from ltrlab.verdict.contestants import Grids
from ltrlab.verdict.folds import Fold
from ltrlab.verdict.measures import Measure
from ltrlab.verdict.other_libraries import LibraryRanker

SMALL = 10_000_000  # feature values; a larger fit shares its own work, and is costly to hold twice


class Part(NamedTuple):
    """Some of the slates."""

    features: Any
    measure: Measure

    def score(self, _labels: Any, scores: Floats, _qid: Any) -> float:
        """The measure as a `Metric`. It has the labels and the slates already."""
        return self.measure.tuning_score(scores)


class Trial(NamedTuple):
    """One setting, fitted in one fold. `quality` is 0 if there was no choice to make."""

    quality: float
    seconds: float
    n_trees: int
    feature: str | None  # that a `FeatureRanker` picked


@dataclass(frozen=True)
class Trainer:
    """The data and then any test set, with a measure of all their rows."""

    parts: list[RankingData]
    measure: Measure

    def features(self, slates: Mask) -> Floats:
        """These slates' features. They all lie in one of the parts."""
        rows, first = self.measure.slates.rows(slates), len(self.parts[0].labels)
        part, rows = (0, rows[:first]) if rows[:first].any() else (1, rows[first:])
        return self.parts[part].features if rows.all() else self.parts[part].features[rows]

    def part(self, slates: Mask) -> Part:
        return Part(self.features(slates), self.measure.take(slates))

    def cross_validate(
        self, grids: Grids, folds: list[Fold]
    ) -> tuple[dict[str, Floats], dict[str, list[list[Trial]]]]:
        """Each ranker's scores on the test rows, and its trials by fold and by setting."""
        tunes = any(len(grid) > 1 or getattr(grid[0], "patience", None) for grid in grids.values())
        scores = {name: np.zeros(self.measure.slates.n_rows) for name in grids}
        trials: dict[str, list[list[Trial]]] = {name: [] for name in grids}
        for fold in progress(folds, "folds"):
            train, tuning = (
                self.part(fold.training & ~(fold.tuning & tunes)),
                self.part(fold.tuning),
            )
            held_out, rows = self.features(fold.testing), self.measure.slates.rows(fold.testing)
            results = iter(self._try_all(grids, train, tuning))
            for name, grid in grids.items():
                models, tried = zip(*islice(results, len(grid)))
                best = np.argmax([trial.quality for trial in tried])
                scores[name][rows] = models[best].predict(held_out)
                trials[name].append(list(tried))
            del train, tuning, held_out  # a fold is as large as the data
        return scores, trials

    def _try_all(self, grids: Grids, train: Part, tuning: Part) -> list[tuple[Any, Trial]]:
        """Our small fits run side by side. Other libraries start threads of their own."""
        settings = [(one, len(grid) > 1) for grid in grids.values() for one in grid]
        calls = [partial(self._try, one, train, tuning, compete) for one, compete in settings]
        is_plain = (_is_ours(one) and not isinstance(one, LibraryRanker) for one, _ in settings)
        if train.features.size <= SMALL and all(is_plain):
            return side_by_side(calls, "fits")
        return [call() for call in progress(calls, "fits")]

    def _try(self, setting: Any, train: Part, tuning: Part, compete: bool) -> tuple[Any, Trial]:
        started = time.perf_counter()
        model, feature = fit(setting, train, tuning), None
        quality = tuning.measure.tuning_score(model.predict(tuning.features)) if compete else 0
        if isinstance(model, FeatureRanker) and model.column is None:
            way = "highest" if model.sign_ > 0 else "lowest"
            feature = f"{self.parts[0].feature_names[model.column_]!r}, {way} first"
        seconds, n_trees = time.perf_counter() - started, len(getattr(model, "trees_", ()))
        return model, Trial(round(quality, 9), seconds, n_trees, feature)


def _is_ours(setting: Any) -> bool:
    return type(setting).__module__.startswith("ltrlab.")


def fit(setting: Any, train: Part, tuning: Part) -> Any:
    """A copy of a ranker, fitted to `train`. If it has `patience`, it stops early on `tuning`."""
    is_ours = _is_ours(setting)  # and so takes rows ready grouped

    def qid(part: Part) -> Any:
        slates = part.measure.slates
        return slates if is_ours else slates.rows(slates.ids)

    labels, weights = train.measure.training(setting)
    extras: dict[str, Any] = {}
    if isinstance(setting, FeatureRanker):
        labels, extras["metric"] = train.measure.tuning_labels, train.score
    elif weights is not None and not isinstance(setting, RandomRanker):
        if not takes(setting.fit, "weights"):
            raise ValueError(
                f"the rows have weights, or are clicks that need them, but {type(setting).__name__}"
                ".fit takes none; give it a weights argument"
            )
        extras["weights"] = weights
    if getattr(setting, "patience", None):
        columns = tuning.features, tuning.measure.tuning_labels, qid(tuning)
        extras["validation"] = columns if is_ours else RankingData(*columns)
        if takes(setting.fit, "metric"):
            extras["metric"] = tuning.score
    return clone(setting).fit(train.features, labels, qid=qid(train), **extras)
