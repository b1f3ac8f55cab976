"""CSV and TSV files: the header, the rows, and their cells as names or numbers.

The `csv` module splits the rows because pandas pads a short row without a word and cannot say
which line a cell came from. Rows that need none of its care are split by NumPy, which is faster.
"""

import csv
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ltrlab.files.limits import MAX_FEATURES, MAX_LINE_LENGTH
from ltrlab.files.numerals import parse_numbers
from ltrlab.files.textfile import line_error, listed, quoted, text_lines

CELLS_PER_BLOCK = 50_000
_LINES_SEARCHED_FOR_HEADER = 50
_SEPARATORS = ",;\t"
# 1,200 may be twelve hundred, so it is no evidence of a decimal comma.
_DECIMAL_COMMA = re.compile(r"[-+−]?(?![1-9]\d{0,2},\d{3}$)\d+,\d+([eE][-+]?\d+)?")
_DECIMAL_POINT = re.compile(r"[-+−]?\d*\.\d+([eE][-+]?\d+)?")
_SWAP_POINT_AND_COMMA = bytes.maketrans(b".,", b",.")


class Block:
    """Some rows of a table, with the line on which each starts.

    `text` holds the cells in UTF-8, row by row, with a zero byte after each.
    """

    def __init__(self, table: "Table", lines: Sequence[int], text: bytes) -> None:
        self.table, self.lines, self.text = table, lines, text
        ends = np.flatnonzero(np.frombuffer(text, np.uint8) == 0)
        self.starts = np.concatenate([[0], ends[:-1] + 1]).reshape(len(lines), -1)
        self.ends = ends.reshape(len(lines), -1)

    def cell(self, row: int, column: int) -> str:
        return self.text[self.starts[row, column] : self.ends[row, column]].decode()

    def cells(self, columns: Sequence[int]) -> list[str]:
        """The cells of some columns, row by row."""
        starts, stops = self.starts[:, columns].ravel(), self.ends[:, columns].ravel() + 1
        lengths = stops - starts
        places = np.arange(lengths.sum()) + np.repeat(stops - lengths.cumsum(), lengths)
        return np.frombuffer(self.text, np.uint8)[places].tobytes().decode().split("\0")[:-1]

    def error(self, row: int, column: int, problem: str) -> ValueError:
        """The error for one cell."""
        return self.table.error(self.lines[row], column, self.cell(row, column), problem)

    def names(self, column: int) -> list[str]:
        """A column of ids. Equal ids share one string."""
        names = list(map(sys.intern, map(str.strip, self.cells([column]))))
        if not all(names):
            raise self.error(names.index(""), column, "every row needs an id")
        return names

    def numbers(self, columns: Sequence[int], decimal_comma: bool) -> NDArray[np.float64]:
        """Some columns, with each cell read as by `parse_number`."""
        text = self.text.translate(_SWAP_POINT_AND_COMMA) if decimal_comma else self.text
        starts, ends = self.starts[:, columns].ravel(), self.ends[:, columns].ravel()
        return parse_numbers(text, starts, ends).reshape(len(self.lines), -1)


