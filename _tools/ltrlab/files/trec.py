"""TREC judgements and runs."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ltrlab.core.dataset import ScoredData
from ltrlab.files.cells import read_fields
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
    coded = [queries.id_codes() for queries, _, _ in files]
    ids = np.unique(np.concatenate([own for _, own in coded]))
    numbers = [np.searchsorted(ids, own).astype(np.int32) for _, own in coded]
    is_asked = np.zeros((len(files), len(ids)), bool)
    for at, own in enumerate(numbers):
        is_asked[at, own] = True
    is_kept = is_asked[0] & is_asked[1:].any(axis=0)
    names = short_names(paths)
    for path, answered in zip(paths, is_asked[1:]):
        if not (answered & is_kept).any():
            raise ValueError(
                f"{path}: none of its queries ({listed(ids[answered][:3])}) is among the judged "
                f"ones ({listed(ids[is_asked[0]][:3])}); give both files the same ids"
            )

    # One sort of all the files' lines joins them, finds repeats and orders the documents.
    query = np.concatenate([own[codes] for own, (codes, _) in zip(numbers, coded)])
    doc = pa.concat_arrays([chunk for _, docs, _ in files for chunk in docs.values.chunks])
    keys = pa.record_batch({"query": query, "doc": doc})
    order = np.asarray(pc.sort_indices(keys, [("query", "ascending"), ("doc", "ascending")]))
    query, doc = query[order], doc.take(order)
    is_new = np.r_[True, (query[1:] != query[:-1]) | np.asarray(pc.not_equal(doc[1:], doc[:-1]))]
    row = np.empty(len(order), np.int32)
    row[order] = is_new.cumsum(dtype=np.int32) - 1
    kept, columns = is_kept[query[is_new]], []
    ends = np.cumsum([len(docs.values) for _, docs, _ in files])
    for (_, docs, cells), rows in zip(files, np.split(row, ends)):
        column = np.full(len(kept), -np.inf)
        column[rows] = cells.finite("it")
        if np.count_nonzero(column > -np.inf) < len(rows):
            docs.refuse(pd.Index(rows).duplicated(), "its query has it twice; drop one")
        columns.append(column[kept])
    labels, *runs = columns

    notes = {
        "left out queries with no judgements": ~is_asked[0],
        "left out judged queries that no run answers": is_asked[0] & ~is_kept,
        **{
            f"{name} scores 0 on queries that it lacks": is_kept & ~answered
            for name, answered in zip(names, is_asked[1:])
        },
    }
    said = [f"{what}: {listed(ids[which])}" for what, which in notes.items() if which.any()]
    if n_negative := np.count_nonzero(np.isfinite(labels) & (labels < 0)):
        said.append(f"counted negative labels as 0, on {n_negative:,} of the judgements")
    is_row = is_new & is_kept[query]
    return ScoredData(
        np.maximum(labels, 0),
        {name: np.ma.masked_array(scores, np.isinf(scores)) for name, scores in zip(names, runs)},
        ids[query[is_row]],
        pd.arrays.ArrowStringArray(doc.filter(is_row)),  # a million Python strings would be slow
        tuple(said),
        stated_best="highest",
    )
