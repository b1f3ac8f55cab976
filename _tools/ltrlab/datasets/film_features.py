"""Features of a (user, film) pair. This file is only ever handed the earlier ratings.

Products are sparse, not BLAS, so every processor adds them up in the same order.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from ltrlab.core.arrays import Floats, Ints

RECENT = 5


class History:
    """Who had rated what by their halfway point."""

    def __init__(self, ratings: pd.DataFrame, films: pd.DataFrame) -> None:
        self.users, self.films = pd.Index(np.unique(ratings["user"])), films
        from_end = ratings.groupby("user").cumcount(ascending=False)
        ratings = ratings.assign(seen=1, liked=ratings["rating"] >= 4, recent=from_end < RECENT)
        self.seen, self.liked, self.recent, self.stars = (
            self.matrix(ratings, column) for column in ("seen", "liked", "recent", "rating")
        )
        self.viewers, self.n_seen = self.seen.sum(axis=0), self.seen.sum(axis=1)

    def matrix(self, ratings: pd.DataFrame, column: str) -> sparse.csr_array:
        """One column of the ratings, as users × films."""
        at = self.users.get_indexer(ratings["user"]), self.films.index.get_indexer(ratings["film"])
        shape = len(self.users), len(self.films)
        return sparse.csr_array((ratings[column].to_numpy(float), at), shape)

    def features(self, user: Ints, film: Ints) -> dict[str, Floats]:
        year = self.films["year"].fillna(self.films["year"].median()).to_numpy()
        mean_stars = self.stars.sum() / self.seen.sum()
        film_mean = (self.stars.sum(axis=0) + 5 * mean_stars) / (self.viewers + 5)
        kinship = self._kinship()
        return {
            "popularity": np.log1p(self.viewers)[film],
            "film mean": film_mean[film],
            "year": year[film],
            "neighbours saw": (kinship @ self.seen)[user, film],
            "neighbours liked": (kinship @ self.liked)[user, film],
            "like history": self._likeness(self.seen)[user, film],
            "like recent": self._likeness(self.recent)[user, film],
            "genre affinity": self._genre_affinity()[user, film],
            "year gap": np.abs(year[film] - (self.seen @ year / self.n_seen)[user]),
            "user activity": np.log(self.n_seen)[user],
            "user mean": (self.stars.sum(axis=1) / self.n_seen)[user],
        }

    def _kinship(self) -> Floats:
        """How much each user listens to each other: squared cosine of histories, summing to 1."""
        shared = (self.seen @ self.seen.T).toarray()
        np.fill_diagonal(shared, 0)
        squared_cosine = shared * shared / np.outer(self.n_seen, self.n_seen)
        return squared_cosine / np.maximum(squared_cosine.sum(axis=1, keepdims=True), 1e-12)

    def _likeness(self, chosen: sparse.csr_array) -> Floats:
        """Each film's mean cosine, by audience, to the films in a user's `chosen` row."""
        audience = sparse.csr_array(self.seen / np.sqrt(np.maximum(self.viewers, 1)))
        return (chosen @ audience.T).toarray() / chosen.sum(axis=1)[:, None] @ audience

    def _genre_affinity(self) -> Floats:
        """The share of a user's films in a genre, averaged over each film's genres."""
        genres = sparse.csr_array(self.films["genres"].str.get_dummies("|").to_numpy(float))
        taste = (self.seen @ genres).toarray() / self.n_seen[:, None]
        return taste @ genres.T / genres.sum(axis=1)
