"""CSV, TSV, Parquet and frames: the header, and the columns under it.

pyarrow splits the rows. It cannot say which line a row is on, so `csv` finds that for an error.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.dataset as ds

from ltrlab.files.beside import SIZES, file_beside
from ltrlab.files.cells import TEXT, Cells
from ltrlab.files.limits import MAX_FEATURES, MAX_LINE_LENGTH, MAX_LINES
from ltrlab.files.textfile import (
    TOP_LINES,
    form_of,
    line_error,
    listed,
    measure,
    quoted,
    text_lines,
    unpacked,
)

_CELLS_SAMPLED = 50_000
_SEPARATORS = ",;\t"
# 1,200 may be twelve hundred, so it is no evidence of a decimal comma.
_DECIMAL_COMMA = re.compile(r"[-+−]?(?![1-9]\d{0,2},\d{3}$)\d+,\d+([eE][-+]?\d+)?")
_DECIMAL_POINT = re.compile(r"[-+−]?\d*\.\d+([eE][-+]?\d+)?")
_NUMBER_OR_GAP = re.compile(r"[-+\d.,e]*|nan?|null", re.IGNORECASE)


class Table:
    """Named columns, with at most `n_rows` rows. `where` is the header's place, for errors."""

    def __init__(self, header: Sequence[str], n_rows: int, where: str) -> None:
        if len(header) > MAX_FEATURES or n_rows > MAX_LINES:
            limit = f"{MAX_LINES:,} rows" if n_rows > MAX_LINES else f"{MAX_FEATURES:,} columns"
            raise ValueError(f"{where}: past the limit of {limit}; use fewer")
        self.header, self.n_rows, self.where = header, n_rows, where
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
        return f"{self.where}, row {row + 1}"

    def find_decimal_commas(self, *groups: Sequence[int]) -> None:
        """Settle how numbers are written, from the first group of columns that shows it."""

    def blocks(self) -> Iterator[list[pa.Array]]:
        """The columns, some rows at a time."""
        raise NotImplementedError


class ArrowTable(Table):
    """A Parquet file, a folder of them, or rows in memory."""

    def __init__(self, source: Path | pa.Table, where: str) -> None:
        self.where = where
        try:
            self.rows = _parquet(source) if isinstance(source, Path) else ds.dataset(source)
            n_rows = self.rows.count_rows()
        except (pa.ArrowException, OSError) as error:
            raise self._unreadable(error) from None
        if not n_rows:
            raise ValueError(f"{where}: there are no rows")
        # That is how pandas names an index that had no name.
        names = [re.sub(r"^__index_level_\d__$", "", name) for name in self.rows.schema.names]
        super().__init__(names, n_rows, where)

    def blocks(self) -> Iterator[list[pa.Array]]:
        unbuffered = ds.ParquetFragmentScanOptions(pre_buffer=False)
        try:
            batches = self.rows.to_batches(
                batch_size=1 << 15,
                batch_readahead=0,
                fragment_readahead=0,
                use_threads=False,
                fragment_scan_options=unbuffered,
            )
            for batch in filter(len, batches):
                yield batch.columns
        except (pa.ArrowException, OSError) as error:
            raise self._unreadable(error) from None

    def _unreadable(self, error: Exception) -> ValueError:
        problem = "the Parquet data is damaged, or a directory holds more than a table's parts"
        return ValueError(f"{self.where}: {problem} ({str(error).strip()!r})")


def _parquet(path: Path) -> ds.Dataset:
    open_parts = partial(ds.dataset, path, partition_base_dir=str(path))
    found = open_parts(partitioning="hive")
    parts = [part.physical_schema for part in found.get_fragments()]
    # A subfolder such as qid=007 is a column. It stays text, or 007 would become 7.
    keys = pa.schema((name, TEXT) for name in found.schema.names if name not in parts[0].names)
    schema = pa.unify_schemas([*parts, keys], promote_options="permissive")
    return open_parts(schema, partitioning=ds.partitioning(keys, flavor="hive"))


