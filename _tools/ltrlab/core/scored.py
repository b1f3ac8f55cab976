"""Labels and scores, checked and laid out slate by slate."""

from typing import NamedTuple

from numpy.typing import ArrayLike

from ltrlab.core.arrays import Floats, Ids
from ltrlab.core.checks import check_column, check_same_order, check_weights
from ltrlab.core.slates import Slates, group


class Scored(NamedTuple):
    """Checked columns, laid out slate by slate."""

    slates: Slates
    labels: Floats
    scores: Floats
    weights: Floats


def check_scored(
    labels: ArrayLike,
    scores: ArrayLike,
    qid: Ids | Slates | None,
    weights: ArrayLike | None = None,
    *,
    signed: bool = False,
) -> Scored:
    """Check the arguments of a loss, and group them by slate. `signed` labels may be negative."""
    check_same_order(scores=scores, labels=labels, qid=qid, weights=weights)
    grades = check_column("labels", labels, signed=signed)
    values = check_column("scores", scores, len(grades))
    slates = group(qid, len(grades))
    return Scored(
        slates, *map(slates.gather, (grades, values, check_weights(weights, len(grades))))
    )
