"""What both commands print and write."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryFile
from textwrap import fill
from typing import Any

import pandas as pd

from ltrlab.core.words import printable
from ltrlab.verdict.evaluation import Evaluation

WIDTH = 100
MOST_POSITIONS = 10  # that are printed; the JSON has them all
EXPLAINED = {
    "IPS": "DCG of each click over the chance that its position is examined",
    "raw": "DCG of the clicks as they are, since no curve was found",
    "shuffled": "DCG of the clicks on the shuffled requests alone",
}


def say(text: str, indent: str = "  ") -> None:
    options: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}
    print(fill(printable(text), WIDTH, subsequent_indent=indent, **options))


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        say(f"note: {note}")


def print_table(table: pd.DataFrame, digits: int = 4) -> None:
    formats = {"fit seconds": "{:.1f}".format, "beats": "  {:<14}".format}
    text = table.rename(index=lambda name: printable(str(name))).to_string(
        float_format=f"{{:z.{digits}f}}".format, formatters=formats, na_rep="-", line_width=WIDTH
    )
    print(re.sub(r" +\\?$", "", text, flags=re.MULTILINE))


def print_standings(found: Evaluation, table: pd.DataFrame) -> None:
    """The examination curve if there is one, the table of gaps, and the verdict."""
    if (curve := found.examination) is not None:
        print()
        print_table(curve.table().head(MOST_POSITIONS).T, digits=3)
        if found.evidence in ("range", "shuffled"):  # or else it ends the verdict
            say(curve.assumption)
        say(f"{found.measure}: {EXPLAINED[found.measure.split()[0]]}. Evidence: {found.evidence}.")
    say(f"gap: {found.measure} over {found.baseline}, with an interval from low to high.")
    print("The intervals of all pairs of rankers hold together, 95% of the time.\n")
    print_table(table)
    print()
    say(found.verdict(), indent="")


def standings_as_json(found: Evaluation, table: pd.DataFrame) -> dict[str, Any]:
    on_clicks = {}
    if (curve := found.examination) is not None:
        on_clicks = {
            "evidence": found.evidence,
            "examination": curve.curve.tolist() if curve.decisive else None,
            "positions": json.loads(curve.table().reset_index().to_json(orient="records")),
        }
    return {
        "measure": found.measure,
        **on_clicks,
        "baseline": found.baseline,
        "rankers": json.loads(table.to_json(orient="index", double_precision=15)),
        "wins": found.wins(),
        "verdict": found.verdict(),
    }


def check_new_file(option: str, path: Path | None) -> None:
    """Fail now, not after minutes of work, if a file could not be written or would be replaced."""
    if path is None:
        return
    if path.exists() or path.is_symlink():
        raise ValueError(f"{path} exists already; remove it, or give {option} another name")
    try:
        TemporaryFile(dir=path.parent).close()
    except OSError as error:
        problem = f"{path}: cannot write in {path.parent} ({error.strerror})"
        raise ValueError(f"{problem}; give {option} another folder") from None


def write_new_file(path: Path, contents: bytes) -> None:
    with path.open("xb") as file:
        file.write(contents)
