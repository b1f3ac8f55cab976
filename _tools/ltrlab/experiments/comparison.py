"""A fair comparison of rankers: the same slates, the same tuning, and intervals on the gaps."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ltrlab.core.arrays import Floats
from ltrlab.core.dataset import RankingData
from ltrlab.core.slates import Slates, group
from ltrlab.experiments.contestants import Contestant, Grids, checked_grids
from ltrlab.experiments.folds import plan_folds
from ltrlab.experiments.leaks import refuse_leaks
from ltrlab.experiments.measures import (
    LOGGED_ORDER,
    WEIGHTS_NOTE,
    as_production_ordered,
    choose_measure,
    mean_weights,
)
from ltrlab.experiments.position_features import refuse_position_features
from ltrlab.experiments.roles import (
    Roles,
    explained,
    flags,
    numbers,
    refuse_graded_log,
    refuse_places,
)
from ltrlab.experiments.standings import Standings
from ltrlab.experiments.summary import LeakageWarning, shared_ids_note
from ltrlab.experiments.training import train_in_folds
from ltrlab.losses.base import Loss
from ltrlab.metrics.calibration import calibration_error
from ltrlab.metrics.ranking import auc
from ltrlab.models.base import Ranker


@dataclass(frozen=True, kw_only=True, eq=False)
class Comparison(Standings):
    """Every ranker's scores on slates that it never trained or tuned on, and who beats whom.

    `gap`, `table`, `wins` and `verdict` read one set of intervals, which hold together over every
    pair of rankers. Unless told, their baseline is `baseline`.

    Attributes:
        measure: what the rankers are judged by, such as "NDCG@10".
        baseline: the one given; or else a click log's "logged order", "best feature", or the first.
        examination: a click log's curve and the assumption behind it; otherwise None.
        scores: one column a ranker, one row a test row.
        labels: the test rows' labels.
        slates: the test rows' slates.
        seconds: each ranker's time in `fit`, tuning included.
        protocol: how the data was split, in words.
        features: the names of the features that were trained on.
        best_features: the features that any `FeatureRanker` picked in some fold.
        notes: what was decided unasked.

    Example:
        >>> from ltr_demo import LinearRanker, RandomRanker, simulate_ranking
        >>> rankers = {"random": RandomRanker(), "linear": LinearRanker()}
        >>> result = compare(rankers, simulate_ranking(50))
        >>> result.wins(), result.gap("linear", "random").is_tie
        ([('linear', 'random')], False)
    """

    scores: pd.DataFrame
    labels: Floats
    slates: Slates
    seconds: dict[str, float]
    protocol: str
    k: int
    gain: str
    calibration: dict[str, float]
    features: tuple[str, ...]
    best_features: tuple[str, ...]
    notes: tuple[str, ...]

    def table(self, baseline: str | None = None) -> pd.DataFrame:
        """The measure, its `gap` to the baseline from `low` to `high`, AUC and calibration error.

        A click log has neither of the last two, which position would bias.
        """
        if self.examination is not None:
            return super().table(baseline)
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
    baseline: str | None = None,
    split_by: str | None = None,
    time: str | None = None,
    position: str | None = None,
    shuffled: str | None = None,
    examination: ArrayLike | None = None,
    keep: str | Iterable[str] = (),
    random_state: int = 0,
) -> Comparison:
    """Train each ranker on the same slates, and score it on the same others.

    If any ranker has settings to choose among, or stops early, a fifth of the training slates is
    set aside for that, and none of the rankers trains on it. The data's `weights` are trained with,
    and a slate counts for its rows' mean weight. Labels that look like finishing places are an
    error, and so are features that give the labels away or are the logged position.

    Columns are named as `data.column` finds them. One that is given a role is not trained on.

    Args:
        rankers: by name, a ranker, or a list of its settings from which the measure picks one.
            `LGBMRanker`, `XGBRanker` and `CatBoostRanker` are taken as they are.
        data: the slates to split, or to train on if `test` is given.
        test: slates to score on; none by default.
        k: the measure's cut-off; 10 by default.
        gain: NDCG's gain, "exponential" by default, or "linear".
        n_folds: cross-validate by slate. By default 5 folds; from 2,000 slates, or a click log's
            50,000, just one of them.
        baseline: a column of scores to beat, such as production's, which joins under its own name.
        split_by: a column, such as the user, whose values each stay in one fold. The intervals
            then resample its values. By default each slate stands alone.
        time: a column of numbers or ISO dates; the test is then the latest fifth of the slates.
        position: a click log's column of places shown. Training and the measure are then corrected
            for position. By default, a column named "position" if the labels are 0 or 1.
        shuffled: a column that is 1 on a click log's requests that were shown in random order.
        examination: a click log's chance that each rank is examined, from rank 1. By default it is
            estimated, from the shuffled requests or with the baseline's scores.
        keep: features to train on although they have a role, or look like a leak or a position.
        random_state: seeds the split; 0 by default.

    Example:
        >>> from ltr_demo import LinearRanker, simulate_ranking
        >>> result = compare({"new": LinearRanker()}, simulate_ranking(100, 9, 3), baseline="x2")
        >>> result.features, result.wins()
        (('x0', 'x1'), [('new', 'x2')])
    """
    for name, part in {"data": data, "test": data if test is None else test}.items():
        if not isinstance(part, RankingData):
            raise ValueError(
                f"{name} is a {type(part).__name__}; pass RankingData(features, labels, qid)"
            )
    kept = (keep,) if isinstance(keep, str) else tuple(keep)
    roles = Roles(baseline, position, shuffled, split_by, time, kept, examination)
    roles, notes = roles.with_position_of(data)
    with explained(notes):
        data, test = _checked(data, test, roles)
    grids = checked_grids(rankers, data)
    judged = data if test is None else test
    given = _baseline_scores(judged, roles, grids)
    plan = plan_folds(data, test, roles, n_folds, random_state)
    with explained(notes):
        measure = choose_measure(data, test, roles, k, gain, random_state)
    try:
        trained = train_in_folds(grids, data, test, plan, measure)
    except ValueError as error:
        if data.positions is None or "row weights" not in str(error):
            raise
        source = "Here they come from the correction for position, which cannot do without them"
        raise ValueError(f"{error}. {source}") from None

    tested = plan.tested
    if shuffled is not None and baseline is None:
        tested = as_production_ordered(tested, flags(judged, shuffled))
    scores = pd.DataFrame(given | trained.scores)[tested].reset_index(drop=True)
    rows = judged.take(tested)
    slates = group(rows.qid, len(rows.labels))
    top = max(data.labels.max(), rows.labels.max())
    return Comparison(
        **measure.standings(rows, dict(scores.items()), slates),
        baseline=next(name for name in (*given, "best feature", *grids) if name in scores),
        challenged=bool(given), weights=mean_weights(rows.weights, slates),
        clusters=slates.gather(rows.column(split_by))[slates.starts[:-1]] if split_by else None,
        cross_validated=len(plan.folds) > 1, scores=scores, labels=rows.labels, slates=slates,
        seconds=dict.fromkeys(given, 0.0) | trained.seconds, protocol=plan.protocol, k=k, gain=gain,
        calibration={n: _calibration(grids.get(n), rows.labels, scores[n], top) for n in scores},
        features=data.feature_names, best_features=trained.best_features,
        notes=notes + _notes(rows, roles),
    )  # fmt: skip


def _checked(
    data: RankingData, test: RankingData | None, roles: Roles
) -> tuple[RankingData, RankingData | None]:
    """Both sets without the features that have a role, if it is safe to learn from them."""
    refuse_places(data)
    refuse_graded_log(data)
    if test is not None:
        refuse_graded_log(test)
        if test.feature_names != data.feature_names:
            raise ValueError("the test set has other features; read it with like=<training data>")
        if (test.stated_best == "lowest") != (data.stated_best == "lowest"):
            raise ValueError("only one set's labels were read as places; give both the same best")
        if note := shared_ids_note(test, data):
            warnings.warn(note, LeakageWarning, stacklevel=3)
        test = roles.strip(test)
    data = roles.strip(data)
    refuse_leaks(data, roles.keep)
    refuse_position_features(data, roles)
    return data, test


def _baseline_scores(judged: RankingData, roles: Roles, grids: Grids) -> dict[str, Floats]:
    """The contestant that needs no training: the baseline's column, or the order of the log."""
    if roles.baseline is not None:
        given = {roles.baseline: numbers(judged, roles.baseline)}
    else:
        given = {} if judged.positions is None else {LOGGED_ORDER: -judged.positions}
    if clash := given.keys() & grids.keys():
        raise ValueError(f"{clash.pop()!r} names both a ranker and the baseline; rename the ranker")
    return given


def _notes(rows: RankingData, roles: Roles) -> tuple[str, ...]:
    notes = [] if rows.weights is None else [WEIGHTS_NOTE]
    if rows.positions is not None and roles.baseline is None:
        notes.append(
            "the baseline is the logged order; if a column holds the scores that made that order, "
            "name it as the baseline"
        )
    return tuple(notes)


def _calibration(
    grid: Sequence[Ranker] | None, labels: Floats, scores: pd.Series, top: float
) -> float:
    """The error of reading raw scores as predictions of label / top; NaN for a baseline."""
    if grid is None or not hasattr(grid[0], "loss"):
        return np.nan
    read = (grid[0].loss or Loss()).expected_labels
    top = max(top, read(np.array([np.inf]), top)[0])  # its scale may pass the labels that occur
    return calibration_error(labels / top, read(scores.to_numpy(), top) / top)
