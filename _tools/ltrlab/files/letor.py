"""LETOR / SVMlight files: `label qid:id index:value ... # comment`."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ltrlab.core.dataset import RankingData
from ltrlab.files.limits import MAX_FEATURES, allocate_features, check_size
from ltrlab.files.numerals import NOT_A_NUMBER, parse_numbers
from ltrlab.files.textfile import line_error, listed, quoted, text_blocks, text_lines

_LETOR_LINE = re.compile(r"(\S+\s+)?qid:|[-+]?[\d.]+(\s+\d+:|\s*#|$)", re.IGNORECASE)
_NEWLINE, _SPACE, _HASH, _COLON, _ZERO, _NINE, _Q, _I, _D = b"\n #:09qid"
_LOWER_CASE_BIT = 32
_FINE, _MALFORMED, _REPEATED, _TOO_HIGH = range(4)
_PROBLEMS = {
    _MALFORMED: "is out of place; write a label, one qid:id, then index:value pairs",
    _REPEATED: "repeats a feature index of this line; give each feature once",
    _TOO_HIGH: f"is past the limit of {MAX_FEATURES:,} on feature indices; renumber the features",
}


def is_letor(path: Path) -> bool:
    """Whether the first line that is not blank or a comment is a LETOR row."""
    for line in map(str.strip, text_lines(path)):
        if line and not line.startswith("#"):
            return bool(_LETOR_LINE.match(line))
    raise ValueError(f"{path}: the file is empty; it needs one line for each item")


def read_letor(path: Path, ignore: Sequence[str], like: Sequence[str] | None) -> RankingData:
    """Read a LETOR file, onto the features named in `like` if it is given.

    One pass finds the shape and a second fills it, so the features are never held twice.
    """
    label_blocks, ids = [], []
    counts = np.zeros(MAX_FEATURES + 1, np.int64)
    highest = 0
    for block in _blocks(path):
        label_blocks.append(block.labels())
        ids += block.ids()
        block_counts = np.bincount(block.indices)
        counts[: len(block_counts)] += block_counts
        highest = max(highest, len(block_counts) - 1)
        check_size(path, len(ids), highest if like is None else len(like))
    qid, notes = _slate_ids(path, ids)
    columns = _choose_columns(path, counts[: highest + 1], len(ids), ignore, like)
    if like is not None:
        unseen = [str(index) for index in np.setdiff1d(np.flatnonzero(counts), columns)]
        if unseen := [name for name in unseen if name not in ignore]:
            notes.append(f"left out features that the training data lacks: {listed(unseen)}")

    features = allocate_features(path, len(ids), len(columns))
    column_of = np.full(MAX_FEATURES + 1, -1)
    column_of[columns] = np.arange(len(columns))
    first_row = 0
    for block in _blocks(path):
        block.fill(features[first_row:], column_of)
        first_row += len(block.lines)
    names = tuple(map(str, columns))
    return RankingData(features, np.concatenate(label_blocks), qid, names, tuple(notes))


def _choose_columns(
    path: Path,
    counts: NDArray[np.int64],
    n_rows: int,
    ignore: Sequence[str],
    like: Sequence[str] | None,
) -> list[int]:
    """The feature indices to keep, given how many rows have each."""
    own = range(0 if counts[0] else 1, len(counts))
    if like is None:
        if unknown := sorted(set(ignore) - set(map(str, own))):
            raise ValueError(
                f"{path}: there is no feature {listed(unknown)} to ignore; "
                f"give indices from {own.start} to {own.stop - 1}"
            )
        if columns := [index for index in own if str(index) not in ignore]:
            return columns
        raise ValueError(f"{path}: there are no features; the rows need index:value pairs")
    if not all(name.isdecimal() and int(name) <= MAX_FEATURES for name in like):
        raise ValueError(
            f"{path}: a LETOR file numbers its features, but the training data names them "
            f"({listed(list(like))}); give both in the same form"
        )
    columns = [int(name) for name in like]
    # In a sparse file, an index that is absent proves nothing about the numbering.
    dense = len(own) > 0 and (counts[own.start :] == n_rows).all()
    if dense and own.start + columns[0] == 1 and own[-1] - own[0] == columns[-1] - columns[0]:
        raise ValueError(
            f"{path}: the features run from {own[0]} to {own[-1]}, but in the training data "
            f"from {columns[0]} to {columns[-1]}; number both files the same way"
        )
    return columns


def _slate_ids(path: Path, ids: list[str]) -> tuple[NDArray[np.object_], list[str]]:
    """Each row's slate, from its qid or else from LightGBM's file of slate sizes, and notes."""
    if all(ids):
        return np.array(ids, dtype=object), []
    beside = [Path(f"{name}.query") for name in (path, str(path).removesuffix(".gz"))]
    query = next((file for file in beside if file.exists()), None)
    if any(ids) or query is None:
        lines = np.concatenate([block.lines for block in _blocks(path)])
        remedy = "" if any(ids) else f", or list the slates' sizes in {beside[-1].name}"
        problem = f"the slate id is missing; write qid:id after every label{remedy}"
        raise line_error(path, lines[ids.index("")], problem)
    sizes = []
    for line, text in enumerate(map(str.strip, text_lines(query)), start=1):
        if re.fullmatch(r"[1-9][0-9]{0,17}", text):
            sizes.append(int(text))
        elif text:
            problem = f"{quoted(text)} is not a slate's size; write one count above 0 a line"
            raise line_error(query, line, problem)
    if sum(sizes) != len(ids):
        raise ValueError(
            f"{query}: the sizes add up to {sum(sizes):,}, but {path.name} has {len(ids):,} rows; "
            "list each slate's number of rows, in order"
        )
    # The path keeps these ids apart from another file's; the padding makes them sort in order.
    source, width = path.resolve(), len(str(len(sizes)))
    names = np.array([f"{source}#{n:0{width}}" for n in range(1, len(sizes) + 1)], dtype=object)
    return np.repeat(names, sizes), [f"took the slates' sizes from {query.name}"]


@dataclass(frozen=True)
class _Block:
    """Some lines of a file, and where their parts are. A span is a start and an end in `text`."""

    path: Path
    text: bytes
    lines: NDArray[np.int64]
    label_spans: NDArray[np.int64]
    id_spans: NDArray[np.int64]
    rows: NDArray[np.int64]
    indices: NDArray[np.int64]
    value_spans: NDArray[np.int64]

    def labels(self) -> NDArray[np.float64]:
        """Each row's label."""
        labels = parse_numbers(self.text, *self.label_spans)
        if (bad := ~(np.isfinite(labels) & (labels >= 0))).any():
            row = bad.argmax()
            label = quoted(self.text[slice(*self.label_spans[:, row])].decode())
            problem = f"the label is {label}; start each line with a number, 0 or more"
            raise line_error(self.path, self.lines[row], problem)
        return labels

    def ids(self) -> list[str]:
        """Each row's slate id, or "" if it has none. Equal ids share one string."""
        spans = zip(*self.id_spans.tolist())
        return [sys.intern(self.text[start:end].decode()) for start, end in spans]

    def fill(self, features: NDArray[np.float64], column_of: NDArray[np.int64]) -> None:
        """Write the values into the first rows of `features`; column -1 leaves one out."""
        values = parse_numbers(self.text, *self.value_spans)
        columns = column_of[self.indices]
        kept = columns >= 0
        if (bad := kept & (values == NOT_A_NUMBER)).any():
            pair = bad.argmax()
            value = quoted(self.text[slice(*self.value_spans[:, pair])].decode())
            problem = f"feature {self.indices[pair]} is {value}; write a finite number, or NULL"
            raise line_error(self.path, self.lines[self.rows[pair]], problem)
        features.reshape(-1)[(self.rows * features.shape[1] + columns)[kept]] = values[kept]


