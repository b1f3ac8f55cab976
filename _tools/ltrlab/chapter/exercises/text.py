"""Exercises of sections 17 and 18."""

from random import Random

import numpy as np

from ltrlab import textbook
from ltrlab.chapter.exercises.checker import Exercise
from ltrlab.chapter.exercises.inputs import each, grades, number, score
from ltrlab.textbook.basics import Floats


def _info_nce(scores: Floats, T: float) -> float:
    return textbook.softmax_loss(np.eye(len(scores))[0], scores / T)


def _kappa(a: Floats, b: Floats) -> float:
    levels = np.union1d(a, b)
    return textbook.cohen_kappa(1.0 * (levels[:, None] == a) @ (levels[:, None] == b).T)


def _varied_grades(rng: Random, n: int) -> list[int]:
    """At least two grades differ, so that κ is defined."""
    return rng.sample([0, *grades(rng, n - 1)], n)


EXERCISES = {
    "info_nce": Exercise(
        [([0.9, 0.1, 0.3], 0.5), ([0.2, 0.6], 0.1)],
        _info_nce,
        {
            "Divide the scores by T first.": lambda s, T: _info_nce(s, 1),
            "Divide by T; do not multiply.": lambda s, T: _info_nce(s, 1 / T),
            "That is the probability; take −log.": lambda s, T: np.exp(-_info_nce(s, T)),
            "The positive is in the sum too.": lambda s, T: np.log(np.expm1(_info_nce(s, T))),
        },
        inputs=[each(number(-1, 1)), number(0.1, 1)],
    ),
    "margin_mse": Exercise(
        [([2.0, 0.0, 1.0], [5.0, 3.0, 4.0]), ([1.0, 0.0], [0.0, 0.5])],
        textbook.margin_mse,
        {"That is plain squared error, which a shift changes.": lambda t, s: np.mean((s - t) ** 2)},
        planted=lambda t, s: np.mean(np.add.outer(s - t, s - t)[np.triu_indices(len(s), 1)] ** 2),
        inputs=[each(score), each(score)],
    ),
    "kappa": Exercise(
        [([0, 0, 1, 1], [0, 1, 1, 1]), ([0, 1, 2, 2, 0], [0, 2, 2, 1, 0])],
        _kappa,
        {"That is the plain agreement; allow for chance.": lambda a, b: np.mean(a == b)},
        inputs=[_varied_grades, grades],
    ),
    "corrected_mean": Exercise(
        [([0.1, 0.3], [0.4, 0.5], [0.3, 0.6, 0.6], 0.5)],
        lambda human, model, rest, w: textbook.ppi_mean(human, model, rest, w)[0],
        {"Now `w` does nothing.": lambda h, m, rest, w: textbook.ppi_mean(h, m, rest)[0]},
        planted=lambda human, model, rest, w: w * rest.mean() + (human - model).mean(),
        inputs=[each(score), each(score), each(score), number(0, 1)],
    ),
}
