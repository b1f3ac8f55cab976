"""A fitted regression tree."""

from typing import NamedTuple

from ltrlab.core.arrays import Floats, Ints


class Tree(NamedTuple):
    """A row goes to `left[node]`, or one node further if its feature exceeds the threshold.

    A leaf is its own left child, with an infinite threshold.
    """

    feature: Ints
    threshold: Floats
    left: Ints
    gain: Floats
    depth: Ints
    value: Floats
