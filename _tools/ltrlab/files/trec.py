"""Judgements and runs, joined by id."""

import os
from collections.abc import Sequence
from itertools import compress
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
from ltrlab.files.cells import Cells
from ltrlab.files.pairs import Pairs, read_pairs
from ltrlab.files.textfile import listed, short_names


def read_trec(
    qrels: Any,
    run: Any,
    *more_runs: Any,
    qid: str | None = None,
    doc: str | None = None,
    label: str | None = None,
    score: str | None = None,
    all_queries: bool = False,
) -> ScoredData:
    """Join judgements and one or more runs by their ids, as trec_eval does.

    Each is a file, a frame, or a dict `{query: {document: number}}`. A file holds TREC's lines,
    `query document number`, such a dict as JSON, or a table. Ids are compared as text.

    Args:
        qrels: the judgements, which hold the labels. A negative one counts as 0. With none, every
            row is relevant.
        run, more_runs: the scores or ranks. A run is named after its file, or else "run 1",
            "run 2", … by its place. To name one, give a pair such as `("bm25", run)`.
        qid: the tables' column of queries; by default a usual name, such as "qid" or "user".
        doc: their column of documents; by default a usual name, such as "docno" or "item".
        label: the judgements' column; by default "label", "relevance", "rel" or "score", if any.
        score: the runs' column; by default "score", or else "rank", where the lowest comes first.
            These two words also say what the third column holds in a file with no header.
        all_queries: whether judged queries that no run answers count, as with `trec_eval -c`;
            by default they are left out.

    Returns:
        A row for each document that is judged or retrieved, and `.columns["judged"]` to say which.
        An unjudged document has label 0. The score of one that a run did not retrieve is masked,
        and the metrics give it no rank. Within a query the rows rise by document id, so
        `evaluate(…, like="trec_eval")` breaks ties as trec_eval does with no need of `doc`.

    Raises:
        ValueError: if an input is malformed or ambiguous, or repeats a query's document.
        OSError: if a file cannot be opened.

    Example:
        >>> found = read_trec({"7": {"a": 2, "z": 3}}, {"7": {"x": 9.5, "a": 4.0}})
        >>> found.doc.tolist(), found.labels.tolist(), found.scores.tolist()
        (['a', 'x', 'z'], [2.0, 0.0, 3.0], [4.0, 9.5, None])
    """
    options = {"qid": qid, "doc": doc, "label": label, "score": score}
    named, judged = _named([run, *more_runs]), read_pairs(qrels, "the judgements", "label", options)
    inputs = [judged, *(read_pairs(run, name, "score", options) for name, run in named.items())]
    for option in options:
        if options[option] and not any(option in pairs.options_used for pairs in inputs):
            raise ValueError(f"the {option} option names a column, but no table here; leave it out")
    ids, numbers, is_asked = _number_queries([pairs.queries for pairs in inputs])
    for answered, pairs in zip(is_asked[1:], inputs[1:]):
        answered |= pd.Index(ids).isin(pairs.empty_queries)  # to retrieve nothing is an answer
    is_kept = is_asked[0] & np.asarray(is_asked[1:].any(axis=0) | all_queries)
    query, docs, rows = _join(numbers, [pairs.docs for pairs in inputs])
    kept = is_kept[query]
    labels, *scores = (_spread(pairs, at, len(kept))[kept] for pairs, at in zip(inputs, rows))
    is_judged, masked = np.isfinite(labels), [np.ma.masked_array(s, np.isinf(s)) for s in scores]

    notes = [f"{n}: {note}" for n, it in zip(["judgements", *named], inputs) for note in it.notes]
    odd = {
        "left out queries with no judgements": ~is_asked[0],
        "left out judged queries that no run answers": is_asked[0] & ~is_kept,
    }
    for name, answered, run in zip(named, is_asked[1:], masked):
        if not (answered & is_kept).any():
            raise ValueError(
                f"{name}: none of its queries ({listed(ids[answered][:3])}) is among the judged "
                f"ones ({listed(ids[is_asked[0]][:3])}); give both the same ids"
            )
        if not run[is_judged].count():
            notes.append(f"{name} has no judged document; check that both use the same ids")
        odd[f"{name} scores 0 on queries that it lacks"] = is_kept & ~answered
    notes += [f"{what}: {listed(ids[which])}" for what, which in odd.items() if which.any()]
    if (labels != labels.round()).any():
        notes.append("some labels are fractions; check that a run was not given as the judgements")
    if n_negative := np.count_nonzero(is_judged & (labels < 0)):
        notes.append(f"counted negative labels as 0, on {n_negative:,} of the judgements")
    return ScoredData(
        np.maximum(labels, 0),
        dict(zip(named, masked)),
        ids[query[kept]],
        pd.arrays.ArrowStringArray(docs.filter(kept)),  # a million Python strings would be slow
        tuple(notes),
        columns={"judged": is_judged},
        stated_best="highest",
    )


def _named(runs: Sequence[Any]) -> dict[str, Any]:
    is_path = [isinstance(run, str | os.PathLike) for run in runs]
    files = iter(short_names([Path(run).expanduser() for run in compress(runs, is_path)]))
    named = {}
    for n, (run, is_file) in enumerate(zip(runs, is_path), start=1):
        match run:
            case tuple((str(name), source)):
                named[name] = source
            case _:
                named[next(files) if is_file else f"run {n}"] = run
    if len(named) < len(runs):
        raise ValueError("give each run its own name")
    return named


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
    doc = pa.concat_arrays([chunk for cells in files for chunk in cells.text().chunks])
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


def _spread(pairs: Pairs, rows: Ints, n_rows: int) -> Floats:
    """The labels or scores on their rows, and −inf on the others."""
    column = np.full(n_rows, -np.inf)
    column[rows] = 1 if pairs.values is None else pairs.values
    # With no labels, a repeat is something that was bought twice.
    if pairs.values is not None and np.count_nonzero(column > -np.inf) < len(rows):
        pairs.docs.refuse(pd.Index(rows).duplicated(), "its query has it twice; drop one")
    return column
