"""A loss bound to its rows, so that only the scores change from call to call."""

from collections.abc import Callable, Iterator
from functools import partial
from inspect import Parameter, signature
from typing import Any, NamedTuple

import numpy as np

from ltrlab.core.arrays import Floats, Ints, Seed
from ltrlab.core.slates import Slates

Derivatives = tuple[Floats, Floats]


class LabelledSlates(NamedTuple):
    """Checked labels and row weights, laid out slate by slate."""

    slates: Slates
    labels: Floats
    weights: Floats

    def slate_weights(self) -> Floats:
        """For a loss that has no term for each row: a slate's mean row weight, by label."""
        slates, labels, weights = self
        counts = np.where(slates.repeat(slates.sum(labels) > 0), labels, 1)
        return slates.sum(counts * weights) / slates.sum(counts)


class Bound:
    """A loss as a function of the scores. This one asks the loss about each slate in turn."""

    def __init__(self, loss: Any, rows: LabelledSlates) -> None:
        self.loss, self.rows = loss, rows

    def value(self, scores: Floats, rng: Seed) -> float:
        return float(sum(value for _, value in self._ask(self.loss.slate_value, scores, rng)))

    def gradients(self, scores: Floats, rng: Seed) -> Derivatives:
        gradient, hessian = np.empty_like(scores), np.empty_like(scores)
        for at, derivatives in self._ask(self.loss.slate_gradients, scores, rng):
            if not isinstance(derivatives, tuple | list) or len(derivatives) != 2:
                raise ValueError("slate_gradients must return two arrays: (gradient, hessian)")
            gradient[at], hessian[at] = derivatives
        return gradient, hessian

    def pair_hessians(self, scores: Floats, rng: Seed) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Batches of (better row, worse row, the pair's Hessian), if the loss `lists_pairs`."""
        raise NotImplementedError

    def _ask(
        self, method: Callable[..., Any], scores: Floats, rng: Seed
    ) -> Iterator[tuple[slice, Any]]:
        """Each slate's slice, and the method's answer on copies that it is free to overwrite."""
        slates, labels, weights = self.rows
        call, weighted = seeded(method, rng), takes(method, "weights")
        if not weighted and (weights != 1).any():
            raise ValueError(
                f"{type(self.loss).__name__} does not say what row weights mean; give "
                f"{method.__name__} a keyword `weights`, which will receive them. A click log "
                "needs weights to correct for position, unless the loss sets `pointwise = True`"
            )
        for at in slates:
            own = {"weights": weights[at].copy()} if weighted else {}
            yield at, call(labels[at].copy(), scores[at].copy(), **own)


class BoundSum(Bound):
    """Each term is bound apart, so that a term of one's own does not slow the others."""

    def __init__(self, terms: list[tuple[float, Bound]]) -> None:
        self.terms = terms

    def value(self, scores: Floats, rng: Seed) -> float:
        rng = np.random.default_rng(rng)
        return sum(factor * term.value(scores, rng) for factor, term in self.terms)

    def gradients(self, scores: Floats, rng: Seed) -> Derivatives:
        rng = np.random.default_rng(rng)
        gradient, hessian = np.zeros_like(scores), np.zeros_like(scores)
        for factor, term in self.terms:
            first, second = term.gradients(scores, rng)
            gradient += factor * first
            hessian += factor * second
        return gradient, hessian


def seeded(method: Callable[..., Any], rng: Seed) -> Callable[..., Any]:
    """The method, drawing any noise from `rng` if it takes that keyword."""
    return partial(method, rng=np.random.default_rng(rng)) if takes(method, "rng") else method


def takes(method: Callable[..., Any], keyword: str) -> bool:
    """Whether a method accepts a keyword, by name or through `**`."""
    parameters = signature(method).parameters
    return keyword in parameters or any(
        parameter.kind is Parameter.VAR_KEYWORD for parameter in parameters.values()
    )
