"""The checker tells every known mistake from the right answer, and from each other."""

import pytest
from samples import each

from ltr_demo import check
from ltrlab.chapter.exercises import EXERCISES


@each("exercise", EXERCISES)
def test_each_answer_gets_its_own_verdict(exercise):
    assert exercise.mark(exercise.right) == "Correct."
    assert exercise.mark(lambda *inputs: None) == "Not attempted yet."
    assert exercise.mistakes
    for advice, wrong in exercise.mistakes.items():
        assert exercise.mark(wrong).startswith(f"Not yet. {advice}\nGiven ")
    if exercise.planted:
        assert exercise.mark(exercise.planted).startswith("The bug is still there.")


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (lambda labels: 1 / 0, "raised ZeroDivisionError"),
        (lambda: 1, "raised TypeError"),
        (lambda labels: "seven", "returns 'seven', not 7"),
        (lambda labels: [7, 7], "none of the usual slips"),
    ],
)
def test_a_broken_answer_is_reported_and_does_not_stop_the_notebook(answer, said, capsys):
    check("count_pairs", answer)
    assert said in capsys.readouterr().out


def test_an_unknown_exercise_is_an_error():
    with pytest.raises(ValueError, match="'dgc' is unknown"):
        check("dgc", len)
