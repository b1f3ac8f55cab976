"""A fair comparison of rankers: a split and some training, and then `evaluate`."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from ltrlab.core.arrays import Floats
from ltrlab.core.checks import check_column, check_weights
from ltrlab.core.dataset import RankingData, as_names, find_name, flag_names, names_like
from ltrlab.core.options import check_choice
from ltrlab.core.slates import Slates, group
from ltrlab.losses.base import Loss
from ltrlab.metrics.calibration import calibration_error
from ltrlab.models.baselines import FeatureRanker, RandomRanker
from ltrlab.models.boosting import BoostedRanker
from ltrlab.verdict.audit import audit
from ltrlab.verdict.contestants import Contestant, checked_grids
from ltrlab.verdict.evaluation import Evaluation, choose_measure, highest_first, judge
from ltrlab.verdict.folds import Fold, plan_folds
from ltrlab.verdict.measures import Measure
from ltrlab.verdict.other_libraries import LibraryRanker
from ltrlab.verdict.roles import Roles, numbers
from ltrlab.verdict.summary import LeakageWarning, shared_ids_note
from ltrlab.verdict.training import Trainer, Trial, fit

ABOUT_NEW_SLATES = (
    "This holds for slates with new ids. If one query or user returns under several ids, name "
    "its column in `--split-by` (`split_by=` in Python)."
)


class NotShownWarning(UserWarning):
    """A ranker is being fitted for use, but was not shown to beat the baseline."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Comparison(Evaluation):
    """An `Evaluation` of rankers on slates that they never trained or tuned on.

    Attributes:
        baseline: the one given; or else a click log's "logged order", "best feature", or the first.
        scores: one column a ranker, one row a test row.
        labels: the test rows' labels.
        slates: the test rows' slates.
        seconds: each ranker's time in `fit`, tuning included.
        protocol: how the data was split, in words.
        features: the names of the features that were trained on.
        best_features: the features that any `FeatureRanker` picked in some fold.
        settings: each ranker, not fitted, with the settings that tuning chose over all folds.

    Example:
        >>> from ltr_demo import LinearRanker, RandomRanker, simulate_ranking
        >>> rankers = {"random": RandomRanker(), "linear": LinearRanker()}
        >>> result = compare(rankers, simulate_ranking(50))
        >>> result.wins(), result.refit()
        ([('linear', 'random')], LinearRanker())
    """

    scores: pd.DataFrame
    labels: Floats
    slates: Slates
    seconds: dict[str, float]
    protocol: str
    features: tuple[str, ...]
    best_features: tuple[str, ...]
    settings: dict[str, Any]
    _trainer: Trainer = field(repr=False)
    _fold: Fold = field(repr=False)

    @property
    def leader(self) -> str:
        """The trained ranker with the highest measure. A baseline only if there is no other."""
        ranked = [name for name in self.ranking if name in self.settings]
        simple = FeatureRanker | RandomRanker
        return min(ranked, key=lambda name: isinstance(self.settings[name], simple))

    def table(self, baseline: str | None = None) -> pd.DataFrame:
        """The measure, its `gap` to the baseline from `low` to `high`, AUC and calibration error.

        A click log has neither of the last two, which position would bias.
        """
        if self.examination is not None:
            return super().table(baseline)
        aucs = {name: one.values.get("AUC", np.nan) for name, one in self.reports.items()}
        errors = {name: self._calibration_error(name) for name in self.scores}
        return super().table(baseline).assign(AUC=aucs, **{"calibration error": errors})

    def verdict(self, baseline: str | None = None) -> str:
        """Who leads, whom it beats and whom not, who beats the baseline, and on what evidence."""
        said = super().verdict(baseline)
        return f"{said} {ABOUT_NEW_SLATES}" if self.wins() and self.clusters is None else said

    def refit(self, name: str | None = None) -> Any:
        """A ranker with its chosen `settings`, fitted to all of `data`, but to no test set.

        `name` defaults to the `leader`. Clicks are corrected for position, as in the comparison. It
        warns if the ranker was not shown to beat the baseline. Our trees are as many as early
        stopping kept in the median fold; any other ranker with patience again stops on a fifth.
        """
        name = self.leader if name is None else name
        check_choice("name", name, self.settings)
        if name != self.baseline and (name, self.baseline) not in self.wins():
            warnings.warn(self.standing(name), NotShownWarning, stacklevel=2)
        setting, trainer, tuning = self.settings[name], self._trainer, self._fold.tuning
        slates = ~(self._fold.testing & (len(trainer.parts) > 1))
        train = trainer.part(slates & ~tuning if getattr(setting, "patience", None) else slates)
        named = pd.DataFrame(train.features, columns=list(self.features), copy=False)
        model = fit(setting, train._replace(features=named), trainer.part(tuning))
        return model.model_ if isinstance(model, LibraryRanker) else model

    def standing(self, name: str) -> str:
        """Whether a ranker was shown to beat the baseline, in words."""
        shown = "was shown" if (name, self.baseline) in self.wins() else "was not shown"
        return f"{name} {shown} to beat the baseline, {self.baseline}."

    def _calibration_error(self, name: str) -> float:
        """Of the raw scores, read as predictions of label / top; NaN for a ranker with no loss."""
        if not isinstance(loss := getattr(self.settings.get(name), "loss", ""), Loss | None):
            return np.nan
        read, top = (loss or Loss()).expected_labels, self._trainer.measure.labels.max()
        top = max(top, read(np.array([np.inf]), top)[0])  # its scale may pass the labels that occur
        return calibration_error(self.labels / top, read(self.scores[name].to_numpy(), top) / top)


