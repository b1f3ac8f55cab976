"""How large a file the readers accept.

Features are held dense, at 8 bytes a value. The largest public sets fit: MSLR-WEB30K is 3.8 million
rows × 136 features, Yahoo 0.7 million × 700, and Istella 10 million × 220.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

MAX_FEATURES = 100_000
"""The highest feature index of a LETOR file, and the most columns of a table."""

MAX_VALUES = 4_000_000_000
"""The most rows × features."""

MAX_LINE_LENGTH = 10_000_000
"""The most characters on one line."""


def check_size(path: Path, n_rows: int, n_features: int) -> None:
    """Refuse a file that has reached more than `MAX_VALUES` values."""
    if n_rows * n_features > MAX_VALUES:
        raise ValueError(
            f"{path}: {n_rows:,} rows × {n_features:,} features is past the limit of "
            f"{MAX_VALUES:,} values; use fewer slates or fewer features"
        )


def allocate_features(path: Path, n_rows: int, n_features: int) -> NDArray[np.float64]:
    """A matrix of zeros for a file's features, or an error if memory cannot hold it."""
    try:
        return np.zeros((n_rows, n_features))
    except MemoryError:
        raise ValueError(
            f"{path}: {n_rows:,} rows × {n_features:,} features need "
            f"{8 * n_rows * n_features / 1e9:.1f} GB, more memory than there is; "
            "use fewer slates or fewer features"
        ) from None
