"""How far a mean over slates can be trusted."""

import numpy as np

from ltrlab.textbook.basics import Floats


def bootstrap_means(per_slate: Floats, rng: np.random.Generator, draws: int = 2000) -> Floats:
    """The mean, again and again, of as many slates drawn at random with replacement."""
    n = len(per_slate)
    return np.array([per_slate[rng.integers(n, size=n)].mean(axis=0) for _ in range(draws)])
