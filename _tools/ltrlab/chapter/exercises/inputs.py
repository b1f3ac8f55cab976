"""Kinds of random input for the exercises, short enough to work by hand."""

from collections.abc import Callable
from itertools import pairwise
from random import Random
from typing import Any

Input = Callable[[Random, int], Any]  # draws one argument, for a case of n items


def number(low: float, high: float, decimals: int = 1) -> Input:
    return lambda rng, n: round(rng.uniform(low, high), decimals) + 0.0  # never −0.0


def one_of(*values: Any) -> Input:
    return lambda rng, n: rng.choice(values)


def place(first: int, past_n: int = 0) -> Input:
    """A whole number from `first` to n + `past_n`."""
    return lambda rng, n: rng.randint(first, n + past_n)


def each(kind: Input) -> Input:
    return lambda rng, n: [kind(rng, n) for _ in range(n)]


def grades(rng: Random, n: int) -> list[int]:
    """At least one is above 0, so that NDCG is defined."""
    return rng.sample([rng.randint(1, 4), *rng.choices([0, 0, 1, 2, 3], k=n - 1)], n)


def untied_scores(rng: Random, n: int) -> list[float]:
    """For exercises that do not say how to break a tie."""
    return [tenths / 10 for tenths in rng.sample(range(-30, 31), n)]


def shares(rng: Random, n: int) -> list[float]:
    """Numbers above 0 that add up to 1."""
    return [(b - a) / 20 for a, b in pairwise([0, *sorted(rng.sample(range(1, 20), n - 1)), 20])]


score, chance, click = number(-3, 3), number(0.01, 0.99, 2), one_of(0, 1)
