"""How sure can we be of a mean over slates?"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from ltrlab.core.arrays import Seed

FEWEST_SLATES = 6  # five wins out of five happen by luck, one way or the other, once in 16


class Interval(NamedTuple):
    """A mean and its 95% interval. Formats as "+0.012 [+0.003, +0.021]"."""

    mean: float
    low: float
    high: float

    @property
    def is_tie(self) -> bool:
        """True unless the whole interval lies on one side of zero."""
        return not (self.low > 0 or self.high < 0)

    def __format__(self, spec: str) -> str:
        spec = spec or "+z.3f"
        return f"{self.mean:{spec}} [{self.low:{spec}}, {self.high:{spec}}]".replace("-", "−")


def mean_interval(per_slate: ArrayLike, random_state: Seed = 0) -> Interval:
    """The mean of one value a slate, with a 95% bootstrap interval.

    The interval is widened to Student's on any side where that reaches further.

    Pass two rankers' per-slate differences for a paired interval. NaN marks a slate that the metric
    skipped, and is left out. With fewer than six slates the bounds are NaN.

    Example:
        >>> mean_interval([0.1, 0.3, 0.2, 0.2, 0.1, 0.3]).is_tie
        False
    """
    values = np.asarray(per_slate, dtype=float)
    if values.ndim != 1 or np.isnan(values).all() or np.isinf(values).any():
        raise ValueError("per_slate must hold one finite number a slate, or NaN for a skipped one")
    values = np.sort(values[~np.isnan(values)])  # so that the slates' order moves nothing
    n = len(values)
    if n < FEWEST_SLATES:
        return Interval(float(values.mean()), np.nan, np.nan)
    mean, t = float(values.mean()), stats.t.ppf(0.975, n - 1)
    # Plain percentiles are too narrow on few slates; this is Hesterberg's (2015) expansion.
    level = 2 * stats.norm.cdf(np.sqrt(n / (n - 1)) * t) - 1
    bounds = stats.bootstrap(
        (values,), np.mean, n_resamples=2000, batch=max(1, 2_000_000 // n),
        confidence_level=level, method="percentile", rng=random_state,
    ).confidence_interval  # fmt: skip
    # Where two rankers differ on a few slates only, the bootstrap alone covers about 91%.
    margin = t * values.std(ddof=1) / np.sqrt(n)
    low, high = min(bounds.low, mean - margin), max(bounds.high, mean + margin)
    return Interval(mean, float(low), float(high))
