"""Rows grouped by slate id."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltrlab.core.arrays import Floats, Ids, Ints, Mask
from ltrlab.core.checks import check_ids

SHORT = 10  # rows a slate; below this, a look-up beats `np.repeat`


@dataclass(frozen=True, eq=False)
class Slates:
    """Which rows belong together. Any `qid` argument accepts one, to save grouping twice.

    `gather` lays a column out slate by slate, and `scatter` puts it back in the caller's order.
    Iterating yields each slate's slice of a gathered column.

    Attributes:
        ids: each slate's id, in order of first appearance.
        starts: where each slate begins in a gathered column, and where the last one ends.
        order: the caller's row at each gathered place; None if the slates were already together.
    """

    ids: NDArray[Any]
    starts: Ints
    order: Ints | None = None

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[slice]:
        return (slice(start, stop) for start, stop in pairwise(self.starts.tolist()))

    @property
    def n_rows(self) -> int:
        return int(self.starts[-1])

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.starts)

    @cached_property
    def slate_of_row(self) -> Ints:
        """The number of each gathered row's slate."""
        steps = np.zeros(self.n_rows, np.int64)
        steps[self.starts[1:-1]] = 1
        return steps.cumsum(out=steps)

    @cached_property
    def ranks(self) -> Ints:
        """1, 2, 3, … along each slate."""
        return np.arange(1, self.n_rows + 1) - self.repeat(self.starts[:-1])

    def gather(self, column: NDArray[Any]) -> NDArray[Any]:
        return column if self.order is None else column[self.order]

    def scatter(self, gathered: NDArray[Any]) -> NDArray[Any]:
        return gathered if self.order is None else unsort(gathered, self.order)

    def rows(self, per_slate: NDArray[Any]) -> NDArray[Any]:
        """Each slate's value for each of its rows, in the caller's order."""
        return self.scatter(self.repeat(per_slate))

    def take(self, chosen: Mask) -> "Slates":
        """The grouping of `column[self.rows(chosen)]`, given one flag a slate."""
        starts, order = np.r_[0, self.sizes[chosen].cumsum()], self.order
        if order is not None:
            order = self.rows(chosen).cumsum()[order[self.repeat(chosen)]] - 1
        return Slates(self.ids[chosen], starts, order)

    def join(self, other: "Slates") -> "Slates":
        """The grouping of these rows followed by another's. Equal ids stay different slates."""
        ours, theirs = (one.gather(np.arange(one.n_rows)) for one in (self, other))
        kind = None if self.ids.dtype == other.ids.dtype else object
        ids = np.concatenate([self.ids, other.ids], dtype=kind)
        starts = np.r_[self.starts, self.n_rows + other.starts[1:]]
        return Slates(ids, starts, np.r_[ours, self.n_rows + theirs])

    def sum(self, gathered: NDArray[Any]) -> NDArray[Any]:
        """One total a slate."""
        return np.add.reduceat(gathered, self.starts[:-1])

    def mean(self, gathered: NDArray[Any]) -> Floats:
        """One mean a slate."""
        return self.sum(gathered) / self.sizes

    def weigh(self, weights: Floats | None) -> Floats | None:
        """A slate counts for the mean of its rows' weights, as in LightGBM."""
        return None if weights is None else self.mean(self.gather(weights))

    def varies(self, gathered: Floats) -> Mask:
        """Whether each slate holds two different values."""
        firsts = self.starts[:-1]
        return np.maximum.reduceat(gathered, firsts) > np.minimum.reduceat(gathered, firsts)

    def below_top(self, gathered: Floats) -> Floats:
        """Each value minus the highest of its slate."""
        return gathered - self.repeat(np.maximum.reduceat(gathered, self.starts[:-1]))

    def repeat(self, per_slate: NDArray[Any]) -> NDArray[Any]:
        """Each slate's value, once for each of its rows."""
        if self.n_rows < SHORT * len(self):
            return per_slate.take(self.slate_of_row)
        return np.repeat(per_slate, self.sizes)


def tables(firsts: Ints, sizes: Ints) -> Iterator[Ints]:
    """Runs of rows as tables of row numbers, one for each size, for NumPy to work along."""
    by_size = np.argsort(sizes, kind="stable")
    for alike in np.split(by_size, np.flatnonzero(np.diff(sizes[by_size])) + 1):
        yield firsts[alike, None] + np.arange(sizes[alike[0]])


def unsort(values: NDArray[Any], order: Ints) -> NDArray[Any]:
    """Undo `column[order]`."""
    column = np.empty_like(values)
    column[order] = values
    return column


def group(qid: Ids | Slates | None, n_rows: int) -> Slates:
    """Group rows by id. No ids means that all rows are one slate."""
    if qid is None:
        return Slates(np.zeros(1, np.int64), np.array([0, n_rows]))
    if isinstance(qid, Slates):
        if qid.n_rows != n_rows:
            raise ValueError(f"qid groups {qid.n_rows:,} rows, but there are {n_rows:,}")
        return qid
    ids = check_ids(qid, n_rows)
    # Rows mostly arrive slate by slate, so only the first id of each run needs hashing.
    runs = np.concatenate([[0], np.flatnonzero(ids[1:] != ids[:-1]) + 1, [n_rows]])
    firsts = ids[runs[:-1]]
    if ids.dtype.kind in "iu" and (firsts[1:] > firsts[:-1]).all():
        return Slates(firsts, runs)
    import pandas as pd

    slate_of_run, distinct = pd.factorize(firsts)
    if len(distinct) == len(slate_of_run):
        return Slates(distinct, runs)
    slate = np.repeat(slate_of_run, np.diff(runs))
    starts = np.r_[0, np.bincount(slate).cumsum()]
    # A row's number in the low digits makes the fast, unstable sort a stable one.
    return Slates(distinct, starts, np.sort(slate * n_rows + np.arange(n_rows)) % n_rows)
