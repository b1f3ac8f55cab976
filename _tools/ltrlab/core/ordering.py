"""Sorting within slates: the step that every rank-aware loss starts from."""

import numpy as np

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.threads import in_parallel

FEW_ROWS = 1000  # so few are sorted by NumPy, and nothing need be compiled


def best_first(scores: Floats, starts: Ints) -> Ints:
    """The rows of each slate by descending score; tied rows keep their order."""
    n_slates = len(starts) - 1
    if len(scores) <= FEW_ROWS:
        slate = np.repeat(np.arange(n_slates), np.diff(starts))
        return np.lexsort((-scores, slate)).astype(np.int64)
    from ltrlab.core.sort_kernels import sort_slates

    order = np.empty(len(scores), np.int64)
    in_parallel(sort_slates, n_slates, scores, starts, order, nanoseconds=10 * len(scores))
    return order
