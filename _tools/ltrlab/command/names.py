"""Short names for runs, whose files' names often differ in a few words only."""

import re
from collections import Counter

SHORT, LONGEST = 24, 32  # if no name is longer than the first, all stay whole


def shortened(names: list[str]) -> list[str]:
    """The names without the ending, and then the beginning, that nearly all of them share.

    Example:
        >>> shortened([f"dl19-passage-{name}-judged.run" for name in ("bm25", "colbert")])
        ['bm25', 'colbert']
    """
    if max(map(len, names)) <= SHORT:
        return names
    for step in (_without_ending, _without_beginning, _without_file_type, _without_middle):
        cut = step(names)
        names = cut if all(cut) and len(set(cut)) == len(cut) else names
    return names


def _without_beginning(names: list[str]) -> list[str]:
    counts = Counter(name[: cut.end()] for name in names for cut in re.finditer(r"[-_./]", name))
    shared = [start for start, count in counts.items() if count > max(1, 0.8 * len(names))]
    return [name.removeprefix(max(shared, key=len, default="")) for name in names]


def _without_ending(names: list[str]) -> list[str]:
    return [name[::-1] for name in _without_beginning([name[::-1] for name in names])]


def _without_file_type(names: list[str]) -> list[str]:
    return [re.sub(r"(\.[a-z]{2,4})+$", "", name) for name in names]


def _without_middle(names: list[str]) -> list[str]:
    return [name if len(name) <= LONGEST else f"{name[:15]}…{name[-16:]}" for name in names]
