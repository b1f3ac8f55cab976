"""Losses on pairs. `weights[i, j]` says how much it matters that item i outscores item j."""

import numpy as np

from ltrlab.textbook.basics import Floats, differences, log_sigmoid, sigmoid


def preferences(labels: Floats) -> Floats:
    """BPR's and RankNet's weights: 1 where item i has a higher label than item j, else 0."""
    return (differences(labels) > 0).astype(float)


def pair_loss(weights: Floats, scores: Floats, a: float = 1) -> float:
    """−Σ weight × log σ(aΔ), where Δ = sᵢ − sⱼ."""
    return -np.sum(weights * log_sigmoid(a * differences(scores)))


def pair_gradients(weights: Floats, scores: Floats, a: float = 1) -> Floats:
    """Each item's λ: its row holds the pairs that it should win, its column those to lose."""
    lambdas = -weights * a * sigmoid(-a * differences(scores))
    return lambdas.sum(axis=1) - lambdas.sum(axis=0)


def pair_hessians(weights: Floats, scores: Floats, a: float = 1) -> Floats:
    """Each item's w = ∂λ/∂s. A pair adds the same to both of its items."""
    margins = a * differences(scores)
    ws = weights * a**2 * sigmoid(margins) * sigmoid(-margins)
    return ws.sum(axis=1) + ws.sum(axis=0)


def bpr_step(
    user: Floats, liked: Floats, other: Floats, rate: float, l2: float
) -> tuple[Floats, Floats, Floats]:
    """The three vectors after one gradient step on one sampled pair (Rendle and others, 2009)."""
    wrong = sigmoid(-user @ (liked - other))  # σ(−Δ)
    return (
        user + rate * (wrong * (liked - other) - l2 * user),
        liked + rate * (wrong * user - l2 * liked),
        other + rate * (-wrong * user - l2 * other),
    )


def hinge_loss(weights: Floats, scores: Floats) -> float:
    """Σ weight × max(0, 1 − Δ): RankSVM's loss (Herbrich and others, 2000)."""
    return np.sum(weights * np.maximum(0, 1 - differences(scores)))


def hinge_gradients(weights: Floats, scores: Floats) -> Floats:
    """A pair inside the margin has slope −1, and a pair past it has none."""
    lambdas = -weights * (differences(scores) < 1)
    return lambdas.sum(axis=1) - lambdas.sum(axis=0)


def warp_weight(n_items: int, draws: int) -> float:
    """Σ 1/k up to a positive's rank, as guessed from the draws it took to find a violator."""
    rank = (n_items - 1) // draws
    return np.sum(1 / np.arange(1, rank + 1))
