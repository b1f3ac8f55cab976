"""Clicks. Arrays run in the order shown; where they have rows, each row is one request."""

import numpy as np

from ltrlab.textbook.basics import Flags, Floats, Ints, discount, ranks


def position_based_clicks(gamma: Floats, theta: Floats, rng: np.random.Generator) -> Floats:
    """P(click) = θ × γ: the user examines the position, and then likes what is there."""
    return (rng.random(gamma.shape) < theta * gamma).astype(float)


def cascade_clicks(gamma: Floats, rng: np.random.Generator) -> Floats:
    """The user reads downwards, clicks the first item that attracts, and leaves."""
    attracted = rng.random(gamma.shape) < gamma
    return (attracted & (attracted.cumsum(axis=-1) == 1)).astype(float)


def examination_from_shuffles(clicks: Floats) -> Floats:
    """θ, with θ₁ = 1. On shuffled pages each position holds equally good items, on average."""
    rates = clicks.mean(axis=0)
    return rates / rates[0]


def ips_clicks(clicks: Floats, theta: Floats, clip: float = np.inf) -> Floats:
    """Each click counted 1 / θ times, but at most `clip`. Unclipped, its mean is γ."""
    return clicks * np.minimum(1 / theta, clip)


def ips_dcg(clicks: Floats, theta: Floats, scores: Floats, clip: float = np.inf) -> float:
    """Σ D(new rank) / θ(position) over one request's clicks (Joachims and others, 2017)."""
    return np.sum(ips_clicks(clicks, theta, clip) * discount(ranks(scores)))


def team_draft(a: Ints, b: Ints, rng: np.random.Generator) -> tuple[Ints, Flags]:
    """One page from two orders of the same items, and whether A picked each (Radlinski, 2008)."""
    page: list[int] = []
    from_a: list[bool] = []
    while len(page) < len(a):
        # A coin decides who picks first in each round of two.
        a_picks = not from_a[-1] if len(page) % 2 else bool(rng.random() < 0.5)
        page.append(next(item for item in (a if a_picks else b) if item not in page))
        from_a.append(a_picks)
    return np.array(page), np.array(from_a)
