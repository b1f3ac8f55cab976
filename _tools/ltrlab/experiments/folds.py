"""Which slates a comparison trains on, tunes on and tests on."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ltrlab.core.arrays import Ints
from ltrlab.core.checks import check_ids
from ltrlab.core.dataset import RankingData
from ltrlab.core.options import check_count
from ltrlab.core.slates import group
from ltrlab.experiments.roles import Roles
from ltrlab.experiments.splits import deal_slates

Mask = NDArray[np.bool_]

ENOUGH_SLATES = 2000  # from here on one fold is a large enough test, and a fifth of the work
ENOUGH_REQUESTS = 50_000  # the same for a click log, whose corrected measure is far noisier


class Fold(NamedTuple):
    """Masks of rows. `tuning` is a fifth of `training`; `testing` is of the test set, if any."""

    training: Mask
    tuning: Mask
    testing: Mask


@dataclass(frozen=True)
class Plan:
    """The folds, and how they were made, in words."""

    folds: list[Fold]
    protocol: str

    @property
    def tested(self) -> Mask:
        return np.any([fold.testing for fold in self.folds], axis=0)


def plan_folds(
    data: RankingData, test: RankingData | None, roles: Roles, n_folds: int | None, seed: int
) -> Plan:
    """Test on the test set, or on the latest slates, or else by cross-validation."""
    if n_folds is not None and (test is not None or roles.time is not None):
        reason = "with a test set" if test is not None else "in a split by time"
        raise ValueError(f"the number of folds has no effect {reason}; leave one out")
    if test is not None:
        return _given(data, test, roles, seed)
    if roles.time is not None:
        return _latest(data, roles.time, roles.split_by, seed)
    count = 5 if n_folds is None else n_folds
    check_count("n_folds", count, least=2)
    number = _deal(data, roles.split_by, max(count, 4), seed)
    folds = [_fold(number, number % count != at, number % count == at) for at in range(count)]
    unit = "slate" if roles.split_by is None else repr(roles.split_by)
    enough = ENOUGH_SLATES if data.positions is None else ENOUGH_REQUESTS
    if n_folds is None and number.max() + 1 >= enough:
        whole = "" if roles.split_by is None else f", split by {unit}"
        return Plan(folds[:1], f"scored on a held-out fifth of the slates{whole}")
    return Plan(folds, f"{count}-fold cross-validation by {unit}")


def _owners(data: RankingData, split_by: str) -> NDArray[Any]:
    """The `split_by` column, which must have one value a slate."""
    owners = check_ids(data.column(split_by), len(data.labels), split_by)
    slates = group(data.qid, len(owners))
    if (torn := slates.varies(slates.gather(pd.factorize(owners)[0]))).any():
        raise ValueError(
            f"cannot split by {split_by!r}, which has two values in slate "
            f"{slates.ids[torn.argmax()]}; name a column with one value a slate, such as the user"
        )
    return owners


def _given(data: RankingData, test: RankingData, roles: Roles, seed: int) -> Plan:
    if roles.time is not None:
        raise ValueError("the time column has no effect with a test set; leave one out")
    training, protocol = np.ones(len(data.labels), bool), "scored on the test set"
    if roles.split_by is not None:
        training = _strangers(data, training, _owners(test, roles.split_by), roles.split_by)
        protocol += f", with no {roles.split_by!r} of it trained on"
    number = _deal(data, roles.split_by, 2, seed)
    return Plan([_fold(number, training, np.ones(len(test.labels), bool))], protocol)


def _latest(data: RankingData, time: str, split_by: str | None, seed: int) -> Plan:
    slates = group(data.qid, len(data.labels))
    began = np.minimum.reduceat(slates.gather(_times(data, time)), slates.starts[:-1])
    # Slates of one time stay together, and the earliest are always trained on.
    late = (began >= np.quantile(began, 0.8, method="higher")) & (began > began.min())
    if not late.any():
        raise ValueError(f"every slate begins at the same {time!r}, so none is the latest")
    testing = slates.scatter(slates.repeat(late))
    training, protocol = ~testing, f"scored on the latest {late.sum():,} slates by {time!r}"
    if split_by is not None:
        training = _strangers(data, training, _owners(data, split_by)[testing], split_by)
        protocol += f", with no {split_by!r} of theirs trained on"
    return Plan([_fold(_deal(data, split_by, 4, seed), training, testing)], protocol)


def _times(data: RankingData, name: str) -> Ints:
    """Each row's place in the order of time, from numbers or from ISO 8601 dates."""
    column = times = data.column(name)
    if column.dtype.kind not in "iufM":
        times = pd.to_datetime(column, format="ISO8601", utc=True, errors="coerce")
    if (bad := pd.isna(times)).any():
        raise ValueError(
            f"column {name!r} has {column[bad.argmax()]} in slate {data.qid[bad.argmax()]}; give "
            "every row a number, or a date such as 2024-03-31 or 2024-03-31 14:05"
        )
    return pd.factorize(times, sort=True)[0]


def _strangers(data: RankingData, training: Mask, tested: NDArray[Any], split_by: str) -> Mask:
    """The training rows whose owner has no test slate."""
    training = training & ~pd.Series(_owners(data, split_by)).isin(tested).to_numpy()
    if not training.any():
        raise ValueError(
            f"every {split_by!r} has a test slate, which leaves nothing to train on; do not split "
            "by it"
        )
    return training


def _deal(data: RankingData, split_by: str | None, at_least: int, seed: int) -> Ints:
    """A random number for each slate, or each owner of slates, given to each of its rows."""
    numbers = deal_slates(data, at_least, seed)
    if split_by is None:
        return numbers
    owners = _owners(data, split_by)
    if (count := len(pd.unique(owners))) < at_least:
        raise ValueError(
            f"{split_by!r} has {count} values, and this split needs {at_least}; name a finer column"
        )
    return deal_slates(replace(data, qid=owners), at_least, seed)


def _fold(number: Ints, training: Mask, testing: Mask) -> Fold:
    """Tune on every fifth of the training slates, in the order in which they were dealt."""
    return Fold(training, training & np.isin(number, np.unique(number[training])[::5]), testing)
