"""How large a file the readers accept.

Features are held dense, at 8 bytes a value. The largest public sets fit: MSLR-WEB30K is 3.8 million
rows × 136 features, Yahoo 0.7 million × 700, and Istella 10 million × 220.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ltrlab.core.arrays import Floats

MAX_FEATURES = 100_000  # the highest index of a LETOR file, and the most columns of a table
MAX_VALUES = 4_000_000_000  # rows × features
MAX_LINES = 50_000_000
MAX_LINE_LENGTH = 10_000_000
MAX_JSON_BYTES = 500_000_000
_VALUES_MOVED_AT_ONCE = 100_000


def allocate_features(path: Path, n_rows: int, n_features: int) -> Floats:
    """A matrix of zeros for a file's features, unless it is past the limit or the memory."""
    if n_rows * n_features > MAX_VALUES:
        problem = f"is past the limit of {MAX_VALUES:,} values"
    else:
        try:
            return np.zeros((n_rows, n_features))
        except MemoryError:
            problem = f"need {8 * n_rows * n_features / 1e9:.1f} GB, more memory than there is"
    size = f"{n_rows:,} rows × {n_features:,} features"
    raise ValueError(f"{path}: {size} {problem}; use fewer slates or fewer features")


def keep_columns(matrix: Floats, kept: Sequence[int]) -> Floats:
    """`matrix[:, kept]`, written over the matrix so that it is never held twice."""
    packed = matrix.reshape(-1)[: len(matrix) * len(kept)].reshape(len(matrix), len(kept))
    step = _VALUES_MOVED_AT_ONCE // (len(kept) + 1) + 1
    for start in range(0, len(matrix), step):
        packed[start : start + step] = matrix[start : start + step].take(kept, axis=1)
    return packed
