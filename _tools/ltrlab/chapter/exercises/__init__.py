"""The exercises' answers and usual mistakes, one file for each part of the book."""

from ltrlab.chapter.exercises import foundations, pairs_and_lists, practice
from ltrlab.chapter.exercises.checker import Answer
from ltrlab.core.options import check_choice

EXERCISES = foundations.EXERCISES | pairs_and_lists.EXERCISES | practice.EXERCISES


def check(name: str, answer: Answer) -> None:
    """Try a reader's function on a few inputs, and print what it gets right or wrong."""
    check_choice("exercise", name, EXERCISES)
    print(EXERCISES[name].mark(answer))
