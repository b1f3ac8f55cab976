"""What a table's columns mean: ids, labels, scores, features, or nothing to learn from."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ltrlab.core.dataset import RankingData
from ltrlab.files.limits import allocate_features, check_size
from ltrlab.files.numerals import NOT_A_NUMBER
from ltrlab.files.tables import Block, Table
from ltrlab.files.textfile import listed, text_blocks

DOC_COLUMNS = ("doc", "docid", "doc_id", "docno")

# On a file sorted by label, a row number or a document's id would give the answer away.
_ID_COLUMN = re.compile(
    r"|unnamed: \d+|index|level_\d|row([ _]?(no|num|number))?|doc([ _]?no|ument)?"
    r"|(.*[ _.-]|q|query|doc|document|item|user|product|movie|row)?id|(?-i:.*[a-z]I[Dd])",
    re.IGNORECASE,
)
# A number in a style that is not read, such as 1,234.5, (7), $3 or 12 kg, or a dash; not a date.
_STYLED_NUMBER = re.compile(
    r"\W{0,3}((?!\d\d?\.\d\d?\.\d\d(\d\d)?$)\d[\d\s.,']{0,24}\W?[^\W\d]{0,3}\W?)?"
)
_TOTAL = re.compile(r"(grand )?totals?:?|sum", re.IGNORECASE)
_WORDS_SAMPLED = 100
_ROWS_MOVED_AT_ONCE = 1000


def read_ranking_table(
    path: Path, qid: str, label: str, ignore: Sequence[str], like: Sequence[str] | None
) -> RankingData:
    """Read a table, onto the features named in `like` if it is given."""
    table = Table(path, [qid, label])
    qid_column, label_column = _role_columns(table, qid=qid, label=label)
    columns, notes = _feature_columns(table, {qid_column, label_column}, ignore, like)
    decimal_comma = table.has_decimal_commas([label_column, *columns])
    if decimal_comma:
        notes.append("read commas in numbers as decimal points")

    features = allocate_features(path, _count_lines(table, len(columns)), len(columns))
    census = _Census(table, columns, decimal_comma)
    label_blocks: list[NDArray[np.float64]] = []
    ids: list[str] = []
    for block in table.blocks():
        values = block.numbers([label_column, *columns], decimal_comma)
        label_blocks.append(_checked_labels(block, label_column, values[:, 0]))
        census.add(block, values[:, 1:])
        features[len(ids) : len(ids) + len(values)] = values[:, 1:]
        ids += block.names(qid_column)
    _refuse_total_row(block, qid_column, ids)

    text = census.text_columns(allowed=like is None)
    empty = ~text & (census.n_numbers == 0) & (like is None)
    names = np.array([table.header[column] for column in columns] if like is None else like, object)
    for kind, left_out in ("text", text), ("empty", empty):
        if left_out.any():
            notes.append(f"left out {kind} columns: {listed(list(names[left_out]))}")
    kept = ~text & ~empty
    if not kept.any():
        raise ValueError("; ".join([f"{path}: there are no features", *notes, "add a numeric one"]))
    return RankingData(
        _keep_columns(features[: len(ids)], kept),
        np.concatenate(label_blocks),
        np.array(ids, dtype=object),
        tuple(names[kept]),
        (*table.notes, *notes),
    )


def read_score_table(
    path: Path, qid: str, label: str, score: str, doc: str | Literal[False] | None
) -> tuple[NDArray[np.float64], NDArray[np.float64], list[str], list[str], list[str]]:
    """A table's labels, scores, slate ids, document ids (empty if it has none) and notes."""
    table = Table(path, [qid, label, score])
    roles = {"qid": qid, "label": label, "score": score}
    if doc is None:
        taken = {name.strip().casefold() for name in roles.values()}
        doc = next((n for n in DOC_COLUMNS if table.columns_named(n) and n not in taken), None)
    if doc:
        roles["doc"] = doc
    qid_column, label_column, score_column, *doc_columns = _role_columns(table, **roles)
    decimal_comma = table.has_decimal_commas([label_column, score_column])
    notes = ["read commas in numbers as decimal points"] if decimal_comma else []
    label_blocks, score_blocks, ids, docs = [], [], [], []
    for block in table.blocks():
        labels, scores = block.numbers([label_column, score_column], decimal_comma).T
        label_blocks.append(_checked_labels(block, label_column, labels))
        if (bad := ~np.isfinite(scores)).any():
            problem = f"a score must be a finite number, written like {_sample(decimal_comma)}"
            raise block.error(int(bad.argmax()), score_column, problem)
        score_blocks.append(scores)
        ids += block.names(qid_column)
        for column in doc_columns:
            docs += block.names(column)
    _refuse_total_row(block, qid_column, ids)
    labels, scores = np.concatenate(label_blocks), np.concatenate(score_blocks)
    return labels, scores, ids, docs, table.notes + notes


def _role_columns(table: Table, **names: str) -> list[int]:
    """The column that each option names."""
    roles: dict[int, str] = {}
    for role, name in names.items():
        column = table.column(name, f"put it in the header, or name another with the {role} option")
        if column in roles:
            raise ValueError(
                f"{table.path}: column {name!r} is both the {roles[column]} and the {role}; "
                "name a different column for each"
            )
        roles[column] = role
    return list(roles)


