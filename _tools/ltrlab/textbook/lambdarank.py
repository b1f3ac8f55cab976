"""Pair weights that come from a metric: LambdaRank and its relatives."""

from itertools import combinations

import numpy as np

from ltrlab.textbook.basics import Floats, differences, discount, gain, ranks, sigmoid
from ltrlab.textbook.metrics import Metric, ideal_dcg
from ltrlab.textbook.pairwise import pair_gradients, pair_hessians, preferences


def lambdarank_weights(labels: Floats, scores: Floats, k: int | None = None) -> Floats:
    """|ΔNDCG| for each pair with yᵢ > yⱼ (Burges, 2010). `k` cuts the ideal DCG alone."""
    G, D = gain(labels), discount(ranks(scores))
    change = np.abs(differences(G) * differences(D)) / (ideal_dcg(labels, k) or 1)
    return preferences(labels) * change


def lambdarank_gradients(labels: Floats, scores: Floats) -> Floats:
    """RankNet's gradient, with each pair weighed by |ΔNDCG|."""
    return pair_gradients(lambdarank_weights(labels, scores), scores)


def lambdarank_hessians(labels: Floats, scores: Floats) -> Floats:
    """The derivative of each λ, with the weights held still."""
    return pair_hessians(lambdarank_weights(labels, scores), scores)


def swap_weights(metric: Metric, labels: Floats, scores: Floats) -> Floats:
    """LambdaRank's weights for any metric: swap each pair, and measure."""
    order = -ranks(scores).astype(float)  # the same order, with no ties
    change = np.zeros((len(labels), len(labels)))
    for i, j in combinations(range(len(labels)), 2):
        if labels[i] != labels[j]:
            swapped = order.copy()
            swapped[[i, j]] = order[[j, i]]
            change[i, j] = change[j, i] = abs(metric(labels, swapped) - metric(labels, order))
    return preferences(labels) * change


def truncate(weights: Floats, scores: Floats, k: int) -> Floats:
    """Keep only the pairs with an item in the current top k."""
    top = ranks(scores) <= k
    return weights * (top[:, None] | top[None, :])


def divide_by_gap(weights: Floats, scores: Floats) -> Floats:
    """Favour the pairs whose scores are close, unless all the scores are equal."""
    return weights / (0.01 + np.abs(differences(scores))) if np.ptp(scores) > 0 else weights


def damp(weights: Floats, scores: Floats, a: float = 1) -> Floats:
    """Scale a slate by log₂(1 + S) / S, where S adds up |λᵢⱼ| at both ends of every pair."""
    S = 2 * np.sum(weights * a * sigmoid(-a * differences(scores)))
    return weights * (np.log1p(S) / np.log(2) / S) if S > 1e-300 else weights


def lambdaloss_weights(labels: Floats, scores: Floats, mu: float | None = None) -> Floats:
    """NDCG-Loss2 (Wang and others, 2018); with `mu`, NDCG-Loss2++."""
    apart = np.maximum(np.abs(differences(ranks(scores))), 1)
    delta = discount(apart) - discount(apart + 1)
    weights = preferences(labels) * differences(gain(labels)) * delta / (ideal_dcg(labels) or 1)
    return weights if mu is None else mu * weights + lambdarank_weights(labels, scores)
