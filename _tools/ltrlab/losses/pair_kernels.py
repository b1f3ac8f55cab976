"""The loops over pairs. Every pair loss is Σ weight × −log σ(Δ); only the weights differ."""

from typing import NamedTuple

import numpy as np
from numba import njit, prange

from ltrlab.core.arrays import Floats, Ints

FAINT = 1e-100  # odds below this are too near underflow to divide by

Work = tuple[Floats, ...]  # five columns as long as `Ranked`, so that no slate has to allocate


class Pairs(NamedTuple):
    """Row `better[p]` should score above row `worse[p]`, and that matters by `weight[p]`."""

    better: Ints
    worse: Ints
    weight: Floats

    @staticmethod
    def empty(count: int) -> "Pairs":
        return Pairs(np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count))


class Stakes(NamedTuple):
    """What rides on each pair of a ranked slate, stored in one number an item.

    For places i above j it is |gain[i] − gain[j]| × scale[i] × |upper[i] − lower[j]|.
    """

    gain: Floats
    scale: Floats
    upper: Floats
    lower: Floats


class Ranked(NamedTuple):
    """Slates, each sorted best first: every place's score, its row weight and its `Stakes`."""

    score: Floats
    weight: Floats
    gain: Floats
    scale: Floats
    upper: Floats
    lower: Floats


class Item(NamedTuple):
    """One place of a `Ranked`."""

    score: float
    weight: float
    gain: float
    scale: float
    upper: float
    lower: float


class Rules(NamedTuple):
    """Which pairs count, and how they are rescaled."""

    shape: float  # RankNet's a
    truncation: int  # a pair's upper item must be among this many top places
    unit_stakes: bool  # every pair of unequal labels weighs 1
    divide_by_gap: bool


@njit(cache=True, error_model="numpy")
def pair_derivatives(weight: float, odds_better: float, odds_worse: float) -> tuple[float, float]:
    """The pull of one pair, weight × σ(−Δ), and its curvature, weight × σ(−Δ) σ(Δ).

    An item's odds are e^s, so σ(−Δ) is the worse item's share of the two odds.
    """
    per_odds = 1 / (odds_better + odds_worse)
    pull = weight * odds_worse * per_odds
    return pull, pull * odds_better * per_odds


@njit(cache=True, error_model="numpy")
def pair_weight(high: Item, low: Item, rules: Rules) -> float:
    """The weight of two items, the first ranked above the second; 0 if their gains are equal."""
    stake = abs((high.gain - low.gain) * high.scale * (high.upper - low.lower))
    if rules.unit_stakes:
        stake = 1.0 if high.gain != low.gain else 0.0
    if rules.divide_by_gap:
        stake /= 0.01 + (high.score - low.score)
    return stake * (high.weight if high.gain > low.gain else low.weight)


@njit(cache=True, error_model="numpy", forceinline=True)
def slate_lambdas(ranked: Ranked, rules: Rules, start: int, stop: int, work: Work) -> float:
    """Add up the gradient and the Hessian of one slate sorted best first; return its total pull."""
    gradient, hessian, odds, lambdas, curves = work
    for i in below(start - 1, stop):
        gradient[i], hessian[i], odds[i] = 0.0, 0.0, 0.0
    total_pull = 0.0
    for i in range(start, min(stop - 1, start + rules.truncation)):
        if odds[i] < FAINT:
            fill_odds(odds, ranked.score, i, stop, rules.shape)
        high, odds_i = item_at(ranked, i), odds[i]
        for j in below(i, stop):
            low, odds_j = item_at(ranked, j), odds[j]
            better, worse = (odds_i, odds_j) if high.gain > low.gain else (odds_j, odds_i)
            slope = -rules.shape if high.gain > low.gain else rules.shape
            pull, curve = pair_derivatives(pair_weight(high, low, rules), better, worse)
            lambdas[j], curves[j] = slope * pull, slope * slope * curve
        # A loop of its own, as a running sum would stop the one above from vectorising.
        lambda_i, curve_i = 0.0, 0.0
        for j in below(i, stop):
            lambda_ij, curve = lambdas[j], curves[j]
            lambda_i, curve_i = lambda_i + lambda_ij, curve_i + curve
            gradient[j], hessian[j] = gradient[j] - lambda_ij, hessian[j] + curve
            total_pull += abs(lambda_ij)
        gradient[i], hessian[i] = gradient[i] + lambda_i, hessian[i] + curve_i
    return total_pull


@njit(cache=True)
def item_at(ranked: Ranked, i: int) -> Item:
    score, weight, gain, scale, upper, lower = ranked
    return Item(score[i], weight[i], gain[i], scale[i], upper[i], lower[i])


@njit(cache=True)
def fill_odds(odds: Floats, scores: Floats, top: int, stop: int, shape: float) -> None:
    """e^s from place `top` down, over e^s at `top`: one exponential an item, not one a pair."""
    odds[top] = 1.0
    for j in below(top, stop):
        odds[j] = np.exp(shape * (scores[j] - scores[top]))


@njit(cache=True, inline="always")
def below(i: int, stop: int) -> range:
    """The places after i. Unsigned, so that Numba need not test for negative indices."""
    return range(np.uint64(i + 1), np.uint64(stop))


