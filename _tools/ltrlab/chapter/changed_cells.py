"""A notice under any cell of the book that a reader has changed."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

from IPython import get_ipython
from IPython.display import display

FINGERPRINTS = Path(__file__).with_name("cells.txt")  # `make notebooks` writes it
NOTICE = (
    "> **You have changed this cell.** Computed numbers, sentences and figures follow your change "
    "once you run their cells. The rest of the text still describes the book's own example."
)


def fingerprint(source: str) -> str:
    """The same for code that differs only in spacing."""
    return hashlib.sha256("".join(source.split()).encode()).hexdigest()[:8]


def notice_changed_cells() -> None:
    """From now on, where the front end says which cell it runs, as JupyterLab does."""
    if shell := get_ipython():
        shell.events.register("post_run_cell", _notice)


@cache
def _originals() -> dict[str, str]:
    words = FINGERPRINTS.read_text("utf-8").split()
    return dict(zip(words[::2], words[1::2]))


def _notice(result: Any) -> None:
    cell = result.info
    original = cell and _originals().get(cell.cell_id)
    if original and original != fingerprint(cell.raw_cell):
        display({"text/markdown": NOTICE}, raw=True)
