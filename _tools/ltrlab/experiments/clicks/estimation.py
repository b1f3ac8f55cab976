"""Finding a log's examination curve from the best evidence that it holds."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import pdtr as poisson_cdf

from ltrlab.core.arrays import Floats, Ids, Seed
from ltrlab.core.checks import check_column, refuse_rows
from ltrlab.core.features import feature_matrix
from ltrlab.core.slates import Slates
from ltrlab.experiments.clicks.evidence import fit_with_production
from ltrlab.experiments.clicks.examination import Examination
from ltrlab.experiments.clicks.impressions import Impressions
from ltrlab.experiments.clicks.joint_fit import Fit, fit_jointly

FEWEST_CLICKS, AMPLE_CLICKS = 20, 100
CASCADE = 0.6  # of the clicks expected below another; with fewer, users are taken to leave
CUT = 0.9  # of the clicked pages; if more end at a click, the rows below are taken to be missing
HIGHEST = 2  # an estimated θ, as a multiple of the top rank's

POSITION_BASED = "This assumes that the chance of a look depends on the position alone"
WHAT_TO_LOG = (
    "Show a small share of requests in a random order and flag them, or log the raw production "
    "score that ordered each page, or give a known examination curve."
)


class Finding(NamedTuple):
    source: str | None
    log_curve: Floats
    errors: Floats
    words: str
    decisive: bool = True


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
    """Find how the chance of a look falls with the rank, and whether the log can judge rankers.

    It takes a known curve first, then shuffled requests, then a joint fit with a score that
    reproduces the logged order. The result is not `decisive` with none of them, if pages were cut
    at their last click, if the estimated curve climbs far above the top rank, or if users follow a
    cascade. Each of the keywords' columns is None unless told.

    Args:
        clicks: 1 or 0 for each item shown.
        position: where it was shown. Positions may start at 0 or 1, and have gaps.
        qid: its request's id.
        scores: production's score; or by name several scores, among which to look for it.
        features: the items' features, which make the joint fit safer.
        shuffled: 1 on the rows of requests whose whole page was in a random order.
        known: the curve from rank 1, where it is known; divided by its largest value if over 1.
        random_state: seeds the click model, and the sample that a large log is fitted on; 0 unless
            told.

    Example:
        >>> qid, position = np.divmod(np.arange(40_000), 2)
        >>> clicks = np.random.default_rng(0).random(40_000) < np.where(position == 0, 0.4, 0.2)
        >>> found = estimate_examination(clicks, position, qid, shuffled=np.ones(40_000))
        >>> found.source, found.curve.round(1).tolist()
        ('shuffled', [1.0, 0.5])
    """
    log = Impressions.of(clicks, position, qid)
    columns, flags = _check_scores(scores, len(log.rows)), _check_shuffled(shuffled, log)
    clues = _check_features(features, log)
    given = None if known is None else _check_curve(known, log)
    rng = np.random.default_rng(random_state)
    sample, in_random_order, by_production = log.sample(rng), log.where(flags), log.where(~flags)

    doubt = _doubt_shuffling(in_random_order, columns)
    randomised = joint = None
    if not doubt and in_random_order.clicks.sum() >= FEWEST_CLICKS:
        randomised = fit_jointly(in_random_order, in_random_order.page_shape())
    name, lacking = _find_production(by_production, columns)
    if given is None and name is not None:
        others = [column for column in columns.values() if not by_production.is_ordered_by(column)]
        if clues is None and others:
            clues = np.column_stack(others)
        joint, lacking = fit_with_production(sample, columns[name], clues, rng)

    if given is not None:
        finding = _take_known(given, randomised)
    elif randomised and (joint is None or in_random_order.clicks.sum() >= AMPLE_CLICKS):
        finding = _take_shuffled(randomised, joint, flags.sum())
    elif joint:
        words = (
            f"{POSITION_BASED}, and that the score {name!r} holds all that the logging ranker "
            "knew of an item's relevance. Only shuffled requests would guarantee the curve."
        )
        finding = Finding("joint", joint.log_curve, joint.errors, words)
    else:
        words = (
            f"No win is claimed: this log cannot separate position from relevance, since {lacking}."
            f" Uncorrected clicks favour the logged order. {WHAT_TO_LOG}"
        )
        finding = Finding(None, np.zeros(log.depth), np.zeros((log.depth, 0)), words, False)
    objection = _cut_objection(log)
    if finding.decisive and not objection:
        objection = _rise_objection(finding) or _cascade_objection(sample, joint)
    if objection:
        finding = finding._replace(words=objection, decisive=False)

    # Rounded, since trees amplify a weight's last bit, which differs between processors.
    curve = np.exp(finding.log_curve.round(4)) if given is None else given
    words = f"{doubt} {finding.words}".strip()
    return Examination(curve, finding.source, finding.decisive, words, finding.errors, log.top)


def _take_known(curve: Floats, randomised: Fit | None) -> Finding:
    words = f"{POSITION_BASED}, and follows the given examination curve."
    finding = Finding("known", np.log(curve), np.zeros((len(curve), 0)), words)
    if randomised is None or _agrees(randomised, np.log(curve / curve[0])):
        return finding
    words = (
        "No win is claimed: the clicks on the shuffled requests contradict the given examination "
        "curve. Leave the curve out, and it is estimated from them."
    )
    return finding._replace(words=words, decisive=False)


def _take_shuffled(randomised: Fit, joint: Fit | None, n_shuffled: int) -> Finding:
    words = f"{POSITION_BASED}, and that the {n_shuffled:,} shuffled requests are typical."
    if joint is None or not _agrees(randomised, joint.log_curve, sds=2, slack=0):
        return Finding("shuffled", randomised.log_curve, randomised.errors, words)
    # The fit to all requests is sharper. Its distance counts as one more error, so that the
    # intervals still rest on the shuffling alone.
    errors = np.column_stack([randomised.errors, joint.log_curve - randomised.log_curve])
    return Finding("shuffled", joint.log_curve, errors, words)


def _agrees(fit: Fit, log_curve: Floats, sds: float = 4, slack: float = 0.1) -> bool:
    allowed = sds * np.linalg.norm(fit.errors, axis=1) + slack
    return bool((np.abs(log_curve[: len(allowed)] - fit.log_curve) <= allowed).all())


def _find_production(log: Impressions, columns: dict[str, Floats]) -> tuple[str | None, str]:
    """The score that a joint fit can rest on, or else what the log lacks."""
    if log.clicks.sum() < FEWEST_CLICKS:
        return None, "it has too few clicks"
    lacking = "no score reproduces the logged order"
    for name in sorted(columns, key=lambda name: np.sum(log.falls(columns[name]) <= 0)):
        if not log.is_ordered_by(columns[name]):
            continue
        if log.restates_rank(columns[name]):
            lacking = f"the score {name!r} says no more than the position does"
        elif log.is_rescaled(columns[name]):
            lacking = f"the score {name!r} has been rescaled on each page"
        else:
            return name, ""
    return None, lacking


def _doubt_shuffling(log: Impressions, columns: dict[str, Floats]) -> str:
    """Why the flagged requests cannot be taken as shuffled, if they cannot."""
    for name, scores in columns.items():
        if log.leans_on(scores) and not log.restates_rank(scores):
            return f"The shuffled flag is not used, since those requests' order follows {name!r}."
    return ""


def _cut_objection(log: Impressions) -> str:
    """Why the pages cannot be taken as whole, if they cannot."""
    clicked = (log.slates.sum(log.clicks) > 0) & (log.slates.sizes > 1)
    endings = log.clicks[log.slates.starts[1:] - 1][clicked]
    if len(endings) < FEWEST_CLICKS or endings.mean() <= CUT:
        return ""
    return (
        f"No win is claimed: {endings.mean():.0%} of the pages with a click end at one, so the "
        "rows below the last click seem to have been dropped, and the low ranks look better than "
        "they are. Log every item shown, clicked or not."
    )


def _rise_objection(finding: Finding) -> str:
    """Why an estimated curve cannot be the chance of a look, if it cannot."""
    least = finding.log_curve - 2 * np.linalg.norm(finding.errors, axis=1)
    if finding.source == "known" or least.max() <= np.log(HIGHEST):
        return ""
    return (
        f"No win is claimed: by the estimated curve, rank {least.argmax() + 1} is looked at "
        f"{np.exp(finding.log_curve[least.argmax()]):.1f} times as often as the top. Check that "
        "positions count from the top, and that the log holds every item shown, clicked or not. "
        "If the curve really does rise, give it as a known examination curve."
    )


def _cascade_objection(log: Impressions, joint: Fit | None) -> str:
    """Why the position-based model cannot be taken to hold, if it cannot."""
    chances = (joint or fit_jointly(log, log.page_shape())).chances
    found, expected = log.clicks_below_clicks(chances)
    if poisson_cdf(found, CASCADE * expected) > 0.01:
        return ""
    return (
        f"No win is claimed: below a click there are only {found / expected:.0%} of the clicks "
        "that position alone would bring. Users seem to leave once satisfied, as in a cascade, "
        "and no examination curve corrects for that. Compare the rankers online, by interleaving."
    )


def _check_scores(
    scores: Mapping[str, ArrayLike] | ArrayLike | None, n_rows: int
) -> dict[str, Floats]:
    if scores is None:
        return {}
    named = scores if isinstance(scores, Mapping) else {"production": scores}
    return {name: check_column(name, column, n_rows) for name, column in named.items()}


def _check_shuffled(shuffled: ArrayLike | None, log: Impressions) -> NDArray[np.bool_]:
    """One flag a request."""
    if shuffled is None:
        return np.zeros(len(log.slates), bool)
    column = check_column("shuffled", shuffled, len(log.rows))
    advice = "it must be 1 on every row of a request that was in a random order, and 0 elsewhere"
    refuse_rows("shuffled", column, (column != 0) & (column != 1), advice)
    if (mixed := log.slates.varies(column[log.rows])).any():
        raise ValueError(f"shuffled varies within request {log.slates.ids[mixed][0]}: {advice}")
    return log.slates.sum(column[log.rows]) > 0


def _check_features(features: ArrayLike | None, log: Impressions) -> Floats | None:
    matrix = None if features is None else feature_matrix(features)
    if matrix is not None and len(matrix) != len(log.rows):
        raise ValueError(
            f"features has {len(matrix):,} rows, but there are {len(log.rows):,} clicks"
        )
    return matrix


def _check_curve(known: ArrayLike, log: Impressions) -> Floats:
    curve = check_column("examination", known)
    advice = "give the chance of a look at each rank, above 0; drop the ranks that nobody sees"
    refuse_rows("examination", curve, curve < 1e-9, advice)
    if len(curve) < log.depth:
        raise ValueError(
            f"examination covers {len(curve):,} ranks, but the log reaches rank {log.depth:,}; "
            "give one value for every rank from the top"
        )
    return curve / max(curve.max(), 1)
