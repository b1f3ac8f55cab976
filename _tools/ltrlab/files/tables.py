"""CSV, TSV and Parquet files: the header, and the columns under it.

pyarrow splits the rows. It cannot say which line a row is on, so `csv` finds that for an error.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ltrlab.files.beside import SIZES, file_beside
from ltrlab.files.cells import TEXT, Cells
from ltrlab.files.limits import MAX_FEATURES, MAX_LINE_LENGTH, MAX_LINES
from ltrlab.files.textfile import (
    form_of,
    line_error,
    listed,
    measure,
    quoted,
    text_blocks,
    text_lines,
)

_LINES_SEARCHED_FOR_HEADER = 50
_CELLS_AT_ONCE = 50_000
_SEPARATORS = ",;\t"
# 1,200 may be twelve hundred, so it is no evidence of a decimal comma.
_DECIMAL_COMMA = re.compile(r"[-+−]?(?![1-9]\d{0,2},\d{3}$)\d+,\d+([eE][-+]?\d+)?")
_DECIMAL_POINT = re.compile(r"[-+−]?\d*\.\d+([eE][-+]?\d+)?")
_NUMBER_OR_GAP = re.compile(r"[-+\d.,e]*|nan?|null", re.IGNORECASE)


class Table:
    """Named columns, with at most `n_rows` rows. `where` is the header's place, for errors."""

    def __init__(self, path: Path, header: Sequence[str], n_rows: int, where: str) -> None:
        if len(header) > MAX_FEATURES or n_rows > MAX_LINES:
            limit = f"{MAX_LINES:,} rows" if n_rows > MAX_LINES else f"{MAX_FEATURES:,} columns"
            raise ValueError(f"{where}: past the limit of {limit}; use fewer")
        self.path, self.header, self.n_rows, self.where = path, header, n_rows, where
        self.notes: list[str] = []
        self.decimal_comma = False
        self._columns: dict[str, list[int]] = {}
        for column, name in enumerate(header):
            self._columns.setdefault(name.casefold(), []).append(column)

    def columns_named(self, name: str) -> list[int]:
        """The columns with this name, in any letter case."""
        return self._columns.get(name.strip().casefold(), [])

    def column(self, name: str, remedy: str = "") -> int:
        """The one column with this name; `remedy` says what to do if there is none."""
        columns = self.columns_named(name)
        if len(columns) == 1:
            return columns[0]
        if columns:
            problem = f"{len(columns)} columns are named {quoted(name)}; give each its own name"
        elif len(self.header) == 1:
            problem = f"the header {listed(self.header)} has no comma, semicolon or tab to split at"
        else:
            problem = f"no column is named {quoted(name)} among {listed(self.header)}; {remedy}"
        raise ValueError(f"{self.where}: {problem}")

    def cells(self, column: int, values: pa.Array, first_row: int = 0) -> Cells:
        name = f"column {quoted(self.header[column])}"
        return Cells(values, name, lambda row: self.place(first_row + row), self.decimal_comma)

    def place(self, row: int) -> str:
        return f"{self.path}, row {row + 1}"

    def find_decimal_commas(self, columns: Sequence[int]) -> None:
        """Settle how numbers are written, from these columns."""

    def blocks(self) -> Iterator[list[pa.Array]]:
        """The columns, some rows at a time."""
        raise NotImplementedError


class ParquetTable(Table):
    def __init__(self, path: Path) -> None:
        from pyarrow import parquet

        try:
            self.file = parquet.ParquetFile(path)
        except pa.ArrowException as error:
            raise ValueError(f"{path}: the Parquet data is damaged ({error})") from None
        # That is how pandas names an index that had no name.
        names = [re.sub(r"^__index_level_\d__$", "", n) for n in self.file.schema_arrow.names]
        super().__init__(path, names, self.file.metadata.num_rows, str(path))

    def blocks(self) -> Iterator[list[pa.Array]]:
        with self.file:
            for batch in self.file.iter_batches(use_threads=False):
                yield list(map(self._numbers_or_text, batch.columns))

    @staticmethod
    def _numbers_or_text(column: pa.Array) -> pa.Array:
        if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
            return column
        try:
            return column.cast(TEXT)
        except pa.ArrowException:  # lists and raw bytes
            return pa.repeat(str(column.type), len(column)).cast(TEXT)


