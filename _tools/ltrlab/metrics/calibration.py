"""Do probabilities mean what they say? Measures of that."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ltrlab import textbook
from ltrlab.core.arrays import Floats
from ltrlab.core.checks import check_probabilities, check_same_order
from ltrlab.core.options import check_count

if TYPE_CHECKING:
    import pandas as pd


def _check(labels: ArrayLike, probabilities: ArrayLike) -> tuple[Floats, Floats]:
    check_same_order(probabilities=probabilities, labels=labels)
    outcomes = check_probabilities("labels", labels)
    return outcomes, check_probabilities("probabilities", probabilities, len(outcomes))


def log_loss(labels: ArrayLike, probabilities: ArrayLike) -> float:
    """The mean of −y log p − (1 − y) log(1 − p); infinite if a certain prediction is wrong.

    Example:
        >>> round(log_loss([1, 0], [0.5, 0.5]), 4)
        0.6931
    """
    with np.errstate(divide="ignore"):
        return float(textbook.log_loss(*_check(labels, probabilities)))


def reliability(labels: ArrayLike, probabilities: ArrayLike, n_bins: int = 10) -> "pd.DataFrame":
    """The mean `predicted` and `observed` rate, and the `rows`, in `n_bins` about equal bins.

    Example:
        >>> reliability([0, 1, 1, 1], [0.25, 0.25, 0.75, 0.75], n_bins=2)
           predicted  observed  rows
        0       0.25       0.5     2
        1       0.75       1.0     2
    """
    import pandas as pd

    check_count("n_bins", n_bins)
    predicted, observed, rows = textbook.reliability(*_check(labels, probabilities), n_bins)
    return pd.DataFrame({"predicted": predicted, "observed": observed, "rows": rows})


def calibration_error(labels: ArrayLike, probabilities: ArrayLike, n_bins: int = 10) -> float:
    """The mean gap between the predicted and the observed rate, over `reliability`'s bins.

    Example:
        >>> calibration_error([1, 0, 0, 0], [0.5, 0.5, 0.5, 0.5])
        0.25
    """
    check_count("n_bins", n_bins)
    return float(textbook.calibration_error(*_check(labels, probabilities), n_bins))
