"""Judgements or a run in any form, as three columns: query, document, and label or score."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ltrlab.core.arrays import Floats
from ltrlab.files.cells import TEXT, Cells, read_fields
from ltrlab.files.limits import MAX_JSON_BYTES
from ltrlab.files.tables import ArrowTable, Table, open_table
from ltrlab.files.textfile import (
    TOP_LINES,
    first_row,
    form_of,
    listed,
    quoted,
    text_lines,
    unpacked,
)

Value = Literal["label", "score"]
Options = Mapping[str, str | None]

# The first that a table has is taken: PyTerrier has both qid and query, and both docno and docid.
_USUAL_NAMES = {
    "qid": ("qid", "query_id", "query-id", "q_id", "query", "user_id", "user"),
    "doc": ("docno", "doc_id", "docid", "corpus-id", "doc", "pid", "item_id", "item"),
    "label": ("label", "relevance", "rel", "score"),
    "score": ("score", "rank"),
}
_LAYOUTS = {
    "label": ("query 0 document label", "query document label"),
    "score": ("query Q0 document rank score tag", "query document score"),
}
_RISES_THAT_ARE_NO_CHANCE = 10


class Pairs(NamedTuple):
    """`values` is None for judgements with no labels."""

    queries: Cells
    docs: Cells
    values: Floats | None
    notes: list[str]
    options_used: Sequence[str] = ()
    empty_queries: Sequence[str] = ()


def read_pairs(source: Any, name: str, value: Value, options: Options) -> Pairs:
    """Read a path, a nested dict or a frame. `name` is what errors call one that is in memory."""
    if isinstance(source, Mapping):
        return _from_dict(source, name, value)
    if not isinstance(source, str | os.PathLike):
        try:
            rows = pa.table(source)
        except (TypeError, ValueError, pa.ArrowException) as error:
            problem = "give a path, a nested dict, or a frame with one type a column"
            raise ValueError(f"{name}: {problem} ({error})") from None
        return _from_table(ArrowTable(rows, name), value, options)
    path = Path(source).expanduser()
    if form_of(path) == "JSON":
        return _from_dict(_load_json(path), str(path), value)
    names = [n for role in ("qid", "doc", value) for n in _names(role, options)]
    if form_of(path) == "Parquet" or _has_header(path, names):
        return _from_table(open_table(path, names), value, options)
    return _from_lines(path, value, options[value])


def _names(role: str, options: Options) -> tuple[str, ...]:
    return (name,) if (name := options[role]) else _USUAL_NAMES[role]


def _has_header(path: Path, names: list[str]) -> bool:
    known = {name.strip().casefold() for name in names}
    top = (line.casefold() for line in islice(text_lines(path), TOP_LINES) if line[:1] != "#")
    return any(len(known & {c.strip('" ') for c in re.split("[,;\t]", line)}) > 1 for line in top)


def _from_table(table: Table, value: Value, options: Options) -> Pairs:
    columns = []
    for role in ("qid", "doc", value):
        names = _names(role, options)
        name = next(filter(table.columns_named, names), names[0])
        if role != "label" or options[role] or table.columns_named(name):
            columns.append(table.column(name, f"name the right one with the {role} option"))
    if len(set(columns)) < len(columns):
        raise ValueError(f"{table.where}: one column has two uses; name a different one for each")
    table.find_decimal_commas(columns[2:])
    blocks = [[block[column] for column in columns] for block in table.blocks()]
    queries, docs, *values = map(table.cells, columns, map(pa.chunked_array, zip(*blocks)))
    docs.id_codes()  # refuses missing and rounded ids
    if not values:
        note = (
            f"no column of {listed(table.header)} is named as the label, so every row is relevant"
        )
        return Pairs(queries, docs, None, [*table.notes, note], ("qid", "doc"))
    numbers = values[0].finite(value)
    if value == "score" and table.header[columns[2]].casefold() == "rank":
        numbers, table.notes = -numbers, [*table.notes, "ordered by rank, lowest first"]
    return Pairs(queries, docs, numbers, table.notes, ("qid", "doc", value))


def _from_lines(path: Path, value: Value, option: str | None) -> Pairs:
    line, (long, short) = first_row(path), _LAYOUTS[value]
    fields = line.split()
    layout = (short if len(fields) == 3 and not fields[2].isalpha() else long).split()
    if len(fields) != len(layout):
        raise ValueError(
            f"{path}: {quoted(line)} does not have the form {long!r} or {short!r}. Any other needs "
            "a header, and the qid and doc options to name its columns"
        )
    stated = option if value == "score" and option in ("rank", "score") else None
    field = stated if stated in layout else value
    queries, docs, cells = read_fields(path, layout, ["query", "document", str(field)])
    numbers, is_rank, notes = cells.finite(value), stated == "rank", []
    if layout[-1] == "score":
        is_rank = is_rank if stated else _are_ranks(path, queries, numbers)
        kind = "ranks, lowest" if is_rank else "scores, highest"
        notes.append(f"took the third column as {kind} first")
    return Pairs(queries, docs, -numbers if is_rank else numbers, notes, ["score"] * bool(stated))


def _are_ranks(path: Path, queries: Cells, numbers: Floats) -> bool:
    """Whether a run's third column holds ranks or scores, or an error if it might be either."""
    by_query, lowest = pd.Series(numbers).groupby(queries.id_codes()[0]), numbers.min()
    if lowest in (0, 1) and (numbers == lowest + by_query.cumcount()).all():
        return True
    steps = by_query.diff()
    n_rises, n_falls = (steps > 0).sum(), (steps < 0).sum()
    if (numbers == numbers.round()).all():
        is_clear = lowest not in (0, 1) and not n_rises
    else:  # distances, and ranks that ties have averaged, rise all the way
        is_clear = n_falls or n_rises < _RISES_THAT_ARE_NO_CHANCE
    if is_clear:
        return False
    raise ValueError(
        f"{path}: the third column may hold ranks or scores; set the score option to rank if the "
        "lowest comes first, or to score if the highest does"
    )


def _load_json(path: Path) -> Any:
    try:
        with unpacked(path) as stream:
            text = stream.read(MAX_JSON_BYTES + 1)
        if len(text) > MAX_JSON_BYTES:
            raise ValueError(f"past the limit of {MAX_JSON_BYTES:,} bytes")
        return json.loads(text)
    except (ValueError, OSError, RecursionError) as error:
        problem = "give one JSON object, {query: {document: number}}, or a table"
        raise ValueError(f"{path}: cannot read the JSON ({error}); {problem}") from None


def _from_dict(nested: Any, name: str, value: Value) -> Pairs:
    groups = list(nested.values()) if isinstance(nested, Mapping) else []
    if not all(isinstance(group, Mapping) for group in groups) or not any(groups):
        raise ValueError(f"{name}: expected {{query: {{document: {value}}}}}, or a table")
    queries = pa.array(map(str, nested), TEXT).take(
        np.arange(len(groups)).repeat([*map(len, groups)])
    )
    docs = pa.array((str(doc) for group in groups for doc in group), TEXT)
    values = pa.array((str(number) for group in groups for number in group.values()), TEXT)

    def place(row: int) -> str:
        return f"{name}, query {quoted(queries[row].as_py())}, document {quoted(docs[row].as_py())}"

    return Pairs(
        Cells(pa.chunked_array([queries]), "the query", place),
        Cells(pa.chunked_array([docs]), "the document", place),
        Cells(values, f"the {value}", place).finite(value), [],
        empty_queries=[str(query) for query, group in nested.items() if not group],
    )  # fmt: skip
