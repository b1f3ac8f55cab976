"""A column that is known only afterwards stops `compare`; honest features do not."""

import numpy as np
import pytest

import ltr_demo as ltr
from ltrlab.verdict.leaks import leaking_features

RNG = np.random.default_rng(0)
QID = np.arange(3000) // 10
CLICKED = RNG.random(3000) < 0.2
AMOUNT, LUCK = RNG.exponential(size=3000), RNG.random(3000)


def table(labels=CLICKED, **columns):
    return ltr.RankingData(np.column_stack(list(columns.values())), labels, QID, tuple(columns))


@pytest.mark.parametrize(
    "column",
    [
        CLICKED * AMOUNT,
        np.where(CLICKED, AMOUNT, np.nan),
        np.where(CLICKED, AMOUNT, -1),
        np.where(CLICKED, np.nan, AMOUNT),
        np.where(CLICKED, AMOUNT, np.where(LUCK < 0.5, 0, np.nan)),
        CLICKED * (LUCK < 0.3) * AMOUNT,
        (CLICKED | (LUCK < 0.002)) * AMOUNT,
        ~CLICKED,
    ],
)
def test_a_leak_is_found(column):
    assert leaking_features(table(honest=AMOUNT, revenue=column)) == ["revenue"]


@pytest.mark.parametrize(
    "column",
    [CLICKED * (LUCK < 0.2), np.where(CLICKED, 0.9, 0.02) > LUCK, CLICKED + LUCK, 0 * LUCK],
    ids=["rare flag", "strong flag", "strong number", "constant"],
)
def test_an_honest_feature_passes(column):
    assert leaking_features(table(feature=column)) == []


def test_a_mark_of_slates_where_everything_is_relevant_passes():
    assert leaking_features(table(CLICKED | (QID < 100), easy=QID < 100)) == []


@pytest.mark.parametrize("n_slates", [3, 10, 100])
def test_sparse_noise_passes(n_slates):
    rng, qid = np.random.default_rng(0), np.arange(4 * n_slates) // 4
    for _ in range(20):
        flags = rng.random((len(qid), 50)) < rng.uniform(0, 0.3, 50)
        assert leaking_features(ltr.RankingData(flags, rng.random(len(qid)) < 0.25, qid)) == []


def test_compare_names_every_leak_until_it_is_dropped_or_kept():
    data = table(honest=AMOUNT, revenue=CLICKED * AMOUNT, dwell=CLICKED * LUCK)
    rankers = {"random": ltr.RandomRanker()}
    with pytest.raises(ValueError, match="given away by 'revenue' and 'dwell'"):
        ltr.compare(rankers, data)
    with pytest.raises(ValueError, match="given away by 'dwell':"):
        ltr.compare(rankers, data, keep="Revenue")
    result = ltr.compare(rankers, data.without(["dwell"]), keep=["revenue"])
    assert result.features == ("honest", "revenue")
