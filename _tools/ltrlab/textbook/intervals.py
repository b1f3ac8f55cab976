"""Holding slates out, and how far a mean over them can be trusted."""

import numpy as np

from ltrlab.textbook.basics import Flags, Floats, Ints


def held_out(ids: Ints, share: float, rng: np.random.Generator) -> Flags:
    """Which rows to test on: all those of a random `share` of the ids."""
    shuffled = rng.permutation(np.unique(ids))
    return np.isin(ids, shuffled[: round(share * len(shuffled))])


def bootstrap_means(per_slate: Floats, rng: np.random.Generator, draws: int = 2000) -> Floats:
    """The mean, again and again, of as many slates drawn at random with replacement."""
    n = len(per_slate)
    return np.array([per_slate[rng.integers(n, size=n)].mean(axis=0) for _ in range(draws)])
