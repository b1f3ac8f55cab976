"""Losses whose terms each read one item. `weights` says how much each row counts."""

import numpy as np

from ltrlab.textbook.basics import Floats, log_sigmoid, sigmoid


def squared_error(labels: Floats, scores: Floats, weights: Floats | float = 1) -> float:
    """½ Σ (s − y)²."""
    return np.sum(weights * (scores - labels) ** 2) / 2


def squared_error_gradients(labels: Floats, scores: Floats) -> Floats:
    """∂L/∂s = s − y. The second derivative is 1."""
    return scores - labels


def bce_loss(labels: Floats, scores: Floats, weights: Floats | float = 1) -> float:
    """−Σ y log σ(s) + (1 − y) log(1 − σ(s)), using 1 − σ(s) = σ(−s)."""
    terms = labels * log_sigmoid(scores) + (1 - labels) * log_sigmoid(-scores)
    return -np.sum(weights * terms)


def bce_gradients(labels: Floats, scores: Floats) -> Floats:
    """∂L/∂s = p − y, where p = σ(s)."""
    return sigmoid(scores) - labels


def bce_hessians(labels: Floats, scores: Floats) -> Floats:
    """∂²L/∂s² = p (1 − p), whatever the label."""
    p = sigmoid(scores)
    return p * (1 - p)
