"""Simulated click logs on real features, with the truth known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit as sigmoid

from ltrlab import textbook
from ltrlab.core.arrays import Floats, Ints, Seed
from ltrlab.core.checks import check_column
from ltrlab.core.dataset import RankingData
from ltrlab.core.options import check_choice, check_count, check_number
from ltrlab.core.slates import Slates, group
from ltrlab.losses.pointwise import SquaredError
from ltrlab.metrics.ranking import dcg
from ltrlab.models.boosting import BoostedRanker

LOGITS = (-2.0, 1.5)  # of attractiveness, at grade 0 and at the top grade: 0.12 and 0.82


@dataclass(frozen=True, kw_only=True)
class SimulatedLog(RankingData):
    """One row an impression, in the order shown. `labels` are the clicks, and `qid` the requests.

    It carries the columns "position", "production_score" and "shuffled", for `compare` to name.

    Attributes:
        position: the rank at which the item was shown, from 1.
        production: production's score.
        shuffled: whether the request was shown in a random order.
        attractiveness: the true chance of a click once the item is examined. No real log has it.
        examination: the true curve θ from rank 1; empty for cascade users, who have none.
    """

    position: Ints
    production: Floats
    shuffled: NDArray[np.bool_]
    attractiveness: Floats
    examination: tuple[float, ...]

    def __post_init__(self) -> None:
        logged = {"position": self.position, "production_score": self.production}
        object.__setattr__(self, "columns", {**self.columns, **logged, "shuffled": self.shuffled})
        super().__post_init__()

    def true_dcg(self, scores: ArrayLike, k: int = 10) -> float:
        """The mean DCG@k on attractiveness, which IPS DCG estimates."""
        return dcg(self.attractiveness, scores, self.qid, k=k, gain="linear")

    def to_frame(self) -> pd.DataFrame:
        """What a real log would hold, which leaves out the truth."""
        logged = {
            "request": self.qid,
            "clicked": self.labels.astype(int),
            "position": self.position,
            "production_score": self.production,
        }
        if self.shuffled.any():
            logged["shuffled"] = self.shuffled.astype(int)
        features = pd.DataFrame(self.features, columns=list(self.feature_names))
        return pd.concat([pd.DataFrame(logged), features], axis=1)


def simulate_log(
    data: RankingData,
    n_requests: int = 20_000,
    *,
    production: str | ArrayLike = "weak",
    hidden: float = 0.0,
    offset_sd: float = 0.0,
    steepness: float = 1.0,
    users: str = "position",
    shuffled_share: float = 0.0,
    n_shown: int = 10,
    random_state: Seed = 0,
) -> SimulatedLog:
    """Simulate the log of a production ranker on graded data.

    Each request draws one of the data's slates, and `n_shown` of its items at random. Production
    orders them, and the user clicks. Attractiveness rises with the grade, from 0.12 to 0.82.

    Args:
        data: slates with grades, such as `load_movielens()`.
        n_requests: how many requests to log; default 20,000.
        production: "weak" (the default) is a few small trees that saw only a third of the
            features, and "strong" is 100 trees that saw all. Or one score a row of `data`.
        hidden: the spread, in logits of attractiveness, of a signal that production sees and the
            features lack. Default 0; at 1, production is hard to beat.
        offset_sd: the spread of a constant added to each request's scores, in standard deviations
            of the scores. It changes no order. Default 0.
        steepness: position-based users examine rank r with chance 1 / r^steepness; default 1.
        users: "position" (the default) for position-based users, or "cascade" for users who read
            downwards and leave at their first click.
        shuffled_share: the chance that a request is shown in a random order; default 0.
        n_shown: the length of a page; default 10. A shorter slate is shown whole.
        random_state: seeds the requests and the clicks; default 0. Production stays the same.

    Example:
        >>> data = RankingData([[0], [1], [2]], [0, 1, 2], ["a", "a", "a"])
        >>> log = simulate_log(data, n_requests=2, production=[3, 2, 1])
        >>> log.position.tolist(), log.attractiveness.round(2).tolist()[:3]
        ([1, 2, 3, 1, 2, 3], [0.12, 0.44, 0.82])
    """
    check_count("n_requests", n_requests)
    check_count("n_shown", n_shown, least=2)
    check_choice("users", users, ("position", "cascade"))
    for name, value in {"hidden": hidden, "offset_sd": offset_sd, "steepness": steepness}.items():
        check_number(name, value, zero=True, most=100)
    check_number("shuffled_share", shuffled_share, zero=True, most=1)
    grades = check_column("labels", data.labels, signed=False)
    if np.ptp(grades) == 0:
        raise ValueError("all labels are equal; simulated clicks need data with grades")
    logits = np.interp(grades, (0, grades.max()), LOGITS)
    known = production_scores(data, production)
    rng = np.random.default_rng(random_state)

    pages = _draw_pages(group(data.qid, len(grades)), n_requests, n_shown, rng)
    signal = hidden * rng.normal(size=pages.shape)
    scores = known[pages] + signal
    offsets = offset_sd * scores[pages >= 0].std() * rng.normal(size=(n_requests, 1))
    shuffled = rng.random((n_requests, 1)) < shuffled_share
    keys = np.where(shuffled, rng.random(pages.shape), scores)
    order = np.argsort(np.where(pages >= 0, -keys, np.inf), axis=1, kind="stable")
    pages = np.take_along_axis(pages, order, 1)
    signal, scores = (np.take_along_axis(table, order, 1) for table in (signal, scores))

    attractiveness = sigmoid(logits[pages] + signal)
    theta = np.arange(1.0, pages.shape[1] + 1) ** -steepness
    if users == "cascade":
        clicks = textbook.cascade_clicks(attractiveness, rng)
    else:
        clicks = textbook.position_based_clicks(attractiveness, theta, rng)
    request, slot = shown = np.nonzero(pages >= 0)
    return SimulatedLog(
        features=data.features[pages[shown]],
        labels=clicks[shown],
        qid=request,
        feature_names=data.feature_names,
        position=slot + 1,
        production=(scores + offsets)[shown],
        shuffled=shuffled[request, 0],
        attractiveness=attractiveness[shown],
        examination=() if users == "cascade" else tuple(theta.tolist()),
    )


def production_scores(data: RankingData, production: str | ArrayLike = "weak") -> Floats:
    """One score a row of `data`, at mean 0 and spread 1, before any hidden signal or offset."""
    if isinstance(production, str):
        check_choice("production", production, ("weak", "strong"))
        seen, n_trees = (
            (data.features[:, 2::3], 30) if production == "weak" else (data.features, 100)
        )
        ranker = BoostedRanker(SquaredError(), n_trees=n_trees)
        production = ranker.fit(seen, data.labels, data.qid).predict(seen)
    scores = check_column("production", production, len(data.labels))
    return (scores - scores.mean()) / (scores.std() or 1)


def _draw_pages(slates: Slates, n_requests: int, n_shown: int, rng: np.random.Generator) -> Ints:
    """One row a request, of distinct rows of one slate in random order; −1 pads a short page."""
    rows = slates.gather(np.arange(slates.n_rows))
    slate = rng.integers(len(slates), size=n_requests)
    sizes = slates.sizes[slate]
    pages = np.full((n_requests, min(n_shown, sizes.max())), -1)
    for slot in range(pages.shape[1]):
        waiting = np.flatnonzero(sizes > slot)
        while len(waiting):  # a request that drew an item it already has draws again
            drawn = rows[slates.starts[slate[waiting]] + rng.integers(sizes[waiting])]
            pages[waiting, slot] = drawn
            waiting = waiting[(pages[waiting, :slot] == drawn[:, None]).any(axis=1)]
    return pages
