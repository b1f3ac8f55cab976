"""What a joint fit is told about each item, so that it does not take relevance for position."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import logit
from scipy.stats import variation

from ltrlab import textbook
from ltrlab.core.arrays import Floats, Ids, Ints, Seed
from ltrlab.core.checks import check_column
from ltrlab.core.features import feature_matrix
from ltrlab.core.slates import Slates
from ltrlab.experiments.clicks.examination import HEAVIEST
from ltrlab.experiments.clicks.impressions import Impressions
from ltrlab.experiments.clicks.joint_fit import Fit, fit_jointly, ramps
from ltrlab.losses.pointwise import SquaredError
from ltrlab.models.boosting import BoostedRanker
from ltrlab.models.linear import dot

# Where scores cannot be compared across pages, and where they can; set by benchmarks/click_logs.py.
UNSEEN_TILTS = (0.2, 0.1)
FEWEST_DISTINCT_ROWS = 2000
FEWEST_ITEMS = 100  # with fewer distinct rows, the features describe kinds of item


def fit_curve(
    clicks: ArrayLike, position: ArrayLike, qid: Ids | Slates, evidence: Sequence[ArrayLike]
) -> Floats:
    """θ from rank 1, by one fit of P(click) = θ(rank) × σ(a spline of each `evidence` column).

    Whatever the columns miss of an item's relevance is taken for position, and nothing here guards
    against that. It is for study; `estimate_examination` is the safe way.

    Example:
        >>> qid, position = np.divmod(np.arange(40_000), 2)
        >>> clicks = np.random.default_rng(0).random(40_000) < np.where(position == 0, 0.4, 0.2)
        >>> fit_curve(clicks, position, qid, evidence=[]).round(1).tolist()
        [1.0, 0.5]
    """
    log = Impressions.of(clicks, position, qid)
    columns = [check_column("evidence", column, len(log.rows))[log.rows] for column in evidence]
    return np.exp(fit_jointly(log, columns).log_curve.round(4))


def predict_clicks(features: ArrayLike, clicks: ArrayLike, random_state: Seed = 0) -> Floats:
    """Each row's clicks as predicted by trees that never saw its item.

    Rows with equal features are held out together: trees that knew an item would also know the
    position at which it is always shown. `random_state` is 0 unless told.

    Example:
        >>> x = np.linspace(0, 1, 2000)
        >>> predict_clicks(x[:, None], x > 0.5)[[0, -1]].round().clip(0).tolist()
        [0.0, 1.0]
    """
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
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "no split was made")  # useless features do no harm
            predicted[half] = trees.fit(matrix[~half], targets[~half], None).predict(matrix[half])
    return predicted


def fit_with_production(
    log: Impressions, production: Floats, features: Floats | None, rng: np.random.Generator
) -> tuple[Fit | None, str]:
    """The joint fit on production's score, or else why it cannot be trusted.

    Given its score, an item stands low when the rest of its page scores high. That tells of the
    item too if scores have an offset in each request, or if good items come together, so the
    page's own level and spread are offered to the fit as well. So is the score standardised within
    its page, which is all that is left to go on if each page has a scale of its own.
    """
    scores = _on_even_scale(log, production[log.rows])
    level, spread = log.request_mean(scores), log.request_spread(scores)
    standardised = ((scores - level) / np.maximum(spread, 1e-9 * scores.std())).round(4)
    standardised[log.slates.repeat(log.slates.sizes) <= 2] = 0  # it would only restate the rank
    evidence = [scores, *log.page_shape()]
    page = [scores - level, level, spread, standardised]
    # An item that always stands in one place on one page tells of it once, however often shown.
    centred = ((scores - level) / scores.std()).round(6)
    repeats = pd.factorize(log.ranks + 1j * centred)[0]
    shown = None if features is None else features[log.rows]
    if shown is not None and _fails_placebo(log, shown, evidence + page, repeats, rng):
        return None, "items with better features stand higher even at equal scores"
    fit = first = fit_jointly(log, evidence, page)
    theta = np.exp(first.log_curve.round(4))[log.ranks - 1]
    counted = textbook.ips_clicks(log.clicks, theta, HEAVIEST)
    if shown is not None:
        predicted = predict_clicks(shown, counted, rng)
        fit = fit_jointly(log, [*evidence, predicted], [*page, log.request_mean(predicted)])

    surprises = np.bincount(repeats, log.clicks - fit.chances)
    dispersion = max((surprises**2).sum() / fit.chances.sum(), 1)
    if dispersion > 3 and len(surprises) < FEWEST_DISTINCT_ROWS:
        return None, "it shows the same few pages again and again"
    errors = fit.errors * np.sqrt(dispersion)
    # The fit cannot see its own bias, so its errors get two more.
    tilted = _unseen_tilt(log, scores, counted) * np.log10(np.arange(1, log.depth + 1))
    # If the features moved the curve, then what they lack might move it on by half as much.
    moved = (fit.log_curve - first.log_curve) / 2
    return fit._replace(errors=np.column_stack([errors, tilted, moved])), ""


def _on_even_scale(log: Impressions, scores: Floats) -> Floats:
    """The scores, their logarithms or their logits: whichever leaves pages' spreads most alike."""
    scales = [scores]
    if scores.min() > 0:
        scales += [np.log(scores), logit(scores)] if scores.max() < 1 else [np.log(scores)]
    return min(scales, key=lambda scaled: variation(log.request_spread(scaled)))


def _fails_placebo(
    log: Impressions,
    features: Floats,
    evidence: list[Floats],
    repeats: Ints,
    rng: np.random.Generator,
) -> bool:
    """Whether, at equal `evidence`, items with better features still stand higher.

    Position cannot change an item's features, so a fall of theirs down the page is relevance that
    the fit would take for position.
    """
    predicted = predict_clicks(features, log.clicks, rng)
    merit, depth = (x - log.request_mean(x) for x in (predicted, np.log10(log.ranks)))
    splines = np.vstack([ramps(column) for column in evidence])
    unexplained = depth - np.linalg.lstsq(splines @ splines.T, splines @ depth)[0] @ splines
    whole, left = (merit @ x / (x @ x) for x in (depth, unexplained))
    luck = 3 * np.linalg.norm(np.bincount(repeats, merit * unexplained)) / np.sum(unexplained**2)
    matters = max(0.3 * abs(whole), 0.02 * predicted.mean())
    return bool(left * whole > 0 and abs(left) - luck > matters)


def _unseen_tilt(log: Impressions, scores: Floats, counted: Floats) -> float:
    """The bias to allow for in log θ at rank 10, given the debiased clicks."""

    def slope(column: Floats) -> float:
        centred = column - column.mean()
        return centred @ counted / (centred @ centred or 1)

    level = log.request_mean(scores)
    # Scores are comparable across pages if a point brings as many clicks between them as within.
    within = slope(scores - level)
    comparable = slope(level) / within if within > 0 else 0
    # The less that relevance falls down the page, the less of it can pass for position.
    fall = abs(slope(np.log10(log.ranks))) / (counted.mean() or 1)
    return float(np.interp(comparable, (0, 1), UNSEEN_TILTS) * np.clip(fall, 0.25, 1))
