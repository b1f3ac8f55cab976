"""The checker tells every known mistake from the right answer, and from each other."""

import subprocess
import sys

import numpy as np
import pytest
from answers import RIGHT, WRONG
from samples import each

from ltr_demo import check
from ltrlab.chapter.exercises import EXERCISES
from ltrlab.chapter.exercises.checker import Exercise


@each("exercise", EXERCISES)
def test_each_answer_gets_its_own_verdict(exercise):
    assert exercise.mark(exercise.right) == "Correct."
    assert exercise.mark(lambda *inputs: None) == "Not attempted yet."
    assert exercise.mistakes
    for advice, wrong in exercise.mistakes.items():
        assert exercise.mark(wrong).startswith(f"Not yet. {advice}\nGiven ")
    if exercise.planted:
        assert exercise.mark(exercise.planted).startswith("The bug is still there.")


@pytest.mark.parametrize("name", RIGHT | WRONG)
def test_other_right_answers_pass_and_plausible_wrong_ones_do_not(name):
    exercise = EXERCISES[name]
    assert exercise.inputs
    assert {exercise.mark(answer) for answer in RIGHT[name]} == {"Correct."}
    for answer in WRONG[name]:
        assert ", it returns " in exercise.mark(answer)


def test_the_smallest_failing_case_is_reported_whether_chosen_or_drawn():
    def wrong_from_four_items(values):
        return values[:3].sum()

    ones = [lambda rng, n: [1] * n]
    for chosen, reported in [([2] * 5, [1] * 4), ([2] * 4, [2] * 4), ([2] * 3, [1] * 4)]:
        exercise = Exercise([(chosen,)], np.sum, {}, inputs=ones)
        assert f"Given values={reported}, it returns" in exercise.mark(wrong_from_four_items)


def test_a_readers_print_is_heard_once_on_the_case_that_is_reported(capsys):
    def counts_every_pair(labels):
        print(labels.tolist())
        return len(labels) * (len(labels) - 1) / 2

    check("count_pairs", counts_every_pair)
    printed, _, evidence = capsys.readouterr().out.splitlines()
    assert evidence.startswith(f"Given labels={printed}, it returns")


def forgets_to_return(labels):
    labels.sum()


def fails_on_its_second_line(labels):
    return labels[99]


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (fails_on_its_second_line, f"line {fails_on_its_second_line.__code__.co_firstlineno + 1} "),
        (lambda: 1, "it raised TypeError"),
        (lambda labels: "seven", "returns 'seven', not "),
        (lambda labels: [7, 7], "Work this case by hand"),
        (forgets_to_return, "Is a `return` missing"),
    ],
)
def test_a_broken_answer_is_reported_and_does_not_stop_the_notebook(answer, said, capsys):
    assert not check("count_pairs", answer)
    assert said in capsys.readouterr().out


def test_a_rounded_answer_is_shown_with_enough_digits_to_differ():
    verdict = check("items_read", lambda decay: round(1 / (1 - decay), 4))
    assert "Did you round" in verdict.message
    assert "returns 6.6667, not 6.666667" in verdict.message


def test_a_program_can_read_the_verdict(capsys):
    verdict = check("items_read", lambda decay: 1 / (1 - decay), quiet=True)
    assert (verdict.exercise, verdict.correct, bool(verdict)) == ("items_read", True, True)
    assert capsys.readouterr().out == ""


def test_an_unknown_exercise_is_an_error():
    with pytest.raises(ValueError, match="'dgc' is unknown"):
        check("dgc", len)


def test_the_textbook_and_the_checker_need_numpy_alone():
    program = """
import sys, numpy.random, numpy.typing
before = set(sys.modules)
from ltr_demo import check, textbook
assert check("ranks", textbook.ranks, quiet=True)
print(*{name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert set(loaded) - {"numpy"} == {"ltr_demo", "ltrlab"}
