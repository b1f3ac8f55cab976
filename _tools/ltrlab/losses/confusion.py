"""How far to trust a recorded grade: confusion matrices, and the confidence that they imply."""

import numpy as np
from numpy.typing import ArrayLike

from ltrlab import textbook
from ltrlab.core.arrays import Floats


def check_confusion(confusion: ArrayLike) -> Floats:
    matrix = np.array(confusion, dtype=float)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not (matrix >= 0).all():
        raise ValueError("confusion must be a square matrix of probabilities, one row a grade")
    for grade, total in enumerate(matrix.sum(axis=1)):
        if abs(total - 1) > 0.025:  # printed tables are rounded
            raise ValueError(
                f"row {grade} of confusion sums to {total:g}, not 1; is the matrix transposed?"
            )
    return matrix


def confidence(confusion: ArrayLike) -> Floats:
    """c[a, b]: the chance that an item recorded as a is truly better than one recorded as b.

    Args:
        confusion: `confusion[l, u]` is p(true grade u | recorded grade l).

    Example:
        >>> confidence([[0.9, 0.1], [0.2, 0.8]]).round(2).tolist()
        [[0.09, 0.02], [0.72, 0.16]]
    """
    return textbook.confidence(check_confusion(confusion))


def invert_confusion(recorded_given_true: ArrayLike, prior: ArrayLike) -> Floats:
    """Bayes' rule: from p(recorded | true) and each true grade's share to p(true | recorded).

    Example:
        >>> invert_confusion([[0.9, 0.1], [0.1, 0.9]], prior=[0.9, 0.1])[1].round(2).tolist()
        [0.5, 0.5]
    """
    matrix, shares = check_confusion(recorded_given_true), np.asarray(prior, dtype=float)
    if shares.shape != (len(matrix),) or not (shares >= 0).all():
        raise ValueError(f"prior must hold {len(matrix)} shares of 0 or more, one a grade")
    if not matrix[shares > 0].any(axis=0).all():
        raise ValueError("some grade is never recorded under this matrix and prior")
    return textbook.invert_confusion(matrix, shares)
