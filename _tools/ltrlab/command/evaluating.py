"""`ltr-demo evaluate`."""

import json
from argparse import Namespace
from dataclasses import replace
from typing import Any

from ltrlab.command.output import (
    print_notes,
    print_standings,
    require_a_relevant_row,
    standings_as_json,
)
from ltrlab.core.dataset import ScoredData, names_like
from ltrlab.core.slates import group
from ltrlab.experiments.evaluation import BIASED, evaluate
from ltrlab.experiments.measures import WEIGHTS_NOTE, mean_weights
from ltrlab.experiments.roles import (
    explained,
    find_position,
    flags,
    numbers,
    refuse_graded_log,
    refuse_places,
)
from ltrlab.metrics.report import Report

TABLE_OPTIONS = (
    "qid",
    "label",
    "score",
    "predictions",
    "doc",
    "best",
    "ignore",
    "keep",
    "position",
    "shuffled",
)
CORRECTED = "only the first metric is corrected for position; the rest favour the log"
RAW = "no metric is corrected for position, so all favour the log"


def print_evaluation(options: Namespace) -> None:
    rows = _read_trec(options) if options.qrels else _read_scores(options)
    alone = len(rows.runs) == 1 and (rows.positions is None or options.like is not None)
    with explained(rows.notes):
        found = evaluate(
            rows.labels, rows.scores if alone else rows.runs, rows.qid, k=options.k,
            gain=options.gain, like=options.like or (options.qrels and "trec_eval"),
            doc=None if options.qrels else rows.doc,  # a run is read in the order of its ids
            relevant_from=options.relevant_from,
            slate_weights=mean_weights(rows.weights, group(rows.qid, len(rows.labels))),
            baseline=next(iter(names_like(options.baseline or "", rows.runs)), options.baseline),
            position=None if alone else rows.positions, examination=options.examination,
            shuffled=flags(rows, options.shuffled) if options.shuffled else None,
        )  # fmt: skip
    reports = dict.fromkeys(rows.runs, found) if alone else found.reports
    if not alone and found.examination is not None:
        rows = replace(rows, notes=(*rows.notes, CORRECTED if found.examination.source else RAW))
    if options.json:
        standings = {} if alone else standings_as_json(found, found.table())
        print(json.dumps(_reports_as_json(rows, reports) | standings, indent=2))
        return
    _print_reports(rows, reports)
    if not alone:
        print()
        print_standings(found, found.table())


def _read_trec(options: Namespace) -> ScoredData:
    from ltrlab.files.trec import read_trec

    for name in TABLE_OPTIONS:
        if getattr(options, name):
            raise ValueError(f"--{name} has no effect with --qrels; leave it out")
    return read_trec(options.qrels, *options.files)


def _read_scores(options: Namespace) -> ScoredData:
    from ltrlab.files.reading import read_scores

    path, *predictions = filter(None, [*options.files, options.predictions])
    by_doc = options.like == "trec_eval"
    if options.doc and not by_doc:
        raise ValueError("--doc has no effect without --like trec_eval; leave it out")
    scores = options.score or ([] if predictions else ["score"])
    if options.baseline and not names_like(options.baseline, [*scores, *map(str, predictions)]):
        scores = [options.baseline, *scores]
    rows = read_scores(
        path, qid=options.qid, label=options.label, score=scores or None,
        doc=options.doc if by_doc else False, best=options.best, predictions=predictions,
        columns=filter(None, [options.position, options.shuffled, *options.ignore, *options.keep]),
    )  # fmt: skip
    refuse_places(rows)
    if options.like is None:
        require_a_relevant_row(path, rows.labels)
        refuse_graded_log(rows)
    position, notes = options.position, rows.notes
    if position is None:
        position, note = find_position(
            rows, [*options.ignore, *options.keep, *rows.runs, options.label, options.qid]
        )
        notes += note
    if by_doc and rows.doc is None:
        notes += ("no document ids, so a tie goes to the later row; see --doc",)
    if rows.weights is not None:
        notes += (WEIGHTS_NOTE,)
    with explained(notes):
        positions = numbers(rows, position) if position else rows.positions
    if positions is not None and options.like is not None:
        notes += (BIASED.format(options.like),)
    return replace(rows, positions=positions, notes=notes)


def _print_reports(rows: ScoredData, reports: dict[str, Report]) -> None:
    first = next(iter(reports.values()))
    print(f"{len(rows.labels):,} rows, {first.n_slates:,} slates", end=", ")
    print(f"{first.n_empty:,} with nothing relevant")
    print_notes(rows.notes)
    print()
    left = max(10, *map(len, first.values))
    widths = [max(7, len(name)) if len(reports) > 1 else 7 for name in reports]
    if len(reports) > 1:
        print(" " * left, *(f"{name:>{width}}" for name, width in zip(reports, widths)))
    for metric, conventions in first.conventions.items():
        values = (f"{one.values[metric]:{w}.4f}" for one, w in zip(reports.values(), widths))
        used = " ".join(f"{key}={set_to}" for key, set_to in conventions.items())
        print(f"{metric:<{left}}", *values, " ", used)


def _reports_as_json(rows: ScoredData, reports: dict[str, Report]) -> dict[str, Any]:
    first = next(iter(reports.values()))
    runs = {name: one.values for name, one in reports.items()}
    return {
        "rows": len(rows.labels),
        **({"values": first.values} if len(runs) == 1 else {"runs": runs}),
        "conventions": first.conventions,
        "n_slates": first.n_slates,
        "n_empty": first.n_empty,
        "notes": rows.notes,
    }
