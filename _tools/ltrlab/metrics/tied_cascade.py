"""Where a user who reads downwards stops, among tied rows in a random order."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.threads import kernel

MANY_STEPS = 100_000  # below this, Python runs the loop sooner than Numba could load it


def stops_in_ties(chances: Floats, sizes: Ints, depth: int) -> Floats:
    """For each place of each block, the chance that the block first satisfies the user there."""
    starts = np.append(0, sizes.cumsum())
    totals, hits = (np.add.reduceat(column, starts[:-1]) for column in (chances, np.sign(chances)))
    # Fewer than e⁻⁴⁰ of users read deeper, and stopping keeps a huge tie affordable.
    depths = np.minimum(np.minimum(sizes, depth), 40 * sizes / totals.clip(1e-9)).astype(np.int64)
    stops, looking = np.zeros(len(chances)), np.empty(depths.max() + 1)
    fill = _compiled() if len(chances) + np.sum(hits * depths) > MANY_STEPS else _fill_stops
    fill(chances, starts, (sizes - hits).astype(np.int64), depths, looking, stops)
    return stops


def _fill_stops(
    chances: Floats, starts: Ints, misses: Ints, depths: Ints, looking: Floats, stops: Floats
) -> None:
    """`looking[t]` is the chance that t rows drawn from the pool all fail. Rows join one by one."""
    for block in range(len(depths)):
        pool, depth = misses[block], depths[block]
        for t in range(depth + 1):
            looking[t] = 1
        for row in range(starts[block], starts[block + 1]):
            if chances[row] > 0:
                pool += 1
                for t in range(min(pool, depth), 0, -1):
                    drawn, fails = t / pool, (1 - chances[row]) * looking[t - 1]
                    looking[t] = (1 - drawn) * looking[t] + drawn * fails
        for t in range(depth):
            stops[starts[block] + t] = looking[t] - looking[t + 1]


@cache
def _compiled() -> Callable[..., None]:
    return kernel(_fill_stops)
