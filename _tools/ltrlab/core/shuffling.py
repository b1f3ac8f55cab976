"""A random order of slates and rows that depends on what they hold, not on how they arrived.

Models train in this order. A file sorted by label then gives nothing away, and renaming the
slates or reordering the rows leaves the fitted model exactly as it was. (Rows that differ in their
weight alone keep the order that they came in.)
"""

import numpy as np
from numpy.typing import NDArray

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.slates import Slates, unsort
from ltrlab.core.threads import in_parallel, inner_kernel, kernel

Hashes = NDArray[np.uint64]
ODD = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio, the usual hash multiplier


@inner_kernel
def _mix(state: np.uint64, value: float) -> np.uint64:
    # Single precision hides last-bit noise; adding zero makes −0 and 0 one value.
    bits = np.float32(np.inf if np.isnan(value) else value + 0.0).view(np.uint32)
    state = (state ^ np.uint64(bits)) * ODD
    return state ^ (state >> np.uint64(32))


@kernel
def _hash_rows(
    first: int, stop: int, features: Floats, labels: Floats, salt: np.uint64, hashes: Hashes
) -> None:
    for row in range(first, stop):
        state = _mix(salt, labels[row])
        for column in range(features.shape[1]):
            state = _mix(state, features[row, column])
        hashes[row] = _mix(state, 0.0)


def shuffle(
    features: Floats, labels: Floats, slates: Slates, rng: np.random.Generator
) -> tuple[Ints, Slates]:
    """The caller's rows in the shuffled order, and the slates as they lie in that order."""
    hashes = np.empty(len(labels), np.uint64)
    salt = rng.integers(2**64, dtype=np.uint64)
    in_parallel(_hash_rows, len(labels), features, labels, salt, hashes, nanoseconds=features.size)
    hashes = slates.gather(hashes)
    slate_hashes = slates.sum(hashes)
    slate_order = np.argsort(slate_hashes, kind="stable")
    place = unsort(np.arange(len(slates), dtype=np.uint64), slate_order)
    within = (hashes ^ slates.repeat(slate_hashes)) * ODD >> np.uint64(28)
    order = np.argsort(slates.repeat(place) << np.uint64(36) | within, kind="stable")
    shuffled = Slates(slates.ids[slate_order], np.r_[0, slates.sizes[slate_order].cumsum()])
    return slates.gather(np.arange(len(labels)))[order], shuffled
