"""What each `ltr-demo` command prints. Each imports only what it runs."""

import json
import warnings
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from textwrap import fill, indent

import pandas as pd

from ltrlab.core.arrays import Floats
from ltrlab.core.dataset import RankingData
from ltrlab.core.options import check_count
from ltrlab.experiments.summary import LeakageWarning, describe
from ltrlab.files.reading import read_ranking, read_scores
from ltrlab.metrics import report


def tables(options: Namespace) -> None:
    from ltrlab.chapter.tables import print_tables

    print_tables()


def evaluate(options: Namespace) -> None:
    by_doc = options.like == "trec_eval"
    if options.doc and not by_doc:
        raise ValueError("--doc has no effect without --like trec_eval; leave it out")
    columns = {name: getattr(options, name) for name in ("qid", "label", "score")}
    run = read_scores(options.file, **columns, doc=options.doc if by_doc else False)
    if options.like is None:
        _require_a_relevant_row(options.file, run.labels)
    found = report.evaluate(
        run.labels, run.scores, run.qid, k=options.k, gain=options.gain, like=options.like,
        doc=run.doc,
    )  # fmt: skip
    notes = list(run.notes)
    if by_doc and run.doc is None:
        notes.append("no document ids, so a tie goes to the later row; see --doc")
    if options.json:
        print(json.dumps({"rows": len(run.labels), **asdict(found), "notes": notes}, indent=2))
        return
    print(f"{len(run.labels):,} rows, {found.n_slates:,} slates", end=", ")
    print(f"{found.n_empty:,} with nothing relevant", *(f"note: {n}" for n in notes), "", sep="\n")
    for name, value in found.values.items():
        used = " ".join(f"{key}={set_to}" for key, set_to in found.conventions[name].items())
        print(f"{name:<10} {value:7.4f}   {used}")


def compare(options: Namespace) -> None:
    from ltrlab.experiments import comparison
    from ltrlab.experiments.contestants import standard_rankers

    check_count("--seed", options.seed, least=0)
    check_count("-k", options.k)
    if options.folds is not None:
        check_count("--folds", options.folds, least=2)
    if options.plot:
        _check_plot_path(options.plot)
    data, test = _read_for_comparison(options)
    read = {str(options.file or "MovieLens"): describe(data)}
    if test is not None:
        read[f"{options.test} (test)"] = describe(test, train=data)
    top, gain = float(data.labels.max()), options.gain or "exponential"
    if not options.json:
        for name, summary in read.items():
            print(name, indent(str(summary), "  "), sep="\n")
        print(f"BCE learns label / {top:g}, which lies in [0, 1].\n", flush=True)

    warnings.simplefilter("ignore", LeakageWarning)  # the summary has said so
    rankers = standard_rankers(top, options.scorer, gain=gain, random_state=options.seed)
    result = comparison.compare(
        rankers, data, test, k=options.k, gain=gain, n_folds=options.folds,
        random_state=options.seed,
    )  # fmt: skip
    table = result.table("best feature").assign(**{"fit seconds": result.seconds})
    if options.plot:
        _write_plot(options.plot, table, options.k)
    if options.json:
        settings = {"k": options.k, "gain": gain, "ties": "average", "empty": "skip"}
        found = {
            **dict(zip(("data", "test"), map(asdict, read.values()))),
            "bce_divides_labels_by": top,
            "protocol": result.protocol,
            "scorer": options.scorer,
            "conventions": settings,
            "baseline": "best feature",
            "best_features": result.best_features,
            "rankers": json.loads(table.to_json(orient="index")),
            "verdict": result.verdict(),
        }
        print(json.dumps(found, indent=2))
    else:
        print(f"Scorer: {options.scorer}; {result.protocol}.")
        print(f"NDCG@{options.k}: {gain} gain, ties averaged, slates with only zeros left out.")
        print("gap: NDCG over the best single feature, with its 95% interval from low to high.")
        print("best feature:", "; ".join(result.best_features))
        print("calibration error: of the raw scores, which only pointwise losses aim at.\n")
        seconds = {"fit seconds": "{:.1f}".format}
        print(table.to_string(float_format="{:z.4f}".format, formatters=seconds, na_rep="-"))
        print("", fill(result.verdict(), 96), sep="\n")


def _read_for_comparison(options: Namespace) -> tuple[RankingData, RankingData | None]:
    columns = {"qid": options.qid, "label": options.label}
    if options.file is None:
        if options.test or options.ignore or any(columns.values()):
            raise ValueError(
                "--test, --qid, --label and --ignore need a training FILE, given first"
            )
        from ltrlab.datasets.movielens import load_movielens

        return load_movielens(), None
    data = read_ranking(options.file, ignore=options.ignore, **columns)
    _require_a_relevant_row(options.file, data.labels)
    if options.test is None:
        return data, None
    test = read_ranking(options.test, like=data, **columns)
    _require_a_relevant_row(options.test, test.labels)
    return data, test


def _require_a_relevant_row(path: Path, labels: Floats) -> None:
    if not labels.any():
        raise ValueError(f"{path}: no row has a label above 0; is that the right column of labels?")


def _write_plot(path: Path, table: pd.DataFrame, k: int) -> None:
    from ltrlab.chapter.draw import forest_file

    label = f"NDCG@{k} over the best single feature, with 95% intervals"
    picture = forest_file(table, label, path.suffix[1:].lower())
    with path.open("xb") as file:
        file.write(picture)


def _check_plot_path(path: Path) -> None:
    """Fail now, not after minutes of training."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise ValueError(f"{path}: the plot's name must end in .png, .svg or .pdf")
    if path.exists():
        raise ValueError(f"{path} exists already; remove it, or give --plot another name")
    if not path.parent.is_dir():
        raise ValueError(f"{path}: there is no folder {path.parent}")
