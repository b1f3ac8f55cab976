"""The audit asks about leaks, orders and backward scores, and lets honest columns pass."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from samples import each

import ltr_demo as ltr
from ltrlab.verdict.audit import gives_away

RNG = np.random.default_rng(0)
N_ROWS = 30_000
QID, SHOWN = np.arange(N_ROWS) // 10, 1 + np.arange(N_ROWS) % 10
GRADE = RNG.choice(4, N_ROWS, p=[0.7, 0.2, 0.05, 0.05])
CLICKED = GRADE >= 2
AMOUNT, LUCK = RNG.exponential(size=N_ROWS), RNG.random(N_ROWS)
RANDOM = {"random": ltr.RandomRanker()}


def table(labels=CLICKED, **columns):
    return ltr.RankingData(pd.DataFrame({"x": LUCK, **columns}), labels, QID)


def asked(data, **options):
    with pytest.raises(ValueError, match="In Python: ") as raised:
        ltr.compare(RANDOM, data, **options)
    return str(raised.value)


LEAKS = {
    "revenue": CLICKED * AMOUNT,
    "on a fifth of the clicks": CLICKED * (LUCK < 0.2) * AMOUNT,
    "on a twentieth of the clicks": CLICKED * (LUCK < 0.05) * AMOUNT,
    "also on 1% of the zeros": (CLICKED | (LUCK < 0.01)) * AMOUNT,
    "missing unless clicked": np.where(CLICKED, AMOUNT, np.nan),
    "missing if clicked": np.where(CLICKED, np.nan, AMOUNT),
    "0 or missing unless clicked": np.where(CLICKED, AMOUNT, np.where(LUCK < 0.5, 0, np.nan)),
    "low if clicked": ~CLICKED,
    "the grade behind the label": GRADE,
    "a noisy copy": CLICKED + 0.2 * RNG.normal(size=N_ROWS),
}
HONEST = {
    "a flag that is usually right": np.where(CLICKED, 0.6, 0.02) > LUCK,
    "a flag on a dozen clicks": CLICKED * (CLICKED.cumsum() <= 12),
    "a strong number": CLICKED + RNG.normal(size=N_ROWS),
    "constant": 0 * LUCK,
    "empty": np.nan * LUCK,
    "a role": RNG.integers(4, size=N_ROWS),
    "a count": RNG.poisson(30, N_ROWS),
    "a line number": np.arange(N_ROWS),
}


@each("column", LEAKS)
def test_a_leak_is_asked_about(column):
    assert "given away by 'after'." in asked(table(after=column))


def test_a_leak_of_the_top_grade_alone_is_asked_about():
    assert "given away by 'paid'." in asked(table(GRADE, paid=(GRADE == 3) * AMOUNT))


def test_twenty_five_bookings_in_a_thousand_rows_are_enough():
    row = np.arange(1000)
    assert gives_away(np.array([(row < 25) * AMOUNT[:1000]]), 1.0 * (row < 45)).all()


@each("column", HONEST)
def test_an_honest_feature_passes_even_if_it_is_called_position(column):
    result = ltr.compare(RANDOM, table(position=column))
    assert (result.features, result.evidence) == (("x", "position"), None)


def test_a_mark_of_slates_where_everything_is_relevant_passes():
    assert ltr.compare(RANDOM, table(CLICKED | (QID < 100), easy=QID < 100)).wins() == []


@pytest.mark.parametrize("n_slates", [8, 30, 300])
def test_noise_passes(n_slates):
    rng, qid = np.random.default_rng(0), np.arange(4 * n_slates) // 4
    for _ in range(20):
        flags = rng.random((len(qid), 25)) < rng.uniform(0, 0.3, 25)
        counts = rng.integers(rng.integers(2, 40, 25), size=(len(qid), 25))
        noise = ltr.RankingData(np.c_[flags, counts], rng.integers(5, size=len(qid)), qid)
        assert len(ltr.compare(RANDOM, noise, n_folds=2).features) == 50


@pytest.mark.parametrize("load", [ltr.load_movielens, ltr.load_cracker])
def test_the_books_real_data_passes(load):
    assert ltr.compare(RANDOM, load(), n_folds=2).features == load().feature_names


ORDERS = {
    "item_rank": SHOWN,
    "display_order": SHOWN - 1,
    "log_position": np.log(SHOWN),
    "inverse": 1 / SHOWN,
    "sampled": np.sort(RNG.random((N_ROWS // 10, 60)).argsort()[:, :10]).ravel(),
}


@pytest.mark.parametrize("name", ORDERS)
def test_an_order_is_asked_about_until_it_is_dropped_or_kept(name):
    data = table(**{name: ORDERS[name]})
    assert f"numbered by '{name}'" in asked(data)
    assert f"numbered by '{name}'" in asked(replace(data, positions=SHOWN))
    assert name in ltr.compare(RANDOM, data, keep=name).features
    assert name not in ltr.compare(RANDOM, data.without(name)).features


def test_an_order_called_position_makes_a_click_log_only_beside_clicks():
    assert ltr.compare(RANDOM, table(position=SHOWN)).evidence == "range"
    assert "numbered by 'position'" in asked(table(GRADE, position=SHOWN))
    assert ltr.compare(RANDOM, table(GRADE, position=SHOWN), position="position").evidence


def test_a_position_that_repeats_is_asked_about_if_clicks_fall_with_it():
    fold = table(LUCK < 0.4 / SHOWN, position=1 * (SHOWN > 4)).without("x")
    assert "above the fold" in asked(fold)


PLACES = RNG.random((N_ROWS // 10, 10)).argsort().ravel()


@pytest.mark.parametrize(
    ("labels", "rows"),
    [
        (PLACES, LUCK < 1),
        (np.where(PLACES < 3, PLACES + 1, 0), LUCK < 1),
        (np.minimum(PLACES + 1, 4), LUCK < 1),
        (PLACES + 1, LUCK < 0.5),
        (PLACES + 1, PLACES < 3),
    ],
    ids=["from 0", "a podium", "the rest tie", "half the rows", "races of three"],
)
def test_places_are_asked_about_until_the_good_end_is_given(labels, rows):
    races = table(labels).take(rows)
    assert "--best lowest" in asked(races)
    assert ltr.compare(RANDOM, races.with_best("highest")).wins() == []


def test_a_baseline_that_is_a_rank_or_a_distance_is_asked_about():
    score = pd.Series(GRADE + 2 * RNG.normal(size=N_ROWS))
    data = table(GRADE, bm25_rank=score.groupby(QID).rank(ascending=False), distance=-score)
    assert "'bm25_rank' look like ranks" in asked(data, baseline="bm25_rank")
    data = data.without("bm25_rank")
    assert "'distance' do clearly worse" in asked(data, baseline="distance")
    assert ltr.compare(RANDOM, data, baseline="distance", keep="distance").wins() == [
        ("random", "distance")
    ]
    for name in ("bm25_rank", "distance"):
        assert ltr.compare(RANDOM, data, baseline=name, lowest_first=name).wins() == [
            (name, "random")
        ]


def test_a_distance_that_ordered_a_click_log_is_asked_about():
    log = table(LUCK < 0.4 / SHOWN, position=SHOWN, distance=SHOWN + AMOUNT[QID], y=AMOUNT)
    assert "'distance' do clearly worse" in asked(log.without("x"), baseline="distance")


def test_a_baseline_may_know_the_labels():
    assert ltr.compare(RANDOM, table(oracle=GRADE), baseline="oracle").wins() == [
        ("oracle", "random")
    ]


def test_one_message_lists_every_doubtful_column():
    data = table(revenue=CLICKED * AMOUNT, dwell=CLICKED * LUCK, rank=SHOWN, old=-GRADE)
    message = asked(data, baseline="old")
    assert all(name in message for name in ("'revenue' and 'dwell'", "'rank'", "'old'"))
    assert "given away by 'dwell'." in asked(data, baseline="old", keep="Revenue")


def test_keeping_a_category_keeps_its_flags():
    data = replace(table(**{"state=paid": CLICKED}), categories={"state": ("paid",)})
    assert "state=paid" in asked(data)
    assert ltr.compare(RANDOM, data, keep="state").features == ("x", "state=paid")
