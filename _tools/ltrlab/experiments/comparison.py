"""A fair comparison of rankers: the same slates, the same tuning, and intervals on the gaps."""

import time
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from ltrlab.core.arrays import Floats
from ltrlab.core.dataset import RankingData
from ltrlab.core.options import check_count
from ltrlab.core.progress import progress
from ltrlab.core.slates import Slates, group
from ltrlab.experiments.contestants import Contestant
from ltrlab.experiments.splits import deal_slates
from ltrlab.experiments.standings import Standings
from ltrlab.experiments.summary import LeakageWarning, shared_ids_note
from ltrlab.losses.base import Loss
from ltrlab.metrics.calibration import calibration_error
from ltrlab.metrics.ranking import Metric, auc, ndcg
from ltrlab.models.base import Ranker
from ltrlab.models.baselines import FeatureRanker

ENOUGH_SLATES = 2000  # from here on one fold is a large enough test, and a fifth of the work


@dataclass(frozen=True, kw_only=True, eq=False)
class Comparison(Standings):
    """Every ranker's scores on slates that it never trained or tuned on.

    Attributes:
        scores: one column a ranker, one row a test row.
        labels: the test rows' labels.
        slates: the test rows' slates.
        seconds: each ranker's time in `fit`, tuning included.
        protocol: how the data was split, in words.
        best_features: the features that any `FeatureRanker` picked in some fold.
    """

    scores: pd.DataFrame
    labels: Floats
    slates: Slates
    seconds: dict[str, float]
    protocol: str
    k: int
    gain: str
    calibration: dict[str, float]
    best_features: tuple[str, ...]

    def table(self, baseline: str | None = None) -> pd.DataFrame:
        """The measure, its gap to `baseline` with the interval, AUC and calibration error."""
        has_auc = self.slates.varies(self.slates.gather(np.sign(self.labels))).any()
        aucs = {
            name: auc(self.labels, scores, self.slates) if has_auc else np.nan
            for name, scores in self.scores.items()
        }
        return super().table(baseline).assign(AUC=aucs, **{"calibration error": self.calibration})


def compare(
    rankers: Mapping[str, Contestant],
    data: RankingData,
    test: RankingData | None = None,
    *,
    k: int = 10,
    gain: str = "exponential",
    n_folds: int | None = None,
    random_state: int = 0,
) -> Comparison:
    """Train each ranker on the same slates, and score it on the same others.

    If any ranker has settings to choose among, or stops early, a fifth of the training slates is
    set aside for that, and none of the rankers trains on it.

    Args:
        rankers: by name, a ranker, or a list of its settings from which NDCG picks one.
        data: the slates to split, or to train on if `test` is given.
        test: slates to score on.
        k: NDCG's cut-off.
        gain: NDCG's gain.
        n_folds: cross-validate by slate. Unless told, 5 folds; from 2,000 slates, just one of them.
        random_state: seeds the split.
    """
    grids = _grids(rankers, data)
    judged = data if test is None else test
    metric = partial(ndcg, k=k, gain=gain)
    metric(judged.labels, judged.labels, judged.qid)  # fail before the training
    tuning = any(len(grid) > 1 or getattr(grid[0], "patience", None) for grid in grids.values())
    number, folds, protocol = _plan(data, test, n_folds, random_state)
    if test is not None and (note := shared_ids_note(test, data)):
        warnings.warn(note, LeakageWarning, stacklevel=2)
    scores = {name: np.zeros(len(judged.labels)) for name in grids}
    seconds, scored = dict.fromkeys(grids, 0.0), np.zeros(len(judged.labels), bool)
    picks: dict[str, None] = {}
    for training, testing in progress(folds, "folds"):
        # Every fifth of the training slates, in the order in which they were dealt.
        checking = training & tuning & np.isin(number, np.unique(number[training])[::5])
        train, validation = data.take(training & ~checking), data.take(checking)
        held_out = data.take(testing) if test is None else test
        for name in progress(grids, "rankers"):
            started = time.perf_counter()
            model = tune(grids[name], train, validation, metric)
            seconds[name] += time.perf_counter() - started
            if isinstance(model, FeatureRanker) and model.column is None:
                way = "highest" if model.sign_ > 0 else "lowest"
                picks[f"{data.feature_names[model.column_]!r}, {way} first"] = None
            scores[name][testing] = model.predict(held_out.features)
        scored |= testing
        del train, validation, held_out  # a fold is as large as the data
    table, labels = pd.DataFrame(scores)[scored].reset_index(drop=True), judged.labels[scored]
    top = max(data.labels.max(), labels.max())
    errors = {name: _calibration(grids[name][0], labels, table[name], top) for name in grids}
    slates = group(judged.qid[scored], len(labels))
    quality = pd.DataFrame({n: metric(labels, table[n], slates, per_slate=True) for n in grids})
    return Comparison(
        measure=f"NDCG@{k}", quality=quality,
        baseline="best feature" if "best feature" in grids else next(iter(grids)),
        widening=1.2 if len(folds) > 1 else 1.0, scores=table, labels=labels, slates=slates,
        seconds=seconds, protocol=protocol, k=k, gain=gain, calibration=errors,
        best_features=tuple(picks),
    )  # fmt: skip


