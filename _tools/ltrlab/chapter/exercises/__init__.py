"""The exercises' answers and usual mistakes, one file for each part of the book. NumPy alone."""

from ltrlab.chapter.exercises import foundations, further, pairs_and_lists, practice, text
from ltrlab.chapter.exercises.checker import Answer, Verdict

EXERCISES = (
    foundations.EXERCISES
    | pairs_and_lists.EXERCISES
    | practice.EXERCISES
    | further.EXERCISES
    | text.EXERCISES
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
    from ltrlab.chapter.assignments import STEPS  # here, because they import this package

    known = EXERCISES | STEPS
    if name not in known:
        raise ValueError(f"exercise={name!r} is unknown; choose from {list(known)}")
    verdict = Verdict(name, known[name].mark(answer))
    if not quiet:
        print(verdict.message)
    return verdict
