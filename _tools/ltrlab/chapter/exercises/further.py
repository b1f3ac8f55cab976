"""Exercises of sections 14 to 16."""

from random import Random

import numpy as np

from ltrlab import textbook
from ltrlab.chapter.exercises.checker import Exercise
from ltrlab.chapter.exercises.foundations import in_order
from ltrlab.chapter.exercises.inputs import (
    chance,
    click,
    each,
    grades,
    number,
    one_of,
    place,
    score,
    untied_scores,
)
from ltrlab.textbook import differences, gain, ranks, sigmoid
from ltrlab.textbook.basics import Floats


def _examination(rng: Random, n: int) -> list[float]:
    return [1.0, *sorted(each(chance)(rng, n - 1), reverse=True)]


def _order_probability(scores: Floats) -> float:
    return np.exp(-textbook.list_mle_loss(np.arange(len(scores)), scores))


def _letor_dcg(labels: Floats, k: int) -> float:
    return np.sum(gain(labels[:k]) / np.log2(np.maximum(np.arange(1, len(labels[:k]) + 1), 2)))


def _letor_ratio(labels: Floats, k: int) -> float:
    return _letor_dcg(labels, k) / _letor_dcg(np.sort(labels)[::-1], k)


EXERCISES = {
    "ips_dcg": Exercise(
        [([0, 0, 1], [1.0, 0.5, 0.25], [0.2, 0.1, 0.9]), ([1, 1, 0], [1.0, 0.6, 0.3], [1, 2, 3])],
        textbook.ips_dcg,
        {
            "Now nothing is corrected.": lambda clicks, theta, s: textbook.dcg(clicks, s),
            "Divide by θ; do not multiply.": lambda clicks, theta, s: textbook.ips_dcg(
                clicks, 1 / theta, s
            ),
            "The discount belongs to the new rank.": lambda clicks, theta, s: textbook.ips_dcg(
                clicks, theta, in_order(s)
            ),
        },
        planted=lambda clicks, theta, s: textbook.ips_dcg(clicks, theta[ranks(s) - 1], s),
        inputs=[each(click), _examination, untied_scores],
    ),
    "cascade_examination": Exercise(
        [([0.5, 0.2, 0.4],), ([0.1, 0.9, 0.3, 0.3],)],
        lambda gamma: textbook.stopping(gamma, in_order(gamma)) / gamma,
        {
            "Those are the chances of a click.": lambda gamma: textbook.stopping(
                gamma, in_order(gamma)
            ),
            "Only the items above count, so rank 1 gets 1.": lambda gamma: np.cumprod(1 - gamma),
            "Every item above must fail, not just the last.": lambda gamma: np.append(
                1, 1 - gamma[:-1]
            ),
        },
        inputs=[each(chance)],
    ),
    "order_probability": Exercise(
        [([2.0, 1.0, 0.0],), ([0.0, 0.0, 0.0, 0.0],)],
        _order_probability,
        {
            "An item that has been picked leaves the pool.": lambda s: textbook.softmax(s).prod(),
            "That is the first pick alone.": lambda s: textbook.softmax(s)[0],
            "That is the loss; return the probability.": lambda s: -np.log(_order_probability(s)),
            "Keep the items in the order given.": lambda s: _order_probability(-np.sort(-s)),
        },
        inputs=[each(score)],
    ),
    "soft_ranks": Exercise(
        [([2.0, 0.0, 1.0], 0.1), ([0.3, 0.1], 1.0)],
        textbook.soft_ranks,
        {
            "A rank counts the items that score higher.": lambda s, T: textbook.soft_ranks(-s, T),
            "Ranks start at 1.": lambda s, T: textbook.soft_ranks(s, T) - 1,
        },
        planted=lambda s, T: 1 + sigmoid(-differences(s) / T).sum(axis=1),
        inputs=[each(score), number(0.1, 3)],
    ),
    "letor_ndcg": Exercise(
        [([0, 2, 1], 2), ([1, 0, 2, 0], 3), ([0, 1], 3), ([0, 0, 0], 2)],
        lambda y, k: _letor_ratio(y, k) if len(y) >= k and y.any() else 0,
        {
            "A query with fewer than k documents scores 0.": lambda y, k: (
                _letor_ratio(y, k) if y.any() else 0
            ),
            "A query with nothing relevant scores 0.": lambda y, k: (
                _letor_ratio(y, k) if len(y) >= k else 0
            ),
            "Cut the ideal order at k too.": lambda y, k: (
                _letor_dcg(y, k) / _letor_dcg(-np.sort(-y), len(y))
                if len(y) >= k and y.any()
                else 0
            ),
            "LETOR's discount is 1 at rank 2 as well.": lambda y, k: (
                textbook.ndcg(y, in_order(y), k) if len(y) >= k and y.any() else 0
            ),
        },
        inputs=[grades, place(1, 1)],
    ),
    "mean_with_empty": Exercise(
        [(0.7, 0.28, 0.0), (0.7, 0.28, 1.0), (0.4, 0.1, 1.0)],
        lambda mean, share, score: (1 - share) * mean + share * score,
        {
            "`share` counts the empty queries.": lambda mean, share, score: (
                share * mean + (1 - share) * score
            ),
            "Empty queries need not score 0.": lambda mean, share, score: (1 - share) * mean,
        },
        inputs=[chance, chance, one_of(0.0, 0.5, 1.0)],
    ),
}
