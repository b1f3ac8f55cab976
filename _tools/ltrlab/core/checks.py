"""The one place where columns of rows are checked."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ltrlab.core.arrays import Floats

LARGEST = 1e100  # sums and squares of such numbers still fit a float


def check_weights(weights: ArrayLike | None, n_rows: int) -> Floats:
    if weights is None:
        return np.ones(n_rows)
    return check_column("weights", weights, n_rows, signed=False)


def check_column(
    name: str, values: ArrayLike, n_rows: int | None = None, *, signed: bool = True
) -> Floats:
    """One finite float a row."""
    if getattr(getattr(values, "dtype", None), "kind", None) in ("M", "m"):
        times = np.asarray(values)  # a missing time would pass for a very early one
        refuse_rows(name, times, pd.isna(times), "fill it in, or drop the row")
    try:
        # Numba compiles a read-only array, which pandas hands out, as another type.
        column = np.require(values, np.float64, ["C", "W", "E"])
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold one number a row: {error}") from None
    column = _one_dimensional(name, column)
    if n_rows is not None and len(column) != n_rows:
        raise ValueError(f"{name} has {len(column):,} values for {n_rows:,} rows; give one a row")
    if len(column) == 0:
        raise ValueError(f"{name} is empty; give at least one row")
    lowest = column.min()
    if not -LARGEST <= lowest <= column.max() <= LARGEST:
        advice = f"give a number no larger than {LARGEST:g}, or drop the row"
        refuse_rows(name, column, ~(np.abs(column) <= LARGEST), advice)
    if lowest < 0 and not signed:
        refuse_rows(name, column, column < 0, f"{name} must be 0 or more; map the lowest to 0")
    return column


def check_probabilities(name: str, values: ArrayLike, n_rows: int | None = None) -> Floats:
    column = check_column(name, values, n_rows)
    advice = "it must lie in [0, 1]; divide grades by the top one, and pass logits through σ"
    refuse_rows(name, column, (column < 0) | (column > 1), advice)
    return column


def check_features(features: Floats, *, allow_missing: bool) -> None:
    if np.isfinite(np.einsum("ij->", features)):
        return
    bad = np.isinf(features) if allow_missing else ~np.isfinite(features)
    if bad.any():
        row, column = np.unravel_index(bad.argmax(), bad.shape)
        raise ValueError(
            f"features[{row}, {column}] is {features[row, column]}: replace it with a finite "
            "number. Only BoostedRanker takes NaN, as a missing value"
        )


def check_at_most(labels: Floats, limit: float, advice: str) -> None:
    if labels.max() > limit:
        raise ValueError(f"labels reach {labels.max():g}, past the limit of {limit:g}: {advice}")


def refuse_rows(name: str, column: NDArray[Any], bad: NDArray[np.bool_], advice: str) -> None:
    """Raise an error that names the first bad row, if there is one."""
    if bad.any():
        row = bad.argmax()
        raise ValueError(f"{name}[{row}] is {column[row]}: {advice}")


def check_ids(qid: Any, n_rows: int, name: str = "qid") -> NDArray[Any]:
    # NumPy would turn a list of 1 and "1" into equal strings, and tuples into columns.
    ids = np.asarray(pd.Series(qid) if isinstance(qid, list | tuple) else qid)
    ids = _one_dimensional(name, ids)
    if len(ids) != n_rows:
        advice = "give one id a row"
        if ids.dtype.kind in "iuf" and ids.sum() == n_rows:
            advice = "these look like group sizes; pass np.repeat(np.arange(len(sizes)), sizes)"
        raise ValueError(f"{name} has {len(ids):,} values for {n_rows:,} rows: {advice}")
    if ids.dtype.kind not in "iuUS":
        refuse_rows(name, ids, pd.isna(ids), "every row needs an id; fill it in or drop the row")
    return ids


def _one_dimensional(name: str, values: NDArray[Any]) -> NDArray[Any]:
    if values.ndim == 0 or values.shape[1:] not in [(), (1,)]:
        raise ValueError(f"{name} has shape {values.shape}; give one value a row")
    return values.reshape(-1)
