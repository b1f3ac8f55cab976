"""Exercises of sections 10 to 13."""

from collections import Counter
from random import Random

import numpy as np

from ltrlab import textbook
from ltrlab.chapter.exercises.checker import Exercise
from ltrlab.chapter.exercises.inputs import (
    chance,
    click,
    each,
    number,
    one_of,
    place,
    score,
)
from ltrlab.textbook import sigmoid
from ltrlab.textbook.basics import Floats


def sem(values: Floats, ddof: int = 1) -> float:
    return values.std(ddof=ddof) / np.sqrt(len(values))


def _sizes(qid: Floats) -> list[int]:
    return list(Counter(qid).values())


def _grouped_ids(rng: Random, n: int) -> list[int]:
    ids = rng.choices(range(1, 30, 4), k=n)
    return sorted(ids, key=ids.index)


def _same_item(item: Floats) -> Floats:
    return item[:, None] == item


EXERCISES = {
    "gap_error": Exercise(
        [([0.9, 0.2, 0.5, 0.1], [0.8, 0.2, 0.3, 0.1]), ([0.4, 0.6, 0.7], [0.5, 0.5, 0.5])],
        lambda a, b: sem(a - b),
        {
            "Paired now, but keep the sample SD, with ddof=1.": lambda a, b: sem(a - b, ddof=0),
            "That is one slate's spread; divide by √n.": lambda a, b: np.std(a - b, ddof=1),
        },
        planted=lambda a, b: np.hypot(sem(a), sem(b)),
        inputs=[each(chance), each(chance)],
    ),
    "slates_needed": Exercise(
        [(0.1, 0.01), (0.08, 0.002)],
        lambda sd, gap: (1.96 * sd / gap) ** 2,
        {
            "The error falls with √n, so square it.": lambda sd, gap: 1.96 * sd / gap,
            "A 95% interval reaches 1.96 standard errors.": lambda sd, gap: (sd / gap) ** 2,
        },
        inputs=[chance, number(0.001, 0.1, 3)],
    ),
    "any_false_win": Exercise(
        [(1,), (10,), (28,)],
        lambda n: 1 - 0.95**n,
        {
            "That is the expected number of them, and a bound.": lambda n: 0.05 * n,
            "That is the chance of none.": lambda n: 0.95**n,
            "That is the chance that all of them are false wins.": lambda n: 0.05**n,
        },
        inputs=[one_of(*range(1, 100))],
    ),
    "blend": Exercise(
        [([0.0, -2.0], [-3.0, -2.5], [5.0, 20.0], 0.1), ([1.0], [0.0], [10.0], 0.5)],
        lambda click, buy, price, w: sigmoid(click) + w * price * sigmoid(buy),
        {
            "Apply σ to each head, not to their sum.": lambda click, buy, price, w: sigmoid(
                click + w * price * buy
            ),
            "The click head is still a logit.": lambda click, buy, price, w: (
                click + w * price * sigmoid(buy)
            ),
        },
        planted=lambda click, buy, price, w: click + w * price * buy,
        inputs=[each(score), each(score), each(number(1, 50, 0)), number(0.1, 2)],
    ),
    "list_ce": Exercise(
        [([1.0, 0.0, 0.0], [2.0, 1.0, -1.0]), ([1.0, 0.0, 1.0], [0.0, 3.0, -2.0])],
        textbook.list_ce_loss,
        {
            "That is the softmax loss; share out σ(s), not e^s.": textbook.softmax_loss,
            "Divide each σ(s) by the slate's total.": lambda y, s: -y @ np.log(sigmoid(s)),
            "A loss is minus the log-likelihood.": lambda y, s: -textbook.list_ce_loss(y, s),
        },
        inputs=[each(click), each(score)],
    ),
    "ips": Exercise(
        [([1, 0, 0, 1, 0, 0], [1, 2, 4, 2, 1, 5]), ([0, 0, 0, 1], [3, 3, 3, 3])],
        lambda clicks, ranks: textbook.ips_clicks(clicks, 1 / ranks).mean(),
        {
            "That is the raw click rate.": lambda clicks, ranks: np.mean(clicks),
            "To divide by 1/r, multiply by r.": lambda clicks, ranks: np.mean(clicks / ranks),
            "Average over all showings, clicked or not.": lambda clicks, ranks: (
                clicks @ ranks / clicks.sum()
            ),
            "Average over the showings; do not just add.": lambda clicks, ranks: clicks @ ranks,
            "Clicks over expected examinations is unbiased too, but it is not equation 12.3.": (
                lambda clicks, ranks: clicks.sum() / (1 / ranks).sum()
            ),
            "Dividing by the weights' sum is another estimator, and a biased one here.": (
                lambda clicks, ranks: np.average(clicks, weights=ranks)
            ),
        },
        inputs=[each(click), each(one_of(*range(1, 21)))],
    ),
    "top_slot_chance": Exercise(
        [(True, 0.1, 30), (False, 0.2, 4)],
        lambda favourite, epsilon, n: favourite * (1 - epsilon) + epsilon / n,
        {
            "The lottery draws from all n, the favourite too.": lambda favourite, epsilon, n: (
                1 - epsilon if favourite else epsilon / (n - 1)
            )
        },
        planted=lambda favourite, epsilon, n: 1 - epsilon if favourite else epsilon / n,
        inputs=[one_of(True, False), chance, place(2)],
    ),
    "group_sizes": Exercise(
        [(["q9", "q9", "q9", "q10", "q2", "q2"],), ([3, 3, 1],)],
        _sizes,
        {
            "LightGBM wants sizes, not boundaries.": lambda qid: np.cumsum([0, *_sizes(qid)]),
            "Those are sorted by size.": lambda qid: sorted(_sizes(qid), reverse=True),
        },
        planted=lambda qid: np.unique(qid, return_counts=True)[1],
        inputs=[_grouped_ids],
    ),
    "clicks_before": Exercise(
        [(["a", "b", "a", "a", "b"], [1, 0, 0, 1, 1]), (["a", "a"], [1, 1])],
        lambda item, clicked: np.tril(_same_item(item), -1) @ clicked,
        {
            "A row's own click is its label: leave it out.": lambda item, clicked: (
                np.tril(_same_item(item)) @ clicked
            ),
            "That counts clicks from the future.": lambda item, clicked: _same_item(item) @ clicked,
            "Count each item's clicks apart.": lambda item, clicked: clicked.cumsum() - clicked,
        },
        inputs=[each(one_of("a", "b", "c")), each(click)],
    ),
}
