"""Features put on one scale, for the models that multiply them by weights."""

from typing import NamedTuple

import numpy as np

from ltrlab.core.arrays import Floats
from ltrlab.core.slates import Slates

ROUNDING = 1e-14  # a spread this small, beside the values' size, is rounding error
TAILS = (0.01, 0.99)  # the quantiles beyond which a value has no more say in the scale


def within_slates(features: Floats, slates: Slates) -> Floats:
    """Each row minus its slate's mean: all that a shift-invariant loss can see."""
    centred = np.empty(features.shape, order="F")
    for column, values in enumerate(features.T):
        gaps = values - slates.repeat(values[slates.starts[:-1]])
        gaps[np.abs(gaps) <= ROUNDING * np.abs(values)] = 0
        centred[:, column] = gaps - slates.repeat(slates.mean(gaps))
    return centred


def standardise(features: Floats) -> tuple[Floats, Floats, Floats]:
    """The features minus their centres and over their spreads, with those centres and spreads.

    Both are winsorised, so that a few outliers do not set the scale. No value itself is clipped.
    """
    standard = np.array(features, order="F")  # NumPy is quickest down long columns
    centre, spread = np.empty((2, standard.shape[1]))
    for at, values in enumerate(standard.T):
        low, high = np.quantile(values, TAILS, method="nearest")
        usual = values.clip(low, high) if low < high else values
        # A constant gets no say.
        centre[at], spread[at] = usual.mean(), (np.ptp(usual) and usual.std()) or np.inf
    standard -= centre
    standard /= spread
    return standard, centre, spread


class Fence(NamedTuple):
    """In a model stored by release 0.2.0: where a column's ordinary values end."""

    column: int
    side: int  # 1 above the ordinary values, −1 below
    limit: float  # a value beyond this one is an outlier
    edge: float  # the last ordinary value, which stands in for outliers


def apply_fences(features: Floats, fences: tuple[Fence, ...]) -> Floats:
    """The inputs that such a model was fitted to: outliers moved to the edge, and flagged."""
    inputs = np.c_[features, np.empty((len(features), len(fences)))] if fences else features
    for flag, (column, side, limit, edge) in enumerate(fences, features.shape[1]):
        inputs[:, flag] = outlier = side * features[:, column] > side * limit
        inputs[outlier, column] = edge
    return inputs
