"""What travels with the features, and how places become grades."""

import numpy as np
import pandas as pd
import pytest

import ltr_demo as ltr
from ltrlab.core.orders import grades_from_places

ROWS = np.arange(40.0)
DATA = ltr.RankingData(
    np.column_stack([ROWS, ROWS % 2, 1 - ROWS % 2]), ROWS % 2, ROWS // 4,
    ("Row", "side=odd", "side=even"), columns={"user": [f"u{n:g}" for n in ROWS], "side": ROWS % 2},
    weights=2 * ROWS, positions=ROWS % 4, categories={"side": ("odd", "even")},
)  # fmt: skip


def test_carried_columns_follow_their_rows_through_a_split():
    for part in ltr.split_by_slate(DATA):
        rows = part.column("ROW")
        assert part.column("User").tolist() == [f"u{n:g}" for n in rows]
        assert (part.weights.tolist(), part.positions.tolist()) == ([*2 * rows], [*rows % 4])


def test_a_dropped_feature_is_carried_and_a_category_takes_its_flags_along():
    assert DATA.without(["row"]).feature_names == ("side=odd", "side=even")
    assert DATA.without(["row"]).column("Row").tolist() == ROWS.tolist()
    plain = DATA.without(["side", "user"])
    assert (plain.features.tolist(), plain.categories) == (ROWS[:, None].tolist(), {})


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda: DATA.column("day"), "no column is named 'day'"),
        (lambda: DATA.without(["day"]), "no column is named 'day'"),
        (lambda: DATA.without(["row", "side"]), "no features but"),
        (lambda: DATA.with_best("low"), "best='low' is unknown"),
        (lambda: ltr.RankingData([[1]], [1], [1], columns={"day": [1, 2]}), "day has shape"),
        (lambda: grades_from_places(np.array([1.0, 2, 0, 0]), np.zeros(4)), "lowest label is 0"),
        (lambda: grades_from_places(np.array([9.6, 9.8]), np.zeros(2)), "lowest label is 9.6"),
    ],
)
def test_mistakes_are_refused(call, expected):
    with pytest.raises(ValueError, match=expected):
        call()


def test_without_drops_the_one_column_that_is_named():
    data = ltr.RankingData(np.eye(4), np.ones(4), np.ones(4), ("revenue", "score", "Score", "r"))
    assert data.without("revenue").feature_names == ("score", "Score", "r")
    assert data.without(["score"]).feature_names == ("revenue", "Score", "r")
    with pytest.raises(ValueError, match="could mean any of"):
        data.without("SCORE")


@pytest.mark.parametrize("first", [0, 1])
def test_places_become_grades_once(first):
    races = ltr.RankingData(np.eye(6), np.arange(6) + first, np.zeros(6))
    graded = races.with_best("lowest").with_best("lowest")
    assert graded.labels.tolist() == [4, 3, 2, 1, 0, 0]


def test_a_summary_names_the_features():
    data = ltr.RankingData(np.eye(5), np.ones(5), np.ones(5), ("1", "2", "3", "5", "a\nb"))
    assert "features: 1 to 3, 5, a\\nb\n" in str(ltr.describe(data))


@pytest.mark.parametrize("name", ["features", "labels", "qid", "weights", "positions", "user"])
@pytest.mark.parametrize("plain", [None, "features"])
def test_pandas_objects_in_different_orders_are_refused(name, plain):
    def build(user, **parts):
        return ltr.RankingData(**parts, columns={"user": user})

    rows = pd.Series(ROWS)
    parts = dict.fromkeys(["labels", "qid", "weights", "positions", "user"], rows)
    parts["features"] = rows.to_frame() if name == "features" or not plain else ROWS[:, None]
    assert build(**parts).labels.tolist() == ROWS.tolist()
    with pytest.raises(ValueError, match=f"{name}.* the same index in different orders"):
        build(**parts | {name: parts[name][::-1]})
