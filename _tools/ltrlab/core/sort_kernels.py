"""The compiled sort within slates."""

import numpy as np

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.team import Team, shared_out
from ltrlab.core.threads import inner_kernel, kernel

SHORT = 12  # up to here, setting up to compare in groups costs more than it saves
RUN = 160  # up to here, n² comparisons without branches beat merging
GROUP = 8  # comparisons made at once


@kernel
def sort_slates(
    team: Team, first: int, stop: int, scores: Floats, starts: Ints, order: Ints
) -> None:
    """Fill `order` with each slate's rows by descending score; tied rows keep their order."""
    if shared_out(team, first, stop):
        return
    keys, room = np.empty(RUN), np.empty(2 * RUN + starts[stop] - starts[first], np.int64)
    for slate in range(first, stop):
        start, end = starts[slate], starts[slate + 1]
        if end - start <= SHORT:
            _sort_short(scores, start, end, order)
            continue
        for run in range(start, end, RUN):
            _sort_run(scores, run, min(RUN, end - run), order, keys, room)
        width = np.int64(RUN)  # for a literal, Numba would compile the merge twice
        while width < end - start:
            _merge_runs(scores, order[start:end], width, room)
            width *= 2


@kernel(inline="always")
def _sort_short(scores: Floats, start: int, end: int, order: Ints) -> None:
    """An item goes after the items that beat it, and after the earlier ones that tie."""
    # Unsigned, as elsewhere in this file, so that Numba need not test for negative indices.
    rows = range(np.uint64(start), np.uint64(end))
    for i in rows:
        place = start
        for j in rows:
            place += (scores[j] > scores[i]) | ((scores[j] == scores[i]) & (j < i))
        order[np.uint64(place)] = i


@inner_kernel
def _sort_run(scores: Floats, start: int, n: int, order: Ints, keys: Floats, room: Ints) -> None:
    """The same, with a group of comparisons at a time."""
    beaten_by, taken = room, room[RUN:]
    groups = (n + GROUP - 1) // GROUP
    for i in range(groups * GROUP):
        keys[i] = scores[np.uint64(start + i)] if i < n else -np.inf
        beaten_by[i] = taken[i] = 0
    for group in range(groups):
        for i in range(groups * GROUP):
            beaten = 0
            for j in range(GROUP):
                beaten += keys[group * GROUP + j] > keys[i]
            beaten_by[i] += beaten
    for i in range(n):
        place = np.uint64(beaten_by[i])
        order[np.uint64(start + taken[place]) + place] = start + i
        taken[place] += 1


@inner_kernel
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