class TextTable(Table):
    """A delimited file. Its header is the first row that names the most of the wanted columns."""

    def __init__(self, path: Path, wanted: Sequence[str]) -> None:
        self.path, keys = path, {name.strip().casefold() for name in wanted}
        n_lines, self.longest_block = measure(path)
        top = [f"{text}\n" for text in islice(text_lines(path), TOP_LINES)]
        # The default limit on a cell is shorter than some documents.
        csv.field_size_limit(max(csv.field_size_limit(), TOP_LINES * (MAX_LINE_LENGTH + 1)))
        candidates = [row for separator in _SEPARATORS for row in _as_headers(top, separator)]
        line, self.header_line, self.separator, header = max(
            candidates, key=lambda row: (len(keys & set(map(str.casefold, row[3]))), -row[0])
        )
        if not keys & set(map(str.casefold, header)):
            line, self.header_line, self.separator, header = max(
                candidates, key=lambda r: len(r[3])
            )
            if 2 * sum(bool(_NUMBER_OR_GAP.fullmatch(cell)) for cell in header) >= len(header):
                if not file_beside(path, *SIZES):
                    problem = f"a header is needed; add a first line that names {listed(wanted)}"
                    raise line_error(path, line, f"{problem} and the other columns")
                header = ["label", *map(str, range(1, len(header)))]  # as LightGBM has them
                line, self.header_line = 1, 0
        super().__init__(header, n_lines - self.header_line, f"{path}, line {line}")
        if skipped := [text[:-1] for text in top[: line - 1] if text.strip(_SEPARATORS + " \n")]:
            self.notes.append(f"skipped the lines above the header: {listed(skipped)}")

    def place(self, row: int) -> str:
        return f"{self.path}, line {next(islice(self._rows(), row, None))[0]}"

    def find_decimal_commas(self, *groups: Sequence[int]) -> None:
        rows = list(islice(self._rows(), _CELLS_SAMPLED // len(self.header) + 1))
        for columns in groups:
            cells = {row[column].strip() for _, row in rows for column in columns}
            if any(map(_DECIMAL_POINT.fullmatch, cells)):
                return
            if any(map(_DECIMAL_COMMA.fullmatch, cells)):
                self.decimal_comma = True
                self.notes.append("read commas in numbers as decimal points")
                return

    def blocks(self) -> Iterator[list[pa.Array]]:
        names, n_rows = list(map(str, range(len(self.header)))), 0

        def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
            nonlocal n_rows
            n_rows += 1
            return "error" if row.text.replace(self.separator, "").strip() else "skip"

        # A block must hold the longest line, at up to four bytes a character.
        size = max(4 * self.longest_block + 4, 1000 * len(names))
        reading = pyarrow.csv.ReadOptions(
            use_threads=False, block_size=size, skip_rows=self.header_line, column_names=names
        )
        parsing = pyarrow.csv.ParseOptions(
            delimiter=self.separator, newlines_in_values=True, ignore_empty_lines=False,
            invalid_row_handler=skip_if_blank,
        )  # fmt: skip
        as_text = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT))
        if not next(self._rows(), None):
            raise ValueError(f"{self.where}: the header has no rows under it")
        try:
            with unpacked(self.path) as stream:
                for batch in pyarrow.csv.open_csv(stream, reading, parsing, as_text):
                    n_rows += len(batch)
                    blank = np.ones(len(batch), bool)
                    for cells in (cells for cells in batch.columns if blank.any()):
                        blank &= np.asarray(pc.equal(pc.utf8_trim_whitespace(cells), ""))
                    yield (batch.filter(~blank) if blank.any() else batch).columns
        except pa.ArrowInvalid as error:
            all(self._rows())  # names the faulty line
            raise ValueError(f"{self.path}: cannot split the rows: {quoted(str(error))}") from None
        if n_rows != self.n_rows:  # an open quote may have swallowed some
            all(self._rows())

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that is not empty and its first line, or the error that names a faulty one."""
        lines = (f"{text}\n" for text in islice(text_lines(self.path), self.header_line, None))
        # Tab-separated files are often written with no quoting, so a cell may be: "Dune" review.
        strict = self.separator != "\t"
        reader = csv.reader(lines, delimiter=self.separator, strict=strict)
        line = self.header_line + 1
        try:
            for row in reader:
                last_line = self.header_line + reader.line_num
                if last_line > line and not strict and any("\t" in cell for cell in row):
                    raise csv.Error("an open quote has swallowed the next rows")
                if any(map(str.strip, row)):
                    if len(row) != len(self.header):
                        raise line_error(self.path, line, self._wrong_width(row))
                    yield line, row
                line = last_line + 1
        except csv.Error:
            problem = 'a cell opens with " but does not end with one; write a " in a cell as ""'
            raise line_error(self.path, line, problem) from None

    def _wrong_width(self, row: list[str]) -> str:
        return (
            f"{quoted(self.separator.join(row))} has {len(row)} cells, but the header has "
            f"{len(self.header)}; give one cell a column, and put quotes around any that holds "
            f"{self.separator!r}, with no space before them"
        )


def _as_headers(lines: Sequence[str], separator: str) -> Iterator[tuple[int, int, str, list[str]]]:
    """Each row's first and last line, the separator, and one more cell than a table may have."""
    reader, line = csv.reader(lines, delimiter=separator), 1
    for cells in reader:
        yield line, reader.line_num, separator, [cell.strip() for cell in cells[: MAX_FEATURES + 1]]
        line = reader.line_num + 1


def open_table(path: Path, wanted: Sequence[str]) -> Table:
    if (form := form_of(path)) == "JSON":
        raise ValueError(
            f"{path}: JSON is read only as judgements or a run; save it as CSV or Parquet, with "
            "one row an item (pandas.read_json reads lines of JSON with lines=True)"
        )
    return ArrowTable(path, str(path)) if form == "Parquet" else TextTable(path, wanted)
