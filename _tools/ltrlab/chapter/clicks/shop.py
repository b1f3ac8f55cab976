"""A simulated shop whose truth is known: show, click, retrain, and again."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit as sigmoid

from ltrlab.core.arrays import Floats, Ints, Seed
from ltrlab.core.options import check_choice, check_count, check_number
from ltrlab.losses.base import Loss
from ltrlab.losses.listwise import Softmax
from ltrlab.models.linear import LinearRanker, dot

N_ITEMS, N_SPECIAL, N_CANDIDATES, N_SHOWN = 300, 15, 30, 10
EXAMINATION = 1 / np.arange(1, N_SHOWN + 1)  # the chance that a user looks at each rank
FIRST_RULE = np.array([1.0, 0.0, 2.0, 0.0])


class ClickLog(NamedTuple):
    """One row a request and one column a rank."""

    shown: Ints
    clicks: Floats


@dataclass(frozen=True)
class Shop:
    """Simulated items.

    Attributes:
        features: quality, freshness, promotion (which users ignore), and a niche's own flag.
        appeal: the true chance that a user who looks at the item clicks it.
        special: the 15 items whose exposure is tracked. The first round never shows them.
    """

    features: Floats
    appeal: Floats
    special: np.ndarray

    def draw_candidates(self, n_requests: int, rng: np.random.Generator) -> Ints:
        return np.argsort(rng.random((n_requests, N_ITEMS)), axis=1)[:, :N_CANDIDATES]

    def click(self, shown: Ints, rng: np.random.Generator) -> ClickLog:
        """A click takes a look, which depends on the rank alone, and then appeal."""
        clicked = rng.random(shown.shape) < EXAMINATION * self.appeal[shown]
        return ClickLog(shown, clicked.astype(float))

    def first_log(self, n_requests: int, rng: np.random.Generator) -> ClickLog:
        """The clicks on the hand-written rule's pages."""
        return self.click(first_page(self, self.draw_candidates(n_requests, rng)), rng)

    def share_of_best(self, shown: Ints, candidates: Ints) -> float:
        """Expected clicks, over those of the best order of the same candidates."""
        best = top_items(candidates, self.appeal[candidates])
        earned, possible = (np.sum(EXAMINATION * self.appeal[items]) for items in (shown, best))
        return float(earned / possible)


def make_shop(special: str = "niche", random_state: Seed = 0) -> Shop:
    """A simulated shop of 300 items.

    Args:
        special: "withheld" tracks the 15 best ordinary items. "niche" tracks 15 items that are
            truly good, have a quality feature 4 SD below the mean, and carry a flag of their own.
        random_state: seeds the items.
    """
    check_choice("special", special, ("niche", "withheld"))
    features = np.random.default_rng(random_state).normal(size=(N_ITEMS, 4))
    features[:, 3] = 0
    if special == "niche":
        features[:N_SPECIAL, 0], features[:N_SPECIAL, 3] = -4, 1
        features[:N_SPECIAL, 1:3] *= 0.25
    appeal = sigmoid(dot(features, np.array([1.0, 0.5, 0.0, 7.5])) - 2)
    tracked = features[:, 3] == 1 if special == "niche" else appeal >= np.sort(appeal)[-N_SPECIAL]
    return Shop(features, appeal, tracked)


def top_items(candidates: Ints, scores: Floats) -> Ints:
    """The page for each request: its ten best-scored candidates."""
    return np.take_along_axis(candidates, np.argsort(-scores, kind="stable"), 1)[:, :N_SHOWN]


def propensity_weights(log: ClickLog, clip: float | None = None) -> Floats:
    """1 / P(look) for each click, at most `clip`; 1 for the other rows."""
    if clip is not None:
        check_number("clip", clip)
    return np.where(log.clicks > 0, np.minimum(1 / EXAMINATION, clip or np.inf), 1)


def estimate_appeal(log: ClickLog, *, weigh: bool = True) -> Floats:
    """Each item's weighted clicks per showing. One never shown has none, and comes out as 0."""
    counted = log.clicks * propensity_weights(log) if weigh else log.clicks
    showings = np.bincount(log.shown.ravel(), minlength=N_ITEMS)
    return np.bincount(log.shown.ravel(), counted.ravel(), N_ITEMS) / np.maximum(showings, 1)


