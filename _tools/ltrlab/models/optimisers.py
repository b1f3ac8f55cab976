"""Two ways downhill for models with a vector of parameters."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning

from ltrlab.core.arrays import Floats
from ltrlab.core.progress import progress


def lbfgs(
    value: Callable[[Floats], float], gradient: Callable[[Floats], Floats], size: int
) -> Floats:
    """The minimum of a smooth function whose curvature is about 1."""
    options = {"gtol": 1e-7, "ftol": 1e-15, "maxiter": 1000, "maxcor": 30}
    found = minimize(value, np.zeros(size), jac=gradient, method="L-BFGS-B", options=options)
    if np.abs(found.jac).max() > 1e-3 * max(1, np.abs(found.x).max()):
        message = (
            "the fit did not converge: raise l2; or if the loss is your own, check its gradient, "
            "and set smooth = False if it has kinks"
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=4)
    return found.x


def adam(gradient: Callable[[Floats], Floats], start: Floats, n_steps: int, rate: float) -> Floats:
    """Adam (Kingma and Ba, 2015) with a rate that falls to zero. It never asks for a value."""
    parameters, mean, square = start.copy(), np.zeros_like(start), np.zeros_like(start)
    mean_bias = square_bias = 1.0
    for step in progress(range(n_steps), "steps"):
        # Rounding stops last-bit differences between processors from growing step by step.
        slope = gradient(parameters).round(8)
        mean, mean_bias = 0.9 * mean + 0.1 * slope, 0.9 * mean_bias
        square, square_bias = 0.99 * square + 0.01 * slope**2, 0.99 * square_bias
        direction = mean / (1 - mean_bias) / (np.sqrt(square / (1 - square_bias)) + 1e-7)
        parameters -= rate * (1 - step / n_steps) * direction
    return parameters
