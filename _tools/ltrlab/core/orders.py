"""Columns that number a slate's rows: positions, ranks and finishing places."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.slates import group

PLACES_GRADED = 4
FEWEST_TIES = 20  # that chance must predict, before their absence means anything
SMALL = 10  # times the longest slate: a rank among more rows than were kept


def is_order(values: Floats, slate: Ints) -> bool:
    """Whether few values are shared out within each slate, seldom giving two rows the same.

    Example:
        >>> slate, position = np.divmod(np.arange(200), 4)
        >>> [is_order(column, slate) for column in (1 / (1 + position), position // 2)]
        [True, False]
    """
    known = ~np.isnan(values)
    distinct, code = np.unique(values[known], return_inverse=True)
    sizes = np.bincount(slate[known], minlength=1)
    small_whole = (distinct % 1 == 0) & (np.abs(distinct) <= SMALL * sizes.max())
    if len(distinct) < 2 or (len(distinct) > 2 * sizes.max() and not small_whole.all()):
        return False
    ties = _pairs(np.unique(slate[known] * len(distinct) + code, return_counts=True)[1])
    by_chance = _pairs(sizes) * _pairs(np.bincount(code)) / _pairs(sizes.sum())
    return by_chance > FEWEST_TIES and ties < by_chance / 5


def _pairs(counts: Any) -> float:
    return float(np.sum(counts * (counts - 1.0)) / 2)


def grades_from_places(places: Floats, qid: NDArray[Any]) -> Floats:
    """Places 1 to 4 as grades 4 to 1, and later places as 0. Places may count from 0 instead.

    Example:
        >>> grades_from_places(np.array([2.0, 1, 7]), np.zeros(3)).tolist()
        [3.0, 4.0, 0.0]
    """
    slates = group(qid, len(places))
    zeros = slates.sum(slates.gather(places) == 0)
    # A 0 may also mark a row that did not finish, but then hardly one in every slate.
    if zeros.all() and np.median(zeros) == 1:
        places = places + 1
    if not 1 <= places.min() <= PLACES_GRADED:
        raise ValueError(
            f"best is 'lowest', but the lowest label is {places.min():g}; give the winner place 1, "
            "and a row with no place a number after the last"
        )
    return np.maximum(PLACES_GRADED + 1 - places, 0)
