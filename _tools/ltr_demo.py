"""Learning to rank from scratch: the one import of every notebook.

Each name loads on first use, so `textbook` and `check` need NumPy alone. Run as a script, this is
the `ltr-demo` command.
"""

import ast
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ltrlab import textbook
    from ltrlab.chapter import clicks, project
    from ltrlab.chapter import draw as draw
    from ltrlab.chapter import show as show
    from ltrlab.chapter import worked as worked
    from ltrlab.chapter.assignments import streaming as streaming
    from ltrlab.chapter.exercises import check
    from ltrlab.chapter.films import load_films as load_films
    from ltrlab.chapter.plotting import plot as plot
    from ltrlab.core.dataset import RankingData
    from ltrlab.datasets.cracker import load_cracker
    from ltrlab.datasets.movielens import load_movielens, movielens_ratings
    from ltrlab.datasets.mq2008 import load_mq2008
    from ltrlab.datasets.synthetic import simulate_ranking
    from ltrlab.datasets.trec_dl import load_trec_dl
    from ltrlab.files.reading import read_ranking, read_scores
    from ltrlab.files.trec import read_trec
    from ltrlab.losses.approx_ndcg import ApproxNDCG
    from ltrlab.losses.base import Loss
    from ltrlab.losses.checking import check_gradients
    from ltrlab.losses.confusion import confidence, invert_confusion
    from ltrlab.losses.hinge import Hinge
    from ltrlab.losses.lambdaloss import LambdaLoss
    from ltrlab.losses.lambdarank import LambdaRank
    from ltrlab.losses.listmle import ListMLE
    from ltrlab.losses.listwise import ListCE, Softmax
    from ltrlab.losses.pairs import PairLoss
    from ltrlab.losses.pointwise import BCE, SquaredError
    from ltrlab.losses.pytorch import torch_loss
    from ltrlab.losses.ranknet import BPR, RankNet
    from ltrlab.losses.yetirank import YetiRank
    from ltrlab.metrics.calibration import calibration_error, log_loss, reliability
    from ltrlab.metrics.gains import discount
    from ltrlab.metrics.ranking import (
        auc,
        average_precision,
        dcg,
        err,
        mrr,
        ndcg,
        pfound,
        precision,
        recall,
    )
    from ltrlab.models.baselines import FeatureRanker, RandomRanker
    from ltrlab.models.boosting import BoostedRanker
    from ltrlab.models.calibrators import fit_isotonic, fit_platt, undo_downsampling
    from ltrlab.models.factorization import BPRFactorization
    from ltrlab.models.linear import LinearRanker
    from ltrlab.models.network import MultiHeadRanker, NetworkRanker
    from ltrlab.stats.intervals import Interval, mean_interval, mean_intervals
    from ltrlab.verdict.comparison import Comparison, compare
    from ltrlab.verdict.contestants import every_loss, standard_rankers
    from ltrlab.verdict.evaluation import Evaluation, evaluate
    from ltrlab.verdict.splits import slate_folds, split_by_slate
    from ltrlab.verdict.summary import describe

__all__ = [
    "BCE", "BPR", "ApproxNDCG", "BPRFactorization", "BoostedRanker", "Comparison", "Evaluation",
    "FeatureRanker", "Hinge", "Interval", "LambdaLoss", "LambdaRank", "LinearRanker", "ListCE",
    "ListMLE", "Loss", "MultiHeadRanker", "NetworkRanker", "PairLoss", "RandomRanker", "RankNet",
    "RankingData", "Softmax", "SquaredError", "YetiRank", "auc", "average_precision",
    "calibration_error", "check", "check_gradients", "clicks", "compare", "confidence", "dcg",
    "describe", "discount", "err", "evaluate", "every_loss", "fit_isotonic", "fit_platt",
    "invert_confusion", "load_cracker", "load_movielens", "load_mq2008", "load_trec_dl", "log_loss",
    "mean_interval", "mean_intervals", "movielens_ratings", "mrr", "ndcg", "pfound", "precision",
    "project", "read_ranking", "read_scores", "read_trec", "recall", "reliability",
    "simulate_ranking", "slate_folds", "split_by_slate", "standard_rankers", "textbook",
    "torch_loss", "undo_downsampling",
]  # fmt: skip


@cache
def _homes() -> dict[str, str]:
    """Each name's module, read from the imports above so that they are written once."""
    statements = ast.parse(Path(__file__).read_text("utf-8")).body
    block = next(statement for statement in statements if isinstance(statement, ast.If))
    imports = (line for line in block.body if isinstance(line, ast.ImportFrom))
    return {alias.name: str(line.module) for line in imports for alias in line.names}


def __dir__() -> list[str]:
    return sorted(_homes())


if not TYPE_CHECKING:  # a type checker that saw this would accept any misspelt name

    def __getattr__(name: str) -> Any:
        if name not in _homes():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        found = globals()[name] = getattr(__import__(_homes()[name], fromlist=[name]), name)
        return found


if __name__ == "__main__":
    from ltrlab.command.cli import main

    raise SystemExit(main())
