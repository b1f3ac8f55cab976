"""Names as they stand in a sentence or on a terminal."""

from collections.abc import Iterable, Sequence


def printable(text: str) -> str:
    """The text with control characters spelt out, so that a name cannot command a terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def in_words(names: Sequence[str], *, cut: bool = True) -> str:
    """The names as a list in a sentence. One that would fill a line may be `cut` short."""
    words = list(map(str, names))
    if cut and len(words) > 4 and len(", ".join(words)) > 90:
        words[3:] = [f"{len(words) - 3} others"]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def in_ranges(names: Iterable[str], to: str = " to ") -> str:
    """Every name, with runs of numbers shortened, as in "1 to 46"."""
    runs: list[list[str]] = []
    for name in names:
        if runs and name.isdecimal() and runs[-1][-1] == str(int(name) - 1):
            runs[-1][1:] = [name]
        else:
            runs.append([printable(name)])
    return ", ".join(map(to.join, runs))
