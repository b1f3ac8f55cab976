"""Names for the array types that the library passes around."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Ids = ArrayLike | Sequence[Hashable]
Seed = int | np.random.Generator | None
