"""Assignment 1: a ranker from nothing."""

from functools import partial
from random import Random

import numpy as np

from ltrlab import textbook
from ltrlab.chapter.assignments.results import ByResult, NotYet, held_out_ndcg, refuse_one_feature
from ltrlab.chapter.exercises.checker import Answer, Exercise
from ltrlab.chapter.exercises.inputs import each, grades, one_of, place, score
from ltrlab.chapter.exercises.inputs import untied_scores as untied
from ltrlab.textbook import dcg, differences, ndcg, pair_gradients, sigmoid, softmax
from ltrlab.textbook import lambdarank_weights as swap_weights
from ltrlab.textbook.basics import Floats

LEAD = 0.04  # half of what a trained linear model usually gains on popularity


class Named(partial):
    """A function that is an input, and so needs a name in the checker's messages."""

    def __repr__(self) -> str:
        return self.func.__name__


@Named
def cube_of_the_sum(s: Floats) -> float:
    return s.sum() ** 3


ERRORS = Named(textbook.squared_error_gradients)
SLATES = [[[1.0, 0.0], [0.0, 2.0], [1.0, 5.0]], [[2.0, 1.0], [3.0, 0.0], [0.0, 1.0]]]
LABELS = [[1, 0, 0], [0, 2, 1]]
MANY_TIES = [0, 1, 0, 2, 0, 3, 1, 0] * 3, [0.0, 1.0, 0.0] * 8, 24  # a short sort is stable by luck


def _pair_weights(rng: Random, n: int) -> list[list[float]]:
    return [[rng.choice([0.0, 0.5, 1.0, 2.0]) * (i != j) for j in range(n)] for i in range(n)]


def _slopes(loss: Answer, s: Floats, h: float, up: int = 1, down: int = 1) -> Floats:
    nudges = h * np.eye(len(s))
    return np.array([loss(s + up * e) - loss(s - down * e) for e in nudges]) / ((up + down) * h)


def _epoch(
    X: Floats, y: Floats, w: Floats, gradient: Answer, rate: float, times: float = 1
) -> Floats:
    for slate, labels in zip(X, y):
        w = w - times * rate * slate.T @ gradient(labels, slate @ w)
    return w


def _one_step(X: Floats, y: Floats, w: Floats, gradient: Answer, rate: float) -> Floats:
    return _epoch(np.concatenate(X)[None], y.reshape(1, -1), w, gradient, rate)


def _scaled(X: Floats, by: Floats, axis: tuple[int, ...] | None = (0, 1), ddof: int = 0) -> Floats:
    return (X - by.mean(axis)) / by.std(axis, ddof=ddof)


def _beats_popularity(score: Answer) -> str:
    yours, popularity = held_out_ndcg(score), held_out_ndcg(lambda X: X[:, 0])
    found = f"On the test users your NDCG@10 is {yours:.3f}, and popularity's is {popularity:.3f}."
    if yours >= popularity + LEAD:
        refuse_one_feature(score)
        return found
    if held_out_ndcg(lambda X: -np.asarray(score(X))) >= popularity + LEAD:
        raise NotYet(f"{found}\nYour order is upside down: the best film needs the highest score.")
    raise NotYet(
        f"{found} You need a lead of {LEAD}.\nDoes `score` standardise its slate with the training "
        "users' figures? If so, look at your validation curve, and try another rate."
    )


