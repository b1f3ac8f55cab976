"""DCG and its ideal for many short slates, with no sort: a row's rank is the rows that beat it.

`reached[r]` is the sum of the discounts down to rank r, which is 0 past rank `depth`. Indices are
unsigned so that Numba need not test for negative ones.
"""

import numpy as np

from ltrlab import textbook
from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.threads import kernel

GROUP = 8  # comparisons made at once
WHOLE_GAINS = textbook.gain(np.arange(32.0))

_gain = kernel(textbook.gain, inline="always")


@kernel
def fill_totals(
    first: int,
    stop: int,
    credit: Floats,
    exponential: bool,
    scores: Floats,
    starts: Ints,
    reached: Floats,
    depth: int,
    found: Floats,
    best: Floats,
) -> None:
    """Fill `found` with each slate's total in the scores' order, and `best` with its ideal.

    If `exponential`, `credit` holds labels, and only those that count are turned into gains.
    """
    room = len(reached) + GROUP
    rivals, keys, credits = np.empty(room), np.empty(room), np.empty(room)
    above, through = np.empty(room, np.int64), np.empty(room, np.int64)
    bits = credit.view(np.int64)
    for slate in range(first, stop):
        start, end = starts[slate], starts[slate + 1]
        floor = _floor(scores[start:end], depth, keys) if end - start >= 4 * depth else -np.inf
        n_rivals = n_keys = 0
        for row in range(np.uint64(start), np.uint64(end)):
            rivals[np.uint64(n_rivals)] = keys[np.uint64(n_keys)] = scores[row]
            credits[np.uint64(n_keys)] = credit[row]
            n_rivals += scores[row] >= floor
            n_keys += (scores[row] >= floor) & (credit[row] > 0)  # only these need a rank
        for spare in range(GROUP):
            rivals[np.uint64(n_rivals + spare)] = -np.inf
        _count_rivals(keys, n_keys, rivals, n_rivals, above, through)
        total = 0.0
        for i in range(n_keys):
            shared = reached[np.uint64(through[i])] - reached[np.uint64(above[i])]
            total += _worth(credits[i], exponential) * shared / (through[i] - above[i])
        found[slate], best[slate] = total, _ideal(bits[start:end], exponential, reached, depth)


@kernel(inline="always")
def _worth(credit: float, exponential: bool) -> float:
    if not exponential:
        return credit
    whole = np.uint64(min(credit, len(WHOLE_GAINS) - 1))
    return WHOLE_GAINS[whole] if whole == credit else _gain(credit)


@kernel(inline="always")
def _count_rivals(
    keys: Floats, n_keys: int, rivals: Floats, n_rivals: int, above: Ints, through: Ints
) -> None:
    """How many rivals beat each key, and how many beat or equal it."""
    padded = (n_keys + GROUP - 1) // GROUP * GROUP
    for group in range((n_rivals + GROUP - 1) // GROUP):
        for i in range(padded):
            beat, reach = above[i] * (group > 0), through[i] * (group > 0)
            for j in range(GROUP):
                beat += rivals[group * GROUP + j] > keys[i]
                reach += rivals[group * GROUP + j] >= keys[i]
            above[i], through[i] = beat, reach


@kernel(inline="always")
def _floor(scores: Floats, depth: int, tops: Floats) -> float:
    """A score that `depth` rows reach: the lowest top of that many piles."""
    for pile in range(depth):
        tops[pile] = scores[pile]
    for deal in range(1, len(scores) // depth):
        for pile in range(depth):
            score = scores[np.uint64(deal * depth + pile)]
            tops[pile] = score if score > tops[pile] else tops[pile]
    floor = np.inf
    for pile in range(depth):
        floor = tops[pile] if tops[pile] < floor else floor
    return floor


@kernel(inline="always")
def _ideal(bits: Ints, exponential: bool, reached: Floats, depth: int) -> float:
    """One pass a grade. As integers, credits keep their order and their maximum vectorises."""
    grade, above, total = 0, 0, 0.0
    for i in range(len(bits)):
        grade = max(grade, bits[i])
    while grade > 0 and above < depth:
        through, next_grade = above, 0
        for i in range(len(bits)):
            through += bits[i] == grade
            next_grade = max(next_grade, bits[i] if bits[i] < grade else 0)
        shared = reached[np.uint64(through)] - reached[np.uint64(above)]
        total += _worth(np.int64(grade).view(np.float64), exponential) * shared
        grade, above = next_grade, through
    return total
