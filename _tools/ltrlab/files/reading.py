"""Read a user's ranking data, or rankers' scores, from a file."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeVar

import numpy as np

from ltrlab.core.arrays import Floats
from ltrlab.core.dataset import Best, RankingData, ScoredData, as_names, flag_names, names_like
from ltrlab.files.beside import read_beside, read_predictions
from ltrlab.files.categories import MAX_CATEGORIES, code_values
from ltrlab.files.columns import read_table
from ltrlab.files.contents import Contents, Wanted
from ltrlab.files.letor import is_letor, read_letor
from ltrlab.files.limits import allocate_features
from ltrlab.files.tables import open_table
from ltrlab.files.textfile import listed, short_names

File = str | os.PathLike[str]
Names = str | Iterable[str | int]
Data = TypeVar("Data", RankingData, ScoredData)

DOC_COLUMNS = ("doc", "docid", "doc_id", "docno")
_ROWS_CHECKED_FOR_COUNTERS = 2000
_STEPS_THAT_MAKE_A_COUNTER = 10


def read_ranking(
    path: File,
    *,
    qid: str | None = None,
    label: str | Literal[False] | None = None,
    ignore: Names = (),
    like: RankingData | None = None,
    columns: Names = (),
    categories: Names = (),
    best: Best | None = None,
) -> RankingData:
    """Read features, labels and slate ids from a LETOR / SVMlight file or a table.

    The file is Parquet, a folder of Parquet parts, or UTF-8 text, plain or gzipped. A table's
    numeric columns are the features, and `.notes` names those left out. A LETOR file's features are
    named by their indices. `FILE.query`, `FILE.weight` and `FILE.position` are read if they exist.

    Args:
        path: the file.
        qid: a table's column of slate ids; by default "qid". Letter case does not matter.
        label: a table's column of labels; by default "label". False reads rows that are only to be
            scored, and their labels are NaN.
        ignore: columns, or LETOR indices, to leave out of the features; by default none.
        like: the training data, when this is its test file. The result has the same features,
            categories and `best`.
        columns: columns to carry for `.column(name)`, such as a user's id; by default none. One
            that is a feature stays one, unless it is ignored too.
        categories: text or coded columns to make features of; by default none. Each of a column's
            255 commonest values becomes a 0/1 feature, named as "brand=acme".
        best: which end of the labels is good. "lowest" turns places 1 to 4 into grades 4 to 1, and
            later places into 0. By default the highest is.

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
    path, ignored, coded = Path(path).expanduser(), as_names(ignore), as_names(categories)
    features = None
    if like is not None:
        if new := [name for name in coded if not names_like(name, like.categories)]:
            raise ValueError(f"{path}: name {listed(new)} as a category of the training data too")
        coded, best = list(like.categories), best or like.stated_best
        flags = {flag for item in like.categories.items() for flag in flag_names(*item)}
        features = [name for name in like.feature_names if name not in flags]
    if used := [name for name in (*(features or ()), *coded) if names_like(name, ignored)]:
        raise ValueError(
            f"{path}: cannot ignore {listed(used)}, which the training data has as a feature; "
            "ignore it there too, or nowhere"
        )
    label_name = None if label is False else label or "label"
    wanted = Wanted(qid, label_name, coded + as_names(columns), features, ignored + coded, like)
    if is_letor(path):
        _refuse_column_options(path, qid=qid, label=label)
        found = read_letor(path, wanted)
    else:
        found = read_table(path, open_table(path, [qid or "qid", label or "label"]), wanted)
    beside = read_beside(path, found.qid, found.notes)
    matrix, values = _with_flags(path, found, coded, like)
    if not found.names:
        raise ValueError("; ".join([f"{path}: there are no features", *found.notes, "add one"]))
    data = RankingData(
        matrix, found.labels, found.qid, tuple(found.names), tuple(found.notes),
        columns=found.columns, categories=values, **beside,
    )  # fmt: skip
    data = replace(data, notes=data.notes + _counter_notes(data))
    return data if label is False else _graded(path, data, best)


