"""Exercises of sections 5 to 9."""

from random import Random

import numpy as np

from ltrlab import textbook
from ltrlab.chapter.exercises.checker import Exercise
from ltrlab.chapter.exercises.foundations import in_order
from ltrlab.chapter.exercises.inputs import (
    chance,
    each,
    grades,
    number,
    place,
    score,
    shares,
)
from ltrlab.textbook import confidence, dcg, discount, invert_confusion, sigmoid, softmax
from ltrlab.textbook.basics import Floats

TWO_GRADES = [[0.9, 0.1], [0.3, 0.7]]
THREE_GRADES = [[0.8, 0.2, 0.0], [0.3, 0.6, 0.1], [0.0, 0.5, 0.5]]


def _auc(liked: Floats, others: Floats) -> float:
    return textbook.auc(np.r_[np.ones(len(liked)), 0 * others], np.r_[liked, others])


def _few_scores(rng: Random, n: int) -> list[float]:
    """Up to n of them, so close together that some tie."""
    return each(number(-0.3, 0.3))(rng, rng.randint(1, n))


def _swap_change(labels: Floats, i: int, j: int) -> float:
    """Signed: above 0 if the swap would help."""
    weights = textbook.lambdarank_weights(labels, in_order(labels))
    return weights[j - 1, i - 1] - weights[i - 1, j - 1]


def _gradient_ratio(top_score: float, weighted: bool = True) -> float:
    labels, scores = np.isin(np.arange(1, 17), [4, 10]).astype(float), np.linspace(top_score, 0, 16)
    weights = (
        textbook.lambdarank_weights(labels, scores) if weighted else textbook.preferences(labels)
    )
    lambdas = textbook.pair_gradients(weights, scores)
    return lambdas[3] / lambdas[9]


def _leaf_score(gradient: Floats, hessian: Floats) -> float:
    return gradient.sum() ** 2 / hessian.sum()


