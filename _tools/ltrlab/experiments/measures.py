"""What rankers are judged by: NDCG on labels, or on a click log, DCG corrected for position."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ltrlab.core.arrays import Floats
from ltrlab.core.dataset import RankingData, ScoredData
from ltrlab.core.slates import Slates, group
from ltrlab.experiments.roles import Roles, flags, numbers
from ltrlab.metrics.ranking import Metric, dcg, ndcg

if TYPE_CHECKING:
    from ltrlab.experiments.clicks import Examination

Flags = NDArray[np.bool_]

LOGGED_ORDER = "logged order"
WEIGHTS_NOTE = "the rows have weights, and each slate counts for the mean of its rows' weights"


@dataclass(frozen=True)
class Measure:
    """NDCG@k of the labels as they are."""

    k: Any  # a count, or None for no cut-off
    gain: str

    @property
    def name(self) -> str:
        return self._at_k("NDCG")

    @property
    def metric(self) -> Metric:
        return partial(ndcg, k=self.k, gain=self.gain)

    def judged(self, data: RankingData) -> RankingData:
        """The rows, with the labels that `metric` reads."""
        return data

    def taught(self, data: RankingData, loss: Any) -> RankingData:
        """The rows, with the labels and weights that a ranker with this loss should learn."""
        return data

    def standings(
        self, rows: RankingData | ScoredData, scores: Mapping[str, ArrayLike], slates: Slates
    ) -> dict[str, Any]:
        """The fields of `Standings` that depend on the measure."""
        per_slate = partial(ndcg, k=self.k, gain=self.gain, per_slate=True)
        quality = {name: per_slate(rows.labels, column, slates) for name, column in scores.items()}
        return {"measure": self.name, "quality": pd.DataFrame(quality)}

    def _at_k(self, metric: str) -> str:
        return metric if self.k is None else f"{metric}@{self.k}"


@dataclass(frozen=True)
class ClickMeasure(Measure):
    """DCG@k of each click divided by the chance that its position was examined."""

    examination: "Examination"

    @property
    def name(self) -> str:
        return self._at_k("raw DCG" if self.examination.source is None else "IPS DCG")

    @property
    def metric(self) -> Metric:
        return partial(dcg, k=self.k, gain="linear", empty="zero")

    def judged(self, data: RankingData) -> RankingData:
        return replace(data, labels=self.examination.debias(*_log(data)))

    def taught(self, data: RankingData, loss: Any) -> RankingData:
        labels, weights = self.examination.training(*_log(data), loss)
        if data.weights is not None:
            weights = data.weights if weights is None else weights * data.weights
        return replace(data, labels=labels, weights=weights)

    def standings(
        self, rows: RankingData | ScoredData, scores: Mapping[str, ArrayLike], slates: Slates
    ) -> dict[str, Any]:
        found, log = self.examination, _log(rows)
        quality = {
            n: found.dcg(*log, s, slates, k=self.k, per_slate=True) for n, s in scores.items()
        }
        moves = {n: found.sensitivity(*log, s, slates, k=self.k) for n, s in scores.items()}
        return {
            "measure": self.name, "quality": pd.DataFrame(quality), "examination": found,
            "sensitivities": moves,
        }  # fmt: skip


def _log(rows: RankingData | ScoredData) -> tuple[Floats, Floats]:
    """A click log's clicks and positions."""
    return rows.labels, np.asarray(rows.positions)


def choose_measure(
    data: RankingData, test: RankingData | None, roles: Roles, k: int, gain: str, seed: int
) -> Measure:
    """NDCG; or for a click log, the corrected DCG, with one curve fitted to all its rows."""
    parts = [data] if test is None else [data, test]
    plain = Measure(k, gain)
    plain.metric(parts[-1].labels, parts[-1].labels, parts[-1].qid)  # fail before the training
    if all(part.positions is None for part in parts):
        refuse_click_options(roles.shuffled, roles.examination)
        return plain
    if any(part.positions is None for part in parts):
        raise ValueError("only one of the two sets has positions; give them for both, or neither")
    from ltrlab.experiments.clicks import estimate_examination

    def joined(column: Callable[[RankingData], Any]) -> NDArray[Any]:
        return column(data) if test is None else np.concatenate([column(data), column(test)])

    found = estimate_examination(
        joined(lambda part: part.labels),
        joined(lambda part: part.positions),
        joined(lambda part: 2 * pd.factorize(part.qid)[0] + (part is test)),
        scores={name: joined(partial(numbers, name=name)) for name in [roles.baseline] if name},
        features=joined(lambda part: part.without(filter(None, [roles.position])).features),
        shuffled=joined(partial(flags, name=roles.shuffled)) if roles.shuffled else None,
        known=roles.examination,
        random_state=seed,
    )
    return ClickMeasure(k, gain, found)


def refuse_click_options(shuffled: object, examination: object) -> None:
    if shuffled is not None or examination is not None:
        raise ValueError(
            "shuffled and examination have no effect without positions; give the position option"
        )


def as_production_ordered(rows: Flags, shuffled: Flags) -> Flags:
    """The rows on which to judge against the logged order: a shuffled page is no one's ranking."""
    return rows & ~shuffled if (rows & ~shuffled).any() else rows


def mean_weights(weights: Floats | None, slates: Slates) -> Floats | None:
    """A slate counts for the mean of its rows' weights, as in LightGBM."""
    return None if weights is None else slates.sum(slates.gather(weights)) / slates.sizes


def weighted(metric: Metric, data: RankingData) -> Metric:
    """The metric, with the slates of `data` counted by their weights."""
    if data.weights is None:
        return metric
    slates = group(data.qid, len(data.labels))
    each_row = slates.scatter(slates.repeat(np.asarray(mean_weights(data.weights, slates))))
    return partial(metric, slate_weights=each_row)  # type: ignore[call-arg]