@njit(cache=True)
def _part(ranked: Ranked, start: int, stop: int) -> Ranked:
    score, weight, gain, scale, upper, lower = ranked
    at = slice(start, stop)
    return Ranked(score[at], weight[at], gain[at], scale[at], upper[at], lower[at])


@njit(cache=True)
def _slate_rules(rules: Rules, scores: Floats, start: int, stop: int) -> Rules:
    """As in LightGBM, a slate whose scores are all equal has no gaps to divide by."""
    divide = rules.divide_by_gap & (scores[start] != scores[stop - 1])
    return Rules(rules.shape, rules.truncation, rules.unit_stakes, divide)


@njit(cache=True, parallel=True, error_model="numpy")
def fill_lambdas(
    starts: Ints,
    order: Ints,
    ranked: Ranked,
    rules: Rules,
    damp: bool,
    work: Work,
    gradient: Floats,
    hessian: Floats,
    factors: Floats,
) -> None:
    """Fill in each row's gradient and Hessian, and each slate's factor on them.

    With `damp` the factor is log₂(1 + S) / S, where S adds up the pulls on the slate's items.
    """
    for slate in prange(len(factors)):
        start, stop = starts[slate], starts[slate + 1]
        own_rules = _slate_rules(rules, ranked.score, start, stop)
        pull = slate_lambdas(ranked, own_rules, start, stop, work)
        factor = np.log1p(2 * pull) / np.log(2.0) / (2 * pull) if damp and pull > 1e-300 else 1.0
        for place in below(start - 1, stop):
            row = np.uint64(order[place])
            gradient[row], hessian[row] = factor * work[0][place], factor * work[1][place]
        factors[slate] = factor


@njit(cache=True, error_model="numpy")
def every_pair_loss(starts: Ints, ranked: Ranked, rules: Rules) -> float:
    """Σ weight × −log σ(Δ). While the weight stays the same, pairs share one logarithm.

    For places i above j, −log σ(Δ) is log(1 + oddsⱼ / oddsᵢ), plus |Δ| if j is the better.
    """
    total = 0.0
    for slate in range(len(starts) - 1):
        start, stop = starts[slate], starts[slate + 1]
        own, own_rules = _part(ranked, start, stop), _slate_rules(rules, ranked.score, start, stop)
        size = len(own.score)
        odds, weights = np.zeros(size), np.zeros(size)
        for i in range(min(size, rules.truncation)):
            if odds[i] < FAINT:
                fill_odds(odds, own.score, i, size, rules.shape)
            high, per_odds = item_at(own, i), 1 / odds[i]
            for j in below(i, size):
                weights[j] = pair_weight(high, item_at(own, j), own_rules)
            logs, gaps, shared, growth = 0.0, 0.0, 0.0, 0.0  # growth is the product, less 1
            for j in below(i, size):
                low, weight = item_at(own, j), weights[j]
                if weight * (weight - shared) != 0 or growth > 1e300:
                    logs, shared, growth = logs + shared * np.log1p(growth), weight, 0.0
                ratio = odds[j] * per_odds * (weight > 0)
                growth = growth * (1 + ratio) + ratio
                gaps += weight * (high.score - low.score) * (low.gain > high.gain)
            total += logs + shared * np.log1p(growth) + rules.shape * gaps
    return total


@njit(cache=True, error_model="numpy")
def list_pairs_under(
    place: int, slates: Ints, starts: Ints, order: Ints, ranked: Ranked, rules: Rules, out: Pairs
) -> int:
    """List the weighted pairs between one place and all below it in some slates; count them."""
    better, worse, weight = out
    count = 0
    for slate in slates:
        start, stop = starts[slate], starts[slate + 1]
        own, own_rules = _part(ranked, start, stop), _slate_rules(rules, ranked.score, start, stop)
        rows, high = order[start:], item_at(own, place)
        for j in below(place, len(own.score)):
            low, row_i, row_j = item_at(own, j), rows[place], rows[j]
            better[count], worse[count] = (row_i, row_j) if high.gain > low.gain else (row_j, row_i)
            weight[count] = pair_weight(high, low, own_rules)
            count += weight[count] > 0
    return count


@njit(cache=True, parallel=True, error_model="numpy")
def add_listed_pairs(
    starts: Ints, scores: Floats, odds: Floats, pairs: Pairs, gradient: Floats, hessian: Floats
) -> None:
    """Add the derivatives of listed pairs; those of a slate lie between its two `starts`."""
    better, worse, weight = pairs
    for slate in prange(len(starts) - 1):
        for p in below(starts[slate] - 1, starts[slate + 1]):
            i, j = np.uint64(better[p]), np.uint64(worse[p])
            odds_i, odds_j = odds[i], odds[j]
            if odds_i < FAINT:
                odds_i, odds_j = 1.0, np.exp(min(scores[j] - scores[i], 400.0))
            pull, curve = pair_derivatives(weight[p], odds_i, odds_j)
            gradient[i], hessian[i] = gradient[i] - pull, hessian[i] + curve
            gradient[j], hessian[j] = gradient[j] + pull, hessian[j] + curve
