"""Features that give the label away, such as revenue, which is known only after a click."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from ltrlab.core.dataset import RankingData, flag_names, names_like
from ltrlab.core.slates import group
from ltrlab.experiments.standings import in_words

LEAST_SHARE = 0.25  # of the relevant rows; a flag on fewer is a rare feature, not a leak
SLIPS = 1 / 200  # logs are untidy, so irrelevant rows may be marked this much less often
CHANCE = 0.001  # that a data set with no leak is stopped


def refuse_leaks(data: RankingData, keep: Sequence[str]) -> None:
    """Stop, and name every feature that leaks and is not kept."""
    owner = {
        flag: name for name, values in data.categories.items() for flag in flag_names(name, values)
    }
    columns = dict.fromkeys(owner.get(name, name) for name in leaking_features(data))
    if leaks := [repr(name) for name in columns if not names_like(name, keep)]:
        raise ValueError(
            f"the labels are given away by {in_words(leaks)}: set on many relevant rows and on no "
            "others, or next to none. Leave out what is known only after the ranking is shown "
            "(--ignore, or data.without in Python), and keep what is known before (--keep)"
        )


def leaking_features(data: RankingData) -> list[str]:
    """The features that are filled in, or empty, or unusual, on relevant rows only."""
    slates = group(data.qid, len(data.labels))
    relevant = data.labels > data.labels.min()
    # Only within a slate that has rows of both kinds is there anything to give away.
    mixed = slates.scatter(slates.repeat(slates.varies(slates.gather(1.0 * relevant))))
    if not mixed.any():
        return []
    relevant, found = relevant[mixed], []
    for name, column in zip(data.feature_names, data.features.T):
        values = column[mixed]
        missing = np.isnan(values)
        ordinary = values[~relevant & ~missing]
        usual = np.median(ordinary) if len(ordinary) else np.nan
        marks = missing, ~missing & (values != usual)
        if min(_chance(marked, relevant) for marked in marks) < CHANCE / 2 / len(
            data.feature_names
        ):
            found.append(name)
    return found


def _chance(marked: NDArray[np.bool_], relevant: NDArray[np.bool_]) -> float:
    """How often luck would put so many marks on relevant rows; 1 if they are no leak's pattern."""
    share = marked[relevant].mean()
    if share < LEAST_SHARE or marked[~relevant].mean() > SLIPS * share:
        return 1.0
    return stats.hypergeom.sf(marked[relevant].sum() - 1, len(marked), relevant.sum(), marked.sum())
