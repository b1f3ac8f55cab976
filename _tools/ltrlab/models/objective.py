"""A loss bound to its training data: all that a model sees of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from ltrlab.core.arrays import Floats, Seed
from ltrlab.core.checks import check_column
from ltrlab.core.slates import Slates
from ltrlab.losses.base import Bound, Derivatives, Loss


class Units(NamedTuple):
    """Two measures, taken at zero scores, that put all losses on one scale."""

    row_hessian: float  # a row's mean Hessian
    score: float  # the size of the scores sought: 1 for a logit, about a label for squared error


@dataclass(frozen=True)
class Objective:
    """A loss with its data, as a function of the training rows' scores."""

    loss: Loss
    labels: Floats
    slates: Slates
    weights: Floats

    @cached_property
    def bound(self) -> Bound:
        """The loss, holding whatever does not change from round to round."""
        return self.loss.bind(self.slates, self.labels, self.weights)

    def value(self, scores: Floats, rng: Seed) -> float:
        return float(self.bound.value(check_column("scores", scores), rng))

    def gradients(self, scores: Floats, rng: Seed) -> Derivatives:
        gradient, hessian = self.bound.gradients(check_column("scores", scores), rng)
        if not np.isfinite(gradient.sum() + hessian.sum()):
            raise ValueError(f"{type(self.loss).__name__} gave a derivative that is not finite")
        return gradient, hessian

    def units(self, rng: Seed) -> Units:
        gradient, hessian = self.gradients(np.zeros(len(self.labels)), rng)
        if hessian.mean() > 0:
            step = np.abs(gradient).mean() / hessian.mean() or 1
            # A power of two, and 1 for the Newton step of 2 that a logit starts with.
            return Units(float(np.float32(hessian.mean())), 2.0 ** np.ceil(np.log2(step / 2.5)))
        if gradient.any():
            raise ValueError("the loss's Hessian is not positive; if it has none, return ones")
        raise ValueError(
            "there is nothing to learn: no slate holds two different labels with any weight; "
            "check the labels, and that qid gives the rows of one slate the same id"
        )

    def best_shift(self, scores: Floats, noise: int) -> float:
        """The constant which, added to every score, leaves no push up or down on the whole."""

        def slope(shift: float) -> float:
            return self.gradients(scores + shift, noise)[0].sum()

        gradient, hessian = self.gradients(scores, noise)
        if abs(gradient.sum()) <= 1e-6 * np.abs(gradient).sum() or hessian.sum() <= 0:
            return 0.0
        # Newton's step falls short if a ranking term swells the Hessian, so it only opens a search.
        reach = -gradient.sum() / hessian.sum()
        for _ in range(20):
            if slope(reach) * gradient.sum() <= 0:
                return float(np.float32(brentq(slope, 0, reach, xtol=1e-9 * abs(reach))))
            reach *= 2
        return 0.0  # no finite best, as when every label is 0
