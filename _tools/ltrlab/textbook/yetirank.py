"""YetiRank's pair weights (Gulin, Kuralenok and Pavlov, 2011)."""

import numpy as np

from ltrlab.textbook.basics import Floats, best_first, differences
from ltrlab.textbook.pairwise import preferences


def logistic_noise(z: Floats) -> Floats:
    """log(z / (1 − z)), for z uniform on (0, 1)."""
    return np.log(z / (1 - z))


def rank_worth(R: Floats, decay: float | None = None) -> Floats:
    """The worth of meeting at ranks R and R + 1: the paper's, or with `decay` CatBoost's."""
    return 1 / R if decay is None else 0.15 * decay ** (R - 1)


def neighbour_weights(scores: Floats, noise: Floats, decay: float | None = None) -> Floats:
    """N: each pair's mean worth as neighbours. `noise` has one row for each re-sort."""
    N = np.zeros((len(scores), len(scores)))
    R = np.arange(1.0, len(scores))
    for shake in noise:
        order = best_first(scores + shake)
        N[order[:-1], order[1:]] += rank_worth(R, decay)
    return (N + N.T) / len(noise)  # either of the two may have been on top


def confidence(confusion: Floats) -> Floats:
    """c[a, b] = Σ p(u | a) p(v | b) over u > v, from confusion[l, u] = p(true u | recorded l)."""
    u_above_v = preferences(np.arange(len(confusion), dtype=float))
    return np.einsum("au,uv,bv->ab", confusion, u_above_v, confusion)


def invert_confusion(recorded_given_true: Floats, prior: Floats) -> Floats:
    """Bayes' rule, from p(recorded | true) and each true grade's share to p(true | recorded)."""
    joint = recorded_given_true.T * prior
    return joint / joint.sum(axis=1, keepdims=True)


def yetirank_weights(
    labels: Floats,
    scores: Floats,
    noise: Floats,
    confusion: Floats | None = None,
    decay: float | None = None,
) -> Floats:
    """N × c: does the pair matter, and is item i truly the better?"""
    if confusion is not None:  # the paper
        grades = labels.astype(int)
        c = confidence(confusion)[grades][:, grades]
    elif decay is not None:  # CatBoost
        c = np.maximum(differences(labels), 0)
    else:  # labels taken at their word
        c = preferences(labels)
    return neighbour_weights(scores, noise, decay) * c
