"""`ltr-demo compare`."""

import json
import warnings
from argparse import Namespace
from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from textwrap import indent

from ltrlab.command.output import (
    print_notes,
    print_standings,
    require_a_relevant_row,
    say,
    standings_as_json,
)
from ltrlab.core.dataset import RankingData, names_like
from ltrlab.core.options import check_count
from ltrlab.experiments.comparison import Comparison, compare
from ltrlab.experiments.contestants import standard_rankers
from ltrlab.experiments.summary import LeakageWarning, describe
from ltrlab.files.reading import read_ranking

ROLES = ("baseline", "position", "shuffled", "split_by", "time")


def print_comparison(options: Namespace) -> None:
    _check(options)
    data, test = _read(options)
    read = {str(options.file or "MovieLens"): describe(data)}
    if test is not None:
        read[f"{options.test} (test)"] = describe(test, train=data)
    top, gain = float(data.labels.max()), options.gain or "exponential"
    if not options.json:
        for name, summary in read.items():
            print(name, indent(str(summary), "  "), sep="\n")
        print(f"BCE learns label / {top:g}, which lies in [0, 1].\n", flush=True)

    warnings.simplefilter("ignore", LeakageWarning)  # the summary has said so
    result = compare(
        standard_rankers(top, options.scorer, gain=gain, random_state=options.seed), data, test,
        k=options.k, gain=gain, n_folds=options.folds, keep=options.keep,
        examination=options.examination, random_state=options.seed,
        **{role: getattr(options, role) for role in ROLES},
    )  # fmt: skip
    table = result.table().assign(**{"fit seconds": result.seconds})
    if options.plot:
        _write_plot(options.plot, result)
    if not options.json:
        _print_method(result, options.scorer)
        print_standings(result, table)
        return
    on_clicks = {} if result.examination is None else {"gain": "linear", "empty": "zero"}
    found = {
        **dict(zip(("data", "test"), map(asdict, read.values()))),
        "bce_divides_labels_by": top,
        "features": result.features,
        "notes": result.notes,
        "protocol": result.protocol,
        "scorer": options.scorer,
        "conventions": {"k": options.k, "gain": gain, "ties": "average", "empty": "skip"}
        | on_clicks,
        "best_features": result.best_features,
        **standings_as_json(result, table),
    }
    print(json.dumps(found, indent=2))


def _print_method(result: Comparison, scorer: str) -> None:
    print_notes(result.notes)
    say("Trained on: " + ", ".join(result.features))
    print(f"Scorer: {scorer}; {result.protocol}.")
    print("best feature:", "; ".join(result.best_features))
    if result.examination is None:
        print(
            f"{result.measure}: {result.gain} gain, ties averaged, slates with only zeros left out."
        )
        print("calibration error: of the raw scores, which only pointwise losses aim at.")


def _check(options: Namespace) -> None:
    """Fail now, not after minutes of training."""
    check_count("--seed", options.seed, least=0)
    check_count("-k", options.k)
    if options.folds is not None:
        check_count("--folds", options.folds, least=2)
    if both := [name for name in options.keep if names_like(name, options.ignore)]:
        raise ValueError(f"{both[0]!r} is both kept and ignored; choose one")
    if options.plot:
        _check_plot_path(options.plot)


def _read(options: Namespace) -> tuple[RankingData, RankingData | None]:
    if options.file is None:
        for name in ("test", "qid", "label", "best", "ignore", "categories"):
            if getattr(options, name):
                raise ValueError(f"--{name} needs a training FILE, given first")
        from ltrlab.datasets.movielens import load_movielens

        return load_movielens(), None
    carried = [name for role in ROLES if (name := getattr(options, role))]
    read = partial(read_ranking, qid=options.qid, label=options.label, columns=carried)
    data = read(
        options.file, ignore=options.ignore, categories=options.categories, best=options.best
    )
    require_a_relevant_row(options.file, data.labels)
    if options.test is None:
        return data, None
    test = read(options.test, like=data)
    require_a_relevant_row(options.test, test.labels)
    return data, test


def _write_plot(path: Path, result: Comparison) -> None:
    from ltrlab.chapter.draw import forest_file

    baseline = result.baseline.replace("$", r"\$")  # or matplotlib would read it as a formula
    label = f"{result.measure} over {baseline}, with simultaneous 95% intervals"
    picture = forest_file(result.table(), label, path.suffix[1:].lower())
    with path.open("xb") as file:
        file.write(picture)


def _check_plot_path(path: Path) -> None:
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise ValueError(f"{path}: the plot's name must end in .png, .svg or .pdf")
    if path.exists() or path.is_symlink():
        raise ValueError(f"{path} exists already; remove it, or give --plot another name")
    if not path.parent.is_dir():
        raise ValueError(f"{path}: there is no folder {path.parent}")
    try:
        TemporaryFile(dir=path.parent).close()
    except OSError as error:
        problem = f"{path}: cannot write in {path.parent} ({error.strerror})"
        raise ValueError(f"{problem}; give --plot another folder") from None
