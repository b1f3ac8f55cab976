"""Splitting data by slate, so that no slate is on both sides."""

from typing import TypeVar

import numpy as np

from ltrlab.core.arrays import Ints, Seed
from ltrlab.core.checks import check_column
from ltrlab.core.dataset import RankingData
from ltrlab.core.options import check_count, check_number
from ltrlab.core.shuffling import shuffle
from ltrlab.core.slates import group, unsort

Data = TypeVar("Data", bound=RankingData)


def deal_slates(data: RankingData, at_least: int, random_state: Seed) -> Ints:
    """A random number 0, 1, 2, … for each slate, given to each of its rows.

    Slates with two different labels are dealt first, so any regular pick gets its share of them.
    """
    labels = check_column("labels", data.labels, len(data.features), signed=False)
    rng = np.random.default_rng(random_state)
    order, slates = shuffle(data.features, labels, group(data.qid, len(labels)), rng)
    useful = slates.varies(labels[order])
    if useful.sum() < at_least:
        raise ValueError(
            f"only {useful.sum():,} of {len(slates):,} slates hold two different labels, and this "
            f"split needs {at_least}; check the labels and the slate ids, or bring more slates"
        )
    numbers = unsort(np.arange(len(slates)), np.argsort(~useful, kind="stable"))
    return unsort(slates.repeat(numbers), order)


def slate_folds(data: RankingData, n_folds: int = 5, random_state: Seed = 0) -> Ints:
    """Each row's fold, from 0 to `n_folds` − 1. The rows of a slate share one.

    Args:
        data: the rows to split.
        n_folds: how many folds; 5 by default.
        random_state: seeds the split; 0 by default.

    Example:
        >>> from ltr_demo import simulate_ranking
        >>> np.unique(slate_folds(simulate_ranking(30), n_folds=3)).tolist()
        [0, 1, 2]
    """
    check_count("n_folds", n_folds, least=2)
    return deal_slates(data, n_folds, random_state) % n_folds


def split_by_slate(
    data: Data, test_share: float = 0.3, random_state: Seed = 0
) -> tuple[Data, Data]:
    """The data as (train, test), with about `test_share` of the slates in test.

    Args:
        data: the rows to split.
        test_share: 0.3 by default, and at most 0.9.
        random_state: seeds the split; 0 by default.

    Example:
        >>> from ltr_demo import simulate_ranking
        >>> [len(set(part.qid)) for part in split_by_slate(simulate_ranking(40), 0.25)]
        [30, 10]
    """
    check_number("test_share", test_share, most=0.9)
    number = deal_slates(data, 2, random_state)
    # A slate tests when the running share passes a whole number. Slate 0 always does and slate 1
    # never, so that neither side is ever empty.
    held_out = np.floor(number * test_share) > np.floor((number - 1) * test_share)
    return data.take(~held_out), data.take(held_out)
