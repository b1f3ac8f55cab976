"""The metrics of one slate. An item is relevant if its label is above 0; `k` cuts the list."""

from collections.abc import Callable
from itertools import permutations

import numpy as np

from ltrlab.textbook.basics import Floats, best_first, discount, gain

Metric = Callable[[Floats, Floats], float]


def precision(labels: Floats, scores: Floats, k: int) -> float:
    """The share of the top k places that hold a relevant item."""
    return np.sum(labels[best_first(scores)][:k] > 0) / k


def recall(labels: Floats, scores: Floats, k: int) -> float:
    """The share of the relevant items that reach the top k."""
    return np.sum(labels[best_first(scores)][:k] > 0) / np.sum(labels > 0)


def auc(labels: Floats, scores: Floats) -> float:
    """The share of (relevant, irrelevant) pairs in the right order. Equal scores earn a half."""
    margins = scores[labels > 0, None] - scores[labels == 0]  # a row for each relevant item
    return np.mean(margins > 0) + np.mean(margins == 0) / 2


def reciprocal_rank(labels: Floats, scores: Floats, k: int | None = None) -> float:
    """1 / r for the first relevant item."""
    hit_ranks = np.flatnonzero(labels[best_first(scores)][:k] > 0) + 1
    return np.max(1 / hit_ranks, initial=0)


def average_precision(labels: Floats, scores: Floats, k: int | None = None) -> float:
    """The mean precision down to each relevant item, over as many as could reach the top k."""
    hit_ranks = np.flatnonzero(labels[best_first(scores)][:k] > 0) + 1
    precisions = np.arange(1, len(hit_ranks) + 1) / hit_ranks
    return precisions.sum() / min(np.count_nonzero(labels), k or len(labels))


def dcg(labels: Floats, scores: Floats, k: int | None = None) -> float:
    """Σ G(y) D(r) over the top k ranks."""
    top = labels[best_first(scores)][:k]
    return np.sum(gain(top) * discount(np.arange(1, len(top) + 1)))


def ideal_dcg(labels: Floats, k: int | None = None) -> float:
    """The DCG of the best order, which is by the labels themselves."""
    return dcg(labels, labels, k)


def ndcg(labels: Floats, scores: Floats, k: int | None = None) -> float:
    """DCG over the ideal DCG (Järvelin and Kekäläinen, 2002)."""
    return dcg(labels, scores, k) / ideal_dcg(labels, k)


def satisfaction(labels: Floats, max_grade: int) -> Floats:
    """R: the chance that an item of this grade satisfies the user."""
    return gain(labels) / 2.0**max_grade


def stopping(chances: Floats, scores: Floats) -> Floats:
    """P, rank by rank: nothing above satisfied the user, and this item does."""
    R = chances[best_first(scores)]
    arrives = np.cumprod(np.append(1, 1 - R[:-1]))
    return arrives * R


def err(chances: Floats, scores: Floats, k: int | None = None) -> float:
    """Expected reciprocal rank, Σ P / r (Chapelle and colleagues, 2009)."""
    P = stopping(chances, scores)[:k]
    return np.sum(P / np.arange(1, len(P) + 1))


def pfound(chances: Floats, scores: Floats, k: int | None = None, decay: float = 0.85) -> float:
    """Σ decay^(r − 1) P: the chance of finding something before giving up."""
    P = stopping(chances, scores)[:k]
    return np.sum(P * decay ** np.arange(len(P)))


def mean_over_ties(metric: Metric, labels: Floats, scores: Floats) -> float:
    """A metric's mean over every way of breaking tied scores. For a handful of items only."""
    orders = map(list, permutations(range(len(labels))))
    return float(np.mean([metric(labels[order], scores[order]) for order in orders]))
