"""Scoring text, and the losses that neural rankers add."""

import numpy as np

from ltrlab.textbook.basics import Floats, differences
from ltrlab.textbook.listwise import softmax_loss


def bm25(
    counts: Floats, relative_lengths: Floats, idf: Floats, k1: float = 0.9, b: float = 0.4
) -> Floats:
    """Each passage's score. `counts` has a row a passage, and a column for each query word."""
    saturation = k1 * (1 - b + b * relative_lengths[:, None])
    return (counts * (k1 + 1) / (counts + saturation)) @ idf


def inverse_document_frequency(n_with_word: Floats, n_passages: int) -> Floats:
    """Large for a rare word, and near 0 for one that is in every passage."""
    return np.log(1 + (n_passages - n_with_word + 0.5) / (n_with_word + 0.5))


def info_nce(queries: Floats, passages: Floats, T: float = 0.05) -> float:
    """Row i of `passages` is query i's positive, and all the other rows are its negatives."""
    scores, labels = queries @ passages.T / T, np.eye(len(queries))
    return sum(softmax_loss(y, s) for y, s in zip(labels, scores)) / len(queries)


def margin_mse(teacher: Floats, scores: Floats) -> float:
    """Squared error on the teacher's margins, over all pairs (Hofstätter and others, 2020)."""
    pairs = np.triu_indices(len(scores), 1)
    return float(np.mean((differences(scores) - differences(teacher))[pairs] ** 2))
