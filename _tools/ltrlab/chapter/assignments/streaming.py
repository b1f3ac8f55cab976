"""Assignment 3's simulated streaming service: real MovieLens features, and invented clicks."""

import numpy as np
from numpy.typing import NDArray

from ltrlab.chapter.assignments.results import checked_scores
from ltrlab.chapter.exercises.checker import Answer
from ltrlab.chapter.films import SLATE_SIZE, load_films
from ltrlab.textbook import discount, position_based_clicks, sigmoid
from ltrlab.textbook.basics import Floats

Log = dict[str, NDArray]
PAGE, REQUESTS_A_USER, SHUFFLED_SHARE = 10, 30, 0.2
ONE_VISIT = 2  # in standard deviations, roughly, like the other features
TASTE = {"popularity": -0.2, "film mean": 0.5, "genre affinity": 0.5, "year gap": -0.3}


def _pages(part: str, rng: np.random.Generator) -> tuple[Log, Floats]:
    """What is known when a page is ranked, and each film's hidden attractiveness."""
    films, known = load_films(part), load_films("train").X
    user = np.arange(len(films.users)).repeat(REQUESTS_A_USER)[:, None]
    film = rng.random((len(user), SLATE_SIZE)).argsort(axis=1)[:, :PAGE]
    X = (films.X[user, film] - known.mean((0, 1))) / known.std((0, 1))
    pages = {name: X[..., films.feature_names.index(name)] for name in TASTE}
    gamma = sigmoid(sum(TASTE[name] * pages[name] for name in TASTE) + films.y[user, film] / 4 - 1)
    pages["visits"] = ONE_VISIT * (rng.poisson(0.2, film.shape) - 0.3)
    pages["request"], pages["user"] = np.indices(film.shape)[0], films.users[user + 0 * film]
    return pages, gamma


def click_log(seed: int = 0, steepness: float = 1) -> Log:
    """A column for each name, and a row for each film that production showed."""
    rng = np.random.default_rng(seed)
    log, gamma = _pages("train", rng)
    log["shuffled"] = (rng.random(len(gamma)) < SHUFFLED_SHARE)[log["request"]]
    production = np.where(log["shuffled"], rng.random(gamma.shape), log["popularity"])
    log["position"] = np.argsort(-production, kind="stable").argsort() + 1
    log["click"] = position_based_clicks(gamma, 1 / log["position"] ** steepness, rng)
    log["visits"] += ONE_VISIT * log["click"]
    order = np.argsort(-log["click"], kind="stable")
    return {name: np.take_along_axis(column, order, 1).ravel() for name, column in log.items()}


def launch(score: Answer, part: str = "valid") -> float:
    """The true quality of `score` on new users. It gets only the columns known before ranking."""
    pages, gamma = _pages(part, np.random.default_rng(0))
    scores = checked_scores(score({name: x.ravel() for name, x in pages.items()}), gamma.size)
    ranks = np.argsort(-scores.reshape(gamma.shape), kind="stable").argsort() + 1
    return float(np.sum(gamma * discount(ranks)) / gamma.sum())