class Table:
    """A delimited file. Its header is the first line that names the most of the wanted columns."""

    def __init__(self, path: Path, wanted: Sequence[str]) -> None:
        self.path = path
        keys = {name.strip().casefold() for name in wanted}
        top = list(islice(text_lines(path), _LINES_SEARCHED_FOR_HEADER))
        # The default limit on a cell is shorter than some documents.
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
        candidates = [
            (line, separator, next(csv.reader([text], delimiter=separator, skipinitialspace=True)))
            for line, text in enumerate(top, start=1)
            for separator in _SEPARATORS
        ]
        self.header_line, self.separator, cells = max(
            candidates, key=lambda it: (len(keys & {c.strip().casefold() for c in it[2]}), -it[0])
        )
        if not keys & {cell.strip().casefold() for cell in cells}:
            self.header_line, self.separator, cells = max(candidates, key=lambda it: len(it[2]))
        if len(cells) > MAX_FEATURES:
            problem = f"past the limit of {MAX_FEATURES:,} columns; use fewer features"
            raise line_error(path, self.header_line, problem)
        self.header = [cell.strip() for cell in cells]
        self._columns: dict[str, list[int]] = {}
        for column, name in enumerate(self.header):
            self._columns.setdefault(name.casefold(), []).append(column)
        skipped = [text for text in top[: self.header_line - 1] if text.strip(_SEPARATORS + " ")]
        self.notes = [f"skipped the lines above the header: {listed(skipped)}"] if skipped else []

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
        raise line_error(self.path, self.header_line, problem)

    def error(self, line: int, column: int, cell: str, problem: str) -> ValueError:
        """The error for one cell."""
        value = quoted(cell) if cell.strip() else "empty"
        name = quoted(self.header[column])
        return line_error(self.path, line, f"column {name} is {value}; {problem}")

    def has_decimal_commas(self, columns: Sequence[int]) -> bool:
        """Whether these columns' first rows have numbers like 12,5 and none like 12.5."""
        cells = set(map(str.strip, next(self.blocks()).cells(columns)))
        commas = any(map(_DECIMAL_COMMA.fullmatch, cells))
        return commas and not any(map(_DECIMAL_POINT.fullmatch, cells))

    def blocks(self) -> Iterator[Block]:
        """The rows under the header, a block at a time; there is at least one."""
        texts = islice(text_lines(self.path), self.header_line, None)
        lines_read, size = self.header_line, max(CELLS_PER_BLOCK // len(self.header), 1)
        while (batch := list(islice(texts, size))) and (text := self._split_plain(batch)):
            yield Block(self, range(lines_read + 1, lines_read + 1 + len(batch)), text)
            lines_read += len(batch)
        # A quoted cell may run on past the batch, so `csv` takes all the rest.
        rows, has_rows = self._rows(chain(batch, texts), lines_read), lines_read > self.header_line
        while numbered := list(islice(rows, size)):
            text = "".join([row for _, row in numbered]).encode()
            yield Block(self, [line for line, _ in numbered], text)
            has_rows = True
        if not has_rows:
            raise line_error(self.path, self.header_line, "the header has no rows under it")

    def _split_plain(self, batch: list[str]) -> bytes | None:
        """A block's text, unless a line has a quote, may be blank or has the wrong width."""
        text, width = "\n".join([*batch, ""]).encode(), len(self.header)
        if b'"' in text:
            return None
        codes = np.frombuffer(text, np.uint8).copy()
        ends = np.flatnonzero((codes == ord(self.separator)) | (codes == ord("\n")))
        line_ends = ends[width - 1 :: width]
        if len(ends) != len(batch) * width or (codes[line_ends] != ord("\n")).any():
            return None
        codes[ends] = 0
        visible = (codes > ord(" ")) & (codes <= ord("~"))
        if not np.logical_or.reduceat(visible, np.r_[0, line_ends[:-1]]).all():
            return None
        text = codes.tobytes()
        return re.sub(b"\0 +", b"\0", text).lstrip(b" ") if b" " in text else text

    def _rows(self, texts: Iterable[str], lines_read: int) -> Iterator[tuple[int, str]]:
        """Each row that is not empty: its line, and its cells with a zero after each."""
        lines = (f"{text}\n" for text in texts)
        # Tab-separated files are often written with no quoting, so a cell may be: "Dune" review.
        strict = self.separator != "\t"
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=strict)
        line, width = lines_read + 1, len(self.header)
        first_width = width if lines_read > self.header_line else 0
        try:
            for row in reader:
                last_line = lines_read + reader.line_num
                if last_line > line and not strict and any("\t" in cell for cell in row):
                    raise csv.Error("an open quote has swallowed the next rows")
                if any(map(str.strip, row)):
                    first_width = first_width or len(row)
                    # Some programs end every row with a separator; on one row, it is a slip.
                    if len(row) == first_width > width and not any(row[width:]):
                        del row[width:]
                    if len(row) != width:
                        raise line_error(
                            self.path,
                            line,
                            f"{quoted(self.separator.join(row))} has {len(row)} cells, but the "
                            f"header has {width}; give one cell a column, and put quotes around "
                            f"any that holds {self.separator!r}",
                        )
                    yield line, "\0".join(row) + "\0"
                line = last_line + 1
        except csv.Error:
            problem = 'a cell opens with " but does not end with one; write a " in a cell as ""'
            raise line_error(self.path, line, problem) from None