def compare(
    rankers: Mapping[str, Contestant],
    data: RankingData,
    test: RankingData | None = None,
    *,
    k: int = 10,
    gain: str | None = None,
    n_folds: int | None = None,
    baseline: str | None = None,
    split_by: str | None = None,
    time: str | None = None,
    position: str | None = None,
    shuffled: str | None = None,
    examination: ArrayLike | str | None = None,
    keep: str | Iterable[str] = (),
    lowest_first: str | Iterable[str] = (),
    random_state: int = 0,
) -> Comparison:
    """Train each ranker on the same slates, and score it on the same others.

    If any ranker has settings to choose among, or stops early, a fifth of the training slates is
    set aside for that, and none of the rankers trains on it. The data's `weights` are trained with,
    and a slate counts for its rows' mean weight. First the columns are audited: one that gives the
    label away, is an order or runs backwards is an error, which says how to answer.

    Columns are named as `data.column` finds them. One that is given a role is not trained on.

    Args:
        rankers: by name, a ranker, or a list of its settings from which the measure picks one.
            `LGBMRanker`, `XGBRanker` and `CatBoostRanker` are taken as they are.
        data: the slates to split, or to train on if `test` is given.
        test: slates to score on.
        k: the measure's cut-off.
        gain: "exponential" or "linear"; by default exponential, but linear on a click log.
        n_folds: cross-validate by slate. By default 5 folds; from 2,000 slates, or a click log's
            50,000, just one of them. A log with enough shuffled requests is tested on those.
        baseline: a column of scores to beat, such as production's, which joins under its own name.
        split_by: a column, such as the user, whose values each stay in one fold. The intervals
            then resample its values.
        time: a column of numbers or ISO dates; the test is then the latest fifth of the slates.
        position: a click log's column of positions, for which training and the measure are then
            corrected. By default, a column named "position" if the labels are 0 or 1.
        shuffled: a column that is 1 on a click log's requests that were shown in random order.
        examination: the chance of a look at each position, or "fit" to trust the estimated curve.
            By default no win rests on a curve.
        keep: columns that the audit should pass; a feature is trained on even if it has a role.
        lowest_first: the baseline's name, if its lowest score is the top, as a rank's is.
        random_state: seeds the split, which otherwise depends on the slates' ids alone.

    Example:
        >>> from ltr_demo import LinearRanker, simulate_ranking
        >>> result = compare({"new": LinearRanker()}, simulate_ranking(100, 9, 3), baseline="x2")
        >>> result.features, result.wins()
        (('x0', 'x1'), [('new', 'x2')])
    """
    parts = _checked(data, test)
    plain = _plain_measure(parts, k, gain)
    in_data = plain.slates.starts[:-1] < len(data.labels)
    known = [*data.all_columns(), *data.categories]
    roles = Roles(
        baseline=baseline, position=position, shuffled=shuffled, split_by=split_by, time=time,
        keep=tuple(find_name(name, known) for name in as_names(keep)),
        lowest_first=tuple(as_names(lowest_first)),
    ).completed(data, plain.slates.take(in_data), data.categories)  # fmt: skip
    parts = [
        part.without(n for n in roles.named if not names_like(n, roles.keep)) for part in parts
    ]
    data, grids = parts[0], checked_grids(rankers, parts[0])
    given = {name: _joined([numbers(part, name) for part in parts]) for name in [baseline] if name}
    given = highest_first(given, roles.lowest_first)
    positions, flags = map(_joined, zip(*map(roles.click_columns, parts)))
    measure = choose_measure(plain, given, baseline, positions, flags, examination)
    if clash := {*given, *measure.implied_baseline} & grids.keys():
        raise ValueError(f"{clash.pop()!r} names both a ranker and the baseline; rename the ranker")
    measure.tuning_score(np.zeros(len(plain.labels)))  # a bad k or gain fails before the training
    of_data = {name: scores[: len(data.labels)] for name, scores in given.items()}
    audit(data, measure.take(in_data), roles, _audited(data, roles), of_data, trained_on=True)

    folds, protocol, owners = plan_folds(parts, measure, roles, n_folds, random_state)
    trainer = Trainer(parts, measure)
    scores, trials = trainer.cross_validate(grids, folds)

    tested = np.any([fold.testing for fold in folds], axis=0)
    notes = roles.notes + measure.notes
    tested[tested] = measure.take(tested).scored
    rows, measure = measure.slates.rows(tested), measure.take(tested)
    rankings = {name: column[rows] for name, column in (given | scores).items()}
    found = judge(
        measure, rankings, baseline or ("best feature" if "best feature" in grids else None),
        challenged=bool(given or measure.implied_baseline), cross_validated=len(folds) > 1,
        clusters=None if owners is None else owners[tested], notes=notes,
    )  # fmt: skip
    every = {name: [trial for fold in tried for trial in fold] for name, tried in trials.items()}
    picks = (trial.feature for tried in every.values() for trial in tried if trial.feature)
    return Comparison(
        **vars(found), scores=pd.DataFrame(measure.implied_baseline | rankings),
        labels=measure.labels, slates=measure.slates, protocol=protocol,
        seconds={name: sum(t.seconds for t in every.get(name, ())) for name in found.reports},
        features=data.feature_names, best_features=tuple(dict.fromkeys(picks)),
        settings={name: _chosen(grids[name], trials[name]) for name in grids},
        _trainer=trainer, _fold=folds[0],
    )  # fmt: skip


