"""A column of a file's cells, read as numbers, labels, scores or ids."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ltrlab.core.arrays import Floats, Ints
from ltrlab.files.textfile import first_row, is_gzip, line_error, measure, parsed_blocks, quoted

NOT_A_NUMBER = np.inf
"""What other text parses to. No input may be infinite, so one test finds both faults."""

LONG_INTEGER = r"^[-+]?[1-9]\d{15,}$"
"""From sixteen digits on, a float may not tell a whole number from the next."""

TEXT = pa.large_string()
_MISSING = ("", "null", "nan", "-nan", "na", "n/a", "#n/a", "<na>", "none", "\\n")
_WORDS = {"true": 1.0, "false": 0.0} | dict.fromkeys(_MISSING, np.nan)
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$"
# NA and "none" are things that people search for.
_NO_ID = r"^((?i:|null|nan)|\\N|None|<NA>|#N/A)$"
# A spreadsheet shortens from twelve digits on; R's 1e+05 is exact.
_ROUNDED_ID = r"^\d([.,]\d+)?[eE]\+(1[1-9]|[2-9]\d)$"

ONE_VALUE_A_CELL = "give one row an item and one column a feature, or name the column in ignore"


def parse_numbers(cells: pa.Array) -> Floats:
    """NaN where a cell is missing, and `NOT_A_NUMBER` where it is infinite or other text.

    Example:
        >>> parse_numbers(pa.array(["−1.5", "True", "NULL", "red"])).tolist()
        [-1.5, 1.0, nan, inf]
    """
    try:
        cells[:100].cast(pa.float64(), safe=False)  # text fails slowly, so try a little first
        values = np.asarray(cells.cast(pa.float64(), safe=False))
    except pa.ArrowInvalid:
        cells = pc.replace_substring(pc.ascii_lower(pc.utf8_trim_whitespace(cells)), "−", "-")
        words = pc.index_in(cells.fill_null(""), pa.array(_WORDS.keys())).fill_null(-1)
        values = np.array([*_WORDS.values(), NOT_A_NUMBER])[words]
        is_number = pc.match_substring_regex(cells, _NUMBER).fill_null(False)
        values[np.asarray(is_number)] = cells.filter(is_number).cast(pa.float64())
    return np.where(values == -np.inf, NOT_A_NUMBER, values)


@dataclass(frozen=True)
class Cells:
    """A column, called `name` in errors. `place` says where a row is, as in "log.csv, line 7"."""

    values: pa.Array | pa.ChunkedArray
    name: str
    place: Callable[[int], str]
    decimal_comma: bool = False

    @property
    def holds_lists(self) -> bool:
        kind = self.values.type
        return bool(pa.types.is_nested(getattr(kind, "storage_type", kind)))

    def text(self) -> pa.Array:
        values, kind = self.values, self.values.type
        if self.holds_lists:
            raise ValueError(f"{self.place(0)}: {self.name} holds {kind}; {ONE_VALUE_A_CELL}")
        if isinstance(kind, pa.BaseExtensionType) or "binary" in str(kind):
            values = pa.chunked_array([map(_spelled, values.to_pylist())], TEXT)
        return pc.utf8_trim_whitespace(values.cast(TEXT).fill_null(""))

    def error(self, row: int, problem: str) -> ValueError:
        cell = self.text()[row].as_py()
        value = quoted(cell) if cell else "empty"
        return ValueError(f"{self.place(row)}: {self.name} is {value}; {problem}")

    def refuse(self, bad: Any, problem: str) -> None:
        """Raise an error that names the first bad cell, if there is one."""
        if len(rows := np.flatnonzero(bad)):
            raise self.error(int(rows[0]), problem)

    def numbers(self) -> Floats:
        cells, kind = self.values, self.values.type
        if self.holds_lists:
            return np.full(len(cells), NOT_A_NUMBER)
        if not (kind == TEXT or pa.types.is_floating(kind) or pa.types.is_integer(kind)):
            cells = self.text()
        if self.decimal_comma:
            cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
        return parse_numbers(cells)

    def finite(self, what: str, *, signed: bool = True) -> Floats:
        """Numbers of which none is missing, such as scores or, if not `signed`, labels."""
        values = self.numbers()
        kind = f"a finite number like {self.sample}" if signed else "a number, 0 or more"
        problem = f"a {what} must be {kind}"
        if what == "score":  # dropping the row would hide a relevant item, and flatter the ranking
            self.refuse(
                np.isnan(values), f"{problem}; give such a row a score below all the others"
            )
        if not signed:
            self.refuse(values < 0, f"{problem}; if it marks padding, remove those rows")
        self.refuse(~np.isfinite(values), problem)
        return values

    def id_codes(self) -> tuple[Ints, NDArray[np.object_]]:
        """Each row's place among the distinct ids, and those ids."""
        is_plain = self.values.type == TEXT or pa.types.is_integer(self.values.type)
        values = self.values if is_plain else self.text()
        coded = values.dictionary_encode(null_encoding="encode").combine_chunks()
        codes, ids = np.asarray(coded.indices), replace(self, values=coded.dictionary).text()
        for pattern, problem in (
            (_NO_ID, "every row needs an id; fill it in, or drop the row"),
            (_ROUNDED_ID, "a spreadsheet has rounded the ids, merging some; export them as text"),
        ):
            if (bad := np.asarray(pc.match_substring_regex(ids, pattern))).any():
                self.refuse(bad[codes], problem)
        return codes, np.asarray(ids)

    def ids(self) -> NDArray[np.object_]:
        codes, ids = self.id_codes()
        return ids[codes]

    def carried(self) -> NDArray[Any]:
        """Numbers if the cells all are, or else strings, with None for a missing one."""
        values = self.numbers()
        if (values == NOT_A_NUMBER).any():
            is_missing = np.asarray(pc.match_substring_regex(self.text(), _NO_ID))
            return np.where(is_missing, np.array(None), np.asarray(self.text()))
        if not (np.abs(values) >= 1e15).any():
            return values
        text = self.text()  # long whole numbers, such as ids, keep every digit
        is_long = np.asarray(pc.match_substring_regex(text, LONG_INTEGER))
        try:
            return np.array(text.cast(pa.int64()))
        except pa.ArrowInvalid:  # a gap, a fraction, or more than 63 bits
            exact = values.astype(object)
            exact[is_long] = np.array(list(map(int, text.filter(is_long).to_pylist())), object)
            return exact if is_long.any() else values

    @property
    def sample(self) -> str:
        """A number in the file's style."""
        return "-1234,5" if self.decimal_comma else "-1234.5"


