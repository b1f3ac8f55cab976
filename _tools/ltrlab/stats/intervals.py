"""How sure can we be of a mean over slates, and of several means at once?"""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ltrlab.core.arrays import Floats, Ids, Seed
from ltrlab.core.checks import check_ids, check_weights
from ltrlab.core.options import check_number

Name = TypeVar("Name", bound=Hashable)

LEVEL = 0.95
RESAMPLES = 2000
MOST_UNITS = 1000  # that are resampled. More slates are pooled at random into this many


class Interval(NamedTuple):
    """A mean and its 95% interval, from `low` to `high`.

    Example:
        >>> f"{Interval(0.012, 0.003, 0.021)}"
        '+0.012 [+0.003, +0.021]'
    """

    mean: float
    low: float
    high: float

    @property
    def is_tie(self) -> bool:
        """True unless the whole interval lies on one side of zero."""
        return not (self.low > 0 or self.high < 0)

    def __format__(self, spec: str) -> str:
        if not spec:  # with decimals enough to show on which side of zero each bound lies
            bounds = list(filter(None, (self.low, self.high)))
            places = next((n for n in (3, 4) if all(round(bound, n) for bound in bounds)), 5)
            spec = f"+z.{places}f"
        return f"{self.mean:{spec}} [{self.low:{spec}}, {self.high:{spec}}]".replace("-", "−")


def mean_interval(per_slate: ArrayLike, random_state: Seed = 0) -> Interval:
    """The mean of one value a slate, with a 95% bootstrap interval: `mean_intervals` of one column.

    Args:
        per_slate: a metric's values, or two rankers' differences for a paired interval. NaN marks a
            skipped slate. With fewer than six slates the bounds are NaN.
        random_state: seeds the resampling; default 0.

    Example:
        >>> mean_interval([0.1, 0.3, 0.2, 0.2, 0.1, 0.3]).is_tie
        False
    """
    found: dict[str, Interval] = mean_intervals({"only": per_slate}, random_state)
    return found["only"]


def mean_intervals(
    per_slate: pd.DataFrame | Mapping[Name, ArrayLike],
    random_state: Seed = 0,
    *,
    level: float = LEVEL,
    weights: ArrayLike | None = None,
    clusters: Ids | None = None,
) -> dict[Name, Interval]:
    """Each column's mean, with intervals that all hold at once 95% of the time.

    This is the max-t bootstrap: resample the slates, note how many standard errors the furthest
    mean has moved, and give every interval the number that is passed one time in twenty. No
    interval is narrower than Student's.

    Args:
        per_slate: a frame or a dict of columns, with one row a slate. Series are matched by their
            index. NaN marks a skipped slate. One column needs six slates and 28 need eleven; with
            fewer the bounds are NaN.
        random_state: seeds the resampling; default 0.
        level: how often all the intervals should hold; default 0.95.
        weights: each slate's weight in the means; equal by default.
        clusters: an id for each slate, such as its user's. Slates that share one are resampled
            together. By default each slate stands alone.

    Example:
        >>> gaps = {"steady": [0.1, 0.2] * 10, "erratic": [0.9, -0.6] * 10}
        >>> {name: interval.is_tie for name, interval in mean_intervals(gaps).items()}
        {'steady': False, 'erratic': True}
    """
    from scipy.special import stdtrit

    check_number("level", level, most=1 - 10 / RESAMPLES)
    names, values = _checked(per_slate)
    weight = check_weights(weights, len(values))[:, None] * ~np.isnan(values)
    if not weight.any(axis=0).all():
        raise ValueError("weights are 0 on every slate that has a value; give some slate a weight")
    values, weight = np.nan_to_num(values), weight / weight.sum(axis=0)
    means = _exact_sums(weight * values)
    residual = weight * (values - means)
    if clusters is not None:
        ids = pd.factorize(check_ids(clusters, len(values), "clusters"))[0]
        residual, weight = (
            pd.DataFrame(a).groupby(ids).sum().to_numpy() for a in (residual, weight)
        )
    counts = np.count_nonzero(weight, axis=0)
    enough = counts >= _fewest_slates(len(names), level)
    margins = np.full(len(names), np.nan)
    if enough.any():
        residual, weight, n = residual[:, enough], weight[:, enough], counts[enough]
        student = stdtrit(n - 1, (1 + level) / 2) * np.sqrt(n / (n - 1))
        reach = np.quantile(_largest_t(residual, weight, random_state), level)
        margins[enough] = np.maximum(reach, student) * np.sqrt(_exact_sums(residual**2))
    return {
        name: Interval(mean, mean - margin, mean + margin)
        for name, mean, margin in zip(names, means.tolist(), margins.tolist())
    }


def _fewest_slates(n_intervals: int, level: float) -> int:
    """On fewer slates than this, luck too often hands one of the comparisons every slate."""
    return math.ceil(math.log2(2 * n_intervals / (1 - level)))


def _largest_t(residual: Floats, weight: Floats, random_state: Seed) -> Floats:
    """For each resample of the rows, the most standard errors by which any mean has moved."""
    # Sorted, so that the order of the slates or of the columns moves nothing, nor do their signs.
    order = np.lexsort(np.c_[weight, residual, np.abs(residual).sum(axis=1)].astype(np.float32).T)
    order = order[weight[order].any(axis=1)]
    r, w, rng = residual[order], weight[order], np.random.default_rng(random_state)
    if len(order) > MOST_UNITS:
        mixed, firsts = (
            rng.permutation(len(order)),
            np.arange(MOST_UNITS) * len(order) // MOST_UNITS,
        )
        r, w = (np.add.reduceat(each[mixed], firsts) for each in (r, w))
    draws = rng.integers(len(r), size=(RESAMPLES, len(r)))
    times_drawn = np.array([np.bincount(drawn, minlength=len(r)) for drawn in draws], float)
    moved, total, rr, rw, ww = times_drawn @ np.stack([r, w, r * r, r * w, w * w])
    shift = moved / np.where(total > 0, total, 1)
    # A resample that misses the few slates on which two rankers differ has no spread at all.
    variance = np.maximum(rr - 2 * shift * rw + shift**2 * ww, (r * r).sum(axis=0) / 4 + 1e-300)
    return np.max(np.abs(moved) / np.sqrt(variance), axis=1)


def _exact_sums(columns: Floats) -> Floats:
    """Each column's sum, the same in any order of the rows."""
    return np.array([math.fsum(column) for column in columns.T.tolist()])


def _checked(per_slate: Any) -> tuple[list[Any], Floats]:
    """The columns' names, and their values side by side."""
    problem = (
        "per_slate must hold one finite number a slate in each column, or NaN for a skipped one"
    )
    try:
        names, columns = zip(*per_slate.items())
        values = pd.DataFrame(dict(enumerate(columns))).to_numpy(float)
    except (AttributeError, TypeError, ValueError) as error:
        raise ValueError(f"{problem}: {error}") from None
    if np.isnan(values).all(axis=0).any() or np.isinf(values).any():
        raise ValueError(problem)
    return list(names), values
