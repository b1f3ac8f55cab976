"""Steps that are marked by what the reader's model achieves."""

import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any

import numpy as np

from ltrlab import textbook
from ltrlab.chapter.exercises.checker import CORRECT, NO_RETURN, Answer, _is_blank
from ltrlab.chapter.films import load_films
from ltrlab.textbook.basics import Floats


class NotYet(Exception):
    """What is wrong with a result."""


@dataclass(frozen=True)
class ByResult:
    """`judge` says what an answer achieved, or raises `NotYet`."""

    judge: Callable[[Answer], str]

    def mark(self, answer: Answer) -> str:
        if _is_blank(answer):
            return "Not attempted yet."
        try:
            with np.errstate(all="ignore"), redirect_stdout(None):
                return f"{self.judge(answer)}\n{CORRECT}"
        except NotYet as reason:
            return f"Not yet. {reason}"
        except Exception as error:  # a wrong answer must not stop Run All
            frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
            own = [f.f_code.co_name for f in frames if f.f_globals["__name__"] == "__main__"]
            return f"Not yet. `{['check', *own][-1]}` raised {type(error).__name__}: {error}"


def checked_scores(scores: Any, n_rows: int) -> Floats:
    if scores is None:
        raise NotYet(NO_RETURN)
    if np.shape(scores) != (n_rows,):
        raise NotYet(f"{n_rows} rows need {n_rows} scores, but their shape is {np.shape(scores)}.")
    if not np.isfinite(scores).all():
        raise NotYet(
            "Some scores are NaN or infinite. Look for a division by 0, or too high a rate."
        )
    return np.asarray(scores, dtype=float)


def held_out_ndcg(score: Answer) -> float:
    """The test users' mean NDCG@10, under a function that scores one slate."""
    test = load_films("test")
    scores = [checked_scores(score(X), len(X)) for X in test.X]
    return float(np.mean([textbook.ndcg(y, s, 10) for y, s in zip(test.y, scores)]))


def refuse_one_feature(score: Answer) -> None:
    """The best feature alone ranks about as well as a model, so NDCG cannot tell them apart."""
    slates = load_films("test").X[:10]
    orders = [textbook.best_first(checked_scores(score(X), len(X))) for X in slates]
    steps = np.concatenate([np.diff(X[order], axis=0) for X, order in zip(slates, orders)])
    if (alone := np.flatnonzero((steps <= 0).all(axis=0) & (steps < 0).any(axis=0))).size:
        raise NotYet(
            f"That is the order of feature {alone[0]} alone. Score with your trained model."
        )
