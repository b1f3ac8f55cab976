"""The files of one number a line that LightGBM and XGBoost keep beside a data file."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltrlab.core.arrays import Floats
from ltrlab.core.slates import group
from ltrlab.files.cells import Cells, read_fields
from ltrlab.files.textfile import first_row, quoted

SIZES = (".query", ".group")


def file_beside(path: Path, *suffixes: str) -> Path | None:
    """The first file with this one's name and one of the suffixes."""
    stems = str(path), str(path).removesuffix(".gz")
    return next(filter(Path.is_file, (Path(a + b) for b in suffixes for a in stems)), None)


def ids_from_sizes(path: Path, file: Path, n_rows: int, notes: list[str]) -> NDArray[np.object_]:
    """Each row's slate, from a file of the slates' sizes."""
    cells = _only_field(file, "size")
    sizes = cells.numbers()
    cells.refuse(~((sizes >= 1) & (sizes == sizes.round())), "write one count above 0 a line")
    if sizes.sum() != n_rows:
        raise ValueError(
            f"{file}: the sizes add up to {sizes.sum():,.0f}, but {path.name} has {n_rows:,} rows; "
            "list each slate's number of rows, in order"
        )
    notes.append(f"took the slates' sizes from {file.name}")
    # The path keeps these ids apart from another file's; the padding makes them sort in order.
    source, width = path.resolve(), len(str(len(sizes)))
    names = np.array([f"{source}#{n:0{width}}" for n in range(1, len(sizes) + 1)], dtype=object)
    return np.repeat(names, sizes.astype(int))


def read_predictions(file: Path, qid: NDArray[Any], *, of_letor: bool) -> Floats:
    """Each row's score. RankLib scores LETOR files, and writes `query row score`."""
    fields = re.split(r"[\s,;]+", line := first_row(file))
    if len(fields) == 1:
        return _one_a_row(file, _only_field(file, "score"), "score", qid)
    by_id = "a run with ids is joined to its judgements by read_trec, or with --qrels"
    if not (of_letor and len(fields) == 3 and fields[1] == "0"):
        raise ValueError(f"{file}: {quoted(line)} is not one score a line; {by_id}")
    queries, rows, cells = read_fields(file, ["query", "row", "score"], ["query", "row", "score"])
    scores, slates = _one_a_row(file, cells, "score", qid), group(qid, len(qid))
    queries.refuse(queries.ids() != qid, "that row of the data has another; score the same file")
    rows.refuse(rows.numbers() != slates.scatter(slates.ranks - 1), f"rows count from 0; {by_id}")
    return scores


def _only_field(file: Path, name: str) -> Cells:
    return read_fields(file, [name], [name])[0]


def _one_a_row(file: Path, cells: Cells, what: str, qid: NDArray[Any]) -> Floats:
    """A score, weight or position for each row. XGBoost gives a weight to each slate instead."""
    values = cells.finite(what, signed=what == "score")
    if len(values) == len(qid):
        return values
    if what == "weight" and len(values) == len(slates := group(qid, len(qid))):
        return slates.scatter(slates.repeat(values))
    raise ValueError(f"{file}: {len(values):,} {what}s for {len(qid):,} rows; give one a row")


def read_beside(path: Path, qid: NDArray[Any], notes: list[str]) -> dict[str, Any]:
    """The weights and the positions, where there are files of them, which `notes` then names."""
    if file := file_beside(path, ".init", ".base_margin"):
        raise ValueError(
            f"{file}: no ranker here starts from initial scores; move this file away, and make "
            "them a feature if they matter"
        )
    found = {}
    for what in ("weight", "position"):
        if file := file_beside(path, f".{what}"):
            found[f"{what}s"] = _one_a_row(file, _only_field(file, what), what, qid)
            notes.append(f"took the {what}s from {file.name}")
    return found
