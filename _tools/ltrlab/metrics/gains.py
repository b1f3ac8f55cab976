"""What a grade is worth and what a rank is worth."""

import numpy as np
from numpy.typing import ArrayLike

from ltrlab import textbook
from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.checks import check_at_most
from ltrlab.core.options import check_choice, check_count

GAINS = ("exponential", "linear")
LARGEST_EXPONENT = 900  # leaves room to add up 2^y over any slate


def discount(ranks: ArrayLike) -> Floats:
    """D(r) = 1 / log₂(1 + r), for ranks counted from 1.

    Example:
        >>> discount([1, 3]).tolist()
        [1.0, 0.5]
    """
    return textbook.discount(np.asarray(ranks, dtype=float))


def discounts(ranks: Ints, kind: str) -> Floats:
    """The standard discounts, or LETOR's, which start one rank later."""
    check_choice("discount", kind, ("standard", "letor"))
    return discount(ranks if kind == "standard" else np.maximum(ranks - 1, 1))


def gains(labels: Floats, gain: str = "exponential") -> Floats:
    """G = 2^y − 1, or y itself."""
    check_gain(labels, gain)
    return labels if gain == "linear" else textbook.gain(labels)


def check_gain(labels: Floats, gain: str) -> None:
    check_choice("gain", gain, GAINS)
    if gain == "exponential":
        check_at_most(labels, LARGEST_EXPONENT, "the gain 2^y − 1 would overflow; use linear gain")


def satisfaction(labels: Floats, max_grade: int | None) -> Floats:
    """The chance (2^y − 1) / 2^max_grade that an item satisfies; with no `max_grade`, y itself."""
    if max_grade is None:
        check_at_most(labels, 1, "they are read as probabilities; pass max_grade to map grades")
        return labels
    check_count("max_grade", max_grade, most=50)
    check_at_most(labels, max_grade, "set max_grade to the top of your scale")
    return textbook.satisfaction(labels, max_grade)
