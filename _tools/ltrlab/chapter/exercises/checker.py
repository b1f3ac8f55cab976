"""Marking an exercise: right, or wrong in a way that has a name."""

import dis
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any

import numpy as np

from ltrlab.chapter.exercises.inputs import Input

Answer = Callable[..., Any]
CORRECT = "Correct."
NO_RETURN = "It gives back None. Is a `return` missing, or is `return None` still there?"
SIZES = [2, 3, 4, 5, 6, 8, 12] * 12  # the items in each random case
DOES_NOTHING = {"RESUME", "NOP", "LOAD_CONST", "RETURN_CONST", "RETURN_VALUE"}


@dataclass(frozen=True)
class Verdict:
    """What `check` found. It is true if the answer is `correct`."""

    exercise: str
    message: str

    @property
    def correct(self) -> bool:
        return self.message.splitlines()[-1] == CORRECT

    def __bool__(self) -> bool:
        return self.correct

    def _ipython_display_(self) -> None:
        """`check` has printed the message already."""


@dataclass(frozen=True)
class Exercise:
    """Inputs to try, the right answer, and known wrong answers by what to tell their author.

    `planted` is the faulty code that a find-the-bug exercise starts from. It gets no diagnosis,
    which would give the answer away. `inputs` draws each argument of the random cases, which
    catch the wrong answers that nobody thought of when choosing `cases`.
    """

    cases: Sequence[tuple[Any, ...]]
    right: Answer
    mistakes: Mapping[str, Answer]
    planted: Answer | None = None
    inputs: Sequence[Input] = ()

    @cached_property
    def trials(self) -> list[tuple[Any, ...]]:
        """The chosen cases and the random ones, with the fewest values first."""
        rng = Random(0)
        drawn = [tuple(draw(rng, n) for draw in self.inputs) for n in SIZES if self.inputs]
        return sorted([*self.cases, *drawn], key=lambda case: len(_listed(case).split()))

    def results(self, answer: Answer) -> list[Any]:
        return [_call(answer, case) for case in self.trials]

    def mark(self, answer: Answer) -> str:
        """What to tell the author. Their own `print` is heard only on the case that is reported."""
        with redirect_stdout(None):
            message, failed = self._first_failure(answer)
        if failed is not None:
            with suppress(Exception):  # it is in the message already
                _call(answer, failed)
        return message

    def _first_failure(self, answer: Answer) -> tuple[str, tuple[Any, ...] | None]:
        given = []
        for case in self.trials:
            try:
                given.append(_call(answer, case))
            except Exception as error:  # a wrong answer must not stop Run All
                raised = f"{_culprit(answer, error)} raised {type(error).__name__}: {error}"
                return f"Given {_named(answer, case)}, {raised}", case
        if all(result is None for result in given):
            return "Not attempted yet." if _is_blank(answer) else NO_RETURN, self.trials[0]
        for case, result, expected in zip(self.trials, given, self.results(self.right)):
            if not _same(result, expected):
                evidence = "it returns {}, not {}.".format(*_told_apart(result, expected))
                return f"{self._diagnose(given)}\nGiven {_named(answer, case)}, {evidence}", case
        return CORRECT, None

    def _diagnose(self, given: list[Any]) -> str:
        known = {f"Not yet. {advice}": wrong for advice, wrong in self.mistakes.items()}
        if self.planted is not None:
            known["The bug is still there."] = self.planted
        for advice, wrong in known.items():
            if all(map(_same, given, self.results(wrong))):
                return advice
        if all(_same(*pair, within=1e-3) for pair in zip(given, self.results(self.right))):
            return "Very nearly. Did you round the result, or a constant?"
        return "Not yet. Work this case by hand:"


def _call(answer: Answer, case: tuple[Any, ...]) -> Any:
    with np.errstate(all="ignore"):
        return answer(*(np.array(part) if isinstance(part, list) else part for part in case))


def _is_blank(answer: Answer) -> bool:
    """Whether a function is still the bare `return None` that the page starts with."""
    code = getattr(answer, "__code__", None)
    return code is not None and {step.opname for step in dis.get_instructions(code)} <= DOES_NOTHING


def _culprit(answer: Answer, error: Exception) -> str:
    """The last line of the reader's own code that ran."""
    own_file = getattr(getattr(answer, "__code__", None), "co_filename", None)
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == own_file]
    return f"line {frames[-1].lineno}" if frames else "it"


def _listed(case: tuple[Any, ...]) -> str:
    return ", ".join(map(str, case))


def _named(answer: Answer, case: tuple[Any, ...]) -> str:
    """The case, under the names that the reader gave the arguments."""
    code = getattr(answer, "__code__", None)
    if code is None or code.co_argcount < len(case):
        return _listed(case)
    return ", ".join(f"{name}={value}" for name, value in zip(code.co_varnames, case))


def _same(given: Any, expected: Any, within: float = 1e-6) -> bool:
    try:
        ours, theirs = np.asarray(given, dtype=float), np.asarray(expected, dtype=float)
    except (TypeError, ValueError):
        return False
    return ours.shape == theirs.shape and np.allclose(ours, theirs, within, within, equal_nan=True)


def _told_apart(result: Any, expected: Any) -> tuple[str, str]:
    """Both values, with as few decimals as show that they differ."""
    shown = [(_shown(result, digits), _shown(expected, digits)) for digits in (4, 6, 8)]
    return next((pair for pair in shown if pair[0] != pair[1]), shown[-1])


def _shown(result: Any, digits: int) -> str:
    if isinstance(result, bool | np.bool_):
        return str(result)
    try:
        return str(np.round(np.asarray(result) + 0, digits).tolist())
    except (TypeError, ValueError):
        return repr(result)
