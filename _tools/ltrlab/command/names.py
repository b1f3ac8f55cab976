"""Short names for runs, whose files' names often differ in a few words only."""

import re
from collections import Counter

LONGEST = 24  # a name that is no longer stays whole


def shortened(names: list[str]) -> list[str]:
    """The names without the ending, and then the beginning, that nearly all of them share.

    Example:
        >>> shortened([f"dl19-passage-{name}-judged.run" for name in ("bm25", "colbert")])
        ['bm25', 'colbert']
    """
    if max(map(len, names)) <= LONGEST:
        return names
    for part in (lambda name, cut: name[cut.start() :], lambda name, cut: name[: cut.end()]):
        counts = Counter(part(name, cut) for name in names for cut in re.finditer(r"[-_./]", name))
        shared = [each for each, count in counts.items() if count > max(1, 0.8 * len(names))]
        common = max(shared, key=len, default="")
        cut = [name.replace(common, "", 1) for name in names]
        names = cut if all(cut) and len(set(cut)) == len(cut) else names
    return names