def read_scores(
    path: File,
    *,
    qid: str | None = None,
    label: str | None = None,
    score: Names | None = None,
    doc: str | Literal[False] | None = None,
    predictions: File | Iterable[File] = (),
    columns: Names = (),
    all_columns: bool = False,
    best: Best | None = None,
) -> ScoredData:
    """Read labels, scores and ids, from a file in any form that `read_ranking` takes.

    Args:
        path: the file.
        qid: the column of slate ids; by default "qid". Letter case does not matter.
        label: the column of labels; by default "label".
        score: the column of scores, or several; by default "score", unless there are `predictions`.
        doc: the column of document ids; by default "doc", "docid", "doc_id" or "docno", if any.
            False reads none.
        predictions: a file of one score a line, as LightGBM or RankLib writes it, or several;
            by default none. A LETOR file needs one.
        columns: other columns to carry for `.column(name)`; by default only "position", if any.
        all_columns: whether to carry every column that `read_ranking` would take as a feature;
            by default no. One that holds anything but numbers and missing values is left out.
        best: which end of the labels is good, as in `read_ranking`.

    Returns:
        The rows in the file's order. `.runs` has each set of scores by name, `.scores` the first.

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
    path, carried = Path(path).expanduser(), as_names(columns)
    given = [predictions] if isinstance(predictions, str | os.PathLike) else predictions
    files = [Path(file).expanduser() for file in given]
    scores = as_names(score or ([] if files else "score"))
    wanted = Wanted(qid, label or "label", carried, None if all_columns else (), strict=False)
    if not (letor := is_letor(path)):
        roles = [qid or "qid", label or "label", *scores]
        table = open_table(path, roles)
        if doc is None:
            free = (name for name in DOC_COLUMNS if not names_like(name, roles))
            doc = next((name for name in free if table.columns_named(name)), None)
        carried += ["position"] * (len(table.columns_named("position")) == 1)
        found = read_table(
            path, table, replace(wanted, carried=carried, scores=scores, doc=doc or None)
        )
    elif files:
        _refuse_column_options(path, qid=qid, label=label, score=score, doc=doc)
        found = read_letor(path, wanted)
    else:
        raise ValueError(
            f"{path}: expected a table with the columns qid, label and score; a LETOR file has no "
            "scores, so name a file of one score a line in the predictions option"
        )
    runs = {
        n: read_predictions(file, found.qid, of_letor=letor)
        for n, file in zip(short_names(files), files)
    }
    if twice := sorted(runs.keys() & found.scores.keys()):
        raise ValueError(f"{path}: a column and a file are both named {listed(twice)}; rename one")
    beside = read_beside(path, found.qid, found.notes)
    others = {name: held for name, held in zip(found.names, found.features.T) if name not in runs}
    data = ScoredData(
        found.labels, found.scores | runs, found.qid, found.doc, tuple(found.notes),
        columns=others | found.columns, **beside,
    )  # fmt: skip
    return _graded(path, data, best)


def _refuse_column_options(path: Path, **options: object) -> None:
    for option in filter(options.get, options):
        raise ValueError(
            f"{path}: the {option} option names a table's column, but this is a LETOR file; "
            "leave the option out"
        )


def _graded(path: Path, data: Data, best: Best | None) -> Data:
    if best is None:
        return data
    try:
        data = data.with_best(best)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    note = "read places 1 to 4 as grades 4 to 1, and later places as 0"
    return replace(data, notes=(*data.notes, note)) if best == "lowest" else data


def _with_flags(
    path: Path, found: Contents, coded: Sequence[str], like: RankingData | None
) -> tuple[Floats, dict[str, tuple[str, ...]]]:
    """The features followed by the categories' flags, and each category's values."""
    categories, flags = {}, []
    for name in coded:
        own = names_like(name, found.columns)[0]
        name = name if like else own
        if name in categories:
            continue
        known = like.categories[name] if like else None
        places, values, n_others = code_values(found.columns[own], known)
        if n_others:
            reason = "in the training data" if like else f"among its {MAX_CATEGORIES} commonest"
            found.notes.append(
                f"{name!r} has a value that is not {reason} on {n_others:,} of {len(places):,} rows"
            )
        flags.append(np.where(places < 0, -1, len(found.names) + places))
        found.names.extend(flag_names(name, values))
        categories[name] = values
    if not coded:
        return found.features, categories
    matrix = allocate_features(path, len(found.labels), len(found.names))
    matrix[:, : found.features.shape[1]] = found.features
    for columns in flags:
        matrix[columns >= 0, columns[columns >= 0]] = 1
    return matrix, categories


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
