"""Which slates a comparison trains on, tunes on and tests on. Every mask has one flag a slate."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ltrlab.core.arrays import Ints, Mask
from ltrlab.core.checks import check_ids
from ltrlab.core.dataset import RankingData
from ltrlab.core.options import check_count
from ltrlab.core.slates import Slates
from ltrlab.verdict.measures import Measure
from ltrlab.verdict.roles import Roles
from ltrlab.verdict.splits import deal

ENOUGH_SLATES = 2000  # from here on one fold is a large enough test, and a fifth of the work
ENOUGH_REQUESTS = 50_000  # the same for a click log, whose measure is far noisier


class Fold(NamedTuple):
    """`tuning` is a fifth of `training`."""

    training: Mask
    tuning: Mask
    testing: Mask


class Plan(NamedTuple):
    """The folds, how they were made in words, and each slate's `split_by` value."""

    folds: list[Fold]
    protocol: str
    owners: NDArray[Any] | None


def plan_folds(
    parts: list[RankingData], measure: Measure, roles: Roles, n_folds: int | None, seed: int
) -> Plan:
    """Test on the test set, the latest slates or the shuffled ones; or else cross-validate."""
    slates, split_by = measure.slates, roles.split_by
    asked = {"a test set": len(parts) > 1, "a split by time": roles.time, "n_folds": n_folds}
    if len(both := [name for name, value in asked.items() if value]) > 1:
        raise ValueError(f"{both[1]} has no effect with {both[0]}; leave one out")
    owners = None if split_by is None else _owners(parts, slates, split_by)
    units = slates.ids if owners is None else owners
    what = "slates" if split_by is None else f"values of {split_by!r}"

    def numbered(among: Mask, at_least: int) -> Ints:
        """A random number for each slate among these, shared by those of one owner."""
        code, distinct = pd.factorize(units[among])
        numbers = np.full(len(units), -1)
        numbers[among] = deal(distinct, at_least, seed, what)[code]
        return numbers

    def fold(testing: Mask) -> Fold:
        training = ~testing if owners is None else ~pd.Index(owners).isin(owners[testing])
        if not training.any():
            raise ValueError(f"all {what} are tested, which leaves nothing to train on")
        return Fold(training, numbered(training, 2) % 5 == 0, testing)

    apart = "" if split_by is None else f", with no {split_by!r} of theirs trained on"
    if len(parts) > 1:
        in_test = slates.starts[:-1] >= len(parts[0].labels)
        return Plan([fold(in_test)], f"scored on the test set's slates{apart}", owners)
    if roles.time is not None:
        late = _latest(parts[0], slates, roles.time)
        protocol = f"scored on the latest {late.sum():,} slates by {roles.time!r}{apart}"
        return Plan([fold(late)], protocol, owners)
    unasked = n_folds is None
    if unasked and not split_by and measure.evidence == "shuffled" and measure.scored.mean() <= 0.5:
        return Plan([fold(measure.scored)], "trained on the requests that were not shuffled", None)
    count = 5 if n_folds is None else n_folds
    check_count("n_folds", count, least=2)
    number, unit = (
        numbered(np.ones(len(units), bool), max(count, 4)),
        repr(split_by) if split_by else "slate",
    )
    if unasked and number.max() + 1 >= (ENOUGH_REQUESTS if measure.evidence else ENOUGH_SLATES):
        return Plan([fold(number % count == 0)], f"scored on a held-out fifth, by {unit}", owners)
    folds = [fold(number % count == at) for at in range(count)]
    return Plan(folds, f"{count}-fold cross-validation by {unit}", owners)


def _owners(parts: list[RankingData], slates: Slates, split_by: str) -> NDArray[Any]:
    """The `split_by` column, which must have one value a slate."""
    column = np.concatenate([part.column(split_by) for part in parts])
    owners = slates.gather(check_ids(column, slates.n_rows, split_by))
    if (torn := slates.varies(pd.factorize(owners)[0])).any():
        raise ValueError(
            f"cannot split by {split_by!r}, which has two values in slate "
            f"{slates.ids[torn.argmax()]}; name a column with one value a slate, such as the user"
        )
    return owners[slates.starts[:-1]]


def _latest(data: RankingData, slates: Slates, name: str) -> Mask:
    """The latest fifth of the slates, by a column of numbers or of ISO 8601 dates."""
    column = times = data.column(name)
    if column.dtype.kind not in "iufM":
        times = pd.to_datetime(column, format="ISO8601", utc=True, errors="coerce")
    if (bad := pd.isna(times)).any():
        raise ValueError(
            f"column {name!r} has {column[bad.argmax()]} in slate {data.qid[bad.argmax()]}; give "
            "every row a number, or a date such as 2024-03-31 or 2024-03-31 14:05"
        )
    began = np.minimum.reduceat(
        slates.gather(pd.factorize(times, sort=True)[0]), slates.starts[:-1]
    )
    # Slates of one time stay together, and the earliest are always trained on.
    late = (began >= np.quantile(began, 0.8, method="higher")) & (began > began.min())
    if not late.any():
        raise ValueError(f"every slate begins at the same {name!r}, so none is the latest")
    return late
