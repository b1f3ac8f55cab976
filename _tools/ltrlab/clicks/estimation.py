"""Finding a log's examination curve from the best evidence that it holds."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from ltrlab.clicks.examination import Examination
from ltrlab.clicks.joint_fit import fit_jointly
from ltrlab.clicks.pages import FEWEST_CLICKS, Pages, check_shuffled
from ltrlab.core.arrays import Floats, Ids, Mask, Seed
from ltrlab.core.checks import check_column, refuse_rows
from ltrlab.core.features import feature_matrix
from ltrlab.core.slates import Slates, group

AMPLE_CLICKS = 100  # on shuffled requests
POSITION_BASED = "The curve assumes that the chance of a look depends on the position alone"
CUT = (
    "nearly all the pages with a click end at one, so the rows below the last click seem to have "
    "been dropped. Log every item shown, clicked or not."
)


def estimate_examination(
    clicks: ArrayLike,
    position: ArrayLike,
    qid: Ids | Slates,
    *,
    scores: Mapping[str, ArrayLike] | ArrayLike | None = None,
    features: ArrayLike | None = None,
    shuffled: ArrayLike | None = None,
    known: ArrayLike | None = None,
    random_state: Seed = 0,
) -> Examination:
    """Find how the chance of a look falls with the position.

    It takes a known curve first, then shuffled requests, then a joint fit with a score that
    reproduces the logged order. With none of them, or if the pages were cut at their last click,
    the result is not `decisive`. Nothing here can check the curve's `assumption`.

    Args:
        clicks: for each item shown, 0 if it was not clicked, or else 1 or a grade.
        position: where it was shown. Positions may start at 0 or 1, and have gaps.
        qid: its request's id.
        scores: production's score; or by name several scores, among which to look for it.
        features: the items' features, from which the joint fit also predicts clicks.
        shuffled: 1 on the rows of requests whose whole page was in a random order.
        known: the curve from the top, where it is known; divided by its largest value if over 1.
        random_state: seeds the click model, and the sample that a large log is fitted on.

    Example:
        >>> qid, position = np.divmod(np.arange(40_000), 2)
        >>> clicks = np.random.default_rng(0).random(40_000) < np.where(position == 0, 0.4, 0.2)
        >>> found = estimate_examination(clicks, position, qid, shuffled=np.ones(40_000))
        >>> found.source, found.curve.round(1).tolist()
        ('shuffled', [1.0, 0.5])
    """
    slates = group(qid, np.size(clicks))
    log = Pages.of(clicks, position, slates)
    named = scores if isinstance(scores, Mapping) else {"production": scores}
    columns = {n: check_column(n, s, slates.n_rows) for n, s in named.items() if s is not None}
    matrix = None if features is None else feature_matrix(features)
    if matrix is not None and len(matrix) != slates.n_rows:
        raise ValueError(f"features has {len(matrix):,} rows for {slates.n_rows:,} clicks")
    return find_curve(log, check_shuffled(shuffled, slates), columns, known, matrix, random_state)


def find_curve(
    log: Pages,
    shuffled: Mask,
    scores: Mapping[str, Floats],
    known: ArrayLike | None,
    features: Floats | None = None,
    random_state: Seed = 0,
) -> Examination:
    """`estimate_examination`, on checked columns."""
    randomised, ordered = log.take(shuffled), log.take(~shuffled)
    for name, column in scores.items() if shuffled.any() else ():
        randomised.check_random(name, column)
    production = next((name for name in scores if ordered.is_ordered_by(scores[name])), None)
    if ordered.clicks.sum() < FEWEST_CLICKS:
        production = None
    source, fit, curve = None, None, np.ones(log.depth)
    if log.is_cut_at_clicks():
        words = f"No curve was found: {CUT}"
    elif known is not None:
        source, curve = "known", _check_curve(known, log.depth)
        words = f"{POSITION_BASED}, and is as you gave it."
    elif randomised.clicks.sum() >= (FEWEST_CLICKS if production is None else AMPLE_CLICKS):
        source, fit = "shuffled", fit_jointly(randomised, same_length=True)
        words = f"{POSITION_BASED}, and that the {shuffled.sum():,} shuffled requests are typical."
    elif production is not None:
        from ltrlab.clicks.covariates import fit_with_production

        rng = np.random.default_rng(random_state)
        source, fit = "joint", fit_with_production(log, scores[production], features, rng)
        words = (
            f"{POSITION_BASED}, and that the score {production!r} holds all that the logging "
            "ranker knew of an item's relevance."
        )
    else:
        words = (
            f"No curve was found: that takes {FEWEST_CLICKS} clicks on shuffled requests, or on "
            "pages whose order the baseline's scores reproduce."
        )
    # Rounded, since trees amplify a weight's last bit, which differs between processors.
    curve = curve if fit is None else np.exp(fit.log_curve.round(4))
    errors = np.zeros((len(curve), 0)) if fit is None else fit.errors
    return Examination(curve, source, words, errors, log.click_rates(), log.top)


def _check_curve(known: ArrayLike, depth: int) -> Floats:
    curve = check_column("examination", known)
    advice = "give the chance of a look at each position, above 0; drop those that nobody sees"
    refuse_rows("examination", curve, curve < 1e-9, advice)
    if len(curve) < depth:
        raise ValueError(
            f"examination covers {len(curve):,} positions, but the log has {depth:,}; give one "
            "value for every position from the top"
        )
    return curve / max(curve.max(), 1)
