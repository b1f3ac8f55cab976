"""Simulated ranking data with a known rule, for tests, benchmarks and demonstrations."""

from collections.abc import Sequence

import numpy as np

from ltrlab.core.arrays import Seed
from ltrlab.core.dataset import RankingData
from ltrlab.core.options import check_count, check_number


def simulate_ranking(
    n_slates: int = 500,
    slate_size: int = 20,
    n_features: int = 20,
    *,
    noise: float = 1.0,
    grade_shares: Sequence[float] = (0.55, 0.25, 0.12, 0.05, 0.03),
    random_state: Seed = 0,
) -> RankingData:
    """Slates of uneven size, graded by cutting a noisy, partly non-linear utility at quantiles.

    Args:
        n_slates: how many slates.
        slate_size: their mean size.
        n_features: how many features. They share hidden factors, and a third are coarsely rounded.
        noise: the spread of the utility's noise, as a multiple of its signal's.
        grade_shares: the share of rows with grade 0, 1, 2, …
        random_state: seeds the rule and the rows.

    Example:
        >>> simulate_ranking(n_slates=3, n_features=4).features.shape[1]
        4
    """
    check_count("n_slates", n_slates)
    check_count("slate_size", slate_size)
    check_count("n_features", n_features)
    check_number("noise", noise, zero=True)
    if not (np.sum(grade_shares) > 0 and np.min(grade_shares) >= 0):
        raise ValueError(f"grade_shares={grade_shares!r}: give shares of 0 or more, not all 0")
    rng = np.random.default_rng(random_state)
    sizes = rng.integers(slate_size - slate_size // 2, slate_size + slate_size // 2 + 1, n_slates)
    qid = np.repeat(np.arange(n_slates), sizes)
    hidden = rng.normal(size=(len(qid), 8)) + 0.5 * rng.normal(size=(n_slates, 8))[qid]
    features = rng.normal(size=(len(qid), n_features))
    for column, blur in enumerate(rng.uniform(0.2, 1.5, n_features)):
        values = hidden[:, column % 8] + blur * features[:, column]
        features[:, column] = values.round(0 if column % 3 == 2 else 4)
    a, b, c, d, e, *_ = hidden.T
    parts = np.array([a, 0.7 * b, 0.5 * a * c, np.abs(d), 1.5 * (e > 0.5)])
    signal = np.sum(rng.uniform(0.5, 1.5, (len(parts), 1)) * parts, axis=0)
    slate_effect = 0.5 * rng.normal(size=n_slates)[qid]
    utility = signal / (signal.std() or 1) + noise * (rng.normal(size=len(qid)) + slate_effect)
    cuts = np.quantile(utility, np.cumsum(grade_shares)[:-1] / np.sum(grade_shares))
    labels = np.searchsorted(cuts, utility).astype(float)
    return RankingData(features, labels, qid)
