"""Whether probabilities can be taken at their word."""

import numpy as np

from ltrlab.textbook.basics import Floats, Ints


def log_loss(labels: Floats, p: Floats) -> float:
    """The mean of −y log p − (1 − y) log(1 − p). A term whose factor is 0 counts as 0."""
    if_one, if_zero = np.where(labels > 0, p, 1), np.where(labels < 1, 1 - p, 1)
    return -np.sum(labels * np.log(if_one) + (1 - labels) * np.log(if_zero)) / len(p)


def reliability(labels: Floats, p: Floats, n_bins: int = 10) -> tuple[Floats, Floats, Ints]:
    """The mean prediction, the observed rate and the rows, in bins of about equal size."""
    _, value, copies = np.unique(p, return_inverse=True, return_counts=True)
    middle = copies.cumsum() - copies / 2  # equal predictions share the bin of their middle rank
    _, bins = np.unique((middle * n_bins // len(p))[value], return_inverse=True)
    rows = np.bincount(bins)
    return np.bincount(bins, p) / rows, np.bincount(bins, labels) / rows, rows


def calibration_error(labels: Floats, p: Floats, n_bins: int = 10) -> float:
    """ECE: the mean gap between the predicted and the observed rate."""
    predicted, observed, rows = reliability(labels, p, n_bins)
    return np.sum(rows * np.abs(predicted - observed)) / rows.sum()


def undo_downsampling(logits: Floats, kept: float) -> Floats:
    """s + log κ, for a model that saw all the positives and a share κ of the negatives."""
    return logits + np.log(kept)
