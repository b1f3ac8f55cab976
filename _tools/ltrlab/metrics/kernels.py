"""DCG and its ideal for many short slates, with no sort: a row's rank is the rows that beat it."""

import numpy as np

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.threads import kernel


@kernel
def count_totals(
    first: int,
    stop: int,
    credit: Floats,
    scores: Floats,
    starts: Ints,
    reached: Floats,
    found: Floats,
    best: Floats,
) -> None:
    """Fill `found` and `best`. `reached[r]` is the sum of the discounts down to rank r."""
    credits, keys = np.empty(len(reached)), np.empty(len(reached))
    for slate in range(first, stop):
        own, n = scores[starts[slate] : starts[slate + 1]], 0
        for row in range(np.uint64(starts[slate]), np.uint64(starts[slate + 1])):
            credits[np.uint64(n)], keys[np.uint64(n)] = credit[row], scores[row]
            n += credit[row] > 0  # only these rows need a rank
        total = ideal = 0.0
        for i in range(n):
            total += credits[i] * _mean_discount(keys[i], own, len(own), reached)
            ideal += credits[i] * _mean_discount(credits[i], credits, n, reached)
        found[slate], best[slate] = total, ideal


@kernel(inline="always")
def _mean_discount(key: float, rivals: Floats, n: int, reached: Floats) -> float:
    """The mean discount of the ranks that `key` shares with its equals."""
    above = through = 0
    for j in range(n):
        above += rivals[j] > key
        through += rivals[j] >= key
    return (reached[np.uint64(through)] - reached[np.uint64(above)]) / (through - above)
