"""Exercises of sections 1 to 4."""

import numpy as np

from ltrlab import textbook
from ltrlab.chapter.exercises.checker import Exercise
from ltrlab.chapter.exercises.inputs import (
    chance,
    each,
    grades,
    number,
    one_of,
    place,
    untied_scores,
)
from ltrlab.textbook import dcg, ndcg, ranks, sigmoid
from ltrlab.textbook.basics import Floats


def in_order(labels: Floats) -> Floats:
    """Scores that keep the labels in their order."""
    return -np.arange(len(labels), dtype=float)


def logit(p: float) -> Floats:
    return np.log(np.divide(p, 1 - p))


EXERCISES = {
    "count_pairs": Exercise(
        [([0, 2, 0, 1, 0],), ([1, 1, 1],), ([3, 2, 1, 0],)],
        lambda y: textbook.preferences(y).sum().astype(int),
        {
            "Two items with equal labels make no pair.": lambda y: len(y) * (len(y) - 1) / 2,
            "Each pair is counted from both ends.": lambda y: (y[:, None] != y).sum(),
            "A 2 over a 1 is a preference too.": lambda y: (y > 0).sum() * (y == 0).sum(),
        },
        inputs=[grades],
    ),
    "ranks": Exercise(
        [([0.3, 0.1, 0.9],), ([3.0, 2.0, 1.0],)],
        ranks,
        {
            "Ranks start at 1.": lambda s: ranks(s) - 1,
            "Rank 1 goes to the highest score.": lambda s: ranks(-s),
            "argsort gives the item at each rank, not each item's rank.": lambda s: (
                len(s) - np.argsort(s)
            ),
        },
        planted=lambda s: np.argsort(-s) + 1,
        inputs=[untied_scores],
    ),
    "dcg": Exercise(
        [([1, 0, 3],), ([0, 2, 0, 1, 0],)],
        lambda y: dcg(y, in_order(y)),
        {
            "The gain is 2^y − 1, not y.": lambda y: dcg(np.log2(1 + y), in_order(y)),
            "The logarithm is to base 2.": lambda y: dcg(y, in_order(y)) / np.log(2),
            "The top rank is 1, where D is 1.": lambda y: dcg(np.r_[0, y], in_order(np.r_[0, y])),
            "Ranks start at 1; at rank 0 the discount divides by zero.": lambda y: np.sum(
                (2.0**y - 1) / np.log2(1 + np.arange(len(y)))
            ),
            "That is NDCG; leave out the division.": lambda y: ndcg(y, in_order(y)),
        },
        inputs=[grades],
    ),
    "items_read": Exercise(
        [(0.85,), (0.6,)],
        lambda decay: 1 / (1 - decay),
        {
            "Everyone reads the first item; count it.": lambda decay: decay / (1 - decay),
            "The decay is the chance of going on, not of leaving.": lambda decay: 1 / decay,
        },
        inputs=[chance],
    ),
    "ndcg_at_k": Exercise(
        [([1, 3], 1), ([0, 2, 1, 1, 2], 2)],
        lambda y, k: ndcg(y, in_order(y), k=k),
        {"Cut the ideal order at k too.": lambda y, k: dcg(y, in_order(y), k=k) / dcg(y, y)},
        planted=lambda y, k: ndcg(y[:k], in_order(y[:k])),
        inputs=[grades, place(1)],
    ),
    "weighted_logit": Exercise(
        [(0.1, 3.0), (0.02, 10.0)],
        lambda rate, weight: logit(rate) + np.log(weight),
        {
            "The weight moves the best logit.": lambda rate, weight: logit(rate),
            "The weight multiplies the odds, not the probability.": lambda rate, weight: logit(
                rate * weight
            ),
            "That is the probability; return its logit.": lambda rate, weight: sigmoid(
                logit(rate) + np.log(weight)
            ),
            "Heavier clicks raise the logit.": lambda rate, weight: logit(rate) - np.log(weight),
        },
        inputs=[chance, number(0.2, 20)],
    ),
    "stable_bce": Exercise(
        [(0.0, 50.0), (1.0, -800.0), (0.0, 800.0), (1.0, 800.0), (0.0, -800.0), (1.0, -1e6)],
        textbook.bce_loss,
        {
            "The loss must depend on the label.": lambda y, s: np.logaddexp(0, abs(s)),
            "Clipping at 1e-15 caps the loss; try np.logaddexp.": lambda y, s: (
                -np.log(np.clip(sigmoid(s if y else -s), 1e-15, 1))
            ),
            "A small constant caps the loss; try np.logaddexp.": lambda y, s: (
                -np.log(sigmoid(s if y else -s) + 1e-12)
            ),
            "Better, but σ(−800) rounds to 0; try np.logaddexp.": lambda y, s: (
                -y * np.log(sigmoid(s)) - (1 - y) * np.log(sigmoid(-s))
            ),
            "Nearly, but e^800 overflows; try np.logaddexp.": lambda y, s: (
                np.log1p(np.exp(s)) - y * s
            ),
        },
        planted=lambda y, s: -y * np.log(sigmoid(s)) - (1 - y) * np.log(1 - sigmoid(s)),
        inputs=[one_of(0.0, 1.0), number(-9, 9)],
    ),
    "undo_sampling": Exercise(
        [(0.5, 0.1), (0.9, 0.25)],
        lambda p, kept: sigmoid(textbook.undo_downsampling(logit(p), kept)),
        {
            "It is the odds that scale by `kept`, not the probability.": lambda p, kept: p * kept,
            "Dropping negatives inflates p, so the repair lowers it.": lambda p, kept: sigmoid(
                logit(p) - np.log(kept)
            ),
        },
        inputs=[chance, chance],
    ),
    "calibration_error": Exercise(
        [([0.1, 0.5], [0.2, 0.2], [300, 100]), ([0.1, 0.4], [0.1, 0.2], [50, 50])],
        lambda said, seen, rows: np.average(np.abs(said - seen), weights=rows),
        {
            "Weigh each bin by its rows.": lambda said, seen, rows: np.abs(said - seen).mean(),
            "Take the absolute gap, not its square.": lambda said, seen, rows: np.average(
                (said - seen) ** 2, weights=rows
            ),
        },
        planted=lambda said, seen, rows: abs(np.average(said - seen, weights=rows)),
        inputs=[each(chance), each(chance), each(one_of(10, 20, 50, 100))],
    ),
}
