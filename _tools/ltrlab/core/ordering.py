"""Sorting within slates: the step that every rank-aware loss starts from."""

import numpy as np

from ltrlab.core.arrays import Floats, Ints

FEW_ROWS = 1000  # so few are sorted by NumPy, and nothing need be compiled


def best_first(scores: Floats, starts: Ints) -> Ints:
    """The rows of each slate by descending score; tied rows keep their order."""
    n_slates = len(starts) - 1
    if len(scores) <= FEW_ROWS:
        slate = np.repeat(np.arange(n_slates), np.diff(starts))
        return np.lexsort((-scores, slate)).astype(np.int64)
    from ltrlab.core.sort_kernels import sort_slates
    from ltrlab.core.team import team_for

    order = np.empty(len(scores), np.int64)
    sort_slates(team_for(10 * len(scores)), 0, n_slates, scores, starts, order)
    return order
