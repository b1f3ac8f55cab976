"""AUC, MRR, AP, DCG, NDCG, ERR and pFound.

All take `labels` and `scores`, one a row, and these options:

- `qid`: each row's slate id. Without it, all rows are one slate.
- `k`: count the top k ranks only.
- `ties`: how equal scores are ordered. "average" gives the exact mean over all their orders;
  "first" and "last" favour the earlier and the later row; "worst" puts the lowest label first.
- `empty`: what a slate with nothing relevant scores: "skip" (left out of the mean), "zero", "one".
- `per_slate`: return a Series indexed by slate id, NaN where skipped, in place of the mean.

For AUC, MRR and AP an item is relevant if its label is above 0.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ltrlab.core.arrays import Floats, Ids
from ltrlab.core.options import check_choice, check_count, check_number
from ltrlab.core.ordering import best_first, leaders
from ltrlab.core.scored import check_labels_and_scores
from ltrlab.core.slates import Slates
from ltrlab.metrics import kernels
from ltrlab.metrics.gains import discount, gains, satisfaction

Metric = Callable[[Any, Any, Any], float]  # of labels, scores and qid; higher is better

TIES = ("average", "first", "last", "worst")
EMPTY = {"skip": np.nan, "zero": 0.0, "one": 1.0}


class Ranking:
    """The top `k` ranks of checked slates, best score first, with any rows that tie with them.

    Attributes:
        labels: every row's label, slate by slate.
        order: the ranked rows, as places in `labels`.
        starts: where each slate begins in `order`.
        scores: the ranked rows' scores. Equal ones mark the ties to average.
    """

    def __init__(
        self,
        labels: ArrayLike,
        scores: ArrayLike,
        qid: Ids | Slates | None,
        k: int | None,
        ties: str,
    ) -> None:
        check_choice("ties", ties, TIES)
        if k is not None:
            check_count("k", k)
        self.slates, grades, values = check_labels_and_scores(labels, scores, qid)
        if ties in ("last", "worst"):
            preference = -grades if ties == "worst" else _places(grades)
            favoured = best_first(preference, self.slates.starts)
            grades, values = grades[favoured], values[favoured]
        longest = int(self.slates.sizes.max())
        self.ranks = np.arange(1, min(k or longest, longest) + 1)
        self.order, self.starts = leaders(
            values, self.slates.starts, len(self.ranks), whole_ties=ties == "average"
        )
        self.labels = grades
        self.scores = values[self.order] if ties == "average" else -_places(self.order)

    @property
    def relevant(self) -> Floats:
        """1 or 0 for each ranked row."""
        return (self.labels[self.order] > 0).astype(float)

    @property
    def hits(self) -> Floats:
        """How many relevant items each slate holds, at any rank."""
        return self.slates.sum((self.labels > 0).astype(float))

    def dcg(self, item_gains: Floats, discounts: Floats) -> Floats:
        return kernels.dcg_by_slate(item_gains[self.order], self.scores, self.starts, discounts)

    def cascade(self, chances: Floats, discounts: Floats, empty: str, per_slate: bool) -> Any:
        found = kernels.cascade_by_slate(chances[self.order], self.scores, self.starts, discounts)
        return self.report(found, self.hits > 0, empty, per_slate)

    def report(self, totals: Floats, divisors: NDArray[Any], empty: str, per_slate: bool) -> Any:
        """Each slate's total over its divisor, or their mean. A zero divisor marks it as empty."""
        check_choice("empty", empty, EMPTY)
        values = np.full(len(totals), EMPTY[empty])
        np.divide(totals, divisors, out=values, where=divisors > 0)
        if np.isnan(values).all():
            raise ValueError(
                "no slate can be scored: each needs a label above 0 (and for AUC a 0 as well); "
                'check the labels, or set empty="zero" or "one"'
            )
        if per_slate:
            return pd.Series(values, index=pd.Index(self.slates.ids, tupleize_cols=False))
        return float(np.nanmean(values))


def _places(column: NDArray[Any]) -> Floats:
    return np.arange(len(column), dtype=float)


def ideal_dcg(item_gains: Floats, slates: Slates, discounts: Floats) -> Floats:
    """Each slate's DCG with its items in the best order."""
    totals, bits = np.empty(len(slates)), np.ascontiguousarray(item_gains, float).view(np.int64)
    kernels.fill_ideal_dcg(bits, slates.starts, discounts, totals)
    if not np.isnan(totals).any():
        return totals
    order, starts = leaders(item_gains, slates.starts, len(discounts))
    return kernels.dcg_by_slate(item_gains[order], _places(order), starts, discounts)


def dcg(
    labels: ArrayLike,
    scores: ArrayLike,
    qid: Ids | Slates | None = None,
    *,
    k: int | None = None,
    gain: str = "exponential",
    ties: str = "average",
    empty: str = "skip",
    per_slate: bool = False,
) -> Any:
    """Discounted cumulative gain, Σ G(y) D(r). `gain` is "exponential" (2^y − 1) or "linear".

    Example:
        >>> dcg([1, 0, 3], [3, 2, 1])
        4.5
    """
    ranking = Ranking(labels, scores, qid, k, ties)
    item_gains, discounts = gains(ranking.labels, gain), discount(ranking.ranks)
    totals = ranking.dcg(item_gains, discounts)
    return ranking.report(totals, ranking.slates.sum(item_gains) > 0, empty, per_slate)


