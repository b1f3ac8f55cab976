"""The loops behind the metrics. Each walks down ranked slates one block of tied scores at a time,
and gives the metric's exact mean over all the orders that the ties allow.
"""

import numpy as np
from numba import njit, prange

from ltrlab.core.arrays import Floats, Ints

MOST_GRADES = 16  # in a slate; past this, sorting finds the ideal order sooner


@njit(cache=True, inline="always")
def block_end(scores: Floats, first: int, stop: int) -> int:
    """One past the last place whose score ties with the one at `first`."""
    end = first + 1
    while end < stop and scores[end] == scores[first]:
        end += 1
    return end


@njit(cache=True, error_model="numpy", forceinline=True)
def slate_dcg(gains: Floats, scores: Floats, discounts: Floats) -> float:
    """Σ gain × discount down one ranked slate. Tied items share their gains equally."""
    total, gain, discount, tied = 0.0, 0.0, 0.0, 0
    for place in range(len(gains)):
        gain, tied = gain + gains[place], tied + 1
        discount += discounts[place] if place < len(discounts) else 0.0
        if place + 1 == len(gains) or scores[place + 1] != scores[place]:
            total += gain / tied * discount
            gain, discount, tied = 0.0, 0.0, 0
    return total


@njit(cache=True, error_model="numpy")
def dcg_by_slate(gains: Floats, scores: Floats, starts: Ints, discounts: Floats) -> Floats:
    totals = np.empty(len(starts) - 1)
    for slate in range(len(totals)):
        start, stop = starts[slate], starts[slate + 1]
        totals[slate] = slate_dcg(gains[start:stop], scores[start:stop], discounts)
    return totals


@njit(cache=True, parallel=True)
def fill_ideal_dcg(bits: Ints, starts: Ints, discounts: Floats, out: Floats) -> None:
    """The ideal DCG with no sort, by one pass a grade; NaN for a slate with too many grades.

    `bits` views the gains as integers, which keep their order and whose maximum vectorises.
    """
    for slate in prange(len(out)):
        own = bits[starts[slate] : starts[slate + 1]]
        grade, passes, place, total = 0, 0, 0, 0.0
        for i in range(len(own)):
            grade = max(grade, own[i])
        while grade > 0 and place < len(discounts) and passes < MOST_GRADES:
            count, next_grade = 0, 0
            for i in range(len(own)):
                count += own[i] == grade
                next_grade = max(next_grade, own[i] if own[i] < grade else 0)
            for rank in range(place, min(place + count, len(discounts))):
                total += np.int64(grade).view(np.float64) * discounts[rank]
            grade, passes, place = next_grade, passes + 1, place + count
        out[slate] = total if passes < MOST_GRADES else np.nan


@njit(cache=True)
def right_pairs_by_slate(relevant: Floats, scores: Floats, starts: Ints) -> Floats:
    """How many pairs have the relevant item above the irrelevant one; a tie counts a half."""
    totals = np.zeros(len(starts) - 1)
    for slate in range(len(totals)):
        first, hits_above = starts[slate], 0.0
        while first < starts[slate + 1]:
            end = block_end(scores, first, starts[slate + 1])
            hits = relevant[first:end].sum()
            totals[slate] += (end - first - hits) * (hits_above + hits / 2)
            first, hits_above = end, hits_above + hits
    return totals


@njit(cache=True)
def precisions_by_slate(relevant: Floats, scores: Floats, starts: Ints, depth: int) -> Floats:
    """Σ precision at each hit (ties as in McSherry and Najork, 2008)."""
    totals = np.zeros(len(starts) - 1)
    for slate in range(len(totals)):
        start, stop = starts[slate], starts[slate + 1]
        first, hits_above = start, 0.0
        while first < min(stop, start + depth):
            end = block_end(scores, first, stop)
            size, hits = end - first, relevant[first:end].sum()
            other_hit = (hits - 1) / max(size - 1, 1)
            for place in range(first, min(end, start + depth)):
                hits_so_far = hits_above + (place - first) * other_hit + 1
                totals[slate] += hits / size * hits_so_far / (place - start + 1)
            first, hits_above = end, hits_above + hits
    return totals


@njit(cache=True)
def _still_looking(chances: Floats, depth: int) -> Floats:
    """For t = 0 … depth, the chance that t tied items drawn at random all fail to satisfy."""
    looking = np.ones(depth + 1)
    pool = (chances == 0).sum()
    for chance in chances[chances > 0]:
        pool += 1
        for t in range(min(pool, depth), 0, -1):
            drawn = t / pool
            looking[t] = (1 - drawn) * looking[t] + drawn * (1 - chance) * looking[t - 1]
    return looking


@njit(cache=True)
def cascade_by_slate(chances: Floats, scores: Floats, starts: Ints, discounts: Floats) -> Floats:
    """Σ discount × the chance that a user reading downwards is first satisfied at that rank."""
    totals = np.zeros(len(starts) - 1)
    for slate in range(len(totals)):
        start, stop = starts[slate], starts[slate + 1]
        first, arrives, last = start, 1.0, min(stop, start + len(discounts))
        while first < last and arrives > 1e-17:
            end = block_end(scores, first, stop)
            mean_chance = chances[first:end].mean()
            if mean_chance > 0:
                # Fewer than e⁻⁴⁰ of users read deeper, and stopping keeps a huge tie affordable.
                depth = int(min(min(end, last) - first, 40 / mean_chance))
                looking = _still_looking(chances[first:end], depth)
                for t in range(depth):
                    stops_here = arrives * (looking[t] - looking[t + 1])
                    totals[slate] += stops_here * discounts[first - start + t]
                arrives *= looking[depth]
            first = end
    return totals
