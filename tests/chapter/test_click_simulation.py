"""Simulated click logs hold the truth that they say they do."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ltr_demo as ltr
from ltr_demo import clicks

DATA = ltr.simulate_ranking(200, slate_size=12, n_features=6)
RULE = DATA.feature("x0")


def simulate(n_requests=4000, **options):
    return clicks.simulate_log(DATA, n_requests, **{"production": RULE} | options)


def test_a_page_holds_distinct_items_of_one_slate_in_productions_order():
    numbered = ltr.RankingData(np.arange(len(RULE))[:, None], DATA.labels, DATA.qid)
    mixed = numbered.take(np.random.default_rng(0).permutation(len(RULE)))
    log = clicks.simulate_log(mixed, 300, production=RULE[mixed.features[:, 0].astype(int)])
    for request in range(300):
        page = log.take(log.qid == request)
        rows = page.features[:, 0].astype(int)
        (slate,) = set(DATA.qid[rows])
        assert len(set(rows)) == min(10, np.sum(DATA.qid == slate)) == len(rows)
        assert_array_equal(page.position, np.arange(1, len(rows) + 1))
        assert (np.diff(RULE[rows]) <= 0).all()


@pytest.mark.parametrize("steepness", [0, 1])
def test_position_based_clicks_are_examination_times_attractiveness(steepness):
    log = simulate(steepness=steepness, hidden=1)
    assert_allclose(log.examination, 1 / np.arange(1, 11) ** steepness)
    expected = np.bincount(log.position, log.attractiveness)[1:] * log.examination
    found = np.bincount(log.position, log.labels)[1:]
    assert (abs(found - expected) < 3.5 * np.sqrt(expected)).all()


def test_cascade_users_click_once_at_most_and_have_no_curve():
    log = simulate(users="cascade")
    assert np.bincount(log.qid, log.labels).max() == 1
    assert log.examination == ()


def test_offsets_change_the_scores_and_nothing_else():
    plain, offset = simulate(), simulate(offset_sd=3)
    assert_array_equal(plain.features, offset.features)
    assert_array_equal(plain.labels, offset.labels)
    assert (offset.production - plain.production).std() == pytest.approx(3, rel=0.1)


def test_shuffled_requests_owe_nothing_to_production():
    log = simulate(shuffled_share=0.25)
    assert log.shuffled.mean() == pytest.approx(0.25, abs=0.02)
    assert abs(np.corrcoef(log.position[log.shuffled], log.production[log.shuffled])[0, 1]) < 0.04


def test_production_gains_from_strength_and_from_a_hidden_signal():
    logs = simulate(production="weak"), simulate(production="strong")
    weak, strong = (log.true_dcg(log.production) for log in logs)
    assert weak < strong
    log = simulate(hidden=1)
    assert log.true_dcg(log.production) > 1.05 * log.true_dcg(log.feature("x0"))


def test_the_frame_leaves_out_the_truth_and_a_split_keeps_it():
    log = simulate(50, shuffled_share=0.5)
    logged = ["request", "clicked", "position", "production_score", "shuffled"]
    assert list(log.to_frame()) == [*logged, *DATA.feature_names]
    for part in ltr.split_by_slate(log):
        rows = np.isin(log.qid, part.qid)
        assert_array_equal(part.attractiveness, log.attractiveness[rows])
        assert_array_equal(part.column("production_score"), log.production[rows])


@pytest.mark.parametrize(
    "options",
    [{"users": "bots"}, {"production": "best"}, {"production": [1, 2]}, {"hidden": -1},
     {"shuffled_share": 2}, {"n_shown": 1}],
)  # fmt: skip
def test_a_bad_option_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        simulate(**options)
