"""What the losses' kernels share. Their cache misses an edit here, so delete it after one."""

from typing import Any

import numpy as np

from ltrlab.core.threads import lean_kernel

FAINT = 1e-100  # odds below this are too near underflow to divide by

helper = lean_kernel(forceinline=True)
index: Any = np.uint64  # unsigned, so that Numba need not test for a negative one


@helper
def shares(odds_i: float, odds_j: float, margin: float) -> tuple[float, float]:
    """σ(Δ) and σ(−Δ) from the odds e^s, at one exponential an item rather than one a pair."""
    if odds_i + odds_j < FAINT:
        odds_i, odds_j = 1.0, np.exp(-margin if margin > -400 else 400.0)
    return plain_shares(odds_i, odds_j)


@helper
def plain_shares(odds_i: float, odds_j: float) -> tuple[float, float]:
    """The same, for odds that are known not to be faint."""
    per_odds = 1 / (odds_i + odds_j)
    return odds_i * per_odds, odds_j * per_odds
