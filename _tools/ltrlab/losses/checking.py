"""Finite differences, for a loss of one's own."""

import numpy as np

from ltrlab.losses.base import Loss, check_loss

STEP = 1e-6
TOLERANCE = 1e-4  # as a share of the largest slope


def check_gradients(loss: Loss, *, max_grade: int = 1) -> float:
    """Compare a loss's gradient with the slope of its value, on 40 small random slates.

    It raises a `ValueError` that shows the smallest slate on which they differ, and otherwise
    returns the largest difference. The Hessian may be a stand-in, so it need only be positive on
    the whole. A loss that draws noise must take `rng`. Weights that move smoothly with the scores,
    as under `normalize`, fail by design: the gradient holds them still.

    Args:
        loss: one that defines both its value and its gradients.
        max_grade: the labels are whole numbers from 0 to this.

    Example:
        >>> from ltr_demo import Softmax
        >>> check_gradients(Softmax()) < 1e-6
        True
    """
    check_loss(loss)
    rng, name, largest, curvature = np.random.default_rng(0), type(loss).__name__, 0.0, 0.0
    for size in np.repeat(np.arange(2, 10), 5).tolist():
        labels = rng.permutation(np.r_[0, max_grade, rng.integers(max_grade + 1, size=size - 2)])
        scores = rng.normal(size=size)
        gradient, hessian = loss.gradients(labels, scores, rng=0)
        values = [
            [loss.value(labels, scores + side * nudge, rng=0) for side in (1, -1)]
            for nudge in STEP * np.eye(size)
        ]
        slope = np.subtract(*np.transpose(values)) / (2 * STEP)
        allowed, difference = TOLERANCE * np.abs(slope).max() + 1e-8, np.abs(gradient - slope).max()
        if not difference <= allowed:
            is_reversed = np.abs(gradient + slope).max() <= allowed
            raise ValueError(
                f"{name}'s gradient {'has the wrong sign' if is_reversed else 'is wrong'}: for the "
                f"labels {labels} and the scores {scores.round(3)} it is {gradient.round(4)}, but "
                f"the slope of the loss is {slope.round(4)}"
            )
        largest, curvature = max(largest, float(difference)), curvature + hessian.sum()
    if not curvature > 0:
        raise ValueError(f"{name}'s Hessian is not positive; if it has none, return ones")
    return largest
