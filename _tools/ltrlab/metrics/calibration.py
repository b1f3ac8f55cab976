"""Do probabilities mean what they say? Measures of that."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import xlog1py, xlogy

from ltrlab.core.arrays import Floats
from ltrlab.core.checks import check_probabilities
from ltrlab.core.options import check_count


def _check(labels: ArrayLike, probabilities: ArrayLike) -> tuple[Floats, Floats]:
    outcomes = check_probabilities("labels", labels)
    return outcomes, check_probabilities("probabilities", probabilities, len(outcomes))


def log_loss(labels: ArrayLike, probabilities: ArrayLike) -> float:
    """The mean of −y log p − (1 − y) log(1 − p); infinite if a certain prediction is wrong.

    Example:
        >>> round(log_loss([1, 0], [0.5, 0.5]), 4)
        0.6931
    """
    y, p = _check(labels, probabilities)
    return float(-np.mean(xlogy(y, p) + xlog1py(1 - y, -p)))


def reliability(labels: ArrayLike, probabilities: ArrayLike, n_bins: int = 10) -> pd.DataFrame:
    """The mean `predicted` and `observed` rate, and the `rows`, in bins of about equal size."""
    check_count("n_bins", n_bins)
    y, p = _check(labels, probabilities)
    edges = np.sort(p)[np.arange(1, n_bins) * len(p) // n_bins]
    bins = pd.DataFrame({"p": p, "y": y}).groupby(np.searchsorted(edges, p, side="right"))
    table = bins.agg(predicted=("p", "mean"), observed=("y", "mean"), rows=("y", "size"))
    return table.reset_index(drop=True)


def calibration_error(labels: ArrayLike, probabilities: ArrayLike, n_bins: int = 10) -> float:
    """The mean gap between the predicted and the observed rate, over `reliability`'s bins.

    Example:
        >>> calibration_error([1, 0, 0, 0], [0.5, 0.5, 0.5, 0.5])
        0.25
    """
    bins = reliability(labels, probabilities, n_bins)
    return float(np.average((bins["predicted"] - bins["observed"]).abs(), weights=bins["rows"]))
