"""How far the long loops have got."""

from collections.abc import Generator, Iterable
from operator import length_hint
from typing import TypeVar

Item = TypeVar("Item")

# Each running loop's place, such as "trees 40 of 300", from the outermost in.
under_way: dict[object, str] = {}


def progress(steps: Iterable[Item], what: str) -> Generator[Item, None, None]:
    """Yield `steps`. A terminal gets a bar after a second, and a notebook reads `under_way`."""
    from tqdm import tqdm

    loop, total = object(), length_hint(steps)
    bar = tqdm(steps, desc=what, delay=1, leave=False, disable=None)
    try:
        for number, step in enumerate(bar, start=1):
            under_way[loop] = f"{what} {number} of {total}" if total else f"{what} {number}"
            yield step
    finally:
        under_way.pop(loop, None)
