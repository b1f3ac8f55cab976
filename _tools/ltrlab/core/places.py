"""Labels that are finishing places, where 1 is the best, and not grades."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltrlab.core.arrays import Floats
from ltrlab.core.slates import group

_FEWEST_RACES = 3  # a slate or two of grades may count 1, 2, 3 by chance
PLACES_GRADED = 4
PLACES_NOTE = (
    "the labels look like finishing places, but a higher label counts as better; set the best "
    "option to lowest if 1 is the winner, or else to highest"
)


def looks_like_places(labels: Floats, qid: NDArray[Any]) -> bool:
    """Whether the labels count 1, 2, 3, … in most slates, but for dead heats and unplaced rows.

    Grades such as stars repeat within a slate, and often lack a 1.

    Example:
        >>> qid = np.arange(3).repeat(4)
        >>> [looks_like_places(np.tile(y, 3), qid) for y in ([2, 1, 2, 4], [5, 4, 5, 1])]
        [True, False]
    """
    if not 2 * np.count_nonzero(labels >= 1) > len(labels):
        return False
    slates = group(qid, len(labels))
    sizes, gathered = slates.sizes, slates.gather(labels)
    rising = gathered[np.lexsort((gathered, slates.repeat(np.arange(len(slates)))))]
    is_new = (slates.ranks == 1) | (rising != np.roll(rising, 1))
    distinct, lowest, highest = (
        slates.sum(is_new),
        rising[slates.starts[:-1]],
        rising[slates.starts[1:] - 1],
    )
    in_place = is_new & (rising == slates.ranks)
    with_dead_heats = (slates.sum(in_place) == distinct) | (
        (highest <= sizes) & (4 * distinct >= 3 * sizes)
    )
    with_podium = slates.sum(in_place & (rising <= 3)) == 3
    is_race = (with_dead_heats | with_podium) & (lowest >= 1) & (lowest < 2)
    is_race &= distinct >= np.clip(sizes, 2, 3)
    return bool(is_race.sum() >= _FEWEST_RACES and is_race[sizes > 1].mean() > 2 / 3)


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
