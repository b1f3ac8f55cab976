"""The book's running task, from MovieLens (Harper and Konstan, 2015; GroupLens).

The ratings are for research; commercial use needs GroupLens's permission.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.dataset import RankingData
from ltrlab.core.options import check_choice
from ltrlab.datasets.film_features import History
from ltrlab.datasets.packaged import packaged_table

SLATE_SIZE = 100


@dataclass(frozen=True, kw_only=True)
class FilmSlates(RankingData):
    """One slate a user. `film` is each row's film id, and `rating` its later rating or NaN."""

    film: Ints
    rating: Floats

    @property
    def rated(self) -> Floats:
        return np.isfinite(self.rating).astype(float)

    @property
    def liked(self) -> Floats:
        """1 for four stars or more."""
        return (self.labels >= 2).astype(float)

    @property
    def loved(self) -> Floats:
        """1 for five stars."""
        return (self.labels >= 3).astype(float)


def movielens_ratings() -> pd.DataFrame:
    """The 100,004 ratings in each user's time order; `later` marks each user's second half."""
    ratings = packaged_table("dslabs", "movielens")
    ratings = ratings.rename(columns={"userId": "user", "movieId": "film"}).drop(columns="rownames")
    # Many ratings share a second. Film ids follow release dates, so they are scrambled first.
    tie_break = (ratings["film"] + 1_000_003 * ratings["user"]) * 2_654_435_761 % 2**32
    order = np.lexsort((tie_break, ratings["timestamp"], ratings["user"]))
    ratings = ratings.iloc[order].reset_index(drop=True)
    by_user = ratings.groupby("user")["film"]
    return ratings.assign(later=by_user.cumcount() >= by_user.transform("size") // 2)


def load_movielens(framing: str = "popular", ratings: pd.DataFrame | None = None) -> FilmSlates:
    """Slates with features from each user's earlier ratings, and labels from the later ones.

    Grades are 3 for five stars, 2 for 4 or 4.5, 1 for 3 or 3.5, and 0 for less or for no rating.

    Args:
        framing: "popular" makes a slate of the 100 most popular films that the user has not
            rated yet; "rated", of the films that the user went on to rate.
        ratings: a table like `movielens_ratings()`, which is the default.

    Example:
        >>> load_movielens().features.shape
        (67100, 11)
    """
    check_choice("framing", framing, ("popular", "rated"))
    ratings = movielens_ratings() if ratings is None else ratings
    films = ratings.drop_duplicates("film").set_index("film").sort_index()[["year", "genres"]]
    history = History(ratings[~ratings["later"]], films)
    stars = history.matrix(ratings[ratings["later"]], "rating").toarray()
    if framing == "rated":
        user, film = stars.nonzero()
    else:
        by_popularity = np.argsort(-history.viewers, kind="stable")
        unseen = history.seen.toarray()[:, by_popularity] == 0
        user, place = (unseen & (unseen.cumsum(axis=1) <= SLATE_SIZE)).nonzero()
        film = by_popularity[place]
    columns, rating = history.features(user, film), stars[user, film]
    return FilmSlates(
        features=np.column_stack(list(columns.values())).round(5),
        labels=np.digitize(rating, [3, 4, 5]).astype(float),
        qid=history.users.to_numpy()[user],
        feature_names=tuple(columns),
        film=films.index.to_numpy()[film],
        rating=np.where(rating > 0, rating, np.nan),
    )
