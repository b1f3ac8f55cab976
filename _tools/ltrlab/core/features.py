"""Features, in whatever form they come, as one matrix."""

from typing import Any

import numpy as np

from ltrlab.core.arrays import Floats


def feature_matrix(features: Any) -> Floats:
    """An array, a frame or a list of rows, as one matrix of floats."""
    if hasattr(features, "toarray"):
        raise ValueError("features is a sparse matrix; pass features.toarray()")
    if hasattr(features, "iloc") and features.ndim == 2:
        from pandas.api.types import is_numeric_dtype

        for name, kind in features.infer_objects().dtypes.items():
            if not is_numeric_dtype(kind):
                raise ValueError(f"feature {name!r} holds {kind}; encode it as numbers, or drop it")
        features = features.to_numpy(float, na_value=np.nan)
    matrix = np.asarray(features, float)
    if matrix.ndim != 2 or matrix.shape[1] == 0:
        raise ValueError(
            f"features has shape {matrix.shape}; give one row an item and one column a feature"
        )
    return matrix
