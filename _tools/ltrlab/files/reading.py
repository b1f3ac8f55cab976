"""Read a user's ranking data, or a ranker's scores, from a file."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ltrlab.core.dataset import RankingData
from ltrlab.files.columns import read_ranking_table, read_score_table
from ltrlab.files.letor import is_letor, read_letor
from ltrlab.files.textfile import listed

_ROWS_CHECKED_FOR_COUNTERS = 2000
_STEPS_THAT_MAKE_A_COUNTER = 10


@dataclass(frozen=True)
class ScoredData:
    """Rows that a ranker has scored.

    Attributes:
        labels: each row's relevance, 0 or more.
        scores: each row's score; higher ranks first.
        qid: each row's slate id, a string.
        doc: each row's document id, a string, or None if the file has none.
        notes: what the reader decided about the file and the user should know.
    """

    labels: NDArray[np.float64]
    scores: NDArray[np.float64]
    qid: NDArray[np.object_]
    doc: NDArray[np.object_] | None = None
    notes: tuple[str, ...] = ()


def read_ranking(
    path: str | os.PathLike[str],
    *,
    qid: str | None = None,
    label: str | None = None,
    ignore: str | Iterable[str | int] = (),
    like: RankingData | None = None,
) -> RankingData:
    """Read features, labels and slate ids from a LETOR / SVMlight file or a table.

    The file is UTF-8 text, plain or gzipped, and its contents tell which form it has.

    A LETOR line is `label qid:id index:value ... # comment`. Features are named by their indices,
    an absent one is 0, and `NULL` is NaN. With no `qid:`, the slates' sizes come from LightGBM's
    `.query` file beside it.

    A table has a header, and commas, semicolons or tabs between cells. Each numeric column is a
    feature, with NaN for an empty cell. Text, empty and id columns are left out, as `.notes` says.

    Args:
        path: the file.
        qid: a table's column of slate ids; by default "qid". Letter case does not matter.
        label: a table's column of labels; by default "label".
        ignore: columns, or LETOR indices, to leave out of the features.
        like: the training data, when this is its test file. The result has the same features.

    Returns:
        The rows in the file's order. Ids are strings, so "007" and "7" are different slates.

    Raises:
        ValueError: if the file is malformed, ambiguous or past a limit of `ltrlab.files.limits`.
        OSError: if it cannot be opened.

    Example:
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = Path(folder, "train.txt")
        ...     _ = path.write_text("2 qid:a 1:0.5 2:3\\n0 qid:a 2:NULL\\n")
        ...     data = read_ranking(path)
        >>> data.features.tolist(), data.labels.tolist(), data.qid.tolist()
        ([[0.5, 3.0], [0.0, nan]], [2.0, 0.0], ['a', 'a'])
    """
    path = Path(path).expanduser()
    ignored = [ignore] if isinstance(ignore, str) else [str(name) for name in ignore]
    names = None if like is None else like.feature_names
    if not is_letor(path):
        data = read_ranking_table(path, qid or "qid", label or "label", ignored, names)
    elif qid is None and label is None:
        data = read_letor(path, ignored, names)
    else:
        option = "label" if qid is None else "qid"
        raise ValueError(
            f"{path}: the {option} option names a table's column, but this is a LETOR file; "
            "leave the option out"
        )
    if used := [name for name in names or () if name in ignored]:
        raise ValueError(
            f"{path}: cannot ignore {listed(used)}, which the training data has as a feature; "
            "ignore it there too"
        )
    return replace(data, notes=data.notes + _counter_notes(data))


def read_scores(
    path: str | os.PathLike[str],
    *,
    qid: str | None = None,
    label: str | None = None,
    score: str | None = None,
    doc: str | Literal[False] | None = None,
) -> ScoredData:
    """Read labels, scores and ids from a table, in any form that `read_ranking` takes.

    Args:
        path: the file.
        qid: the column of slate ids; by default "qid". Letter case does not matter.
        label: the column of labels; by default "label".
        score: the column of scores; by default "score".
        doc: the column of document ids; by default "doc", "docid", "doc_id" or "docno", if any.
            False reads none.

    Returns:
        The rows in the file's order. Other columns are not read.

    Raises:
        ValueError: if the file is malformed or ambiguous.
        OSError: if it cannot be opened.

    Example:
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = Path(folder, "run.csv")
        ...     _ = path.write_text("qid,label,bm25\\n007,1,2.5\\n007,0,-1\\n")
        ...     run = read_scores(path, score="bm25")
        >>> run.scores.tolist(), run.qid.tolist(), run.doc
        ([2.5, -1.0], ['007', '007'], None)
    """
    path = Path(path).expanduser()
    if is_letor(path):
        raise ValueError(
            f"{path}: expected a table with a header, but the first line is a row of numbers or "
            "of a LETOR file; give a table with the columns qid, label and score"
        )
    labels, scores, ids, docs, notes = read_score_table(
        path, qid or "qid", label or "label", score or "score", doc
    )
    doc_ids = np.array(docs, dtype=object) if docs else None
    return ScoredData(labels, scores, np.array(ids, dtype=object), doc_ids, tuple(notes))


def _counter_notes(data: RankingData) -> tuple[str, ...]:
    """A warning about features, such as a timestamp, that follow slates sorted by label."""
    top = slice(_ROWS_CHECKED_FOR_COUNTERS)
    ids = data.qid[top]
    steps = np.flatnonzero(ids[1:] == ids[:-1])
    label_steps = np.diff(data.labels[top])[steps]
    is_sorted = (label_steps <= 0).all() != (label_steps >= 0).all()
    if len(steps) < _STEPS_THAT_MAKE_A_COUNTER or not is_sorted:
        return ()
    names = [
        name
        for name, values in zip(data.feature_names, data.features[top].T)
        if abs(np.sign(np.diff(values)[steps]).sum()) == len(steps)
    ]
    warning = (
        f"the rows are sorted by label and numbered by {listed(names)}, which gives the labels "
        "away; leave it out with the ignore option"
    )
    return (warning,) if names else ()