def _checked(data: RankingData, test: RankingData | None) -> list[RankingData]:
    """The data, and then any test set."""
    parts = [data] if test is None else [data, test]
    for name, part in zip(("data", "test"), parts):
        if not isinstance(part, RankingData):
            raise ValueError(
                f"{name} is a {type(part).__name__}; pass RankingData(features, labels, qid)"
            )
        if not check_column(f"{name}.labels", part.labels, signed=False).any():
            raise ValueError(f"no row of the {name} has a label above 0; check the labels")
    if test is not None:
        if test.feature_names != data.feature_names:
            raise ValueError("the test set has other features; read it with like=<training data>")
        if (test.stated_best == "lowest") != (data.stated_best == "lowest"):
            raise ValueError("only one set's labels were read as places; give both the same best")
        if note := shared_ids_note(test, data):
            warnings.warn(note, LeakageWarning, stacklevel=3)
    return parts


def _plain_measure(parts: list[RankingData], k: int, gain: str | None) -> Measure:
    """NDCG of all the parts' rows, one part after the other. This is where they are grouped."""
    slates, *others = (group(part.qid, len(part.labels)) for part in parts)
    slates, weights = slates.join(others[0]) if others else slates, None
    if any(part.weights is not None for part in parts):
        weights = _joined([check_weights(part.weights, len(part.labels)) for part in parts])
    labels = _joined([part.labels for part in parts])
    if (count := slates.varies(slates.gather(labels)).sum()) < 4:
        raise ValueError(
            f"only {count} of {len(slates):,} slates hold two different labels; check the labels "
            "and the slate ids, or bring more slates"
        )
    return Measure(
        labels=labels, slates=slates, options={"k": k, "gain": gain}, weights=weights,
        slate_weights=slates.weigh(weights),
    )  # fmt: skip


def _joined(columns: Any) -> Any:
    """The parts' columns end to end; None if they have none."""
    if len({column is None for column in columns}) > 1:
        raise ValueError("only one of the two sets has positions; give them for both, or neither")
    return None if columns[0] is None else np.concatenate(columns)


def _audited(data: RankingData, roles: Roles) -> dict[str, Floats]:
    """The features by name, but for the flags of categories that are kept."""
    kept = {flag for name in roles.keep for flag in flag_names(name, data.categories.get(name, ()))}
    columns = dict(zip(data.feature_names, data.features.T))
    return {name: values for name, values in columns.items() if name not in kept}


def _chosen(grid: list[Any], trials: list[list[Trial]]) -> Any:
    """The setting that tuned best over all folds."""
    best = int(np.argmax(np.sum([[trial.quality for trial in fold] for fold in trials], axis=0)))
    setting = clone(grid[best])
    if isinstance(setting, BoostedRanker) and setting.patience:
        n_trees = round(np.median([fold[best].n_trees for fold in trials]))
        setting.set_params(n_trees=n_trees, patience=None)
    return setting
