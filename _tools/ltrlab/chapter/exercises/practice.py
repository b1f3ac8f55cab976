"""Exercises of sections 10 to 13."""

import numpy as np
import pandas as pd
from scipy.special import expit as sigmoid
from scipy.stats import sem

from ltrlab.chapter.exercises.checker import Exercise
from ltrlab.core.slates import group
from ltrlab.losses.listwise import ListCE, Softmax

EXERCISES = {
    "gap_error": Exercise(
        [([0.9, 0.2, 0.5, 0.1], [0.8, 0.2, 0.3, 0.1]), ([0.4, 0.6, 0.7], [0.5, 0.5, 0.5])],
        lambda a, b: sem(a - b),
        {
            "Paired now, but keep the sample SD, with ddof=1.": lambda a, b: sem(a - b, ddof=0),
            "That is one slate's spread; divide by √n.": lambda a, b: np.std(a - b, ddof=1),
        },
        planted=lambda a, b: np.hypot(sem(a), sem(b)),
    ),
    "slates_needed": Exercise(
        [(0.1, 0.01), (0.08, 0.002)],
        lambda sd, gap: (1.96 * sd / gap) ** 2,
        {
            "The error falls with √n, so square it.": lambda sd, gap: 1.96 * sd / gap,
            "A 95% interval reaches 1.96 standard errors.": lambda sd, gap: (sd / gap) ** 2,
        },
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
    ),
    "list_ce": Exercise(
        [([1.0, 0.0, 0.0], [2.0, 1.0, -1.0]), ([1.0, 0.0, 1.0], [0.0, 3.0, -2.0])],
        ListCE().value,
        {
            "That is the softmax loss; share out σ(s), not e^s.": Softmax().value,
            "Divide each σ(s) by the slate's total.": lambda y, s: -y @ np.log(sigmoid(s)),
            "A loss is minus the log-likelihood.": lambda y, s: -ListCE().value(y, s),
        },
    ),
    "ips": Exercise(
        [([1, 0, 0, 1, 0, 0], [1, 2, 4, 2, 1, 5]), ([0, 0, 0, 1], [3, 3, 3, 3])],
        lambda clicks, ranks: np.mean(clicks * ranks),
        {
            "That is the raw click rate.": lambda clicks, ranks: np.mean(clicks),
            "To divide by 1/r, multiply by r.": lambda clicks, ranks: np.mean(clicks / ranks),
            "Average over all showings, clicked or not.": lambda clicks, ranks: np.mean(
                ranks[clicks > 0]
            ),
            "Average over the showings; do not just add.": lambda clicks, ranks: clicks @ ranks,
            "Clicks over expected looks is unbiased too, but it is not equation 12.3.": (
                lambda clicks, ranks: clicks.sum() / (1 / ranks).sum()
            ),
            "Dividing by the weights' sum is another estimator, and a biased one here.": (
                lambda clicks, ranks: np.average(clicks, weights=ranks)
            ),
        },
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
    ),
    "group_sizes": Exercise(
        [(["q9", "q9", "q9", "q10", "q2", "q2"],), ([3, 3, 1],)],
        lambda qid: group(qid, len(qid)).sizes,
        {
            "LightGBM wants sizes, not boundaries.": lambda qid: group(qid, len(qid)).starts,
            "value_counts sorts by size.": lambda qid: pd.Series(qid).value_counts(),
        },
        planted=lambda qid: np.unique(qid, return_counts=True)[1],
    ),
    "clicks_before": Exercise(
        [(["a", "b", "a", "a", "b"], [1, 0, 0, 1, 1]), (["a", "a"], [1, 1])],
        lambda item, clicked: pd.Series(clicked).groupby(item).cumsum() - clicked,
        {
            "A row's own click is its label: leave it out.": lambda item, clicked: (
                pd.Series(clicked).groupby(item).cumsum()
            ),
            "That counts clicks from the future.": lambda item, clicked: (
                pd.Series(clicked).groupby(item).transform("sum")
            ),
            "Count each item's clicks apart.": lambda item, clicked: clicked.cumsum() - clicked,
        },
    ),
}