@dataclass(frozen=True)
class Greedy:
    """Retrain a linear ranker on all clicks so far, and show its best guesses.

    Args:
        loss: the loss to train with.
        weigh: weigh each click by its inverse propensity.
        clip: the largest such weight.
        epsilon: the chance that a slot goes to a random candidate that is not yet on the page.
    """

    loss: Loss = field(default_factory=Softmax)
    weigh: bool = False
    clip: float | None = None
    epsilon: float = 0.0

    def __post_init__(self) -> None:
        check_number("epsilon", self.epsilon, zero=True, most=1)
        if self.clip is not None:
            check_number("clip", self.clip)
            if not self.weigh:
                raise ValueError("clip has no effect unless weigh=True")

    def fit(self, shop: Shop, log: ClickLog) -> LinearRanker:
        request = np.repeat(np.arange(len(log.shown)), N_SHOWN)
        weights = propensity_weights(log, self.clip).ravel() if self.weigh else None
        features, clicks = shop.features[log.shown.ravel()], log.clicks.ravel()
        return LinearRanker(self.loss).fit(features, clicks, request, weights=weights)

    def show(self, shop: Shop, log: ClickLog, candidates: Ints, rng: np.random.Generator) -> Ints:
        scores = self.fit(shop, log).predict(shop.features)[candidates]
        requests, page = np.arange(len(candidates)), []
        for _ in range(N_SHOWN):
            explores = rng.random((len(candidates), 1)) < self.epsilon
            lottery = np.where(np.isfinite(scores), rng.random(scores.shape), -np.inf)
            pick = np.where(explores, lottery, scores).argmax(axis=1)
            page.append(candidates[requests, pick])
            scores[requests, pick] = -np.inf
        return np.column_stack(page)


@dataclass(frozen=True)
class Thompson:
    """Rank each request by coefficients drawn from what the clicks leave plausible.

    The click model is logistic in the features and in log P(look), with a Gaussian prior; its
    posterior is approximated by a Gaussian at its mode.

    Args:
        prior_sd: the spread of each coefficient before any click is seen.
    """

    prior_sd: float = 5.0

    def __post_init__(self) -> None:
        check_number("prior_sd", self.prior_sd)

    def show(self, shop: Shop, log: ClickLog, candidates: Ints, rng: np.random.Generator) -> Ints:
        looks = np.tile(np.log(EXAMINATION), len(log.shown))
        x = np.column_stack([shop.features[log.shown.ravel()], looks, np.ones(len(looks))])
        mode, prior = np.zeros(x.shape[1]), np.eye(x.shape[1]) / self.prior_sd**2
        for _ in range(10):  # Newton's method
            p = sigmoid(x @ mode)
            precision = x.T * (p * (1 - p)) @ x + prior
            mode -= np.linalg.solve(precision, x.T @ (p - log.clicks.ravel()) + prior @ mode)
        covariance = np.linalg.inv(precision)
        draws = rng.multivariate_normal(mode, covariance, len(candidates), method="cholesky")
        scores = np.einsum("rcf,rf->rc", shop.features[candidates], draws[:, :-2])
        return top_items(candidates, scores)


def first_page(shop: Shop, candidates: Ints) -> Ints:
    """What a hand-written rule shows: it overrates promotion, and skips the special items."""
    scores = np.where(shop.special, -np.inf, dot(shop.features, FIRST_RULE))
    return top_items(candidates, scores[candidates])


def run_loop(
    shop: Shop,
    policy: Greedy | Thompson,
    *,
    n_rounds: int = 10,
    n_requests: int = 200,
    random_state: Seed = 0,
) -> pd.DataFrame:
    """One row a round: the `share of best clicks`, and the special items' `share of slots`."""
    check_count("n_rounds", n_rounds)
    check_count("n_requests", n_requests)
    users, own = np.random.default_rng(random_state).spawn(2)  # all policies meet the same users
    logs: list[ClickLog] = []
    rounds = []
    for _ in range(n_rounds):
        candidates = shop.draw_candidates(n_requests, users)
        if logs:
            shown = policy.show(shop, ClickLog(*map(np.vstack, zip(*logs))), candidates, own)
        else:
            shown = first_page(shop, candidates)
        logs.append(shop.click(shown, users))
        rounds.append((shop.share_of_best(shown, candidates), shop.special[shown].mean()))
    index = pd.RangeIndex(1, n_rounds + 1, name="round")
    return pd.DataFrame(rounds, index, ["share of best clicks", "share of slots"])
