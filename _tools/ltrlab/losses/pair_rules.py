"""What the compiled pair loops are told of a loss and of its rows."""

from enum import IntEnum
from typing import NamedTuple

from ltrlab.core.arrays import Floats, Ints


class Weighting(IntEnum):
    """What a pair weighs: 1, a metric's change on swapping it, or as in LambdaLoss."""

    EQUAL, NDCG, AP, ERR, LAMBDALOSS = range(5)


class Rules(NamedTuple):
    """Which pairs count, by how much, and under which loss."""

    weighting: int
    shape: float = 1.0
    truncation: int = 0  # a pair needs an item among this many top ranks; 0 for no limit
    divide_by_gap: bool = False
    damp: bool = False
    hinge: bool = False
    mu: float = 0.0  # of NDCG-Loss2++; 0 for NDCG-Loss2 alone


class Graded(NamedTuple):
    """The slates that hold a pair, with their items from the highest gain to the lowest.

    The items that one should outscore then lie together, and equal labels are never visited.
    """

    starts: Ints
    stops: Ints
    item_of_row: Ints  # counted from the slate's start, as is `first_worse`
    first_worse: Ints
    gain: Floats
    weight: Floats  # the row's, over the best that the metric can be
    discount: Floats  # by rank
