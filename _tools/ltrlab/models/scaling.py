"""Features put on one scale, for the models that multiply them by weights."""

from typing import NamedTuple

import numpy as np

from ltrlab.core.arrays import Floats
from ltrlab.core.checks import LARGEST
from ltrlab.core.slates import Slates

GAP = 10  # a stray lies this many times further out than the ordinary values reach
ROUNDING = 1e-14  # a spread this small, beside the values' size, is rounding error


class Fence(NamedTuple):
    """Where a column's ordinary values end. Past it lie strays, such as 9999 for "unknown"."""

    column: int
    side: int  # 1 above the ordinary values, −1 below
    limit: float  # a value beyond this one is a stray
    edge: float  # the last ordinary value, which stands in for strays


def find_fences(features: Floats) -> tuple[Fence, ...]:
    """A fence for each side of a column that has strays. Most data has none."""
    fences = []
    for column in range(features.shape[1]):
        distinct = _distinct(features[:, column])
        sparse = np.count_nonzero(features[:, column]) < len(features) / 2  # so 0 is ordinary
        for side in (1, -1):
            found = _wide_gap(side * distinct[::side])
            if found and not (sparse and found[0] < 0):
                fences.append(Fence(column, side, side * found[0], side * found[1]))
    return tuple(fences)


def flag_strays(features: Floats, fences: tuple[Fence, ...]) -> Floats:
    """The features with strays moved to the edge, and then a 0/1 column a fence that marks them.

    A model learns from the flag what such a value means, and the slope from the ordinary values.
    """
    flagged = np.empty((len(features), features.shape[1] + len(fences)))
    np.clip(features, -LARGEST, LARGEST, out=flagged[:, : features.shape[1]])
    for flag, (column, side, limit, edge) in enumerate(fences, features.shape[1]):
        flagged[:, flag] = stray = side * features[:, column] > side * limit
        flagged[stray, column] = edge
    return flagged


def _distinct(values: Floats) -> Floats:
    rising = np.sort(values).clip(-LARGEST, LARGEST)  # np.unique hashes, which is slower
    return rising[np.diff(rising, prepend=-np.inf) > 0]


def _wide_gap(distinct: Floats) -> tuple[float, float] | None:
    """The limit and the edge at the first wide gap in the upper half of rising values.

    Counting each value once spares a rare flag, and finds a code however many rows hold it. What
    lies past the gap must be a few values or a tight bunch: an honest long tail is neither.
    """
    at = np.arange(max(1, (len(distinct) - 1) // 2), len(distinct) - 1)
    edge, first_past = distinct[at], distinct[at + 1]
    limit = edge + GAP * (edge - distinct[at // 2])
    few = len(distinct) - 1 - at <= max(3, len(distinct) // 100)
    tight = first_past - edge > GAP * (distinct[-1] - first_past)
    wide = np.flatnonzero((first_past > limit) & (few | tight))
    return (float(limit[wide[0]]), float(edge[wide[0]])) if len(wide) else None


def within_slates(features: Floats, slates: Slates) -> Floats:
    """Each row less its slate's mean: all that a loss on differences of scores can see."""
    centred = np.empty(features.shape, order="F")
    for column, values in enumerate(features.T):
        gaps = values - slates.repeat(values[slates.starts[:-1]])
        gaps[np.abs(gaps) <= ROUNDING * np.abs(values)] = 0
        # A stray can hide among the slates' offsets, and stand out only in its own slate.
        sizes = _distinct(np.abs(gaps))
        if found := _wide_gap(np.r_[-sizes[:0:-1], sizes]):
            gaps = gaps.clip(-found[1], found[1])
        centred[:, column] = gaps - slates.repeat(slates.sum(gaps) / slates.sizes)
    return centred


def standardise(features: Floats) -> tuple[Floats, Floats, Floats]:
    """The features at mean 0 and spread 1, with each column's mean and spread."""
    standard = np.array(features, order="F")  # NumPy is quickest down long columns
    mean = standard.mean(axis=0)
    standard -= mean
    spread = np.sqrt(np.einsum("ij,ij->j", standard, standard) / len(standard))
    spread[(np.ptp(standard, axis=0) == 0) | (spread == 0)] = np.inf  # a constant gets no say
    standard /= spread
    return standard, mean, spread
