"""Simulated sets whose relevance turns on a cut that a tree must place exactly."""

from collections.abc import Callable

import numpy as np

from ltrlab.core.arrays import Floats
from ltrlab.core.dataset import RankingData

Rule = Callable[[Floats, np.random.Generator], Floats]  # may rewrite the features that it reads


def integer_codes(features: Floats, rng: np.random.Generator) -> Floats:
    codes = rng.integers(30, size=len(features))
    features[:, 0] = codes
    return rng.normal(size=30)[codes] / 2


def missing_value(features: Floats, rng: np.random.Generator) -> Floats:
    missing = rng.random(len(features)) < 0.1
    features[missing, 0] = np.nan
    return 1.0 * missing


def narrow_band(features: Floats, rng: np.random.Generator) -> Floats:
    return 1.0 * (np.abs(features[:, 0] - 0.3) < 0.1)


def far_tail(features: Floats, rng: np.random.Generator) -> Floats:
    return 1.5 * (features[:, 0] > 2)


def signs_agree(features: Floats, rng: np.random.Generator) -> Floats:
    return 1.0 * (features[:, 0] * features[:, 1] > 0)


def rare_flags(features: Floats, rng: np.random.Generator) -> Floats:
    features[:, :10] = rng.random((len(features), 10)) < 0.002
    return 3 * features[:, :10].sum(axis=1)


RULES: dict[str, Rule] = {
    "30 integer codes": integer_codes,
    "a missing value": missing_value,
    "a narrow band": narrow_band,
    "a far tail": far_tail,
    "two signs agree": signs_agree,
    "rare flags": rare_flags,
}


def sharp_set(rule: Rule, n_slates: int, random_state: int = 0) -> RankingData:
    """Slates of 20 rows by 20 features, graded by the rule, one smooth feature and noise."""
    rng = np.random.default_rng(random_state)
    features = rng.normal(size=(20 * n_slates, 20))
    utility = rule(features, rng) + 0.2 * features[:, -1] + 0.25 * rng.normal(size=len(features))
    labels = np.searchsorted(np.quantile(utility, [0.7, 0.88, 0.96]), utility)
    return RankingData(features, labels.astype(float), np.arange(len(features)) // 20)
