"""Sorting within slates: the step that every metric and rank-aware loss starts from."""

import numpy as np
from numba import get_num_threads, njit, prange

from ltrlab.core.arrays import Floats, Ints

SHORT = 12  # up to here, setting up to compare in groups costs more than it saves
RUN = 160  # up to here, n² comparisons without branches beat merging
GROUP = 8  # comparisons made at once


def best_first(scores: Floats, starts: Ints) -> Ints:
    """The rows of each slate by descending score; tied rows keep their order."""
    return leaders(scores, starts, len(scores))[0]


def leaders(
    scores: Floats, starts: Ints, depth: int, *, whole_ties: bool = False
) -> tuple[Ints, Ints]:
    """The first `depth` places of `best_first`, and where each slate begins among them.

    With `whole_ties`, rows that tie with a slate's last leader come too.
    """
    sizes = starts[1:] - starts[:-1]
    longest, threads = int(sizes.max()), get_num_threads()
    order = np.empty(len(scores), np.int64)
    room = longest + 4 * GROUP  # also keeps two threads off one cache line
    keys, spare = np.empty((threads, room)), np.empty((threads, 3, room), np.int64)
    _sort_slates(scores, starts, int(depth), whole_ties, order, sizes, keys, spare)
    if depth >= longest:
        return order, starts
    kept = np.concatenate([[0], sizes.cumsum()])
    return order[np.arange(kept[-1]) + np.repeat(starts[:-1] - kept[:-1], sizes)], kept


@njit(cache=True, parallel=True, error_model="numpy")
def _sort_slates(
    scores: Floats,
    starts: Ints,
    depth: int,
    whole_ties: bool,
    order: Ints,
    sizes: Ints,
    keys: Floats,
    spare: Ints,
) -> None:
    """Write each slate's leaders at its start in `order`, and their number in `sizes`."""
    threads = len(keys)
    for thread in prange(threads):
        t = np.int64(thread)
        room = keys[t], spare[t, 0], spare[t, 1], spare[t, 2]
        for slate in range(len(sizes) * t // threads, len(sizes) * (t + 1) // threads):
            start, stop = starts[slate], starts[slate + 1]
            if stop - start <= min(SHORT, depth):
                _sort_short(scores, start, stop, order)
            else:
                own = order[start:]
                sizes[slate] = _sort_slate(scores, start, stop, depth, whole_ties, own, room)


@njit(cache=True, inline="always")
def _sort_short(scores: Floats, start: int, stop: int, order: Ints) -> None:
    """An item goes after the items that beat it, and after the earlier ones that tie."""
    for i in _span(start, stop):
        place = start
        for j in _span(start, stop):
            place += (scores[j] > scores[i]) | ((scores[j] == scores[i]) & (j < i))
        order[np.uint64(place)] = i


@njit(cache=True)
def _sort_slate(
    scores: Floats,
    start: int,
    stop: int,
    depth: int,
    whole_ties: bool,
    order: Ints,
    room: tuple[Floats, Ints, Ints, Ints],
) -> int:
    keys, rows, beaten_by, taken = room
    floor = _floor(scores[start:stop], depth, keys) if stop - start > depth else -np.inf
    count = 0
    for row in _span(start, stop):
        rows[np.uint64(count)] = row
        count += scores[row] > floor
    for first in range(0, count, RUN):
        run = rows[first : min(first + RUN, count)]
        _sort_by_counting(scores, run, order[first:], keys, beaten_by, taken)
    width = int(np.int64(RUN))  # for a literal, Numba would compile the merge twice
    while width < count:
        _merge_runs(scores, order[:count], width, rows)
        width *= 2
    if count < min(depth, stop - start):  # the last places go to rows that lie on the floor
        for row in _span(start, stop):
            if scores[row] == floor:
                order[count], count = row, count + 1
                if count == depth and not whole_ties:
                    break
    kept = min(depth, count)
    while whole_ties and kept < count and scores[order[kept]] == scores[order[kept - 1]]:
        kept += 1
    return kept


@njit(cache=True, error_model="numpy")
def _floor(scores: Floats, depth: int, best: Floats) -> float:
    """A score that `depth` items reach: deal the items into as many piles, and take each top."""
    for pile in range(depth):
        best[pile] = scores[pile]
    for deal in range(1, len(scores) // depth):
        for pile in _span(0, depth):
            score = scores[np.uint64(deal * depth) + pile]
            best[pile] = score if score > best[pile] else best[pile]
    floor = np.inf
    for pile in range(depth):
        floor = best[pile] if best[pile] < floor else floor
    return floor


@njit(cache=True)
def _sort_by_counting(
    scores: Floats, rows: Ints, order: Ints, keys: Floats, beaten_by: Ints, taken: Ints
) -> None:
    """An item's place is the number of items that beat it, plus the earlier ones that tie."""
    groups = (len(rows) + GROUP - 1) // GROUP
    for i in range(groups * GROUP):
        keys[i], beaten_by[i], taken[i] = -np.inf, 0, 0
    for i in range(len(rows)):
        keys[i] = scores[np.uint64(rows[i])]
    for group in range(groups):
        for i in range(groups * GROUP):
            beaten = 0
            for j in range(GROUP):
                beaten += keys[group * GROUP + j] > keys[i]
            beaten_by[i] += beaten
    for i in range(len(rows)):
        place = np.uint64(beaten_by[i])
        order[place + np.uint64(taken[place])] = rows[i]
        taken[place] += 1


@njit(cache=True)
def _merge_runs(scores: Floats, order: Ints, width: int, old: Ints) -> None:
    """Merge each sorted run of `width` rows with the next."""
    for place in range(len(order)):
        old[place] = order[place]
    for first in range(0, len(order) - width, 2 * width):
        middle, stop = first + width, min(first + 2 * width, len(order))
        a, b = first, middle
        while a < middle and b < stop:
            row_a, row_b = old[np.uint64(a)], old[np.uint64(b)]
            b_wins = scores[np.uint64(row_b)] > scores[np.uint64(row_a)]
            # Without a branch: a losing row_b lands one place on, where it is overwritten.
            to = np.uint64(a + b - middle)
            order[to], order[to + np.uint64(not b_wins)] = row_a, row_b
            a, b = a + 1 - b_wins, b + b_wins
        for rest in range(a, middle):  # what is left of the second run is already in place
            order[rest + stop - middle] = old[rest]


@njit(cache=True, inline="always")
def _span(start: int, stop: int) -> range:
    """Unsigned, as elsewhere in this file, so that Numba need not test for negative indices."""
    return range(np.uint64(start), np.uint64(stop))


@njit(cache=True)
def running_sum(values: Floats, starts: Ints) -> Floats:
    """A cumulative sum that starts afresh with each slate."""
    sums = values.copy()
    for slate in range(len(starts) - 1):
        for row in range(starts[slate] + 1, starts[slate + 1]):
            sums[row] += sums[row - 1]
    return sums
