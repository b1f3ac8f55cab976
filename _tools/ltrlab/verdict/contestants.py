"""The standard line-up: baselines, and every loss on one scorer with one tuning grid."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from ltrlab.core.dataset import RankingData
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
from ltrlab.verdict.other_libraries import as_ranker

Contestant = Ranker | Sequence[Ranker]  # several are one ranker's settings, to choose among
Grids = dict[str, list[Any]]


def every_loss(max_grade: float, gain: str = "exponential") -> dict[str, Loss]:
    """The book's losses by name. Within slates BPR is RankNet, so the two share a place.

    Args:
        max_grade: the top label; BCE learns the labels divided by it.
        gain: LambdaRank's gain, default "exponential", or "linear".

    Example:
        >>> list(every_loss(max_grade=4))
        ['SquaredError', 'BCE', 'RankNet/BPR', 'LambdaRank', 'YetiRank', 'Softmax']
    """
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
        scorer: default "trees", or "linear".
        gain: LambdaRank's gain, best the one that you judge by; default "exponential".
        random_state: seeds the rankers; default 0.

    Example:
        >>> list(standard_rankers(max_grade=4, scorer="linear"))[:3]
        ['random', 'best feature', 'SquaredError']
    """
    losses = every_loss(max_grade, gain)
    grids = {name: tuning_grid(loss, scorer, random_state) for name, loss in losses.items()}
    return {"random": RandomRanker(), "best feature": FeatureRanker(), **grids}


def checked_grids(rankers: Mapping[str, Contestant], data: RankingData) -> Grids:
    """Each contestant as a list of settings, checked before any training."""
    if not isinstance(rankers, Mapping):
        raise ValueError("rankers must be a dict, from each ranker's name to the ranker")
    grids = {
        name: [as_ranker(setting) for setting in (one if isinstance(one, Sequence) else [one])]
        for name, one in rankers.items()
    }
    if not grids or not all(grids.values()):
        raise ValueError("rankers must name at least one ranker, and no list may be empty")
    has_gaps = np.isnan(data.features.sum(axis=0))
    for name, grid in grids.items():
        if not all(has_fit_parameter(ranker, "qid") for ranker in grid):
            raise ValueError(
                f"{name!r} is no ranker: it needs fit(features, labels, qid). To try a loss, pass "
                "BoostedRanker(loss)"
            )
        if has_gaps.any() and not all(getattr(r, "takes_missing_values", True) for r in grid):
            raise ValueError(
                f"feature {data.feature_names[has_gaps.argmax()]!r} has missing values, which only "
                "trees take; fill them in, or leave the feature out"
            )
    return grids
