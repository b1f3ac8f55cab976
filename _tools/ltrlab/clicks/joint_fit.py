"""Fitting P(click) = θ(rank) × σ(splines of what is known about the item) by Fisher scoring."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit as sigmoid
from scipy.special import log_expit as log_sigmoid
from scipy.special import logit

from ltrlab.clicks.pages import Pages
from ltrlab.core.arrays import Floats, Ints

QUANTILES = (0.001, 0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98, 0.999)  # where a spline may bend
FREE_RANKS = 12  # beyond these, ranks share their evidence with their neighbours
FREE = 2.0  # a prior's standard deviation that leaves a coefficient to the clicks
PRIOR_SDS = FREE / 2.0 ** np.arange(10)
NEGLIGIBLE = 0.02  # of those
ROUGH = 0.1  # the least wander of log θ that the errors allow for


class Fit(NamedTuple):
    """A fitted curve.

    Attributes:
        log_curve: log θ from the top.
        errors: columns of the same length, each an independent standard error of `log_curve`.
        chances: each row's fitted chance of a click.
    """

    log_curve: Floats
    errors: Floats
    chances: Floats


def fit_jointly(
    log: Pages,
    covariates: Sequence[Floats] = (),
    optional: Sequence[Floats] = (),
    *,
    same_length: bool = False,
) -> Fit:
    """Fit the curve and the attractiveness at once.

    The curve is a power law, a geometric fall and a random walk, so that a position with few clicks
    borrows from its neighbours and a well-seen one speaks for itself. The last two get only as much
    freedom as the clicks call for, and an `optional` column counts only if they call for it. The
    errors do not rely on those choices. `same_length` compares positions among pages of one length
    and depth, since only some kinds of request reach the low ones.
    """
    if same_length:
        lengths, depths = log.slates.repeat(log.slates.sizes), log.page_mean(np.log(log.positions))
        covariates = [*covariates, np.log(lengths), depths.round(9)]
    clicks, curve_terms = log.clicks, _curve_terms(log.positions, log.depth)
    row_terms = [np.ones((1, len(clicks))), *map(ramps, [*covariates, *optional])]
    model = _ClickModel(clicks, log.positions - 1, np.hstack(curve_terms), np.vstack(row_terms))
    widths = [term.shape[1] for term in curve_terms] + [len(term) for term in row_terms]
    n = model.by_rank.shape[1]
    del row_terms

    def precision(sds: Floats) -> Floats:
        return np.repeat(sds**-2, widths)

    geometric, walk, intercept = 1, 2, 3
    free = np.full(len(widths), FREE)
    free[[walk, intercept]] = 1, 10
    start = np.zeros(sum(widths))
    start[n] = logit((clicks.sum() + 1) / (len(clicks) + 2))
    estimate = model.map_estimate(start, precision(free))
    gradient, information = model.derivatives(estimate)
    anchor = gradient + information @ estimate

    def marginal_likelihood(sds: Floats) -> float:
        """Its logarithm, by Laplace's approximation, doubled, up to a constant."""
        total = information + np.diag(precision(sds))
        fit = anchor @ np.linalg.solve(total, anchor)
        return round(fit + np.log(precision(sds)).sum() - np.linalg.slogdet(total)[1], 4)

    chosen, terms = free, np.arange(len(widths))
    offered = terms[len(terms) - len(optional) :]
    for term in 2 * [geometric, walk, *offered]:
        choices = (np.where(terms == term, sd, chosen) for sd in PRIOR_SDS)
        chosen = max(choices, key=marginal_likelihood)
    # Whatever a shrunken spline fails to explain goes to the curve, so one that counts is set free.
    chosen[offered[chosen[offered] > NEGLIGIBLE]] = FREE
    estimate = model.map_estimate(estimate, precision(chosen))
    free[walk] = max(chosen[walk], ROUGH)
    covariance = np.linalg.inv(information + np.diag(precision(free)))[:n, :n]
    errors = model.by_rank @ np.linalg.cholesky(covariance)
    return Fit(model.by_rank @ estimate[:n], errors, np.exp(model.log_chances(estimate)))


class _ClickModel(NamedTuple):
    """Clicks are taken as Poisson counts: the same means, and no trouble where θσ passes 1."""

    clicks: Floats
    slots: Ints
    by_rank: Floats
    by_row: Floats

    def log_chances(self, coefficients: Floats) -> Floats:
        curve, attraction = np.split(coefficients, [self.by_rank.shape[1]])
        return (self.by_rank @ curve)[self.slots] + log_sigmoid(attraction @ self.by_row)

    def derivatives(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """The log-likelihood's gradient, and the Fisher information."""
        by_rank, by_row = self.by_rank, self.by_row
        chances = np.exp(self.log_chances(coefficients))
        slope = sigmoid(-coefficients[by_rank.shape[1] :] @ by_row)  # of log σ
        residual = self.clicks - chances

        def rank_sums(values: Floats) -> np.ndarray:
            return np.bincount(self.slots, values, len(by_rank))

        gradient = np.r_[rank_sums(residual) @ by_rank, by_row @ (slope * residual)]
        root = np.sqrt(chances)
        scaled = by_row * (slope * root)
        across = np.array([rank_sums(row * root) for row in scaled]) @ by_rank
        within = by_rank.T * rank_sums(chances) @ by_rank
        return gradient, np.block([[within, across.T], [across, scaled @ scaled.T]])

    def map_estimate(self, coefficients: Floats, precision: Floats) -> Floats:
        """The most probable coefficients under a Gaussian prior."""

        def log_posterior(at: Floats) -> float:
            logs = self.log_chances(at)
            return self.clicks @ logs - np.exp(logs).sum() - precision @ at**2 / 2

        height = log_posterior(coefficients)
        for _ in range(50):
            gradient, information = self.derivatives(coefficients)
            gradient -= precision * coefficients
            step = np.linalg.solve(information + np.diag(precision), gradient)
            if step @ gradient < 0.01:  # within a tenth of a standard error
                break
            step /= max(1, np.abs(step).max())
            while (reached := log_posterior(coefficients + step)) < height:
                step /= 2
            coefficients, height = coefficients + step, reached
        return coefficients


def _curve_terms(ranks: Ints, last: int) -> list[Floats]:
    """One row a rank from 1: a power law, a geometric fall, and a random walk's steps."""
    seen = np.flatnonzero(np.bincount(ranks))
    first = seen[0]
    every = np.arange(1, last + 1).clip(first)[:, None]
    knots = seen[:FREE_RANKS]
    knots = np.log(np.unique(np.r_[knots, np.geomspace(knots[-1], last, FREE_RANKS).round()]))
    widths = np.diff(knots)
    steps = (np.log(every) - knots[:-1]).clip(0, widths) / np.sqrt(widths)
    return [np.log(every / first), (every - first) / last, steps]


def ramps(column: Floats) -> Floats:
    """A linear spline's basis, centred: each row rises by 1 from one knot to the next."""
    knots = np.unique(np.quantile(column, QUANTILES, method="lower"))[:, None]
    rises = ((column - knots[:-1]) / np.diff(knots, axis=0)).clip(0, 1)
    return rises - rises.mean(axis=1, keepdims=True)