class TextTable(Table):
    """A delimited file. Its header is the first line that names the most of the wanted columns."""

    def __init__(self, path: Path, wanted: Sequence[str]) -> None:
        n_lines, self.longest_block = measure(path)
        keys = {name.strip().casefold() for name in wanted}
        top = next(text_blocks(path))[1].split("\n")[:_LINES_SEARCHED_FOR_HEADER]
        # The default limit on a cell is shorter than some documents.
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
        candidates = [
            (line, separator, _as_header(text, separator))
            for line, text in enumerate(top, start=1)
            for separator in _SEPARATORS
        ]
        line, self.separator, header = max(
            candidates, key=lambda it: (len(keys & set(map(str.casefold, it[2]))), -it[0])
        )
        has_header = bool(keys & set(map(str.casefold, header)))
        if not has_header:
            line, self.separator, header = max(candidates, key=lambda it: len(it[2]))
            has_header = 2 * sum(bool(_NUMBER_OR_GAP.fullmatch(c)) for c in header) < len(header)
        if not has_header:
            if not file_beside(path, *SIZES):
                problem = f"a header is needed; add a first line that names {listed(wanted)}"
                raise line_error(path, line, f"{problem} and the other columns")
            line, header = 0, ["label", *map(str, range(1, len(header)))]  # as LightGBM has them
        super().__init__(path, header, n_lines - line, f"{path}, line {max(line, 1)}")
        self.header_line = line
        self.spaced_quotes = any(f'{self.separator} "' in text for text in top)
        if skipped := [text for text in top[:line][:-1] if text.strip(_SEPARATORS + " ")]:
            self.notes.append(f"skipped the lines above the header: {listed(skipped)}")

    def place(self, row: int) -> str:
        return f"{self.path}, line {next(islice(self._rows(), row, None))[0]}"

    def find_decimal_commas(self, columns: Sequence[int]) -> None:
        rows = islice(self._rows(), _CELLS_AT_ONCE // len(self.header) + 1)
        cells = {row[column].strip() for _, row in rows for column in columns}
        commas = any(map(_DECIMAL_COMMA.fullmatch, cells))
        self.decimal_comma = commas and not any(map(_DECIMAL_POINT.fullmatch, cells))
        self.notes += ["read commas in numbers as decimal points"] * self.decimal_comma

    def blocks(self) -> Iterator[list[pa.Array]]:
        rows = (row for _, row in self._rows())
        if self.spaced_quotes:  # as in: a, "b, c", which pyarrow would split in three
            while batch := list(islice(rows, _CELLS_AT_ONCE // len(self.header) + 1)):
                yield [pa.array(cells, TEXT) for cells in zip(*batch)]
        elif first := next(rows, None):
            yield from self._split(len(first))

    def _split(self, width: int) -> Iterator[list[pa.Array]]:
        names, n_rows = list(map(str, range(width))), 0

        def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
            nonlocal n_rows
            n_rows += 1
            return "error" if row.text.replace(self.separator, "").strip() else "skip"

        # A block must hold the longest line, at up to four bytes a character.
        size = max(4 * self.longest_block + 4, 1000 * width)
        reading = pyarrow.csv.ReadOptions(
            use_threads=False, block_size=size, skip_rows=self.header_line, column_names=names
        )
        parsing = pyarrow.csv.ParseOptions(
            delimiter=self.separator, newlines_in_values=True, ignore_empty_lines=False,
            invalid_row_handler=skip_if_blank,
        )  # fmt: skip
        as_text = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT))
        try:
            with pa.input_stream(self.path, compression=form_of(self.path)) as stream:
                for batch in pyarrow.csv.open_csv(stream, reading, parsing, as_text):
                    n_rows += len(batch)
                    if not _all_blank(batch.columns[len(self.header) :], len(batch)).all():
                        self._check_rows()
                    blank = _all_blank(batch.columns, len(batch))
                    yield (batch.filter(~blank) if blank.any() else batch).columns
        except pa.ArrowInvalid as error:
            self._check_rows()
            raise ValueError(f"{self.path}: cannot split the rows: {quoted(str(error))}") from None
        if n_rows != self.n_rows:  # an open quote may have swallowed some
            self._check_rows()

    def _check_rows(self) -> None:
        for _ in self._rows():
            pass

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that is not empty and its first line, or the error that names a faulty one."""
        lines = (f"{text}\n" for text in islice(text_lines(self.path), self.header_line, None))
        # Tab-separated files are often written with no quoting, so a cell may be: "Dune" review.
        strict = self.separator != "\t"
        reader = csv.reader(
            lines, delimiter=self.separator, strict=strict, skipinitialspace=self.spaced_quotes
        )
        line, width, first_width = self.header_line + 1, len(self.header), 0
        try:
            for row in reader:
                last_line = self.header_line + reader.line_num
                if last_line > line and not strict and any("\t" in cell for cell in row):
                    raise csv.Error("an open quote has swallowed the next rows")
                if any(map(str.strip, row)):
                    # Some programs end every row with a separator; on one row, it is a slip.
                    first_width = first_width or min(max(len(row), width), MAX_FEATURES)
                    if len(row) != first_width or any(map(str.strip, row[width:])):
                        raise line_error(self.path, line, self._wrong_width(row, first_width))
                    yield line, row
                line = last_line + 1
        except csv.Error:
            problem = 'a cell opens with " but does not end with one; write a " in a cell as ""'
            raise line_error(self.path, line, problem) from None

    def _wrong_width(self, row: list[str], first_width: int) -> str:
        width = len(self.header)
        other = (
            f"the first row has {first_width}" if len(row) == width else f"the header has {width}"
        )
        return (
            f"{quoted(self.separator.join(row))} has {len(row)} cells, but {other}; give one cell "
            f"a column, and put quotes around any that holds {self.separator!r}"
        )


def _as_header(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells[: MAX_FEATURES + 1]]  # one more than any table may have


def _all_blank(columns: Sequence[pa.Array], n_rows: int) -> np.ndarray:
    blank = np.ones(n_rows, bool)
    for cells in columns:
        if blank.any():
            blank &= np.asarray(pc.equal(pc.utf8_trim_whitespace(cells), ""))
    return blank


def open_table(path: Path, wanted: Sequence[str]) -> Table:
    return ParquetTable(path) if form_of(path) == "Parquet" else TextTable(path, wanted)
