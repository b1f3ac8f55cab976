"""What a table's columns mean: ids, labels, scores, features, or nothing to learn from."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa

from ltrlab.core.arrays import Floats
from ltrlab.files.beside import SIZES, file_beside, ids_from_sizes
from ltrlab.files.cells import NOT_A_NUMBER, ONE_VALUE_A_CELL, Cells
from ltrlab.files.contents import Contents, Wanted
from ltrlab.files.limits import allocate_features, keep_columns
from ltrlab.files.tables import Table
from ltrlab.files.textfile import listed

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
_VECTOR = re.compile(r"\[[-+.\de,\s]+\]$")
_TOTAL = re.compile(r"(grand )?totals?:?|sum", re.IGNORECASE)
_WORDS_SAMPLED = 100


def read_table(path: Path, table: Table, wanted: Wanted) -> Contents:
    """Read the wanted columns of a table."""
    sizes = None if wanted.qid or table.columns_named("qid") else file_beside(path, *SIZES)
    roles = _role_columns(table, wanted, needs_qid=not sizes)
    carried = [table.column(name, "leave it out of the options") for name in wanted.carried]
    columns = _feature_columns(table, set(roles), wanted)
    table.find_decimal_commas([c for c in roles if roles[c] in ("label", "score")], columns)

    features = allocate_features(path, table.n_rows, len(columns))
    censuses, n_rows = [_Census() for _ in columns], 0
    chunks: dict[int, list[pa.Array]] = {column: [] for column in [*roles, *carried]}
    for block in table.blocks():
        values = np.empty((len(columns), len(block[0])))
        for at, column in enumerate(columns):
            values[at] = censuses[at].count(table.cells(column, block[column], n_rows))
        features[n_rows : n_rows + len(block[0])] = values.T
        for column, held in chunks.items():
            held.append(block[column])
        n_rows += len(block[0])

    cells = {column: table.cells(column, pa.chunked_array(held)) for column, held in chunks.items()}
    of_role = {role: cells[column] for column, role in roles.items()}
    labels = np.full(n_rows, np.nan)
    if wanted.label:
        labels = of_role["label"].finite("label", signed=False)
    qid = ids_from_sizes(path, sizes, n_rows, table.notes) if sizes else of_role["qid"].ids()
    # A spreadsheet's total would pass for a slate of one item with a huge label.
    if _TOTAL.fullmatch(qid[-1]) and (qid == qid[-1]).sum() == 1:
        raise of_role["qid"].error(n_rows - 1, "remove this row of totals, or rename the slate")
    kept = [at for at, census in enumerate(censuses) if census.n_numbers and not census.n_words]
    if wanted.strict:
        kept = _numeric(table, columns, censuses, carried, choose=wanted.features is None)
    names = wanted.features or [table.header[columns[at]] for at in kept]
    scores = {table.header[c]: cells[c].finite("score") for c in roles if roles[c] == "score"}
    return Contents(
        labels,
        qid,
        keep_columns(features[:n_rows], kept),
        list(names),
        {table.header[column]: cells[column].carried() for column in carried},
        table.notes,
        scores,
        of_role["doc"].ids() if wanted.doc else None,
    )


def _role_columns(table: Table, wanted: Wanted, *, needs_qid: bool) -> dict[int, str]:
    """The role of each column that an option names."""
    named = [("qid", wanted.qid or "qid" if needs_qid else None), ("label", wanted.label)]
    named += [*(("score", name) for name in wanted.scores), ("doc", wanted.doc)]
    roles: dict[int, str] = {}
    for role, name in ((role, name) for role, name in named if name):
        remedy = f"put it in the header, or name another with the {role} option"
        if role == "label" and wanted.strict:
            remedy += " (to score rows with none, use read_ranking with label=False)"
        column = table.column(name, remedy)
        if column in roles:
            uses = (
                f"twice as a {role}"
                if roles[column] == role
                else f"as both the {roles[column]} and the {role}"
            )
            raise ValueError(f"{table.where}: column {name!r} is named {uses}; give it one use")
        roles[column] = role
    return roles


def _feature_columns(table: Table, taken: set[int], wanted: Wanted) -> list[int]:
    """The columns that may be features. The table's notes name the others."""
    ignored = set() if wanted.label else set(table.columns_named("label")) - taken
    for name in wanted.ignored:
        # A test file need not have the columns that were left out of the training file.
        if wanted.features is None and not table.columns_named(name):
            table.column(name, "take it out of the ignore option")
        ignored.update(table.columns_named(name))
    others = sorted(set(range(len(table.header))) - taken - ignored)
    if wanted.features is None:
        names = [table.header[column] for column in others]
        names = [name for name in names if wanted.strict or len(table.columns_named(name)) == 1]
        columns = [table.column(name) for name in names if not _ID_COLUMN.fullmatch(name)]
        reason = "that look like ids or row numbers (rename one to use it)"
    else:
        columns = [table.column(n, "add it, as the training data has it") for n in wanted.features]
        reason = "that are not features of the training data"
    if clash := (ignored & taken) | (set(columns) - set(others)):
        raise ValueError(
            f"{table.where}: column {table.header[min(clash)]!r} has two uses; "
            "a column is the qid, the label, a feature or ignored"
        )
    left_out = sorted(set(others) - set(columns) - {table.column(n) for n in wanted.carried})
    if left_out and wanted.strict:
        names = [table.header[column] or f"unnamed column {column + 1}" for column in left_out]
        table.notes.append(f"left out columns {reason}: {listed(names)}")
    return columns


class _Census:
    """Counts a column's numbers and words, to tell text from numbers with a slip among them."""

    def __init__(self) -> None:
        self.n_numbers = self.n_words = 0

    def count(self, cells: Cells) -> Floats:
        values = cells.numbers()
        words = np.flatnonzero(values == NOT_A_NUMBER)
        if len(words) and not self.n_words:
            self.first_cells, self.first_rows = cells, words[:_WORDS_SAMPLED]
        self.n_numbers += int(np.isfinite(values).sum())
        self.n_words += len(words)
        return values

    def check_is_text(self, *, may_be_text: bool) -> None:
        """Refuse words in a column that was meant to hold numbers."""
        cells, row = self.first_cells, int(self.first_rows[0])
        words = cells.text().take(self.first_rows).to_pylist()
        if _VECTOR.match(words[0]):
            raise cells.error(row, ONE_VALUE_A_CELL)
        is_styled = 2 * sum(bool(_STYLED_NUMBER.fullmatch(word)) for word in words) > len(words)
        # One word over and over, such as "unknown", stands for a missing number.
        is_placeholder = self.n_numbers > 0 and len(set(words)) == 1
        if self.n_numbers >= self.n_words or is_styled or is_placeholder or not may_be_text:
            problem = f"write a finite number like {cells.sample}, leave the cell empty, or name "
            raise cells.error(row, problem + "the column in ignore or categories")


def _numeric(
    table: Table, columns: list[int], censuses: list[_Census], carried: list[int], choose: bool
) -> list[int]:
    """Which columns hold numbers. Text and empty ones are left out, if there is a choice."""
    kinds: dict[str, list[int]] = {"numeric": [], "text": [], "empty": []}
    for at, census in enumerate(censuses):
        if census.n_words:
            census.check_is_text(may_be_text=choose)
        is_empty = choose and not census.n_numbers
        kinds["text" if census.n_words else "empty" if is_empty else "numeric"].append(at)
    for kind in ("text", "empty"):
        if names := [table.header[columns[at]] for at in kinds[kind] if columns[at] not in carried]:
            table.notes.append(f"left out {kind} columns: {listed(names)}")
    return kinds["numeric"]