def ndcg(
    labels: ArrayLike,
    scores: ArrayLike,
    qid: Ids | Slates | None = None,
    *,
    k: int | None = None,
    gain: str = "exponential",
    ties: str = "average",
    empty: str = "skip",
    per_slate: bool = False,
) -> Any:
    """DCG over the best DCG that the slate allows (Järvelin and Kekäläinen, 2002).

    Example:
        >>> round(ndcg([1, 0, 3], [3, 2, 1]), 4)
        0.5897
        >>> round(ndcg([1, 0, 3], [3, 2, 1], gain="linear"), 4)
        0.6885
    """
    ranking = Ranking(labels, scores, qid, k, ties)
    item_gains, discounts = gains(ranking.labels, gain), discount(ranking.ranks)
    totals = ranking.dcg(item_gains, discounts)
    ideal = ideal_dcg(item_gains, ranking.slates, discounts)
    return ranking.report(np.minimum(totals, ideal), ideal, empty, per_slate)


NDCG_AT_10: Metric = partial(ndcg, k=10)


def auc(
    labels: ArrayLike,
    scores: ArrayLike,
    qid: Ids | Slates | None = None,
    *,
    ties: str = "average",
    empty: str = "skip",
    per_slate: bool = False,
) -> Any:
    """The share of (relevant, irrelevant) pairs in the right order. A slate with none is empty.

    Example:
        >>> auc([1, 0, 1, 0], [4, 3, 2, 1])
        0.75
    """
    ranking = Ranking(labels, scores, qid, None, ties)
    hits = ranking.hits
    right = kernels.right_pairs_by_slate(ranking.relevant, ranking.scores, ranking.starts)
    return ranking.report(right, hits * (ranking.slates.sizes - hits), empty, per_slate)


def average_precision(
    labels: ArrayLike,
    scores: ArrayLike,
    qid: Ids | Slates | None = None,
    *,
    k: int | None = None,
    divisor: str = "reachable",
    ties: str = "average",
    empty: str = "skip",
    per_slate: bool = False,
) -> Any:
    """The mean of the precision at each relevant item.

    With R relevant items, `divisor` is "reachable" for min(R, k) or "relevant" for R.

    Example:
        >>> average_precision([1, 0, 1, 1], [4, 3, 2, 1], k=2)
        0.5
    """
    check_choice("divisor", divisor, ("reachable", "relevant"))
    ranking = Ranking(labels, scores, qid, k, ties)
    depth, hits = len(ranking.ranks), ranking.hits
    totals = kernels.precisions_by_slate(ranking.relevant, ranking.scores, ranking.starts, depth)
    divisors = np.minimum(hits, depth) if divisor == "reachable" else hits
    return ranking.report(totals, divisors, empty, per_slate)


def mrr(
    labels: ArrayLike,
    scores: ArrayLike,
    qid: Ids | Slates | None = None,
    *,
    k: int | None = None,
    ties: str = "average",
    empty: str = "skip",
    per_slate: bool = False,
) -> Any:
    """Mean reciprocal rank: 1 / r for the first relevant item.

    Example:
        >>> mrr([0, 1, 1], [3, 2, 1])
        0.5
    """
    ranking = Ranking(labels, scores, qid, k, ties)
    return ranking.cascade((ranking.labels > 0).astype(float), 1 / ranking.ranks, empty, per_slate)


def err(
    labels: ArrayLike,
    scores: ArrayLike,
    qid: Ids | Slates | None = None,
    *,
    k: int | None = None,
    max_grade: int | None = 4,
    ties: str = "average",
    empty: str = "skip",
    per_slate: bool = False,
) -> Any:
    """Expected reciprocal rank of the item that satisfies the user (Chapelle et al., 2009).

    An item satisfies with chance (2^y − 1) / 2^max_grade; with `max_grade=None`, with chance y.

    Example:
        >>> err([0, 4], [2, 1]) == 15 / 16 / 2
        True
    """
    ranking = Ranking(labels, scores, qid, k, ties)
    chances = satisfaction(ranking.labels, max_grade)
    return ranking.cascade(chances, 1 / ranking.ranks, empty, per_slate)


def pfound(
    labels: ArrayLike,
    scores: ArrayLike,
    qid: Ids | Slates | None = None,
    *,
    k: int | None = None,
    decay: float = 0.85,
    max_grade: int | None = None,
    ties: str = "average",
    empty: str = "skip",
    per_slate: bool = False,
) -> Any:
    """The chance that a user finds something, reading on after each miss with chance `decay`.

    Labels are chances of satisfying, or grades that `max_grade` maps to chances as in `err`.

    Example:
        >>> round(pfound([0.5, 0.5, 0], [3, 2, 1]), 4)
        0.7125
    """
    check_number("decay", decay, most=1)
    ranking = Ranking(labels, scores, qid, k, ties)
    chances = satisfaction(ranking.labels, max_grade)
    return ranking.cascade(chances, decay ** (ranking.ranks - 1.0), empty, per_slate)