def _feature_columns(
    table: Table, taken: set[int], ignore: Sequence[str], like: Sequence[str] | None
) -> tuple[list[int], list[str]]:
    """The columns that may be features, and a note on the others."""
    ignored = set()
    for name in ignore:
        # A test file need not have the columns that were left out of the training file.
        if like is None and not table.columns_named(name):
            table.column(name, "take it out of the ignore option")
        ignored.update(table.columns_named(name))
    others = sorted(set(range(len(table.header))) - taken - ignored)
    if like is None:
        names = [table.header[column] for column in others]
        columns = [table.column(name) for name in names if not _ID_COLUMN.fullmatch(name)]
        reason = "that look like ids or row numbers (rename one to use it)"
    else:
        columns = [table.column(name, "add it, as the training data has it") for name in like]
        reason = "that are not features of the training data"
    if clash := (ignored & taken) | (set(columns) - set(others)):
        raise ValueError(
            f"{table.path}: column {table.header[min(clash)]!r} has two uses; "
            "a column is the qid, the label, a feature or ignored"
        )
    left_out = sorted(set(others) - set(columns))
    names = [table.header[column] or f"unnamed column {column + 1}" for column in left_out]
    return columns, [f"left out columns {reason}: {listed(names)}"] if names else []


def _count_lines(table: Table, n_features: int) -> int:
    """The lines under the header, which are at least as many as the rows."""
    n_lines = -table.header_line
    for _, text in text_blocks(table.path):
        n_lines += text.count("\n")
        check_size(table.path, n_lines, n_features)
    return n_lines


def _checked_labels(block: Block, column: int, labels: NDArray[np.float64]) -> NDArray[np.float64]:
    """A copy of the labels, which lets the rest of the block's numbers be freed."""
    if (bad := ~(np.isfinite(labels) & (labels >= 0))).any():
        raise block.error(int(bad.argmax()), column, "a label must be a number, 0 or more")
    return labels.copy()


def _refuse_total_row(last_block: Block, column: int, ids: list[str]) -> None:
    """A spreadsheet's total would pass for a slate of one item with a huge label."""
    if _TOTAL.fullmatch(ids[-1]) and ids.count(ids[-1]) == 1:
        raise last_block.error(-1, column, "remove this row of totals, or rename the slate")


def _sample(decimal_comma: bool) -> str:
    """A number in the file's style."""
    return "-1234,5" if decimal_comma else "-1234.5"


class _Census:
    """Counts each column's numbers and words, to tell text from numbers with a slip among them."""

    def __init__(self, table: Table, columns: list[int], decimal_comma: bool) -> None:
        self.table, self.columns, self.decimal_comma = table, columns, decimal_comma
        self.n_numbers = np.zeros(len(columns), np.int64)
        self.n_words = np.zeros(len(columns), np.int64)
        self.first_words: list[list[tuple[int, str]]] = [[] for _ in columns]

    def add(self, block: Block, values: NDArray[np.float64]) -> None:
        """Count a block's cells, given their values."""
        words = values == NOT_A_NUMBER
        for at in np.flatnonzero(words.any(axis=0) & (self.n_words < _WORDS_SAMPLED)):
            for row in np.flatnonzero(words[:, at])[:_WORDS_SAMPLED].tolist():
                self.first_words[at].append((block.lines[row], block.cell(row, self.columns[at])))
        self.n_numbers += np.isfinite(values).sum(axis=0)
        self.n_words += words.sum(axis=0)

    def text_columns(self, allowed: bool) -> NDArray[np.bool_]:
        """Which columns are text. Any other column with a word in it is an error."""
        for at in np.flatnonzero(self.n_words).tolist():
            if not allowed or self._is_meant_as_numbers(at):
                line, cell = self.first_words[at][0]
                problem = f"write a finite number like {_sample(self.decimal_comma)}, leave the "
                problem += "cell empty, or leave the column out with the ignore option"
                raise self.table.error(line, self.columns[at], cell, problem)
        return self.n_words > 0

    def _is_meant_as_numbers(self, at: int) -> bool:
        words = [cell.strip() for _, cell in self.first_words[at]]
        n_styled = sum(bool(_STYLED_NUMBER.fullmatch(word)) for word in words)
        # One word over and over, such as "unknown", stands for a missing number.
        placeholder = self.n_numbers[at] > 0 and len(set(words)) == 1
        return self.n_numbers[at] >= self.n_words[at] or 2 * n_styled > len(words) or placeholder


def _keep_columns(matrix: NDArray[np.float64], kept: NDArray[np.bool_]) -> NDArray[np.float64]:
    """`matrix[:, kept]`, written over the matrix so that it is never held twice."""
    if kept.all():
        return matrix
    packed = matrix.reshape(-1)[: len(matrix) * kept.sum()].reshape(len(matrix), -1)
    for start in range(0, len(matrix), _ROWS_MOVED_AT_ONCE):
        rows = slice(start, start + _ROWS_MOVED_AT_ONCE)
        packed[rows] = matrix[rows, kept]
    return packed
