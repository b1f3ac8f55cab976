"""The `ltr-demo` command's arguments. The work is imported late, so that `--help` is instant."""

import argparse
import io
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

OVERVIEW = """\
examples:
  ltr-demo                       print the book's worked tables
  ltr-demo compare train.txt     which loss wins on this data?
  ltr-demo evaluate scored.csv   every metric, with its conventions
"""
COMPARE_EXAMPLES = """\
examples:
  ltr-demo compare                            the book's MovieLens task
  ltr-demo compare train.txt --test test.txt
  ltr-demo compare log.csv --qid request --label clicked --ignore position --plot gaps.png
"""
EVALUATE_EXAMPLES = """\
examples:
  ltr-demo evaluate scored.csv
  ltr-demo evaluate scored.csv -k 5 --like lightgbm
  ltr-demo evaluate run.tsv --qid topic --label grade --score bm25 --json
"""
GAINS = ("exponential", "linear")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def parser() -> Parser:
    layout = argparse.RawDescriptionHelpFormatter
    about = "Learning to rank, on the book's data or yours."
    top = Parser("ltr-demo", description=about, epilog=OVERVIEW, formatter_class=layout)
    commands = top.add_subparsers(dest="command")

    def command(name: str, about: str, examples: str) -> argparse.ArgumentParser:
        own = commands.add_parser(
            name, help=about, description=about, epilog=examples, formatter_class=layout
        )
        own.add_argument("--qid", metavar="COLUMN", help="a table's slate ids (default: qid)")
        own.add_argument("--label", metavar="COLUMN", help="a table's labels (default: label)")
        own.add_argument("-k", "--k", type=int, default=10, help="the cut-off (default: 10)")
        own.add_argument("--gain", choices=GAINS, help="NDCG's gain: 2^y - 1 (the default) or y")
        own.add_argument("--json", action="store_true", help="print one JSON object")
        return own

    about = "Train the baselines and every loss, and say which wins."
    add = command("compare", about, COMPARE_EXAMPLES).add_argument
    add("file", nargs="?", type=Path, help="LETOR, SVMlight, CSV or TSV (default: MovieLens)")
    add("--test", type=Path, metavar="FILE", help="score on this file, not by cross-validation")
    add("--ignore", nargs="+", action="extend", default=[], metavar="COLUMN", help="not features")
    add("--scorer", choices=("trees", "linear"), default="trees", help="default: trees")
    add("--folds", type=int, help="default: 5; from 2,000 slates, one held-out fifth")
    add("--seed", type=int, default=0, help="seeds the split and the rankers (default: 0)")
    add(
        "--plot",
        type=Path,
        metavar="FILE",
        help="write the forest plot to a new .png, .svg or .pdf",
    )

    about = "Score a ranking by every metric that applies."
    add = command("evaluate", about, EVALUATE_EXAMPLES).add_argument
    add("file", type=Path, help="a CSV or TSV table with slate ids, labels and scores")
    add("--score", metavar="COLUMN", help="the scores (default: score)")
    add("--doc", metavar="COLUMN", help="document ids, by which trec_eval breaks ties")
    libraries = ("lightgbm", "xgboost", "catboost", "sklearn", "trec_eval")
    add("--like", type=library_name, choices=libraries, help="give that library's numbers")
    return top


def library_name(typed: str) -> str:
    return typed.lower().replace("scikit-learn", "sklearn").replace("-", "_")


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # σ and Δ are in no legacy code page
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        from ltrlab.command import commands

        with warnings.catch_warnings(record=True) as raised:
            getattr(commands, options.command or "tables")(options)
        for message in dict.fromkeys(str(warning.message) for warning in raised):
            print("ltr-demo: warning:", message, file=sys.stderr)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        sys.stdout = None
        return 141
    except OSError as error:
        return fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except ValueError as error:
        return fail(str(error))
    except MemoryError:
        return fail("out of memory; try a sample of the slates")
    except KeyboardInterrupt:
        return 130
    return 0


def fail(message: str) -> int:
    print("ltr-demo:", *message.splitlines(), file=sys.stderr)
    return 1
