"""Where a loss gets its random numbers, so that a seed repeats them on any thread or processor."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltrlab.core.arrays import Seed


def draw_seeds(n_rows: int, rng: Seed) -> NDArray[np.uint64]:
    """One seed a row. Drawing them slate by slate gives the same as drawing all at once."""
    return np.random.default_rng(rng).integers(2**64, size=n_rows, dtype=np.uint64)


def uniform(seed: Any, counter: Any) -> Any:
    """A number in (0, 1) from two unsigned integers, or arrays of them: SplitMix64's output.

    The kernels compile this very function, so delete their cache after editing it.
    """
    z = seed + counter * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    z = z ^ (z >> np.uint64(31))
    return (np.int64(z >> np.uint64(12)) + 0.5) * 2.0**-52
