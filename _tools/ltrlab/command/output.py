"""What both commands check of their files, and say of their standings."""

import json
from collections.abc import Iterable
from pathlib import Path
from textwrap import fill
from typing import Any

import pandas as pd

from ltrlab.core.arrays import Floats
from ltrlab.experiments.standings import Standings

WIDTH = 96


def require_a_relevant_row(path: Path, labels: Floats) -> None:
    if not labels.any():
        raise ValueError(f"{path}: no row has a label above 0; is that the right column of labels?")


def say(text: str) -> None:
    print(fill(text, WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False))


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print("note:", note)


def print_standings(standings: Standings, table: pd.DataFrame) -> None:
    """The examination curve if there is one, the table of gaps, and the verdict."""
    found = standings.examination
    if found is not None and found.source is None:
        say(f"{standings.measure}: with no examination curve to be had, this is DCG of raw clicks.")
    elif found is not None:
        say(f"{standings.measure}: DCG of each click over the chance that its rank is examined.")
        say("examination from rank 1: " + " ".join(f"{chance:.3f}" for chance in found.curve))
    print(f"gap: {standings.measure} over {standings.baseline}, with an interval from low to high.")
    print("The intervals of all pairs of rankers hold together, 95% of the time.\n")
    seconds = {"fit seconds": "{:.1f}".format}
    print(table.to_string(float_format="{:z.4f}".format, formatters=seconds, na_rep="-"))
    print("", fill(standings.verdict(), WIDTH, break_on_hyphens=False), sep="\n")


def standings_as_json(standings: Standings, table: pd.DataFrame) -> dict[str, Any]:
    found = standings.examination
    curve = None if found is None or found.source is None else found.curve.tolist()
    return {
        "measure": standings.measure,
        **({} if found is None else {"examination": curve}),
        "baseline": standings.baseline,
        "rankers": json.loads(table.to_json(orient="index", double_precision=15)),
        "wins": standings.wins(),
        "verdict": standings.verdict(),
    }