STEPS: dict[str, Exercise | ByResult] = {
    "slate_ndcg": Exercise(
        [([0, 1], [1.0, 1.0], 2), ([0, 2, 1], [0.5, 0.5, 0.1], 2), MANY_TIES],
        ndcg,
        {
            "The highest score gets rank 1.": lambda y, s, k: ndcg(y, -s, k),
            "The gain is 2^y − 1.": lambda y, s, k: ndcg(np.log2(1 + y), s, k),
            "Divide by the ideal DCG.": dcg,
            "Cut the ideal order at k too.": lambda y, s, k: dcg(y, s, k) / dcg(y, y),
            "Only the top k ranks count.": lambda y, s, k: ndcg(y, s),
            "Sort the labels by their scores first.": lambda y, s, k: ndcg(y, 0 * s, k),
            'Tied films must keep their order: pass kind="stable".': lambda y, s, k: ndcg(
                y[np.argsort(-s)], 0 * s, k
            ),
            "Tied films must keep their order: sort -s, and do not reverse.": lambda y, s, k: ndcg(
                y[::-1], s[::-1], k
            ),
        },
        inputs=[grades, untied, place(1, 2)],
    ),
    "numerical_gradient": Exercise(
        [(cube_of_the_sum, [1.0, 2.0], 0.5)],
        _slopes,
        {
            "Nudge the score both ways, by +h and by −h.": partial(_slopes, down=0),
            "Nudge one score at a time.": lambda f, s, h: (f(s + h) - f(s - h)) / (2 * h),
            "The two points are 2h apart.": lambda *inputs: 2 * _slopes(*inputs),
            "Subtract the lower point from the upper one.": lambda *inputs: -_slopes(*inputs),
            "Use the h that is passed in.": lambda loss, s, h: _slopes(loss, s, 1e-5),
        },
        inputs=[one_of(cube_of_the_sum, Named(np.prod)), each(score), one_of(0.1, 0.5)],
    ),
    "bce_gradient": Exercise(
        [],
        lambda y, s: textbook.bce_gradients(y > 0, s),
        {
            "That is minus the gradient.": lambda y, s: (y > 0) - sigmoid(s),
            "The target is 0 or 1, and not the grade.": textbook.bce_gradients,
            "Turn the score into a probability first.": lambda y, s: s - (y > 0),
            "The loss is a sum, so do not average.": lambda y, s: (sigmoid(s) - (y > 0)) / len(s),
        },
        inputs=[grades, each(score)],
    ),
    "pair_gradient": Exercise(
        [],
        pair_gradients,
        {
            "That is minus the gradient.": lambda W, s: -pair_gradients(W, s),
            "A pair's term has σ(sⱼ − sᵢ), not σ(sᵢ − sⱼ).": lambda W, s: pair_gradients(W, -s),
            "Rows and columns are swapped: W[i, j] is for i above j.": lambda W, s: pair_gradients(
                W.T, s
            ),
            "A pair moves both of its films: use the column sums too.": lambda W, s: (
                -np.sum(W * sigmoid(-differences(s)), axis=1)
            ),
            "A weight can be any number, not only 0 or 1.": lambda W, s: pair_gradients(
                np.sign(W), s
            ),
        },
        inputs=[_pair_weights, each(score)],
    ),
    "swap_weights": Exercise(
        [([0, 1, 2], [0.0, 0.0, 0.0])],
        swap_weights,
        {
            "Keep only the pairs with y[i] > y[j].": lambda y, s: (
                swap_weights(y, s) + swap_weights(y, s).T
            ),
            "The better film belongs in the row.": lambda y, s: swap_weights(y, s).T,
            "Divide by the ideal DCG.": lambda y, s: swap_weights(y, s) * dcg(y, y),
            "The gain is 2^y − 1.": lambda y, s: swap_weights(np.log2(1 + y), s),
            "Take the absolute value.": lambda y, s: swap_weights(y, s) * np.sign(differences(s)),
            "The ranks must come from the scores.": lambda y, s: swap_weights(y, 0 * s),
            "One argsort gives the order, and a second gives the ranks.": lambda y, s: swap_weights(
                y, -textbook.best_first(s).astype(float)
            ),
            "The highest score gets rank 1.": lambda y, s: swap_weights(y, -s),
        },
        inputs=[grades, untied],
    ),
    "softmax_gradient": Exercise(
        [([0, 1, 2], [1000.0, 999.0, 0.0])],
        textbook.softmax_gradients,
        {
            "That is minus the gradient.": lambda y, s: -textbook.softmax_gradients(y, s),
            "That holds only if the labels add up to 1.": lambda y, s: softmax(s) - y,
            "Do not divide the labels by their sum.": lambda y, s: softmax(s) - y / y.sum(),
            "e^s overflows. Subtract the top score first.": lambda y, s: (
                y.sum() * np.exp(s) / np.exp(s).sum() - y
            ),
        },
        inputs=[grades, each(score)],
    ),
    "standardise": Exercise(
        [(SLATES[0], SLATES), (SLATES[1:], SLATES)],
        _scaled,
        {
            "Take the mean and the SD from X_train.": lambda X, by: _scaled(X, X.reshape(1, -1, 2)),
            "Each feature needs its own mean and SD.": partial(_scaled, axis=None),
            "Average over the films as well as the users.": partial(_scaled, axis=(0,)),
            "Use NumPy's default SD, which divides by n.": partial(_scaled, ddof=1),
            "Divide by the SD too.": lambda X, by: X - by.mean((0, 1)),
        },
    ),
    "train_epoch": Exercise(
        [(SLATES[:n], LABELS[:n], [0.5, -1.0], ERRORS, 0.1 * n) for n in (1, 2)],
        _epoch,
        {
            "Step against the gradient.": partial(_epoch, times=-1),
            "Update w after every slate.": _one_step,
            "Do not average over the films.": partial(_epoch, times=1 / 3),
            "Return after the loop, not in it.": lambda X, y, *rest: _epoch(X[:1], y, *rest),
        },
    ),
    "beat_popularity": ByResult(_beats_popularity),
}