def _spelled(value: object) -> str:
    """A UUID in its usual form, and bytes as the text that they hold or else in hexadecimal."""
    if not isinstance(value, bytes):
        return "" if value is None else str(value)
    text = value.decode(errors="surrogateescape")
    return text if text.isprintable() and text == text.strip() else f"0x{value.hex()}"


def on_lines(path: Path, lines: Ints, name: str, chunks: Sequence[pa.Array]) -> Cells:
    """Cells whose line numbers are known."""
    return Cells(pa.chunked_array(chunks), name, lambda row: f"{path}, line {lines[row]}")


def read_fields(path: Path, layout: Sequence[str], wanted: Sequence[str]) -> list[Cells]:
    """Some columns of a file with no header, whose lines hold the `layout` between white space."""
    form = repr(" ".join(layout))

    def split(first_line: int, block: str) -> list[Any]:
        lines = pc.ascii_trim_whitespace(pc.split_pattern(pa.array([block], TEXT), "\n").flatten())
        is_row = np.asarray(pc.binary_length(lines)) > 0
        rows = np.flatnonzero(is_row & ~np.asarray(pc.starts_with(lines, "#")))
        fields = pc.ascii_split_whitespace(lines)
        offsets = np.asarray(fields.offsets)
        for row in rows[np.diff(offsets)[rows] != len(layout)][:1]:
            problem = f"{quoted(lines[row].as_py())} does not have the form {form}"
            raise line_error(path, first_line + row, problem)
        columns = (fields.values.take(offsets[rows] + layout.index(name)) for name in wanted)
        return [first_line + rows, *columns]

    if is_gzip(path):
        measure(path)  # refuses a small file that unpacks past the limits
    first_row(path)  # refuses an empty file
    line_blocks, *columns = zip(*parsed_blocks(path, split))
    lines = np.concatenate(line_blocks)
    return [on_lines(path, lines, f"the {name}", chunks) for name, chunks in zip(wanted, columns)]