def _blocks(path: Path) -> Iterator[_Block]:
    """The file, split into its parts a block at a time."""
    for line, block in text_blocks(path):
        text = block.encode()
        codes = np.frombuffer(text, np.uint8)
        rows = np.zeros((5, np.count_nonzero(codes == _NEWLINE)), np.int64)
        pairs = np.empty((4, np.count_nonzero(codes == _COLON)), np.int64)
        last_row = np.full(MAX_FEATURES + 1, -1, np.int32)
        fault, at, n_rows, n_pairs = _split(codes, line, rows, pairs, last_row)
        if fault:
            problem = f"{quoted(text[at:].split(maxsplit=1)[0].decode())} {_PROBLEMS[fault]}"
            raise line_error(path, line + text.count(b"\n", 0, at), problem)
        rows, pairs = rows[:, :n_rows], pairs[:, :n_pairs]
        yield _Block(path, text, rows[0], rows[1:3], rows[3:], pairs[0], pairs[1], pairs[2:])


@njit(cache=True)
def _split(
    text: NDArray[np.uint8],
    line: int,
    rows: NDArray[np.int64],
    pairs: NDArray[np.int64],
    last_row: NDArray[np.int32],
) -> tuple[int, int, int, int]:
    """Find the parts of lines of text, which must end in a line feed.

    Args:
        text: the bytes of the lines.
        line: the first line's number.
        rows: gets a column for each row: its line, its label's span and its id's span.
        pairs: gets a column for each index:value: its row, its index and its value's span.
        last_row: scratch space, all -1: the last row that had each index.

    Returns:
        The first fault and its place in the text, and the numbers of rows and of pairs.
    """
    at, row, n_pairs = 0, -1, 0
    while at < len(text):
        start = at
        if text[at] <= _SPACE:
            line += text[at] == _NEWLINE
            at += 1
        elif text[at] == _HASH:
            while text[at] != _NEWLINE:
                at += 1
        elif row < 0 or rows[0, row] != line:
            while text[at] > _SPACE and text[at] != _HASH:
                at += 1
            row += 1
            rows[0, row], rows[1, row], rows[2, row] = line, start, at
        elif (
            text[at] | _LOWER_CASE_BIT == _Q
            and text[at + 1] | _LOWER_CASE_BIT == _I
            and text[at + 2] | _LOWER_CASE_BIT == _D
            and text[at + 3] == _COLON
            and rows[3, row] == 0
        ):
            while text[at] > _SPACE:
                at += 1
            rows[3, row], rows[4, row] = start + 4, at
        else:
            index = 0
            while _ZERO <= text[at] <= _NINE:
                index = min(10 * index + (text[at] - _ZERO), len(last_row))
                at += 1
            colon = at
            while text[at] > _SPACE and text[at] != _HASH:
                at += 1
            if colon == start or text[colon] != _COLON or at == colon + 1:
                return _MALFORMED, start, 0, 0
            if index == len(last_row):
                return _TOO_HIGH, start, 0, 0
            if last_row[index] == row:
                return _REPEATED, start, 0, 0
            last_row[index] = row
            pairs[0, n_pairs], pairs[1, n_pairs] = row, index
            pairs[2, n_pairs], pairs[3, n_pairs] = colon + 1, at
            n_pairs += 1
    return _FINE, at, row + 1, n_pairs
