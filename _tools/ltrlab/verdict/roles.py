"""Which columns describe the experiment, and so are not features."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ltrlab.core.arrays import Floats, Mask
from ltrlab.core.dataset import LabelledRows, names_like
from ltrlab.core.slates import Slates

COLUMN_ROLES = ("baseline", "position", "shuffled", "split_by", "time")
POSITION_NOTE = (
    "the labels are 0 or 1, so the column 'position' is taken as the place where each row was "
    "shown; if it is something else, ignore it or keep it"
)
WEIGHTS_NOTE = "the rows have weights, and each slate counts for the mean of its rows' weights"


@dataclass(frozen=True, kw_only=True)
class Roles:
    """What the user said of the columns, by name, and notes on what was taken unasked."""

    baseline: str | None = None
    position: str | None = None
    shuffled: str | None = None
    split_by: str | None = None
    time: str | None = None
    keep: tuple[str, ...] = ()
    lowest_first: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for role in COLUMN_ROLES:
            if not isinstance(getattr(self, role), str | None):
                raise ValueError(
                    f"{role} must be a column's name; carry its values in "
                    "RankingData(…, columns={name: values})"
                )

    @property
    def named(self) -> list[str]:
        """The columns that have a role."""
        return [name for role in COLUMN_ROLES if (name := getattr(self, role)) is not None]

    def completed(self, rows: LabelledRows, slates: Slates, categories: Iterable[str] = ()) -> Self:
        """The roles, with a click log's "position" column unless it is kept or is a category."""
        position, notes = self.position, [] if rows.weights is None else [WEIGHTS_NOTE]
        is_open = position is None and rows.positions is None
        is_open = is_open and not names_like("position", [*self.keep, *categories])
        if is_open and rows.has_position_column(slates):
            position, notes = "position", [POSITION_NOTE, *notes]
        if position and self.baseline and names_like(position, [self.baseline]):
            raise ValueError(
                f"{position!r} holds positions, not scores; leave the baseline out, and the logged "
                "order is the one to beat"
            )
        return replace(self, position=position, notes=tuple(notes))

    def click_columns(self, rows: LabelledRows) -> tuple[Floats | None, Mask | None]:
        """The rows' positions and shuffled flags, where they have them."""
        positions = numbers(rows, self.position) if self.position else rows.positions
        return positions, flags(rows, self.shuffled) if self.shuffled else None


def numbers(rows: LabelledRows, name: str) -> NDArray[Any]:
    """A column that must hold a finite number in every row."""
    column = rows.column(name)
    values = np.array(pd.to_numeric(column, errors="coerce"), float)
    if (bad := ~np.isfinite(values)).any():
        raise ValueError(
            f"column {name!r} needs a number in every row, but has {column[bad.argmax()]} in slate "
            f"{rows.qid[bad.argmax()]}; fill it in, or drop the whole slate"
        )
    return values


def flags(rows: LabelledRows, name: str) -> Mask:
    """A column of 0 and 1, or of false and true."""
    codes, values = pd.factorize(rows.column(name), use_na_sentinel=False)
    words = [str(value).strip().lower().removesuffix(".0") for value in values]
    if unknown := [word for word in words if word not in ("0", "1", "false", "true")]:
        raise ValueError(f"column {name!r} must hold 0 or 1 in every row, but has {unknown[0]}")
    return np.isin(words, ("1", "true"))[codes]
