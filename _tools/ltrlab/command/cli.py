"""The `ltr-demo` command's arguments. The work is imported late, so that `--help` is instant."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from ltrlab.core.words import printable

OVERVIEW = """\
examples:
  ltr-demo                       print the book's worked tables
  ltr-demo compare train.txt     which loss wins on this data?
  ltr-demo evaluate scored.csv   every metric, with its conventions
"""
COMPARE_EXAMPLES = """\
examples:
  ltr-demo compare                            the book's MovieLens task
  ltr-demo compare train.txt --test test.txt --save model.txt
  ltr-demo compare sales.csv --baseline production_score --time day --plot gaps.png
  ltr-demo compare log.csv --qid request --label clicked --position position \\
      --baseline production_score
"""
EVALUATE_EXAMPLES = """\
examples:
  ltr-demo evaluate scored.csv -k 5 --like lightgbm
  ltr-demo evaluate scored.csv --score old --score new
  ltr-demo evaluate test.txt predictions.txt --like letor
  ltr-demo evaluate --qrels qrels.txt bm25.run reranked.run --metric MAP
  ltr-demo evaluate --qrels bought.csv top10.csv --qid user --doc item
"""
LIBRARIES = ("lightgbm", "xgboost", "catboost", "sklearn", "trec_eval", "letor")
GAINS = ("exponential", "linear")
COLUMNS: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "COLUMN"}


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
        add_shared_options(own)
        return own

    about = "Train the baselines and every loss, and say which wins."
    add = command("compare", about, COMPARE_EXAMPLES).add_argument
    add("file", nargs="?", type=Path, help="a LETOR file or a table (default: MovieLens)")
    add("--test", type=Path, metavar="FILE", help="score on this file, not by cross-validation")
    add("--folds", type=int, metavar="N", help="default: 5; on large data, one held-out fifth")
    add("--split-by", metavar="COLUMN", help="keep each of its values, such as a user, in one fold")
    add("--time", metavar="COLUMN", help="score on the latest fifth of the slates")
    add("--categories", **COLUMNS, help="text or coded columns to use as features")
    add("--scorer", choices=("trees", "linear"), default="trees", help="default: trees")
    add("--seed", type=int, default=0, help="seeds the split and the rankers (default: 0)")
    add("--plot", type=Path, metavar="FILE", help="draw the gaps in a new .png, .svg or .pdf")
    add("--save", type=Path, metavar="FILE", help="write the leader as a new LightGBM model")

    about = "Score rankings by every metric that applies, and compare them."
    add = command("evaluate", about, EVALUATE_EXAMPLES).add_argument
    files = "a table of scored rows; or labelled rows, then files of one score a line; or runs"
    add("files", nargs="+", type=Path, metavar="FILE", help=files)
    add("--predictions", type=Path, metavar="FILE", help="one score a line, as a second FILE is")
    scores = "the scores (default: score); repeat it to compare columns"
    add("--score", action="append", default=[], metavar="COLUMN", help=scores)
    add("--qrels", type=Path, metavar="FILE", help="judgements, joined to the runs by id")
    add("--all-queries", action="store_true", help="count judged queries that no run answers")
    add("--metric", metavar="MAP", help="what is compared, such as MAP or P@5 (default: NDCG)")
    add("--per-query", type=Path, metavar="FILE", help="write each slate's values as a new CSV")
    relevant = "the lowest label that binary metrics count (default: any above 0)"
    add("--relevant-from", type=float, metavar="N", help=relevant)
    add("--doc", metavar="COLUMN", help="document ids: to join runs, or for trec_eval's ties")
    like = "give that library's numbers (default: ours; trec_eval with --qrels)"
    add("--like", type=library_name, choices=LIBRARIES, help=like)
    return top


def add_shared_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--qid", metavar="COLUMN", help="a table's slate ids (default: qid)")
    add("--label", metavar="COLUMN", help="a table's labels (default: label)")
    add("--best", choices=("lowest", "highest"), help="the good end, if the labels are places")
    add("--ignore", **COLUMNS, help="columns to leave out")
    add("--keep", **COLUMNS, help="columns that are what they seem, though the audit asks")
    add("--lowest-first", **COLUMNS, help="scores whose low end is the top, such as ranks")
    add("--baseline", metavar="COLUMN", help="the scores to beat, such as production's")
    add("-k", "--k", type=int, default=10, help="the cut-off (default: 10)")
    add("--gain", choices=GAINS, help="NDCG's gain: 2^y - 1 (the default) or y")
    add("--json", action="store_true", help="print one JSON object")
    add = command.add_argument_group("click logs").add_argument
    position = "where each row was shown (default: position, if the labels are 0 or 1)"
    add("--position", metavar="COLUMN", help=position)
    add("--shuffled", metavar="COLUMN", help="1 on requests that were shown in random order")
    known = "the chance of a look at each position; or fit, to trust the estimated curve"
    add("--examination", type=curve, metavar="1,0.6,...", help=known)


def curve(typed: str) -> list[float] | str:
    try:
        return typed if typed == "fit" else [float(chance) for chance in typed.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError("give fit, or numbers between commas: 1,0.6") from None


def library_name(typed: str) -> str:
    return typed.lower().replace("scikit-learn", "sklearn").replace("-", "_")


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # σ and Δ are in no legacy code page
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with warnings.catch_warnings(record=True) as raised:
            run(options)
        sys.stdout.flush()  # or a closed pipe would be met only as Python exits
        for message in dict.fromkeys(str(warning.message) for warning in raised):
            print("ltr-demo: warning:", printable(message), file=sys.stderr)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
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


def run(options: argparse.Namespace) -> None:
    if options.command == "compare":
        from ltrlab.command.comparing import print_comparison

        print_comparison(options)
    elif options.command == "evaluate":
        from ltrlab.command.evaluating import print_evaluation

        print_evaluation(options)
    else:
        from ltrlab.chapter.tables import print_tables

        print_tables()


def fail(message: str) -> int:
    print("ltr-demo:", *map(printable, message.splitlines()), file=sys.stderr)
    return 1
