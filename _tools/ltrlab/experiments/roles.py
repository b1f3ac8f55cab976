"""Which columns describe the experiment, and so are not features."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ltrlab.core.dataset import LabelledRows, RankingData, ScoredData, names_like

POSITION = "position"
POSITION_NOTE = (
    "the labels are 0 or 1, so the column 'position' is taken as the place where each row was "
    "shown; if it is something else, ignore it or keep it"
)


@dataclass(frozen=True)
class Roles:
    """The names of the columns that `compare` was given, and the click log's known curve."""

    baseline: str | None = None
    position: str | None = None
    shuffled: str | None = None
    split_by: str | None = None
    time: str | None = None
    keep: tuple[str, ...] = ()
    examination: ArrayLike | None = None

    def __post_init__(self) -> None:
        for role, name in self._named().items():
            if not isinstance(name, str):
                raise ValueError(
                    f"{role} must be a column's name; carry its values in "
                    "RankingData(…, columns={name: values})"
                )

    def with_position_of(self, data: RankingData) -> tuple["Roles", tuple[str, ...]]:
        """These roles, with the data's position column if none was named; and a note if so."""
        position, notes = self.position, tuple[str, ...]()
        if position is None:
            position, notes = find_position(data, [*self.keep, *data.categories])
        if position and self.baseline and names_like(position, [self.baseline]):
            raise ValueError(
                f"{position!r} holds positions, not scores; leave the baseline out, and the logged "
                "order is the one to beat"
            )
        return replace(self, position=position), notes

    def strip(self, data: RankingData) -> RankingData:
        """The data without the features that have a role, unless they are kept."""
        for name in self.keep:
            if not names_like(name, [*data.feature_names, *data.categories]):
                raise ValueError(f"cannot keep {name!r}, which is not a feature; leave it out")
        names = [name for name in self._named().values() if not names_like(name, self.keep)]
        stripped = data.without(names)
        if self.position is None:
            return stripped
        return replace(stripped, positions=numbers(data, self.position))

    def _named(self) -> dict[str, str]:
        roles = ("baseline", "position", "shuffled", "split_by", "time")
        return {role: name for role in roles if (name := getattr(self, role)) is not None}


def find_position(
    rows: RankingData | ScoredData, taken: Iterable[str | None]
) -> tuple[str | None, tuple[str, ...]]:
    """A click log's column named "position", unless it is `taken` for another use; and a note."""
    is_free = rows.has_column(POSITION) and not names_like(POSITION, filter(None, taken))
    if not is_free or rows.positions is not None or not np.isin(rows.labels, (0, 1)).all():
        return None, ()
    return (POSITION, (POSITION_NOTE,)) if rows.column(POSITION).dtype.kind in "iuf" else (None, ())


@contextmanager
def explained(notes: Collection[str]) -> Iterator[None]:
    """Let an error about positions say that they were taken unasked, if the notes do."""
    try:
        yield
    except ValueError as error:
        if POSITION_NOTE in notes and POSITION in str(error).lower():
            raise ValueError(f"{error}. Note that {POSITION_NOTE}") from None
        raise


def numbers(rows: LabelledRows, name: str) -> NDArray[Any]:
    """A column that must hold a finite number in every row."""
    column = rows.column(name)
    values = np.array(pd.to_numeric(column, errors="coerce"), float)
    if (bad := ~np.isfinite(values)).any():
        raise ValueError(
            f"column {name!r} needs a number in every row, but has {column[bad.argmax()]} in slate "
            f"{rows.qid[bad.argmax()]}; fill it in, or drop the row"
        )
    return values


def flags(rows: LabelledRows, name: str) -> NDArray[np.bool_]:
    """A column of 0 and 1, or of false and true."""
    codes, values = pd.factorize(rows.column(name), use_na_sentinel=False)
    words = [str(value).strip().lower().removesuffix(".0") for value in values]
    if unknown := [word for word in words if word not in ("0", "1", "false", "true")]:
        raise ValueError(f"column {name!r} must hold 0 or 1 in every row, but has {unknown[0]}")
    return np.isin(words, ("1", "true"))[codes]


def refuse_places(rows: LabelledRows) -> None:
    if rows.may_be_places:
        raise ValueError(
            "the labels look like finishing places; say which end is good: --best lowest if 1 is "
            "the winner, or else --best highest (in Python, best= or data.with_best)"
        )


def refuse_graded_log(rows: RankingData | ScoredData) -> None:
    """Stop if positions came with the rows, perhaps from a file, and the labels are not clicks."""
    if rows.positions is not None and not np.isin(rows.labels, (0, 1)).all():
        source = next((n for n in rows.notes if n.endswith(".position")), None)
        remedy = "move that file away" if source else "leave the positions out"
        raise ValueError(
            f"{source or 'the rows have positions'}, but only labels of 0 or 1 can be corrected "
            f"for position; map the event that counts to 1, or {remedy} to keep the grades"
        )
