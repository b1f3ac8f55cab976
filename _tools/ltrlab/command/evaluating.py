"""`ltr-demo evaluate`."""

import csv
import json
import re
from argparse import Namespace
from dataclasses import replace
from itertools import chain
from pathlib import Path

import pandas as pd

from ltrlab.command import output
from ltrlab.command.names import shortened
from ltrlab.core.dataset import ScoredData, names_like
from ltrlab.core.words import in_ranges
from ltrlab.metrics.report import Report
from ltrlab.verdict.evaluation import Evaluation
from ltrlab.verdict.roles import Roles
from ltrlab.verdict.tables import evaluate_table

TABLE_OPTIONS = ("predictions", "best", "ignore", "position", "shuffled")


def print_evaluation(options: Namespace) -> None:
    output.check_new_file("--per-query", options.per_query)
    rows = _read_runs(options) if options.qrels else _read_scores(options)
    names = dict(zip(rows.runs, rows.runs if options.json else shortened(list(rows.runs))))

    def meant(typed: str) -> list[str]:
        """The runs that an option names: one by its file or column, or all by their --score."""
        if options.qrels and names_like(typed, options.score):
            return list(names.values())
        own = [name for name in names if f"/{Path(typed).as_posix()}".endswith(f"/{name}")]
        return [names[name] for name in own or names_like(typed, names)][:1] or [typed]

    # The reader of runs has already turned a column of ranks round.
    turned = [
        name for name in options.lowest_first if not (options.qrels and name.lower() == "rank")
    ]
    roles = Roles(
        baseline=options.baseline and meant(options.baseline)[0], position=options.position,
        shuffled=options.shuffled, keep=tuple(chain(*map(meant, options.keep))),
        lowest_first=tuple(chain(*map(meant, turned))),
    )  # fmt: skip
    notes = [re.sub(r"^[^\s:]+", lambda word: names.get(word[0], word[0]), n) for n in rows.notes]
    rows = replace(rows, runs=dict(zip(names.values(), rows.runs.values())), notes=tuple(notes))
    found = evaluate_table(
        rows, roles, options.ignore, options.examination, k=options.k, gain=options.gain,
        like=options.like or (options.qrels and "trec_eval"), metric=options.metric,
        relevant_from=options.relevant_from,
        # A run is read in the order of its documents' ids.
        **({"judged": rows.column("judged")} if options.qrels else {"doc": rows.doc}),
    )  # fmt: skip
    reports = {name: found.reports[name] for name in rows.runs}
    if options.per_query:
        output.write_new_file(options.per_query, _per_query(reports).encode())
    (_print_json if options.json else _print_text)(len(rows.labels), reports, found)


def _read_runs(options: Namespace) -> ScoredData:
    from ltrlab.files.trec import read_trec

    for name in TABLE_OPTIONS:
        if getattr(options, name):
            raise ValueError(f"--{name} has no effect with --qrels; leave it out")
    if len(options.score) > 1:
        raise ValueError("with --qrels, each run is a file of its own; give one --score")
    return read_trec(
        options.qrels, *options.files, qid=options.qid, doc=options.doc, label=options.label,
        score=next(iter(options.score), None), all_queries=options.all_queries,
    )  # fmt: skip


def _read_scores(options: Namespace) -> ScoredData:
    from ltrlab.files.reading import read_scores

    path, *predictions = filter(None, [*options.files, options.predictions])
    by_doc = options.like == "trec_eval"
    if options.doc and not by_doc:
        raise ValueError("--doc has no effect without --like trec_eval; leave it out")
    if options.all_queries:
        raise ValueError("--all-queries has no effect without --qrels; leave it out")
    scores = options.score or ([] if predictions else ["score"])
    files = [name for file in predictions for name in (str(file), file.name)]
    if options.baseline and not names_like(options.baseline, [*scores, *files]):
        scores = [options.baseline, *scores]
    carried = [options.position, options.shuffled, *options.ignore, *options.keep]
    rows = read_scores(
        path, qid=options.qid, label=options.label, score=scores or None,
        doc=options.doc if by_doc else False, best=options.best, predictions=predictions,
        columns=[name for name in carried if name and name not in files],
        all_columns=len(scores) + len(predictions) > 1,
    )  # fmt: skip
    if options.like is None and not rows.labels.any():
        raise ValueError(f"{path}: no row has a label above 0; is that the right column of labels?")
    note = "no document ids, so a tie goes to the later row; see --doc"
    return replace(rows, notes=(*rows.notes, note)) if by_doc and rows.doc is None else rows


def _print_text(n_rows: int, reports: dict[str, Report], found: Evaluation) -> None:
    first = next(iter(reports.values()))
    if found.examination is not None:
        print(f"{n_rows:,} rows")
        output.print_notes(found.notes)
        return output.print_standings(found, found.table())
    print(f"{n_rows:,} rows, {first.n_slates:,} slates, {first.n_empty:,} with nothing relevant")
    output.print_notes(found.notes)
    print()
    if len(reports) > 1:
        output.print_table(pd.DataFrame({name: reports[name].values for name in found.ranking}).T)
        print()
    for metric, conventions in first.conventions.items():
        used = " ".join(f"{key}={set_to}" for key, set_to in conventions.items())
        print(f"{metric:<10}", *[f"{first.values[metric]:7.4f}  "] * (len(reports) == 1), used)
    if len(reports) > 1:
        print()
        output.print_standings(found, _with_wins(found))


def _with_wins(found: Evaluation) -> pd.DataFrame:
    """The table from the leader down, with the rows that each row beats."""
    number, wins = {name: str(n) for n, name in enumerate(found.ranking, 1)}, found.wins()
    beats = [in_ranges((number[b] for a, b in wins if a == name), "-") for name in number]
    table = found.table().loc[found.ranking].assign(beats=beats)
    return table.rename(index=lambda name: f"{number[name]:>2} {name}")


def _print_json(n_rows: int, reports: dict[str, Report], found: Evaluation) -> None:
    first, runs = next(iter(reports.values())), {name: one.values for name, one in reports.items()}
    printed = {
        "rows": n_rows,
        **({"values": first.values} if len(runs) == 1 else {"runs": runs}),
        "conventions": first.conventions,
        "n_slates": first.n_slates,
        "n_empty": first.n_empty,
        "notes": found.notes,
        **(output.standings_as_json(found, found.table()) if len(found.reports) > 1 else {}),
    }
    print(json.dumps(printed, indent=2))


def _per_query(reports: dict[str, Report]) -> str:
    """CSV with a row for each run and slate. Text is quoted, and never starts as a formula does."""
    table = pd.concat({name: one.per_slate for name, one in reports.items()}, names=["run", "qid"])
    table = table.reset_index()
    for name in ("run", "qid"):
        table[name] = (
            table[name].astype(str).str.replace(r"^(\s*[=+@-])(?!\d+$)", r"'\1", regex=True)
        )
    return table.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
