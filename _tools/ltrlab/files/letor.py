"""LETOR / SVMlight files: `label qid:id index:value ... # comment`."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ltrlab.core.arrays import Floats, Ints
from ltrlab.files.beside import SIZES, file_beside, ids_from_sizes
from ltrlab.files.cells import NOT_A_NUMBER, TEXT, Cells, on_lines, parse_numbers
from ltrlab.files.contents import Contents, Wanted
from ltrlab.files.limits import MAX_FEATURES, allocate_features, keep_columns
from ltrlab.files.textfile import (
    first_row,
    form_of,
    line_error,
    listed,
    measure,
    parsed_blocks,
    quoted,
)

_LETOR_LINE = re.compile(r"(\S+\s+)?qid:|[-+]?[\d.]+(e[-+]?\d+)?(\s+\d+:|\s*#|$)", re.IGNORECASE)
_HEAD = r"(?i)^[\s\pZ]*(?:qid:(?P<alone>\S*)|(?P<label>[^\s\pZ#]*)[\s\pZ]*(?:qid:(?P<qid>\S*))?)"
_ROWS_THAT_CANNOT_ALL_BE_ZERO = 10


def is_letor(path: Path) -> bool:
    return form_of(path) == "text" and bool(_LETOR_LINE.match(first_row(path)))


def read_letor(path: Path, wanted: Wanted) -> Contents:
    """Read a LETOR file into a matrix with a column for each index, and keep those wanted."""
    carried, chosen = _indices(path, wanted.carried), _indices(path, wanted.features or ())
    is_read = np.full(MAX_FEATURES + 1, wanted.features is None)
    is_read[_indices(path, wanted.ignored if wanted.features is None else ())] = False
    is_checked = is_read & wanted.strict
    is_read[carried + chosen] = is_checked[carried + chosen] = True
    n_lines, n_rows, counts = measure(path)[0], 0, np.zeros(MAX_FEATURES + 1, np.int64)
    matrix = allocate_features(path, n_lines, max(carried + chosen, default=-1) + 1)
    columns = []
    for block in filter(None, parsed_blocks(path, partial(_parse, path, is_read, is_checked))):
        matrix = _widened(path, matrix, n_rows, block.indices.max(initial=-1) + 1)
        matrix[n_rows:].reshape(-1)[block.rows * matrix.shape[1] + block.indices] = block.values
        counts[: len(block.counts)] += block.counts
        columns.append((block.lines, block.labels, block.ids))
        n_rows += len(block.lines)
    line_blocks, labels, ids = zip(*columns)
    column = partial(on_lines, path, np.concatenate(line_blocks))
    label_cells = column("the label", labels)
    notes: list[str] = []
    found = label_cells.finite("label", signed=False) if wanted.label else np.full(n_rows, np.nan)
    qid = _slate_ids(path, column("the slate id", ids), notes)
    own = range(0 if counts[0] else 1, np.flatnonzero(counts).max(initial=0) + 1)
    if wanted.features is None:
        if unknown := sorted({*wanted.ignored, *wanted.carried} - set(map(str, own))):
            problem = f"there is no feature {listed(unknown)} to ignore or to carry"
            raise ValueError(f"{path}: {problem}; give indices from {own.start} to {own.stop - 1}")
        chosen = [index for index in own if str(index) not in wanted.ignored]
        matrix = _widened(path, matrix, n_rows, max(chosen, default=-1) + 1)
        if not wanted.strict:
            has_words = np.fmax.reduce(matrix[:n_rows]) == NOT_A_NUMBER
            chosen = [index for index in chosen if not has_words[index]]
    elif chosen:
        notes += _differences(path, wanted, chosen, counts, n_rows)
    held = {str(index): matrix[:n_rows, index].copy() for index in carried}
    features = keep_columns(matrix[:n_rows], chosen)
    return Contents(found, qid, features, list(map(str, chosen)), held, notes)


def _indices(path: Path, names: Sequence[str]) -> list[int]:
    if words := [name for name in names if not name.isdecimal() or int(name) > MAX_FEATURES]:
        raise ValueError(
            f"{path}: a LETOR file numbers its features, so it has no {listed(words)}; give "
            "indices, and the training and the test data in the same form"
        )
    return list(map(int, names))


class _Block(NamedTuple):
    """Some rows, the wanted index:value pairs among them, and how many rows have each index."""

    lines: Ints
    labels: pa.Array
    ids: pa.Array
    rows: Ints
    indices: Ints
    values: Floats
    counts: Ints


def _parse(
    path: Path,
    is_read: NDArray[np.bool_],
    is_checked: NDArray[np.bool_],
    first_line: int,
    text: str,
) -> _Block | None:
    whole = pc.split_pattern(pa.array([text]), "\n").flatten()
    alone, labels, ids = pc.extract_regex(whole, _HEAD).flatten()
    ids = pc.binary_join_element_wise(alone, ids, "")
    rests = pc.replace_substring_regex(whole, _HEAD, "")
    rests = pc.utf8_trim_whitespace(pc.list_element(pc.split_pattern(rests, "#", max_splits=1), 0))
    lengths = np.array([pc.binary_length(part) for part in (labels, ids, rests)])
    is_row = lengths.any(axis=0)
    lines = first_line + np.flatnonzero(is_row)
    if not len(lines):
        return None
    by_row = pc.ascii_split_whitespace(pc.if_else(lengths[2] > 0, rests, None).filter(is_row))
    rows, pairs = np.asarray(pc.list_parent_indices(by_row)), by_row.flatten()

    def refuse(bad: NDArray[np.bool_], problem: str) -> None:
        for at in np.flatnonzero(bad)[:1]:
            raise line_error(path, lines[rows[at]], f"{quoted(pairs[at].as_py())} {problem}")

    malformed = "is out of place; write a label, one qid:id, then index:value pairs"
    halves = pc.split_pattern(pairs, ":", max_splits=1)
    refuse(np.diff(halves.offsets) != 2, malformed)
    keys, cells = (halves.values.take(np.arange(n, 2 * len(pairs), 2)) for n in (0, 1))
    refuse(~np.asarray(pc.ascii_is_decimal(keys)), malformed)
    refuse(np.asarray(pc.binary_length(cells)) == 0, malformed)
    numbers = np.asarray(keys.cast(pa.float64()))
    refuse(numbers > MAX_FEATURES, f"is past the limit of {MAX_FEATURES:,} on feature indices")
    indices = numbers.astype(np.int64)
    places = rows * (MAX_FEATURES + 1) + indices
    if (np.diff(places) <= 0).any():
        repeated = np.ones(len(places), bool)
        repeated[np.unique(places, return_index=True)[1]] = False
        refuse(repeated, "repeats a feature index of this line; give each feature once")
    values, read = parse_numbers(cells), is_read[indices]
    for at in np.flatnonzero(is_checked[indices] & (values == NOT_A_NUMBER))[:1]:
        problem = f"feature {indices[at]} is {quoted(cells[at].as_py())}"
        raise line_error(path, lines[rows[at]], f"{problem}; write a finite number, or NULL")
    counts, kept = np.bincount(indices), slice(None) if read.all() else read
    labels, ids = labels.filter(is_row).cast(TEXT), ids.filter(is_row).cast(TEXT)
    return _Block(lines, labels, ids, rows[kept], indices[kept], values[kept], counts)


def _widened(path: Path, matrix: Floats, n_filled: int, width: int) -> Floats:
    """The matrix with at least this many columns, and room to spare so that few copies are made."""
    if width <= matrix.shape[1]:
        return matrix
    wider = allocate_features(path, len(matrix), max(width, matrix.shape[1] * 9 // 8))
    wider[:n_filled, : matrix.shape[1]] = matrix[:n_filled]
    return wider


def _slate_ids(path: Path, cells: Cells, notes: list[str]) -> NDArray[np.object_]:
    """Each row's slate, from its qid or else from a file of the slates' sizes."""
    missing = np.asarray(pc.equal(cells.values, ""))
    if missing.all() and (sizes := file_beside(path, *SIZES)):
        return ids_from_sizes(path, sizes, len(missing), notes)
    remedy = f", or list the slates' sizes in {path.name}.query" if missing.all() else ""
    for row in np.flatnonzero(missing)[:1]:
        problem = f"the slate id is missing; write qid:id after every label{remedy}"
        raise ValueError(f"{cells.place(row)}: {problem}")
    return cells.ids()


def _differences(
    path: Path, wanted: Wanted, chosen: list[int], counts: Ints, n_rows: int
) -> list[str]:
    """Notes on how a test file's features differ from the training data's, or an error."""
    assert wanted.like is not None
    known = {*map(str, chosen), *wanted.ignored}
    unseen = [name for name in map(str, np.flatnonzero(counts)) if name not in known]
    absent = [str(index) for index in chosen if not counts[index]]
    expected = {name: n_rows * np.mean(wanted.like.feature(name) != 0) for name in absent}
    is_shifted = unseen and "0" in (*unseen, *absent)
    lost = [n for n in absent if is_shifted or expected[n] >= _ROWS_THAT_CANNOT_ALL_BE_ZERO]
    # In a sparse file, an index that is absent proves nothing.
    if lost and set(counts[counts > 0]) == {n_rows}:
        raise ValueError(
            f"{path}: every row lacks feature {listed(lost)}, which the training data has; number "
            "both files the same way, or ignore it in training"
        )
    found = {
        "left out features that the training data lacks": unseen,
        "took as 0 features that only the training data has": [n for n in absent if expected[n]],
    }
    return [f"{what}: {listed(names)}" for what, names in found.items() if names]
