"""The one place where columns of rows are checked."""

from typing import Any

import numpy as np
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
        refuse_rows(name, times, _missing(times), "fill it in, or drop the row")
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():
        row = np.ma.getmaskarray(values).argmax()
        raise ValueError(f"{name}[{row}] is masked, as only a metric's scores may be; drop the row")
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
        advice = f"give a number no larger than {LARGEST:g}"
        if name == "scores":  # dropping the row would take a miss out of the ideal order too
            advice += "; a row that could not be scored needs a score below all the others"
        refuse_rows(name, column, ~(np.abs(column) <= LARGEST), advice)
    if lowest < 0 and not signed:
        advice = f"{name} must be 0 or more; drop the rows that are only padding, and give others 0"
        refuse_rows(name, column, column < 0, advice)
    return column


def check_probabilities(name: str, values: ArrayLike, n_rows: int | None = None) -> Floats:
    column = check_column(name, values, n_rows)
    advice = "it must lie in [0, 1]; divide grades by the top one, and pass logits through σ"
    refuse_rows(name, column, (column < 0) | (column > 1), advice)
    return column


def check_features(features: Floats, *, for_trees: bool) -> None:
    """Trees only compare values, so they take NaN and any finite size. Other models multiply."""
    if for_trees and np.isfinite(np.einsum("ij->", features)):
        return
    bad = np.isinf(features) if for_trees else ~(np.abs(features) <= LARGEST)
    if bad.any():
        row, column = np.unravel_index(bad.argmax(), bad.shape)
        raise ValueError(
            f"features[{row}, {column}] is {features[row, column]}: replace it with a finite "
            f"number, no larger than {LARGEST:g}. Only BoostedRanker takes NaN, as a missing value"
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
    if isinstance(qid, list | tuple):
        import pandas as pd

        # NumPy would turn a list of 1 and "1" into equal strings, and tuples into columns.
        qid = pd.Series(qid)
    ids = _one_dimensional(name, np.asarray(qid))
    if len(ids) != n_rows:
        advice = "give one id a row"
        if ids.dtype.kind in "iuf" and ids.sum() == n_rows:
            advice = "these look like group sizes; pass np.repeat(np.arange(len(sizes)), sizes)"
        raise ValueError(f"{name} has {len(ids):,} values for {n_rows:,} rows: {advice}")
    if ids.dtype.kind not in "iuUS":
        refuse_rows(name, ids, _missing(ids), "every row needs an id; fill it in or drop the row")
    return ids


def check_same_order(**columns: Any) -> None:
    """Refuse pandas objects that hold the first one's rows in another order."""
    (first, leader), *others = columns.items()
    for name, other in others:
        if not (hasattr(leader, "iloc") and hasattr(other, "iloc")):
            continue
        ours, theirs = leader.index, other.index
        if len(ours) == len(theirs) and not ours.equals(theirs) and set(ours) == set(theirs):
            raise ValueError(
                f"{name} and {first} have the same index in different orders. To pair them by "
                f"index pass {name}.loc[{first}.index]; to pair them by position, {name}.to_numpy()"
            )


def _missing(values: NDArray[Any]) -> NDArray[np.bool_]:
    import pandas as pd

    return pd.isna(values)


def _one_dimensional(name: str, values: NDArray[Any]) -> NDArray[Any]:
    if values.ndim == 0 or values.shape[1:] not in [(), (1,)]:
        raise ValueError(f"{name} has shape {values.shape}; give one value a row")
    return values.reshape(-1)
