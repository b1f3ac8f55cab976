"""TREC judgements and runs."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.dataset import ScoredData
from ltrlab.core.slates import unsort
from ltrlab.core.threads import in_parallel
from ltrlab.files.cells import Cells, read_fields
from ltrlab.files.textfile import listed, short_names

_JUDGEMENT = ("query", "0", "document", "label")
_RESULT = ("query", "Q0", "document", "rank", "score", "tag")


def read_trec(
    qrels: str | os.PathLike[str], run: str | os.PathLike[str], *more_runs: str | os.PathLike[str]
) -> ScoredData:
    """Read judgements and one or more runs, as trec_eval does.

    Args:
        qrels: a file of lines `query 0 document label`. A negative label counts as 0.
        run: a file of lines `query Q0 document rank score tag`. The score alone sets the order.
        more_runs: other runs to read onto the same rows; none by default.

    Returns:
        A row for each document that is judged or retrieved, for the judged queries that a run
        answers. An unjudged document has label 0. The score of one that a run did not retrieve is
        masked, and the metrics give it no rank. Within a query the rows rise by document id, so
        `evaluate(…, like="trec_eval")` breaks ties as trec_eval does with no need of `doc`.

    Raises:
        ValueError: if a line is malformed, or repeats a query's document.
        OSError: if a file cannot be opened.

    Example:
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     qrels, run = Path(folder, "qrels"), Path(folder, "run")
        ...     _ = qrels.write_text("7 0 a 2\\n7 0 z 3\\n")
        ...     _ = run.write_text("7 Q0 x 1 9.5 bm25\\n7 Q0 a 2 4.0 bm25\\n")
        ...     found = read_trec(qrels, run)
        >>> found.doc.tolist(), found.labels.tolist(), found.scores.tolist()
        (['a', 'x', 'z'], [2.0, 0.0, 3.0], [4.0, 9.5, None])
    """
    paths = [Path(path).expanduser() for path in (run, *more_runs)]
    files = [read_fields(Path(qrels).expanduser(), _JUDGEMENT, ("query", "document", "label"))]
    files += [read_fields(path, _RESULT, ("query", "document", "score")) for path in paths]
    queries, docs, values = zip(*files)
    ids, numbers, is_asked = _number_queries(queries)
    is_kept = is_asked[0] & is_asked[1:].any(axis=0)
    for path, answered in zip(paths, is_asked[1:]):
        if not (answered & is_kept).any():
            raise ValueError(
                f"{path}: none of its queries ({listed(ids[answered][:3])}) is among the judged "
                f"ones ({listed(ids[is_asked[0]][:3])}); give both files the same ids"
            )
    query, doc, rows = _join(numbers, docs)
    kept = is_kept[query]
    labels, *runs = (_spread(*file, len(kept))[kept] for file in zip(values, docs, rows))

    names = short_names(paths)
    odd = {
        "left out queries with no judgements": ~is_asked[0],
        "left out judged queries that no run answers": is_asked[0] & ~is_kept,
    }
    for name, answered in zip(names, is_asked[1:]):
        odd[f"{name} scores 0 on queries that it lacks"] = is_kept & ~answered
    notes = [f"{what}: {listed(ids[which])}" for what, which in odd.items() if which.any()]
    if n_negative := np.count_nonzero(np.isfinite(labels) & (labels < 0)):
        notes.append(f"counted negative labels as 0, on {n_negative:,} of the judgements")
    return ScoredData(
        np.maximum(labels, 0),
        {name: np.ma.masked_array(scores, np.isinf(scores)) for name, scores in zip(names, runs)},
        ids[query[kept]],
        pd.arrays.ArrowStringArray(doc.filter(kept)),  # a million Python strings would be slow
        tuple(notes),
        stated_best="highest",
    )


def _number_queries(files: Sequence[Cells]) -> tuple[NDArray[Any], Ints, NDArray[np.bool_]]:
    """All the queries' ids, each line's place among them, and which ids each file has."""
    coded = [cells.id_codes() for cells in files]
    ids = np.unique(np.concatenate([own for _, own in coded]))
    numbers, is_asked = [], np.zeros((len(files), len(ids)), bool)
    for asked, (codes, own) in zip(is_asked, coded):
        places = np.searchsorted(ids, own).astype(np.int32)
        asked[places] = True
        numbers.append(places[codes])
    return ids, np.concatenate(numbers), is_asked


def _join(query: Ints, files: Sequence[Cells]) -> tuple[Ints, pa.Array, list[Ints]]:
    """The distinct pairs of query and document, sorted, and where each file's lines are in them."""
    doc = pa.concat_arrays([chunk for cells in files for chunk in cells.values.chunks])
    order = np.argsort(query, kind="stable")
    query = query[order]

    def sort_documents(first_query: int, stop_query: int) -> None:
        part = slice(*np.searchsorted(query, np.array([first_query, stop_query], query.dtype)))
        keys = pa.record_batch({"query": query[part], "doc": doc.take(order[part])})
        rising = [(name, "ascending") for name in keys.column_names]
        order[part] = order[part][pc.sort_indices(keys, rising)]

    in_parallel(sort_documents, int(query[-1]) + 1, nanoseconds=100 * len(query))
    doc = doc.take(order)
    is_new = np.r_[True, (query[1:] != query[:-1]) | np.asarray(pc.not_equal(doc[1:], doc[:-1]))]
    rows = unsort(is_new.cumsum(dtype=np.int32) - 1, order)
    ends = np.cumsum([len(cells.values) for cells in files])
    return query[is_new], doc.filter(is_new), np.split(rows, ends[:-1])


def _spread(values: Cells, docs: Cells, rows: Ints, n_rows: int) -> Floats:
    """A file's labels or scores on its rows, and −inf on the others."""
    column = np.full(n_rows, -np.inf)
    column[rows] = values.finite("it")
    if np.count_nonzero(column > -np.inf) < len(rows):
        docs.refuse(pd.Index(rows).duplicated(), "its query has it twice; drop one")
    return column
