"""Losses whose terms read the whole slate."""

import numpy as np

from ltrlab.textbook.basics import (
    Floats,
    Ints,
    differences,
    discount,
    gain,
    log_sigmoid,
    sigmoid,
)
from ltrlab.textbook.metrics import ideal_dcg


def log_softmax(scores: Floats) -> Floats:
    """sᵢ − log Σ e^s. Subtracting the top score changes nothing, and stops overflow."""
    lowered = scores - scores.max()
    return lowered - np.log(np.exp(lowered).sum())


def softmax(scores: Floats) -> Floats:
    """Each item's share of the slate's e^s."""
    return np.exp(log_softmax(scores))


def softmax_loss(labels: Floats, scores: Floats) -> float:
    """−Σ y log softmax(s)."""
    return -np.sum(labels * log_softmax(scores))


def softmax_gradients(labels: Floats, scores: Floats) -> Floats:
    """The choices that the model expected, minus those that were made."""
    return labels.sum() * softmax(scores) - labels


def softmax_hessians(labels: Floats, scores: Floats) -> Floats:
    """(Σy) p (1 − p), where p is the item's share."""
    p = softmax(scores)
    return labels.sum() * p * (1 - p)


def list_ce_loss(labels: Floats, scores: Floats) -> float:
    """−Σ y log(σ(s) / Σσ(s)): the softmax loss of log σ(s) (Bai and others, 2023)."""
    return softmax_loss(labels, log_sigmoid(scores))


def list_ce_gradients(labels: Floats, scores: Floats) -> Floats:
    """The chain rule, as log σ(s) has slope σ(−s)."""
    return softmax_gradients(labels, log_sigmoid(scores)) * sigmoid(-scores)


def list_ce_hessians(labels: Floats, scores: Floats) -> Floats:
    """The chain rule again. It can be negative."""
    outer = softmax_hessians(labels, log_sigmoid(scores)) * sigmoid(-scores) ** 2
    return outer - list_ce_gradients(labels, scores) * sigmoid(scores)


def label_order(labels: Floats, rng: np.random.Generator) -> Ints:
    """The items from the best label to the worst, with equal labels in a random order."""
    return np.lexsort((rng.random(len(labels)), -labels))


def log_remaining(ordered_scores: Floats) -> Floats:
    """At each pick, log Σ e^s over the items that are still left."""
    return np.logaddexp.accumulate(ordered_scores[::-1])[::-1]


def list_mle_loss(order: Ints, scores: Floats) -> float:
    """−log of the Plackett–Luce probability of picking the items in `order` (Xia et al., 2008)."""
    return np.sum(log_remaining(scores[order]) - scores[order])


def share_sums(order: Ints, scores: Floats, power: int = 1) -> Floats:
    """Each item's softmax share, to a power, summed over the picks for which it was still left."""
    s = scores[order]
    sums = np.exp(power * s + np.logaddexp.accumulate(-power * log_remaining(s)))
    return sums[np.argsort(order)]


def list_mle_gradients(order: Ints, scores: Floats) -> Floats:
    """The picks that the model expected of an item, minus the one that it got."""
    return share_sums(order, scores) - 1


def list_mle_hessians(order: Ints, scores: Floats) -> Floats:
    """Σ p (1 − p) over the same picks."""
    return np.maximum(share_sums(order, scores) - share_sums(order, scores, 2), 0)


def soft_ranks(scores: Floats, T: float = 1) -> Floats:
    """1 + Σ σ((sⱼ − sᵢ) / T) over the other items. An item's own term would be a half."""
    return 0.5 + sigmoid(-differences(scores) / T).sum(axis=1)


def approx_ndcg_loss(labels: Floats, scores: Floats, T: float = 1) -> float:
    """Minus NDCG, with soft ranks for ranks (Qin, Liu and Li, 2010)."""
    return -np.sum(gain(labels) * discount(soft_ranks(scores, T))) / (ideal_dcg(labels) or 1)


def approx_ndcg_gradients(labels: Floats, scores: Floats, T: float = 1) -> Floats:
    """Raising a score lowers that item's soft rank, and adds as much to the others'."""
    r = soft_ranks(scores, T)
    per_rank = gain(labels) * discount(r) ** 2 / ((1 + r) * np.log(2))  # −∂DCG/∂r
    ahead = sigmoid(differences(scores) / T)
    slopes = ahead * (1 - ahead) / T
    return -np.sum(slopes * differences(per_rank), axis=1) / (ideal_dcg(labels) or 1)
