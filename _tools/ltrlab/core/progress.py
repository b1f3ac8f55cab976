"""The progress bar of long fits."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(steps: Iterable[Item], what: str) -> Iterable[Item]:
    """A bar that appears after a second, and only on a terminal."""
    return tqdm(steps, desc=what, delay=1, leave=False, disable=None)
