"""The exercises' answers and usual mistakes, one file for each part of the book. NumPy alone."""

from ltrlab.chapter.exercises import foundations, further, pairs_and_lists, practice
from ltrlab.chapter.exercises.checker import Answer, Verdict

EXERCISES = (
    foundations.EXERCISES | pairs_and_lists.EXERCISES | practice.EXERCISES | further.EXERCISES
)


def check(name: str, answer: Answer, quiet: bool = False) -> Verdict:
    """Try a reader's function on chosen and random inputs, and show the smallest that it fails.

    Args:
        name: the exercise's name, as on its page.
        answer: the function to try.
        quiet: return the verdict without printing it.

    Example:
        >>> check("items_read", lambda decay: 1 / (1 - decay)).correct
        Correct.
        True
    """
    if name not in EXERCISES:
        raise ValueError(f"exercise={name!r} is unknown; choose from {list(EXERCISES)}")
    verdict = Verdict(name, EXERCISES[name].mark(answer))
    if not quiet:
        print(verdict.message)
    return verdict