EXERCISES = {
    "user_gradient": Exercise(
        [([1.0, 0.5], [0.2, 0.4], [0.6, -0.1]), ([0.0, 2.0], [1.0, 1.0], [0.5, 0.0])],
        lambda p, i, j: -sigmoid(-p @ (i - j)) * (i - j),
        {
            "That is the step; the gradient has the other sign.": lambda p, i, j: (
                sigmoid(-p @ (i - j)) * (i - j)
            ),
            "The weight is σ(−Δ), the chance of being wrong.": lambda p, i, j: (
                -sigmoid(p @ (i - j)) * (i - j)
            ),
            "Δ depends on p through both items.": lambda p, i, j: -sigmoid(-p @ (i - j)) * i,
        },
        inputs=[each(number(-1, 1))] * 3,
    ),
    "user_auc": Exercise(
        [([0.0, 0.0], [0.0, 0.0, 0.0]), ([2.0, 1.0], [1.0, 0.0, 3.0])],
        _auc,
        {"Now a tie counts as wrong; a coin gets half.": lambda a, b: _auc(a - 1e-9, b)},
        planted=lambda a, b: _auc(a + 1e-9, b),
        inputs=[_few_scores, _few_scores],
    ),
    "swap_change": Exercise(
        [([0, 2, 0, 1, 0], 2, 4), ([3, 0, 1], 1, 2), ([0, 1], 1, 2)],
        lambda y, i, j: abs(_swap_change(y, i, j)),
        {
            "The weight is the change's absolute value.": _swap_change,
            "The gain is 2^y − 1.": lambda y, i, j: abs(_swap_change(np.log2(1 + y), i, j)),
            "Divide by the ideal DCG.": lambda y, i, j: abs(_swap_change(y, i, j)) * dcg(y, y),
            "Only the difference of the two discounts counts.": lambda y, i, j: (
                abs(2.0 ** y[i - 1] - 2.0 ** y[j - 1]) * discount(i) / dcg(y, y)
            ),
        },
        inputs=[grades, place(1), place(1)],
    ),
    "implied_loss": Exercise(
        [(2.0, 0.0, 0.3), (-1.0, 1.0, 0.1)],
        lambda up, down, change: change * np.logaddexp(0, down - up),
        {
            "A minus outside makes it unbounded; flip the exponent.": lambda up, down, change: (
                -change * np.logaddexp(0, up - down)
            )
        },
        planted=lambda up, down, change: change * np.logaddexp(0, up - down),
        inputs=[score, score, chance],
    ),
    "gradient_ratio": Exercise(
        [(0.5,), (5.0,)],
        _gradient_ratio,
        {
            "Those are RankNet's gradients.": lambda top: _gradient_ratio(top, weighted=False),
            "Upside down: rank 4 goes on top.": lambda top: 1 / _gradient_ratio(top),
        },
        inputs=[number(0.1, 9)],
    ),
    "leaf_value": Exercise(
        [([-0.3, 0.1], [0.1, 0.3], 1.0), ([0.2, 0.4, -0.1], [0.1, 0.1, 0.05], 0.5)],
        textbook.newton_step,
        {
            "λ is the gradient, so go against it.": lambda g, h, l2: g.sum() / (h.sum() + l2),
            "The penalty is missing.": lambda g, h, l2: -g.sum() / h.sum(),
            "The penalty is paid once, not by each row.": lambda g, h, l2: (
                -g.sum() / (h + l2).sum()
            ),
            "The ½ cancels the 2 of the square.": lambda g, h, l2: -g.sum() / (h.sum() + 2 * l2),
        },
        inputs=[each(score), each(chance), number(0, 3)],
    ),
    "split_gain": Exercise(
        [([-0.3, -0.3, -0.3], [0.1, 0.1, 0.1], 1), ([0.2, 0.4, -0.5], [0.1, 0.3, 0.2], 2)],
        lambda g, h, n: _leaf_score(g[:n], h[:n]) + _leaf_score(g[n:], h[n:]) - _leaf_score(g, h),
        {
            "The parent's term is subtracted.": lambda g, h, n: (
                _leaf_score(g[:n], h[:n]) + _leaf_score(g[n:], h[n:]) + _leaf_score(g, h)
            )
        },
        planted=lambda g, h, n: _leaf_score(g[:n], h[:n]) + _leaf_score(g[n:], h[n:]),
        inputs=[each(score), each(chance), place(1, -1)],
    ),
    "confidence": Exercise(
        [(TWO_GRADES, 1, 0), (THREE_GRADES, 2, 1)],
        lambda m, a, b: confidence(m)[a, b],
        {
            "Equal true grades are no preference: u > v.": lambda m, a, b: 1 - confidence(m)[b, a],
            "That is the chance that b is the better.": lambda m, a, b: confidence(m)[b, a],
            "Rows are the recorded grades, not columns.": lambda m, a, b: np.tril(
                np.outer(m[:, a], m[:, b]), -1
            ).sum(),
        },
        inputs=[each(shares), place(0, -1), place(0, -1)],
    ),
    "invert": Exercise(
        [(TWO_GRADES, [0.9, 0.1]), (THREE_GRADES, [0.7, 0.2, 0.1])],
        invert_confusion,
        {
            "The prior belongs to the true grade, which is now the column.": lambda m, prior: (
                invert_confusion(m, np.ones(len(m))) * prior[:, None]
            ),
            "Transpose it: the new rows are the recorded grades.": lambda m, prior: (
                m * prior / (m * prior).sum(axis=1, keepdims=True)
            ),
            "Each row must sum to 1.": lambda m, prior: m.T * prior,
        },
        planted=lambda m, prior: invert_confusion(m, np.ones(len(m))),
        inputs=[each(shares), shares],
    ),
    "softmax_hessian": Exercise(
        [([0.0, 1.0, 0.0], [2.0, 1.0, 0.0]), ([2.0, 0.0, 1.0], [0.1, 0.5, -0.3])],
        textbook.softmax_hessians,
        {
            "Right for one choice; scale it by Σy.": lambda y, s: softmax(s) * (1 - softmax(s)),
            "That is the first derivative.": textbook.softmax_gradients,
            "The score is in the denominator too.": lambda y, s: y.sum() * softmax(s),
        },
        inputs=[grades, each(score)],
    ),
    "log_q": Exercise(
        [([1.0, 1.0, 1.0], [0.6, 0.3, 0.1]), ([2.0, 0.0], [0.5, 0.01])],
        lambda s, q: softmax(s - np.log(q)),
        {
            "Subtract the logarithm of Q, not Q.": lambda s, q: softmax(s - q),
            "That drops the correction altogether.": lambda s, q: softmax(s),
        },
        planted=lambda s, q: softmax(s + np.log(q)),
        inputs=[each(score), shares],
    ),
}
