"""Σ credit × discount down each slate: the sum behind DCG, NDCG, precision and recall."""

import numpy as np

from ltrlab.core.arrays import Floats
from ltrlab.core.slates import tables
from ltrlab.core.threads import in_parallel
from ltrlab.metrics.gains import check_gain, gains
from ltrlab.metrics.ranked import ranked
from ltrlab.metrics.rows import ScoredRows

MANY_ROWS = 20_000  # below this, NumPy is done in milliseconds and nothing need be compiled
MOST_RIVALS = 1000  # a row, on average; past this, sorting beats counting
ROUNDING = 1e-13


def earned(rows: ScoredRows, credit: Floats, discounts: Floats, ties: str) -> Floats:
    """Each slate's total in the order of its scores."""
    if _counting_pays(rows, ties):
        return _by_counting(rows, credit, discounts)[0]
    return ranked(rows, len(discounts), ties).discounted(credit, discounts)


def ideal(rows: ScoredRows, credit: Floats, discounts: Floats) -> Floats:
    """Each slate's total in the best order."""
    slates = rows.slates
    totals = np.empty(len(slates))
    for at in tables(slates.starts[:-1], slates.sizes):
        best = np.sort(credit[at], axis=1)[:, ::-1][:, : len(discounts)]
        running = np.cumsum(best * discounts[: best.shape[1]], axis=1)  # in `Ranked`'s order
        totals[np.searchsorted(slates.starts, at[:, 0])] = running[:, -1]
    return totals


def dcg_and_ideal(
    rows: ScoredRows, gain: str, discounts: Floats, ties: str
) -> tuple[Floats, Floats]:
    if rows.weights is None and _counting_pays(rows, ties):
        check_gain(rows.labels, gain)
        found, best = _by_counting(rows, rows.labels, discounts, exponential=gain == "exponential")
    else:
        credit = rows.weigh(gains(rows.labels, gain))
        found, best = earned(rows, credit, discounts, ties), ideal(rows, credit, discounts)
    return np.where(found < best * (1 - ROUNDING), found, best), best  # so that perfect is 1


def _counting_pays(rows: ScoredRows, ties: str) -> bool:
    n_rows, sizes = rows.slates.n_rows, rows.slates.sizes
    quick = (rows.often or n_rows >= MANY_ROWS) and np.square(sizes).sum() <= MOST_RIVALS * n_rows
    return bool(quick and ties == "average" and rows.scores.min() > -np.inf)


def _by_counting(
    rows: ScoredRows, credit: Floats, discounts: Floats, *, exponential: bool = False
) -> tuple[Floats, Floats]:
    from ltrlab.metrics.kernels import fill_totals

    slates = rows.slates
    reached = np.r_[0, discounts, np.zeros(slates.sizes.max() - len(discounts))].cumsum()
    found, best = np.empty(len(slates)), np.empty(len(slates))
    columns = credit, exponential, rows.scores, slates.starts, reached, len(discounts), found, best
    in_parallel(fill_totals, len(slates), *columns, nanoseconds=4 * slates.n_rows)
    return found, best
