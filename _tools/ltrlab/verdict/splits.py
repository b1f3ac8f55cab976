"""Splitting data by slate, so that no slate is on both sides. Only the ids and the seed count."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ltrlab.core.arrays import Ints, Seed
from ltrlab.core.dataset import RankingData
from ltrlab.core.options import check_count, check_number
from ltrlab.core.slates import group, unsort

Data = TypeVar("Data", bound=RankingData)


def deal(ids: NDArray[Any], at_least: int, random_state: Seed, what: str = "slates") -> Ints:
    """A random number 0, 1, 2, … for each distinct id, which owes nothing to their order."""
    if len(ids) < at_least:
        raise ValueError(f"this split needs {at_least} {what}, and there are only {len(ids)}")
    as_text = np.array(list(map(str, ids.tolist())))  # so that a file splits as its arrays do
    numbers = np.random.default_rng(random_state).permutation(len(ids))
    return unsort(numbers, np.argsort(as_text, kind="stable"))


def _deal_rows(data: RankingData, at_least: int, random_state: Seed) -> Ints:
    slates = group(data.qid, len(data.labels))
    return slates.rows(deal(slates.ids, at_least, random_state))


def slate_folds(data: RankingData, n_folds: int = 5, random_state: Seed = 0) -> Ints:
    """Each row's fold, from 0 to `n_folds` − 1. The rows of a slate share one.

    Args:
        data: the rows to split.
        n_folds: how many folds; default 5.
        random_state: seeds the split; default 0.

    Example:
        >>> from ltr_demo import simulate_ranking
        >>> np.unique(slate_folds(simulate_ranking(30), n_folds=3)).tolist()
        [0, 1, 2]
    """
    check_count("n_folds", n_folds, least=2)
    return _deal_rows(data, n_folds, random_state) % n_folds


def split_by_slate(
    data: Data, test_share: float = 0.3, random_state: Seed = 0
) -> tuple[Data, Data]:
    """The data as (train, test), with about `test_share` of the slates in test.

    Args:
        data: the rows to split.
        test_share: default 0.3, and at most 0.9.
        random_state: seeds the split; default 0.

    Example:
        >>> from ltr_demo import simulate_ranking
        >>> [len(set(part.qid)) for part in split_by_slate(simulate_ranking(40), 0.25)]
        [30, 10]
    """
    check_number("test_share", test_share, most=0.9)
    number = _deal_rows(data, 2, random_state)
    # A slate tests when the running share passes a whole number. Slate 0 always does and slate 1
    # never, so that neither side is ever empty.
    held_out = np.floor(number * test_share) > np.floor((number - 1) * test_share)
    return data.take(~held_out), data.take(held_out)
