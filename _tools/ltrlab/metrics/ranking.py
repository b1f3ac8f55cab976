"""NDCG, DCG, precision, recall, AP, AUC, MRR, ERR and pFound.

All take `labels` and `scores`, one a row, or as two tables with a row a slate. A masked score
(`numpy.ma`) marks a judged document that was never retrieved: it counts in the ideal and among the
relevant, and has no rank. The shared options are:

- `qid=None`: each row's slate id. Without it, all rows are one slate.
- `k=None`: count the top k ranks only.
- `ties="average"`: how equal scores are ordered. "average" gives the exact mean over all their
  orders; "first" and "last" favour the earlier and the later row; "worst" puts the lowest label
  first.
- `empty="skip"`: what a slate with nothing relevant scores: "skip" (left out of the mean), "zero"
  or "one".
- `relevant_from=None`: the lowest label that counts as relevant. By default any above 0 does.
- `weights=None`: one a row. It multiplies the credit that the row earns, in the ideal order too.
  Metrics that follow a user down the list (MRR, ERR and pFound) take none.
- `slate_weights=None`: how much each slate counts in the mean, empty ones included. Give one a row,
  equal within a slate; a dict or Series by id; or one a slate, in order of first appearance.
- `per_slate=False`: return a Series indexed by slate id, NaN where skipped, in place of the mean.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ltrlab.core.arrays import Floats, Ids
from ltrlab.core.options import check_choice, check_number
from ltrlab.core.slates import Slates, group
from ltrlab.metrics.gains import discounts, gains, satisfaction
from ltrlab.metrics.ranked import Ranked, ranked, top_ranks
from ltrlab.metrics.rows import ScoredRows, SlateWeights, check_rows, rescorer
from ltrlab.metrics.totals import dcg_and_ideal, earned, ideal

Metric = Callable[[Any, Any, Any], float]  # of labels, scores and qid; higher is better


def dcg(
    labels: ArrayLike,
    scores: ArrayLike,
    qid: Ids | Slates | None = None,
    *,
    k: int | None = None,
    gain: str = "exponential",
    discount: str = "standard",
    ties: str = "average",
    empty: str = "skip",
    weights: ArrayLike | None = None,
    slate_weights: SlateWeights | None = None,
    per_slate: bool = False,
) -> Any:
    """Discounted cumulative gain, Σ G(y) D(r).

    `gain` is "exponential" (2^y − 1) or "linear". `discount` is "standard", 1 / log₂(1 + r), or
    "letor", which is 1 at ranks 1 and 2 and then 1 / log₂ r.

    Example:
        >>> dcg([1, 0, 3], [3, 2, 1])
        4.5
        >>> dcg([1, 0, 1], [3, 2, 1], weights=[1, 1, 4])
        3.0
    """
    rows = check_rows(labels, scores, qid, weights, slate_weights)
    credit = rows.weigh(gains(rows.labels, gain))
    totals = earned(rows, credit, discounts(top_ranks(rows.slates, k), discount), ties)
    return rows.report(totals, rows.slates.sum(credit) > 0, empty, per_slate)


def ndcg(
    labels: ArrayLike,
    scores: ArrayLike,
    qid: Ids | Slates | None = None,
    *,
    k: int | None = None,
    gain: str = "exponential",
    discount: str = "standard",
    short: str = "keep",
    ties: str = "average",
    empty: str = "skip",
    weights: ArrayLike | None = None,
    slate_weights: SlateWeights | None = None,
    per_slate: bool = False,
) -> Any:
    """DCG over the best DCG that the slate allows (Järvelin and Kekäläinen, 2002).

    `gain` and `discount` are `dcg`'s. `short` is "keep", or "zero" to give 0 to a slate with fewer
    than k items, as LETOR's script does.

    Example:
        >>> round(ndcg([1, 0, 3], [3, 2, 1]), 4)
        0.5897
        >>> round(ndcg([1, 0, 3], [3, 2, 1], gain="linear"), 4)
        0.6885
    """
    check_choice("short", short, ("keep", "zero"))
    rows = check_rows(labels, scores, qid, weights, slate_weights)
    rows.refuse_cancelling_weights()
    found, best = dcg_and_ideal(rows, gain, discounts(top_ranks(rows.slates, k), discount), ties)
    if short == "zero":
        found[rows.slates.sizes < (k or 0)] = 0
    return rows.report(found, best, empty, per_slate)


def bind_metric(
    metric: Metric | None, labels: Floats, slates: Slates, weights: Floats | None
) -> Callable[[Floats], float]:
    """A metric as a function of the scores alone. None is NDCG@10, with slates weighted."""
    if metric is None:
        return rescorer(partial(ndcg, k=10), labels, slates, slates.weigh(weights))
    qid = slates.rows(slates.ids)
    return lambda scores: metric(labels, scores.copy(), qid)


def precision(
    labels: ArrayLike,
    scores: ArrayLike,
    qid: Ids | Slates | None = None,
    *,
    k: int | None = None,
    relevant_from: float | None = None,
    ties: str = "average",
    empty: str = "skip",
    weights: ArrayLike | None = None,
    slate_weights: SlateWeights | None = None,
    per_slate: bool = False,
) -> Any:
    """The share of the top k places that hold a relevant item, even if the slate is shorter.

    With no `k`, it is the share of all the rows retrieved.

    Example:
        >>> precision([1, 0, 1, 1], [4, 3, 2, 1], k=2)
        0.5
    """
    rows = check_rows(labels, scores, qid, weights, slate_weights)
    credit = rows.weigh(rows.relevant(relevant_from))
    found = earned(rows, credit, np.ones(len(top_ranks(rows.slates, k))), ties)
    size = k or np.maximum(rows.slates.sum(np.isfinite(rows.scores).astype(float)), 1)
    return rows.report(found, size * np.sign(rows.slates.sum(credit)), empty, per_slate)


def recall(
    labels: ArrayLike,
    scores: ArrayLike,
    qid: Ids | Slates | None = None,
    *,
    k: int | None = None,
    relevant_from: float | None = None,
    ties: str = "average",
    empty: str = "skip",
    weights: ArrayLike | None = None,
    slate_weights: SlateWeights | None = None,
    per_slate: bool = False,
) -> Any:
    """The share of the relevant items that reach the top k; with no `k`, that were retrieved.

    Example:
        >>> recall([1, 0, 1, 1, 1], [5, 4, 3, 2, 1], k=2)
        0.25
    """
    rows = check_rows(labels, scores, qid, weights, slate_weights)
    rows.refuse_cancelling_weights()
    credit = rows.weigh(rows.relevant(relevant_from))
    found = earned(rows, credit, np.ones(len(top_ranks(rows.slates, k))), ties)
    whole = rows.slates.sum(credit)
    return rows.report(np.minimum(found, whole), whole, empty, per_slate)


def average_precision(
    labels: ArrayLike,
    scores: ArrayLike,
    qid: Ids | Slates | None = None,
    *,
    k: int | None = None,
    divisor: str = "reachable",
    relevant_from: float | None = None,
    ties: str = "average",
    empty: str = "skip",
    weights: ArrayLike | None = None,
    slate_weights: SlateWeights | None = None,
    per_slate: bool = False,
) -> Any:
    """The mean of the precision at each relevant item; `weights` make it a weighted mean.

    With R relevant items, `divisor` is "reachable" for min(R, k) or "relevant" for R.

    Example:
        >>> average_precision([1, 0, 1, 1], [4, 3, 2, 1], k=2)
        0.5
    """
    check_choice("divisor", divisor, ("reachable", "relevant"))
    rows = check_rows(labels, scores, qid, weights, slate_weights)
    rows.refuse_cancelling_weights()
    ranks, relevant = top_ranks(rows.slates, k), rows.relevant(relevant_from)
    credit = rows.weigh(relevant)
    totals = ranked(rows, len(ranks), ties).precisions(relevant, credit, 1 / ranks)
    if k and divisor == "reachable":
        return rows.report(totals, ideal(rows, credit, np.ones(len(ranks))), empty, per_slate)
    return rows.report(totals, rows.slates.sum(credit), empty, per_slate)


def auc(
    labels: ArrayLike,
    scores: ArrayLike,
    qid: Ids | Slates | None = None,
    *,
    pooled: bool = False,
    relevant_from: float | None = None,
    ties: str = "average",
    empty: str = "skip",
    weights: ArrayLike | None = None,
    slate_weights: SlateWeights | None = None,
    per_slate: bool = False,
) -> Any:
    """The share of (relevant, irrelevant) pairs in the right order. A slate with none is empty.

    A pair counts by the product of its rows' `weights`. Rows never retrieved tie for last place.
    `pooled=True` pairs rows across slates too, as scikit-learn's `roc_auc_score` does.

    Example:
        >>> auc([1, 0, 1, 0], [4, 3, 2, 1])
        0.75
    """
    rows = check_rows(labels, scores, qid, weights, slate_weights)
    if pooled:
        shares = None if rows.slate_weights is None else rows.slates.repeat(rows.slate_weights)
        shares = rows.weights if shares is None else rows.weigh(shares)
        rows = ScoredRows(group(None, len(rows.labels)), rows.labels, rows.scores, shares, None)
    rows.refuse_cancelling_weights()
    slates, relevant = rows.slates, rows.relevant(relevant_from)
    good, bad = rows.weigh(relevant), rows.weigh(1 - relevant)
    if rows.weights is not None:  # so that a heavy slate cannot drown the next in a running sum
        good /= slates.repeat(np.maximum(slates.sum(good), np.finfo(float).tiny))
    right = Ranked(rows, int(slates.sizes.max()), ties, every_row=True).right_pairs(good, bad)
    return rows.report(right, slates.sum(good) * slates.sum(bad), empty, per_slate)


def mrr(
    labels: ArrayLike,
    scores: ArrayLike,
    qid: Ids | Slates | None = None,
    *,
    k: int | None = None,
    relevant_from: float | None = None,
    ties: str = "average",
    empty: str = "skip",
    slate_weights: SlateWeights | None = None,
    per_slate: bool = False,
) -> Any:
    """Mean reciprocal rank: 1 / r for the first relevant item.

    Example:
        >>> mrr([0, 1, 1], [3, 2, 1])
        0.5
    """
    rows = check_rows(labels, scores, qid, None, slate_weights)
    chances = rows.relevant(relevant_from)
    return _cascade(rows, chances, 1 / top_ranks(rows.slates, k), ties, empty, per_slate)


def err(
    labels: ArrayLike,
    scores: ArrayLike,
    qid: Ids | Slates | None = None,
    *,
    k: int | None = None,
    max_grade: int | None = 4,
    ties: str = "average",
    empty: str = "skip",
    slate_weights: SlateWeights | None = None,
    per_slate: bool = False,
) -> Any:
    """Expected reciprocal rank of the item that satisfies the user (Chapelle et al., 2009).

    An item satisfies with chance (2^y − 1) / 2^max_grade; with `max_grade=None`, with chance y.

    Example:
        >>> err([0, 4], [2, 1]) == 15 / 16 / 2
        True
    """
    rows = check_rows(labels, scores, qid, None, slate_weights)
    chances = satisfaction(rows.labels, max_grade)
    return _cascade(rows, chances, 1 / top_ranks(rows.slates, k), ties, empty, per_slate)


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
    slate_weights: SlateWeights | None = None,
    per_slate: bool = False,
) -> Any:
    """The chance that a user finds something, reading on after each miss with chance `decay`.

    Labels are chances of satisfying, or grades that `max_grade` maps to chances as in `err`.

    Example:
        >>> round(pfound([0.5, 0.5, 0], [3, 2, 1]), 4)
        0.7125
    """
    check_number("decay", decay, most=1)
    rows = check_rows(labels, scores, qid, None, slate_weights)
    chances, patience = (
        satisfaction(rows.labels, max_grade),
        decay ** (top_ranks(rows.slates, k) - 1.0),
    )
    return _cascade(rows, chances, patience, ties, empty, per_slate)


def _cascade(
    rows: ScoredRows, chances: Floats, worth: Floats, ties: str, empty: str, per_slate: bool
) -> Any:
    found = ranked(rows, len(worth), ties).cascade(chances, worth)
    return rows.report(found, rows.slates.sum(chances) > 0, empty, per_slate)
