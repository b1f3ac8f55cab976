"""The MovieLens task: its counts, its labels, and that no feature sees the later ratings."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ltr_demo as ltr


@pytest.fixture(scope="module")
def ratings():
    return ltr.movielens_ratings()


@pytest.fixture(scope="module")
def popular(ratings):
    return ltr.load_movielens(ratings=ratings)


def test_counts(ratings, popular):
    assert len(ratings) == 100_004
    assert ratings[["user", "film"]].nunique().tolist() == [671, 9066]
    assert popular.features.shape == (671 * 100, len(popular.feature_names))
    assert set(pd.Series(popular.qid).value_counts()) == {100}
    assert np.isfinite(popular.features).all()


def test_each_users_ratings_are_halved_in_time(ratings):
    earlier, later = (half.groupby("user")["timestamp"] for _, half in ratings.groupby("later"))
    assert (earlier.max() <= later.min()).all()
    assert set(later.size() - earlier.size()) == {0, 1}


def test_labels_are_the_grades_of_later_ratings_and_no_slate_holds_an_earlier_film(
    ratings, popular
):
    rows = pd.DataFrame({"user": popular.qid, "film": popular.film}).merge(ratings, how="left")
    stars = rows["rating"]
    assert rows["later"].dropna().all()
    assert_array_equal(popular.labels, stars.map({5: 3, 4.5: 2, 4: 2, 3.5: 1, 3: 1}).fillna(0))
    assert_array_equal(popular.rating, stars)
    assert_array_equal(
        [popular.rated, popular.liked, popular.loved], [stars > 0, stars >= 4, stars == 5]
    )


def test_a_slate_is_the_most_popular_films_that_the_user_has_not_rated(ratings, popular):
    earlier = ratings[~ratings["later"]]
    viewers = earlier["film"].value_counts()
    for user in (1, 15, 547):
        expected = viewers.drop(earlier.loc[earlier["user"] == user, "film"])[:100]
        slate = popular.take(popular.qid == user)
        assert_array_equal(viewers[slate.film], expected)
        assert_allclose(slate.feature("popularity"), np.log1p(expected), atol=1e-5)


def test_no_feature_sees_who_rated_what_later_or_how(ratings, popular):
    rng, scrambled = np.random.default_rng(0), ratings.copy()
    for column in ("user", "rating", "timestamp"):
        scrambled.loc[ratings["later"], column] = rng.permutation(ratings[column][ratings["later"]])
    other = ltr.load_movielens(ratings=scrambled.drop_duplicates(["user", "film", "later"]))
    assert_array_equal(other.film, popular.film)
    assert_array_equal(other.features, popular.features)
    assert np.corrcoef(other.labels, popular.labels)[0, 1] < 0.2


def test_no_feature_sees_how_often_a_film_is_rated_later(ratings, popular):
    catalogue = ratings[~ratings["later"] | ~ratings.duplicated(["film", "later"])]
    assert_array_equal(ltr.load_movielens(ratings=catalogue).features, popular.features)


def test_the_rated_framing_holds_the_later_ratings_with_the_same_features(ratings, popular):
    rated, later = ltr.load_movielens("rated", ratings), ratings[ratings["later"]]
    assert sorted(zip(rated.qid, rated.film, rated.rating)) == sorted(
        zip(later["user"], later["film"], later["rating"])
    )
    row_of = {pair: row for row, pair in enumerate(zip(rated.qid, rated.film))}
    shared = popular.take(popular.rated > 0)
    rows = [row_of[pair] for pair in zip(shared.qid, shared.film)]
    assert_array_equal(rated.features[rows], shared.features)
