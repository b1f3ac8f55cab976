"""Assignment 3: fix the pipeline. It is judged by what it does, so that any sound repair passes."""

from typing import Any

import numpy as np

from ltrlab.chapter.assignments.results import ByResult, NotYet
from ltrlab.chapter.assignments.streaming import PAGE, TASTE, click_log, launch
from ltrlab.chapter.exercises.checker import Answer, Exercise
from ltrlab.chapter.exercises.inputs import place
from ltrlab.textbook import discount
from ltrlab.textbook.basics import Flags, Floats, Ints

# Each is over three times the noise in a sound pipeline's figures.
QUALITY_MARGIN, CLAIM_MARGIN = 0.01, 0.035
STILL_THERE = "The fault is still there."


def _chance(n: int) -> float:
    return discount(np.arange(1, n + 1)).mean()


def _rates(position: Ints, click: Floats, rows: Flags) -> Floats:
    return np.bincount(position[rows], click[rows])[1:] / np.bincount(position[rows])[1:]


def _examination(position: Ints, click: Floats, rows: Flags) -> Floats:
    return _rates(position, click, rows) / _rates(position, click, rows)[0]


def _true_gain(score: Answer) -> float:
    return launch(score, "test") - launch(lambda pages: pages["popularity"], "test")


def _ties(pipeline: Answer) -> str:
    log = click_log()
    blank = {name: 0 * log[name] for name in [*TASTE, "visits"]}
    result = pipeline(log | blank | {"popularity": log["click"]})  # so production is perfect
    request, click = result["test"]["request"], result["test"]["click"]
    sizes = np.bincount(request)[request[click > 0]]
    chance = np.mean([_chance(size) for size in sizes])
    if result["production"] < chance + 0.1:
        raise NotYet("Your ranks no longer follow the scores. Use chance only to break ties.")
    error = result["curve"][0] - chance
    if error < -0.03:
        raise NotYet("Now a model that knows nothing does worse than chance. Break ties at random.")
    if not error < 0.03:
        raise NotYet(f"{STILL_THERE} A model that knows nothing does better than a random order.")
    return "A model that knows nothing now does as well as a random order."


def _split(pipeline: Answer) -> str:
    log = click_log()
    test = pipeline(log)["test"]
    if not 0.1 < len(test["user"]) / len(log["user"]) < 0.6:
        raise NotYet("Hold out about 30% of the rows, and train on the others.")
    if len(test["request"]) < PAGE * len(np.unique(test["request"])):
        raise NotYet(f"{STILL_THERE} The held-out pages are not like the ones that users see.")
    if np.isin(log["user"], test["user"]).sum() > len(test["user"]):
        raise NotYet(
            "The pages are whole now. But the launch is for users who are new to the model."
        )
    return "Each user is now wholly in the training set, or wholly held out."


def _run(pipeline: Answer) -> dict[str, Any]:
    result: dict[str, Any] = pipeline(click_log())
    if result["curve"][0] > _chance(PAGE) + 0.05:
        raise NotYet("The fault of step 2 or 3 is back. Did you copy an original over your repair?")
    return result


def _sign(pipeline: Answer) -> str:
    result = _run(pipeline)
    if _true_gain(result["score"]) < 0.01 or result["curve"][-1] < _chance(PAGE) + 0.03:
        raise NotYet(f"{STILL_THERE} Training does not make the model better.")
    return "Training now makes the model better."


def _leak(pipeline: Answer) -> str:
    log = click_log()
    score = _run(pipeline)["score"]
    if not np.allclose(score(log), score(log | {"visits": log["visits"][::-1]})):
        raise NotYet(f"{STILL_THERE} The model relies on something that launch will not have.")
    if _true_gain(score) < 0.03:
        raise NotYet("The leak is gone, but the model is weak. Did you drop a sound feature too?")
    return "The model no longer sees the click."


def _judge(score: Answer, claim: float, advice: str) -> str:
    gain = _true_gain(score)
    best = _true_gain(lambda pages: sum(TASTE[name] * pages[name] for name in TASTE))
    found = f"At launch the model gains {gain:+.3f} on production. Your estimate is {claim:+.3f}."
    if gain < best - QUALITY_MARGIN:
        raise NotYet(f"{found}\nThese features can gain {best:+.3f}. {advice}")
    if not abs(claim - gain) < CLAIM_MARGIN:
        raise NotYet(
            f"{found}\nThe model is good. Is the gain measured on targets, with this log's θ?"
        )
    return found


def _position(pipeline: Answer) -> str:
    result = _run(pipeline)
    claim = result["curve"][-1] - result["production"]
    return _judge(result["score"], claim, "What else do the clicks teach? Do you divide by θ?")


def _ship(ship: Answer) -> str:
    answer = ship(click_log(seed=1, steepness=0.4))
    if not isinstance(answer, tuple | list) or len(answer) != 3:
        raise NotYet("Return three things: the scoring function, and the interval's two ends.")
    score, low, high = answer
    found = _judge(score, (low + high) / 2, "Is θ estimated from the log that is passed in?")
    if not 0.008 < high - low < 0.08:
        raise NotYet(
            f"{found}\nBut the interval from {low:+.3f} to {high:+.3f} has the wrong width. "
            "Resample the held-out users, and take the 2.5% and 97.5% quantiles of the gain."
        )
    return f"{found} Your interval is {low:+.3f} to {high:+.3f}."


PAGES = [1, 2, 3] * 4, [1, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 0], [True] * 9 + [False] * 3
STEPS: dict[str, Exercise | ByResult] = {
    "chance_quality": Exercise(
        [(1,), (10,)],
        _chance,
        {
            "Take the mean over the ranks, not the sum.": lambda n: n * _chance(n),
            "Average the discounts, not the ranks.": lambda n: discount(np.array(n + 1) / 2),
            "The logarithm has base 2.": lambda n: _chance(n) / np.log(2),
        },
        inputs=[place(1)],
    ),
    "first_fault": ByResult(_ties),
    "second_fault": ByResult(_split),
    "third_fault": ByResult(_sign),
    "fourth_fault": ByResult(_leak),
    "examination_curve": Exercise(
        [PAGES, ([2, 1, 1, 2, 1, 2], [0, 1, 1, 1, 1, 0], [True] * 4 + [False] * 2)],
        _examination,
        {
            "Use only the shuffled rows.": lambda p, click, rows: _examination(p, click, p > 0),
            "Divide by the first rate, so that θ starts at 1.": _rates,
            "There is no position 0.": lambda p, click, rows: np.append(
                np.nan, _examination(p, click, rows)
            ),
        },
    ),
    "fifth_fault": ByResult(_position),
    "ship_it": ByResult(_ship),
}
