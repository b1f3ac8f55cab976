"""`ltr-demo compare`."""

import json
import warnings
from argparse import Namespace
from dataclasses import asdict
from functools import partial

from ltrlab.command import output
from ltrlab.core.dataset import RankingData, names_like
from ltrlab.core.options import check_count
from ltrlab.core.words import in_ranges, printable
from ltrlab.files.reading import read_ranking
from ltrlab.models.lightgbm_text import lightgbm_names
from ltrlab.verdict.comparison import Comparison, NotShownWarning, compare
from ltrlab.verdict.contestants import standard_rankers
from ltrlab.verdict.roles import COLUMN_ROLES
from ltrlab.verdict.summary import LeakageWarning, describe


def print_comparison(options: Namespace) -> None:
    _check(options)
    data, test = _read(options)
    read = {str(options.file or "MovieLens"): describe(data)}
    if test is not None:
        read[f"{options.test} (test)"] = describe(test, train=data)
    if options.save:
        lightgbm_names(data.feature_names)
    top = float(data.labels.max()) or 1
    if not options.json:
        for name, summary in read.items():
            output.say(name)
            for line in str(summary).splitlines():
                output.say(f"  {line}", indent="    ")
        print(f"BCE learns label / {top:g}, which lies in [0, 1].\n", flush=True)

    on_clicks = options.position or data.positions is not None
    gain = options.gain or ("linear" if on_clicks else "exponential")
    with warnings.catch_warnings(action="ignore", category=LeakageWarning):  # the summary says so
        result = compare(
            standard_rankers(top, options.scorer, gain=gain, random_state=options.seed), data, test,
            k=options.k, gain=options.gain, n_folds=options.folds, keep=options.keep,
            lowest_first=options.lowest_first, examination=options.examination,
            random_state=options.seed, **{role: getattr(options, role) for role in COLUMN_ROLES},
        )  # fmt: skip
    table = result.table().assign(**{"fit seconds": result.seconds})
    if options.plot:
        output.write_new_file(options.plot, _plot(result, options.plot.suffix[1:].lower()))
    if options.save:
        with warnings.catch_warnings(action="ignore", category=NotShownWarning):  # said below
            output.write_new_file(options.save, result.refit().to_lightgbm().encode())
    if not options.json:
        _print_method(result, options.scorer)
        output.print_standings(result, table)
        if options.save:
            saved = (
                f"Saved {result.leader}, fitted to all of {next(iter(read))}, in {options.save}."
            )
            output.say(f"{saved} {result.standing(result.leader)}", indent="")
        return
    conventions = result.reports[result.baseline].conventions[result.measure]
    found = {
        **dict(zip(("data", "test"), map(asdict, read.values()))),
        "bce_divides_labels_by": top,
        "features": result.features,
        "notes": result.notes,
        "protocol": result.protocol,
        "scorer": options.scorer,
        "conventions": conventions,
        "best_features": result.best_features,
        **output.standings_as_json(result, table),
    }
    if options.save:
        wins = (result.leader, result.baseline) in result.wins()
        found["saved"] = {"ranker": result.leader, "beats_baseline": wins}
    print(json.dumps(found, indent=2))


def _print_method(result: Comparison, scorer: str) -> None:
    output.print_notes(result.notes)
    output.say("Trained on: " + in_ranges(result.features))
    output.say(f"Scorer: {scorer}; {result.protocol}.")
    output.say("best feature: " + "; ".join(result.best_features))
    if result.examination is None:
        gain = result.reports[result.baseline].conventions[result.measure]["gain"]
        print(f"{result.measure}: {gain} gain, ties averaged, slates with only zeros left out.")
        print("calibration error: of the raw scores, which only pointwise losses aim at.")


def _check(options: Namespace) -> None:
    """Fail now, not after minutes of training."""
    check_count("--seed", options.seed, least=0)
    check_count("-k", options.k)
    if options.folds is not None:
        check_count("--folds", options.folds, least=2)
    if both := [name for name in options.keep if names_like(name, options.ignore)]:
        raise ValueError(f"{both[0]!r} is both kept and ignored; choose one")
    if options.plot and options.plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise ValueError(f"{options.plot}: the plot's name must end in .png, .svg or .pdf")
    if options.save and options.scorer != "trees":
        raise ValueError("--save writes a LightGBM model, which holds trees; leave --scorer out")
    if options.save and options.plot and options.save.resolve() == options.plot.resolve():
        raise ValueError("--save and --plot name the same file; give each its own")
    output.check_new_file("--plot", options.plot)
    output.check_new_file("--save", options.save)


def _read(options: Namespace) -> tuple[RankingData, RankingData | None]:
    if options.file is None:
        for name in ("test", "qid", "label", "best", "ignore", "categories"):
            if getattr(options, name):
                raise ValueError(f"--{name} needs a training FILE, given first")
        from ltrlab.datasets.movielens import load_movielens

        return load_movielens(), None
    carried = [name for role in COLUMN_ROLES if (name := getattr(options, role))]
    read = partial(read_ranking, qid=options.qid, label=options.label, columns=carried)
    data = read(
        options.file, ignore=options.ignore, categories=options.categories, best=options.best
    )
    return data, options.test and read(options.test, like=data)


def _plot(result: Comparison, kind: str) -> bytes:
    from ltrlab.chapter.draw import forest_file

    # Matplotlib would read a dollar sign as the start of a formula.
    baseline = printable(result.baseline).replace("$", r"\$")
    label = f"{result.measure} over {baseline}, with simultaneous 95% intervals"
    return forest_file(result.table().rename(index=printable), label, kind)
