"""What rankings are judged by: a metric of the labels, or on a click log, DCG of its clicks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ltrlab.core.arrays import Floats, Mask
from ltrlab.core.slates import Slates
from ltrlab.metrics.ranking import ndcg
from ltrlab.metrics.report import Report, build_report
from ltrlab.metrics.rows import check_rows, rescorer

Rankings = Mapping[str, ArrayLike]
Training = tuple[Floats, Floats | None]  # labels and row weights


@dataclass(frozen=True, kw_only=True, eq=False)
class Measure:
    """Labelled rows, grouped once, and the conventions by which to score a ranking of them.

    Attributes:
        weights: each row's, to train with. `metric_weights` multiply its credit in the metrics.
        options: the keywords of `build_report`.
        objection: why no win can be claimed on these rows, if none can.
    """

    labels: Floats
    slates: Slates
    options: dict[str, Any]
    weights: Floats | None = None
    metric_weights: ArrayLike | None = None
    slate_weights: Floats | None = None
    objection: str | None = None

    def take(self, chosen: Mask) -> Self:
        """The same measure on some of the slates, given one flag each."""
        rows, picked = self.slates.rows(chosen), dict[str, Any](slates=self.slates.take(chosen))
        for name, held in vars(self).items():
            if isinstance(held, np.ndarray):
                picked[name] = held[chosen if name == "slate_weights" else rows]
        return replace(self, **picked)

    @property
    def evidence(self) -> str | None:
        """What a verdict on clicks rests on."""
        return None

    @property
    def implied_baseline(self) -> dict[str, Floats]:
        """The ranking to beat that the rows hold themselves, if no other was given."""
        return {}

    @property
    def scored(self) -> Mask:
        """The slates that a verdict is about."""
        return np.ones(len(self.slates), bool)

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader of the verdict should know about these rows."""
        return ()

    @property
    def tuning_labels(self) -> Floats:
        return self.labels

    @property
    def tuning_metric(self) -> Callable[..., float]:
        gain = self.options["gain"] or "exponential"
        return partial(ndcg, k=self.options["k"], gain=gain, empty="zero")

    @cached_property
    def tuning_score(self) -> Callable[[Floats], float]:
        """From scores, one number by which to choose a ranker's settings; higher is better."""
        return rescorer(self.tuning_metric, self.tuning_labels, self.slates, self.slate_weights)

    def training(self, ranker: Any) -> Training:
        """What this ranker should learn from."""
        return self.labels, self.weights

    def report(self, scores: ArrayLike, only_first: bool = False) -> Report:
        """A ranking's metrics. The first is the one that is compared."""
        rows = check_rows(self.labels, scores, self.slates, self.metric_weights, self.slate_weights)
        return build_report(rows, **self.options, only_first=only_first)

    def evidence_for(self, rankings: Rankings, quality: pd.DataFrame) -> dict[str, Any]:
        """What an `Evaluation` needs beyond the rankings' quality."""
        scope = "slates with a relevant item" if quality.iloc[:, 0].hasnans else "slates"
        return {"objection": self.objection, "scope": scope}
