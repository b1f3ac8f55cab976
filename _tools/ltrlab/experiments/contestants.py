"""The standard line-up: baselines, and every loss on one scorer with one tuning grid."""

from collections.abc import Sequence
from functools import partial

from ltrlab.core.options import check_choice
from ltrlab.losses.base import Loss
from ltrlab.losses.lambdarank import LambdaRank
from ltrlab.losses.listwise import Softmax
from ltrlab.losses.pointwise import BCE, SquaredError
from ltrlab.losses.ranknet import RankNet
from ltrlab.losses.yetirank import YetiRank
from ltrlab.models.base import Ranker
from ltrlab.models.baselines import FeatureRanker, RandomRanker
from ltrlab.models.boosting import BoostedRanker
from ltrlab.models.linear import LinearRanker

Contestant = Ranker | Sequence[Ranker]  # several are one ranker's settings, to choose among


def every_loss(max_grade: float, gain: str = "exponential") -> dict[str, Loss]:
    """The book's losses by name. Within slates BPR is RankNet, so the two share a place."""
    return {
        "SquaredError": SquaredError(),
        "BCE": BCE(max_grade),
        "RankNet/BPR": RankNet(),
        "LambdaRank": LambdaRank(truncation=30, normalize=True, gain=gain),
        "YetiRank": YetiRank(decay=0.85),
        "Softmax": Softmax(),
    }


def tuning_grid(loss: Loss, scorer: str, random_state: int = 0) -> list[Ranker]:
    """The settings that every loss gets to choose from."""
    check_choice("scorer", scorer, ("trees", "linear"))
    if scorer == "linear":
        return [LinearRanker(loss, l2=l2, random_state=random_state) for l2 in (10, 1000)]
    trees = partial(BoostedRanker, loss, n_trees=200, patience=60, random_state=random_state)
    return [trees(n_leaves=n_leaves) for n_leaves in (7, 31)]


def standard_rankers(
    max_grade: float, scorer: str = "trees", *, gain: str = "exponential", random_state: int = 0
) -> dict[str, Contestant]:
    """Two baselines and every loss, ready for `compare`.

    Args:
        max_grade: the top label; BCE learns the labels divided by it.
        scorer: "trees" or "linear".
        gain: LambdaRank's gain, which should be the one that you judge by.
        random_state: seeds the rankers.
    """
    losses = every_loss(max_grade, gain)
    grids = {name: tuning_grid(loss, scorer, random_state) for name, loss in losses.items()}
    return {"random": RandomRanker(), "best feature": FeatureRanker(), **grids}
