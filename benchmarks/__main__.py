"""Measure the library's speed and quality beside its peers'."""

import argparse
import os
from pkgutil import resolve_name

from benchmarks import machine

SPEED = {
    "lambdamart": ("boosting:lambdamart", "LambdaMART's fit, beside LightGBM and XGBoost"),
    "yetirank": ("boosting:yetirank", "YetiRank's fit, beside CatBoost"),
    "predict": ("boosting:predict", "a large batch and one slate, beside LightGBM"),
    "compare": ("whole_jobs:main", "ltr-demo compare, from start to end"),
    "together": ("together:main", "two fits at once, beside one alone"),
    "ndcg": ("metrics:main", "NDCG@10 on a million rows, beside scikit-learn"),
    "trec": ("trec:main", "a TREC run of a million lines, beside pytrec_eval"),
    "reading": ("reading:main", "reading a LETOR file, beside scikit-learn"),
    "bpr": ("factorization:main", "a BPR epoch, beside implicit"),
    "first-use": ("first_use:main", "commands, calls and sections 1 to 6, with nothing compiled"),
    "growth": ("growth:main", "time and memory with ten times the rows"),
}
PARTS = SPEED | {
    "quality": ("quality:main", "held-out NDCG@10, beside LightGBM, XGBoost and CatBoost"),
    "notebooks": ("first_use:notebooks", "every notebook on one processor, with nothing compiled"),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog="parts:\n" + "\n".join(f"  {name:<12}{what}" for name, (_, what) in PARTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "parts", nargs="*", metavar="part", help="by default, all but quality and notebooks"
    )
    parser.add_argument(
        "--set",
        nargs="+",
        action="append",
        default=[],
        metavar=("NAME", "FILE"),
        help="add a real set, pooled from these files; MovieLens is always there, and MQ2008 once "
        "it has been downloaded",
    )
    parser.add_argument("--threads", type=int, default=2, help="for every library (default: 2)")
    options = parser.parse_args()
    if unknown := [name for name in options.parts if name not in PARTS]:
        parser.error(f"no part is named {unknown[0]!r}; choose from {', '.join(PARTS)}")
    for name, *files in options.set:
        if not files or not all(map(os.path.isfile, files)):
            parser.error(f"--set {name}: give a name and then files that exist, after the parts")
    # Libraries read these as they load, so the parts are imported only afterwards.
    for variable in ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ[variable] = str(options.threads)
    print(machine.describe(), flush=True)
    resolve_name("benchmarks.workloads:FILES").update({name: files for name, *files in options.set})
    for name in options.parts or SPEED:
        resolve_name(f"benchmarks.{PARTS[name][0]}")()


if __name__ == "__main__":
    main()
