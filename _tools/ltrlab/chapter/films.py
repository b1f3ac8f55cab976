"""An extract of MovieLens that the page can load, with NumPy alone."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltrlab.textbook.basics import Floats, Ints

SLATE_SIZE = 50
PARTS = {"train": (0, 1), "valid": (2,), "test": (3,)}  # by the user's id, modulo 4
fetch: Callable[[str], dict[str, NDArray]] | None = None  # set by the page


class Films(NamedTuple):
    """One slate a user. `X` is users × films × features; `y` and `titles` are users × films."""

    X: Floats
    y: Floats
    titles: NDArray[np.str_]
    users: Ints
    feature_names: list[str]


def load_films(part: str = "train") -> Films:
    """The "train", "valid" or "test" users, each with 50 popular films in a random order.

    Features and grades are those of `load_movielens`. Users with no relevant film are left out.
    """
    if part not in PARTS:
        raise ValueError(f"part={part!r} is unknown; choose from {list(PARTS)}")
    data = prepared(movielens)
    chosen = np.isin(data["users"] % 4, PARTS[part])
    X, y = data["X"][chosen].astype(float), data["y"][chosen].astype(float)
    titles = data["titles"][data["film"][chosen]]
    return Films(X, y, titles, data["users"][chosen], data["feature_names"].tolist())


@cache
def prepared(compute: Callable[[], dict[str, NDArray]]) -> dict[str, NDArray]:
    """Arrays that take the whole library to compute. The site's build stores them for the page."""
    return fetch(compute.__name__) if fetch else compute()


def movielens() -> dict[str, NDArray]:
    from ltrlab.datasets.movielens import load_movielens, movielens_ratings

    data = load_movielens()
    rows = np.arange(len(data.qid)).reshape(len(np.unique(data.qid)), -1)[:, :SLATE_SIZE]
    # In the order of popularity, a model that ties every film would get that order for free.
    rows = np.random.default_rng(0).permuted(rows[data.labels[rows].any(axis=1)], axis=1)
    ids, film = np.unique(data.film[rows], return_inverse=True)
    titles = movielens_ratings().groupby("film")["title"].first()
    return {
        "X": data.features[rows].astype(np.float32),
        "y": data.labels[rows].astype(np.int8),
        "film": film.astype(np.int16),
        "titles": titles[ids].to_numpy(str),
        "users": data.qid[rows[:, 0]].astype(np.int32),
        "feature_names": np.array(data.feature_names),
    }
