"""What a joint fit is told about each item, so that it does not take relevance for position."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import logit

from ltrlab import textbook
from ltrlab.clicks.examination import HEAVIEST
from ltrlab.clicks.joint_fit import Fit, fit_jointly
from ltrlab.clicks.pages import Pages
from ltrlab.core.arrays import Floats, Ids, Seed
from ltrlab.core.checks import check_column
from ltrlab.core.features import feature_matrix
from ltrlab.core.slates import Slates

# The bias allowed for at position 10, if scores cannot be compared across pages and if they can.
BIAS_ALLOWANCES = (0.2, 0.1)
FEWEST_ITEMS = 100  # with fewer distinct rows, the features describe kinds of item
MOST_ROWS = 500_000  # in a fit, which holds some sixty numbers for each


def fit_curve(
    clicks: ArrayLike, position: ArrayLike, qid: Ids | Slates, evidence: Sequence[ArrayLike]
) -> Floats:
    """θ from the top, by one fit of P(click) = θ × σ(a spline of each `evidence` column).

    Whatever the columns miss of an item's relevance is taken for position, and nothing here guards
    against that. It is for study; `estimate_examination` also gives the curve's error.

    Example:
        >>> qid, position = np.divmod(np.arange(40_000), 2)
        >>> clicks = np.random.default_rng(0).random(40_000) < np.where(position == 0, 0.4, 0.2)
        >>> fit_curve(clicks, position, qid, evidence=[]).round(1).tolist()
        [1.0, 0.5]
    """
    log = Pages.of(clicks, position, qid)
    columns = [check_column("evidence", column, len(log.rows))[log.rows] for column in evidence]
    return np.exp(fit_jointly(log, columns).log_curve.round(4))


def predict_clicks(features: ArrayLike, clicks: ArrayLike, random_state: Seed = 0) -> Floats:
    """Each row's clicks as predicted by trees that never saw its item.

    Rows with equal features are held out together: trees that knew an item would also know the
    position at which it is always shown.

    Example:
        >>> x = np.linspace(0, 1, 2000)
        >>> predict_clicks(x[:, None], x > 0.5)[[0, -1]].round().clip(0).tolist()
        [0.0, 1.0]
    """
    from ltrlab.losses.pointwise import SquaredError
    from ltrlab.models.boosting import BoostedRanker, NoSplitWarning
    from ltrlab.models.linear import dot

    matrix, rng = feature_matrix(features), np.random.default_rng(random_state)
    targets = check_column("clicks", clicks, len(matrix), signed=False)
    if len(matrix) < 2:
        raise ValueError("features has one row, so none can be held out; give more")
    fingerprints = dot(np.nan_to_num(matrix), rng.normal(size=matrix.shape[1:]))
    items = np.unique(fingerprints, return_inverse=True)[1]
    if items.max() < FEWEST_ITEMS:
        items = rng.permutation(len(items))
    predicted = np.zeros(len(matrix))
    for half in (items % 2 == 0, items % 2 == 1):
        trees = BoostedRanker(SquaredError(), n_trees=30, learning_rate=0.2, random_state=rng)
        with warnings.catch_warnings(action="ignore", category=NoSplitWarning):
            predicted[half] = trees.fit(matrix[~half], targets[~half], None).predict(matrix[half])
    return predicted


def fit_with_production(
    log: Pages, production: Floats, features: Floats | None, rng: np.random.Generator
) -> Fit:
    """The joint fit on production's score.

    Given its score, an item stands low when the rest of its page scores high. That tells of the
    item too if scores have an offset in each request, or if good items come together, so the
    page's own level and spread are offered to the fit as well. So is the score standardised within
    its page, which is all that is left to go on if each page has a scale of its own.
    """
    log = log.take(rng.permutation(len(log.slates)) < len(log.slates) * MOST_ROWS / len(log.rows))
    scores = _on_even_scale(log, production[log.rows])
    level, spread = log.page_mean(scores), log.page_spread(scores)
    standardised = ((scores - level) / np.maximum(spread, 1e-9 * scores.std())).round(4)
    standardised[log.slates.repeat(log.slates.sizes) <= 2] = 0  # it would restate the position
    page = [scores - level, level, spread, standardised]
    fit = first = fit_jointly(log, [scores], page, same_length=True)
    theta = np.exp(first.log_curve.round(4))[log.positions - 1]
    counted = textbook.ips_clicks(log.clicks, theta, HEAVIEST)
    if features is not None:
        rates = predict_clicks(features[log.rows], counted, rng)
        fit = fit_jointly(log, [scores, rates], [*page, log.page_mean(rates)], same_length=True)

    # An item that always stands in one place on one page tells of it once, however often shown.
    repeats = pd.factorize(log.positions + 1j * ((scores - level) / scores.std()).round(6))[0]
    residuals = np.bincount(repeats, log.clicks - fit.chances)
    errors = fit.errors * np.sqrt(max((residuals**2).sum() / fit.chances.sum(), 1))
    # The fit cannot see its own bias, so its errors get two more.
    tilted = _bias_allowance(log, scores, counted) * np.log10(np.arange(1, log.depth + 1))
    # If the features moved the curve, then what they lack might move it on by half as much.
    moved = (fit.log_curve - first.log_curve) / 2
    return fit._replace(errors=np.column_stack([errors, tilted, moved]))


def _on_even_scale(log: Pages, scores: Floats) -> Floats:
    """The scores, their logarithms or their logits: whichever leaves pages' spreads most alike."""
    scales = [scores]
    if scores.min() > 0:
        scales += [np.log(scores), logit(scores)] if scores.max() < 1 else [np.log(scores)]
    return scales[np.argmin([s.std() / s.mean() for s in map(log.page_spread, scales)])]


def _bias_allowance(log: Pages, scores: Floats, counted: Floats) -> float:
    """The bias to allow for in log θ at position 10, given the debiased clicks."""

    def slope(column: Floats) -> float:
        centred = column - column.mean()
        return centred @ counted / (centred @ centred or 1)

    level = log.page_mean(scores)
    # Scores are comparable across pages if a point brings as many clicks between them as within.
    within = slope(scores - level)
    comparable = slope(level) / within if within > 0 else 0
    # The less that relevance falls down the page, the less of it can pass for position.
    fall = abs(slope(np.log10(log.positions))) / (counted.mean() or 1)
    return float(np.interp(comparable, (0, 1), BIAS_ALLOWANCES) * np.clip(fall, 0.25, 1))