def tune(
    grid: Sequence[Ranker], train: RankingData, validation: RankingData, metric: Metric
) -> Ranker:
    """Fit each setting on `train`, and keep the one that scores best on `validation`."""
    fitted = []
    for setting in grid:
        extras: dict[str, Any] = {"metric": metric} if isinstance(setting, FeatureRanker) else {}
        if getattr(setting, "patience", None):
            extras = {"metric": metric, "validation": validation}
        fitted.append(clone(setting).fit(train.features, train.labels, qid=train.qid, **extras))

    def quality(model: Ranker) -> float:
        return round(
            metric(validation.labels, model.predict(validation.features), validation.qid), 9
        )

    return max(fitted, key=quality) if len(fitted) > 1 else fitted[0]


def _grids(rankers: Mapping[str, Contestant], data: RankingData) -> dict[str, Sequence[Ranker]]:
    """Each contestant as a list of settings, checked before any training."""
    if not isinstance(rankers, Mapping):
        raise ValueError("rankers must be a dict, from each ranker's name to the ranker")
    grids = {name: one if isinstance(one, Sequence) else [one] for name, one in rankers.items()}
    if not grids or not all(grids.values()):
        raise ValueError("rankers must name at least one ranker, and no list may be empty")
    has_gaps = np.isnan(data.features.sum(axis=0))
    for name, grid in grids.items():
        if not all(has_fit_parameter(ranker, "qid") for ranker in grid):
            raise ValueError(
                f"{name!r} is no ranker: it needs fit(features, labels, qid). To try a loss, pass "
                "BoostedRanker(loss)"
            )
        if has_gaps.any() and not all(getattr(r, "takes_missing_values", True) for r in grid):
            raise ValueError(
                f"feature {data.feature_names[has_gaps.argmax()]!r} has missing values, which only "
                "trees take; fill them in, or leave the feature out"
            )
    return grids


def _plan(
    data: RankingData, test: RankingData | None, n_folds: int | None, random_state: int
) -> tuple[np.ndarray, list[tuple[np.ndarray, np.ndarray]], str]:
    """Each row's dealt slate number, the (training, testing) masks, and the plan in words."""
    if test is not None:
        if n_folds is not None:
            raise ValueError("the number of folds has no effect with a test set; leave one out")
        if test.feature_names != data.feature_names:
            raise ValueError("the test set has other features; read it with like=<training data>")
        everything = np.ones(len(data.labels), bool), np.ones(len(test.labels), bool)
        return deal_slates(data, 2, random_state), [everything], "scored on the test set"
    count = 5 if n_folds is None else n_folds
    check_count("n_folds", count, least=2)
    number = deal_slates(data, max(count, 4), random_state)
    folds = [(number % count != fold, number % count == fold) for fold in range(count)]
    if n_folds is None and number.max() + 1 >= ENOUGH_SLATES:
        return number, folds[:1], "scored on a held-out fifth of the slates"
    return number, folds, f"{count}-fold cross-validation by slate"


def _calibration(ranker: Ranker, labels: Floats, scores: pd.Series, top: float) -> float:
    """The error of reading raw scores as predictions of label / top; NaN for a baseline."""
    if not hasattr(ranker, "loss"):
        return np.nan
    read = (ranker.loss or Loss()).expected_labels
    top = max(top, read(np.array([np.inf]), top)[0])  # its scale may pass the labels that occur
    return calibration_error(labels / top, read(scores.to_numpy(), top) / top)
