"""The arguments that all metrics share, checked and laid out slate by slate."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ltrlab.core.arrays import Floats, Ids
from ltrlab.core.checks import check_column, check_same_order, refuse_rows
from ltrlab.core.options import check_choice, check_number
from ltrlab.core.slates import Slates, group

SlateWeights = ArrayLike | Mapping[Any, float]

EMPTY = {"skip": np.nan, "zero": 0.0, "one": 1.0}


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """Columns slate by slate. A row that was not retrieved has the score −∞.

    Rows that are scored `often`, as after every tree, repay a compilation however few they are.
    """

    slates: Slates
    labels: Floats
    scores: Floats
    weights: Floats | None
    slate_weights: Floats | None
    often: bool = False
    ranked: dict[str, Any] = field(default_factory=dict, init=False)  # sorts, by rule for ties

    def relevant(self, relevant_from: float | None) -> Floats:
        """1 or 0 a row."""
        if relevant_from is None:
            return (self.labels > 0).astype(float)
        check_number("relevant_from", relevant_from)
        return (self.labels >= relevant_from).astype(float)

    def weigh(self, credit: Floats) -> Floats:
        return credit if self.weights is None else credit * self.weights

    def refuse_cancelling_weights(self) -> None:
        """A metric that is a ratio cannot feel a weight that all of a slate's rows share."""
        weights = self.weights
        if weights is not None and np.ptp(weights) > 0 and not self.slates.varies(weights).any():
            raise ValueError(
                "weights are equal within each slate, so they cancel out of this metric; to weigh "
                "whole slates, pass them as slate_weights"
            )

    def report(self, totals: Floats, divisors: NDArray[Any], empty: str, per_slate: bool) -> Any:
        """Each slate's total over its divisor, or their mean. A zero divisor marks it as empty."""
        check_choice("empty", empty, EMPTY)
        values = np.full(len(totals), EMPTY[empty])
        np.divide(totals, divisors, out=values, where=divisors > 0)
        if np.isnan(values).all():
            raise ValueError(
                "no slate can be scored: each needs a relevant item (and for AUC an irrelevant one "
                'as well); check the labels, or set empty="zero" or "one"'
            )
        if not per_slate:
            return mean_over_slates(values, self.slate_weights)
        if self.slate_weights is not None:
            raise ValueError("slate_weights has no effect with per_slate=True; leave it out")
        import pandas as pd

        return pd.Series(values, index=pd.Index(self.slates.ids, tupleize_cols=False))


def mean_over_slates(values: Floats, slate_weights: Floats | None) -> float:
    """The mean of the values that are not NaN."""
    scored = ~np.isnan(values)
    if slate_weights is None:
        return float(values[scored].mean())
    if not slate_weights[scored].any():
        raise ValueError("slate_weights is 0 for every slate that can be scored")
    return float(np.average(values[scored], weights=slate_weights[scored]))


def check_rows(
    labels: ArrayLike | ScoredRows,
    scores: ArrayLike,
    qid: Ids | Slates | None,
    weights: ArrayLike | None = None,
    slate_weights: SlateWeights | None = None,
) -> ScoredRows:
    """The checked rows. A report, which has them already, passes them in the labels' place."""
    if isinstance(labels, ScoredRows):
        return labels
    check_same_order(scores=scores, labels=labels, qid=qid, weights=weights)
    check_same_order(scores=scores, slate_weights=slate_weights)
    if len(shape := _shape(labels)) == 2 and shape[1] > 1:
        labels, scores, qid, weights = _unroll(shape, labels, scores, qid, weights)
    grades = check_column("labels", labels, signed=False)
    if isinstance(scores, np.ma.MaskedArray):
        values = check_column("scores", scores.filled(0), len(grades))
        values = np.where(np.ma.getmaskarray(scores).ravel(), -np.inf, values)
    else:
        values = check_column("scores", scores, len(grades))
    slates = group(qid, len(grades))
    if weights is not None:
        weights = slates.gather(check_column("weights", weights, len(grades), signed=False))
    by_slate = None if slate_weights is None else _one_a_slate(slate_weights, slates)
    return ScoredRows(slates, slates.gather(grades), slates.gather(values), weights, by_slate)


def rescorer(
    metric: Callable[..., float], labels: Floats, slates: Slates, slate_weights: Floats | None
) -> Callable[[Floats], float]:
    """One of our metrics as a function of the scores alone, for labels that are already checked."""
    rows = ScoredRows(slates, slates.gather(labels), labels, None, slate_weights, often=True)
    return partial(_rescored, metric, rows)


def _rescored(metric: Callable[..., float], rows: ScoredRows, scores: Floats) -> float:
    scores = rows.slates.gather(check_column("scores", scores, len(rows.labels)))
    return metric(replace(rows, scores=scores), scores)


def _shape(values: Any) -> tuple[int, ...]:
    try:
        return np.shape(values)
    except ValueError:  # ragged, which `check_column` explains
        return ()


def _unroll(shape: tuple[int, ...], labels: Any, scores: Any, qid: Any, weights: Any) -> Any:
    """Tables with a row a slate, as scikit-learn takes them, made into flat columns."""
    for name, table in {"scores": scores, "weights": weights}.items():
        if table is not None and _shape(table) != shape:
            raise ValueError(
                f"{name} has shape {_shape(table)} and labels {shape}; they must agree"
            )
    if qid is not None:
        raise ValueError("labels is a table, whose rows are the slates; leave qid out")
    weights = None if weights is None else np.ravel(weights)
    return np.ravel(labels), np.ravel(scores), np.repeat(np.arange(shape[0]), shape[1]), weights


def _one_a_slate(given: Any, slates: Slates) -> Floats:
    if isinstance(given, Mapping) or (hasattr(given, "iloc") and len(given) != slates.n_rows):
        by_id = dict(given.items())
        if missing := [name for name in slates.ids.tolist() if name not in by_id]:
            raise ValueError(f"slate_weights, which is read by id, lacks slate {missing[0]!r}")
        given = [by_id[name] for name in slates.ids.tolist()]
    weights = check_column("slate_weights", given, signed=False)
    if len(weights) == len(slates):
        return weights
    if len(weights) != slates.n_rows:
        raise ValueError(
            f"slate_weights has {len(weights):,} values; give one for each of the "
            f"{len(slates):,} slates, or of the {slates.n_rows:,} rows"
        )
    firsts = slates.gather(weights)[slates.starts[:-1]]
    differs = weights != slates.rows(firsts)
    refuse_rows("slate_weights", weights, differs, "an earlier row of its slate has another")
    return firsts
