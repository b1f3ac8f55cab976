"""The curve is found where the log allows it, with errors that cover the truth."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ltr_demo as ltr
from ltr_demo import clicks, textbook
from ltrlab.clicks import covariates

films = cache(ltr.load_movielens)


@cache
def simulate(n_requests=20_000, **options):
    """Production ranks by one real feature, and by a signal that the features lack."""
    options = {"production": films().features[:, 0], "hidden": 1} | options
    return clicks.simulate_log(films(), n_requests, **options)


def estimate(log, **given):
    return clicks.estimate_examination(log.labels, log.position, log.qid, **given)


def error(curve, log):
    return np.abs(curve / log.examination - 1).max()


def assert_covers(found, truth):
    distance = np.abs(np.log(found.curve / truth))
    assert (distance <= 2.5 * np.linalg.norm(found.errors, axis=1) + 1e-4).all()


@pytest.mark.parametrize(
    "options", [{}, {"steepness": 0.5}, {"offset_sd": 3}, {"hidden": 0}], ids=str
)
def test_the_joint_fit_finds_the_curve_and_the_true_gap(options):
    log = simulate(**options)
    found = estimate(log, scores={"live": log.production}, features=log.features)
    assert (found.source, found.decisive) == ("joint", True)
    assert "'live' holds all that" in found.assumption
    assert error(found.curve, log) < 0.25
    assert_covers(found, log.examination)
    challenger = log.features[:, 3]
    gap = found.gap(log.labels, log.position, challenger, log.production, log.qid)
    assert gap.low < log.true_dcg(challenger) - log.true_dcg(log.production) < gap.high


def test_a_scale_on_each_page_does_not_pass_for_a_steep_curve():
    log = simulate(8000, offset_sd=2, steepness=0.5)
    scales = np.exp(np.random.default_rng(0).normal(0, 0.5, 8000))
    found = estimate(log, scores=log.production * scales[log.qid])
    assert found.decisive
    assert_covers(found, log.examination)


def test_pages_of_two_still_give_a_sharp_curve():
    rng, (qid, position) = np.random.default_rng(0), np.divmod(np.arange(40_000), 2)
    scores = -np.sort(rng.normal(size=(20_000, 2))).ravel()
    clicked = rng.random(40_000) < textbook.sigmoid(scores) * 0.5**position
    found = clicks.estimate_examination(clicked, position, qid, scores=scores)
    assert_covers(found, [1, 0.5])
    assert np.linalg.norm(found.errors[1]) < 0.1


def test_unguarded_fits_take_relevance_for_position():
    log, offset = simulate(), simulate(offset_sd=3)
    shown, predicted = (
        (log.labels, log.position, log.qid),
        clicks.predict_clicks(log.features, log.labels),
    )
    assert error(clicks.fit_curve(*shown, [predicted]), log) > 0.6
    assert error(clicks.fit_curve(*shown, [predicted, offset.production]), log) > 0.6


def test_shuffled_requests_give_the_curve():
    log = simulate(shuffled_share=0.1)
    for scores in (None, log.production):
        found = estimate(log, shuffled=log.shuffled, scores=scores)
        assert (found.source, found.decisive) == ("shuffled", True)
        assert error(found.curve, log) < 0.2
        assert_covers(found, log.examination)


def test_shuffled_requests_overrule_a_score_that_hides_what_production_knew():
    log = simulate(shuffled_share=0.1)
    noise = -np.sort(np.random.default_rng(0).normal(size=(20_000, 10))).ravel()
    hollow = np.where(log.shuffled, log.production, noise)
    found = estimate(log, shuffled=log.shuffled, scores=hollow)
    assert_array_equal(found.curve, estimate(log, shuffled=log.shuffled).curve)


def test_the_errors_of_shuffled_requests_are_honest():
    rng, (qid, position) = np.random.default_rng(0), np.divmod(np.arange(5000), 5)
    curve, misses = np.array([1, 0.9, 0.5, 0.2, 0.25]), 0
    for _ in range(100):
        clicked = rng.random(5000) < 0.3 * curve[position]
        found = clicks.estimate_examination(clicked, position, qid, shuffled=np.ones(5000))
        misses += np.mean(
            abs(np.log(found.curve / curve)) > 2 * np.linalg.norm(found.errors, axis=1)
        )
    assert misses < 8


def test_long_pages_of_poor_items_do_not_pass_for_a_steep_curve():
    sizes = np.tile([3, 8], 4000)
    qid, position = np.repeat(np.arange(8000), sizes), np.concatenate([np.arange(n) for n in sizes])
    chance = np.where(sizes[qid] == 3, 0.6, 0.2) * 0.8**position
    clicked = np.random.default_rng(0).random(len(qid)) < chance
    found = clicks.estimate_examination(clicked, position, qid, shuffled=np.ones(len(qid)))
    assert_allclose(found.curve, 0.8 ** np.arange(8), rtol=0.15)


def test_positions_may_start_at_0_and_rows_come_in_any_order():
    log = simulate(3000)
    mixed = log.take(np.random.default_rng(0).permutation(len(log.qid)))
    mixed = replace(mixed, position=mixed.position - 1, qid=mixed.qid.astype(str))
    found, expected = (estimate(each, scores=each.production) for each in (mixed, log))
    assert_allclose(found.curve, expected.curve, rtol=1e-3)
    assert_array_equal(found.at([0, 9]), found.curve[[0, 9]])


def test_gaps_and_rare_deep_positions_borrow_from_their_neighbours():
    rng = np.random.default_rng(0)
    qid, slot = np.divmod(np.arange(40_000), 5)
    position = np.array([1, 2, 4, 7, 9])[slot]
    position[4:100:5] = rng.integers(50, 500, 20)
    clicked = rng.random(len(qid)) < 0.5 / position
    found = clicks.estimate_examination(clicked, position, qid, shuffled=np.ones(len(qid)))
    assert_allclose(found.curve[:9], 1 / np.arange(1, 10), rtol=0.15)
    assert_covers(found, 1 / np.arange(1, position.max() + 1))


def test_a_large_log_is_fitted_on_a_sample_that_need_not_reach_its_lowest_rank(monkeypatch):
    monkeypatch.setattr(covariates, "MOST_ROWS", 20_000)
    log = simulate()
    log = replace(log, position=np.r_[log.position[:-1], 40])
    found = estimate(log, scores=log.production)
    assert_covers(found, 1 / np.arange(1, 41))


USELESS = [
    lambda log: None,
    lambda log: -log.production,
    lambda log: 0 * log.production,
    lambda log: log.production.round(),
    lambda log: log.production + np.random.default_rng(0).normal(0, 0.5, len(log.qid)),
]


@pytest.mark.parametrize("scores", USELESS)
def test_without_evidence_there_is_no_curve_and_it_says_what_would_give_one(scores):
    log = simulate(5000)
    found = estimate(log, scores=scores(log), features=log.features)
    assert (found.source, found.decisive) == (None, False)
    assert "shuffled requests" in found.assumption
    assert_array_equal(found.curve, np.ones(10))
    assert found.gap(log.labels, log.position, log.production, -log.production, log.qid).is_tie


def test_the_errors_allow_for_what_a_score_hides():
    """Production also saw a little that its score leaves out, which more clicks cannot mend."""
    log, rng = simulate(40_000, n_shown=5), np.random.default_rng(0)
    hidden = -np.sort(rng.normal(0, 0.06, (40_000, 5))).ravel()
    chance = log.attractiveness * np.exp(hidden - 0.2) / log.position
    found = estimate(replace(log, labels=rng.random(len(chance)) < chance), scores=log.production)
    assert error(found.curve, log) > 0.08
    assert_covers(found, log.examination)


def test_repeated_pages_add_less_than_new_ones():
    def deepest_error(n_slates):
        items = ltr.simulate_ranking(n_slates, slate_size=6, n_features=3)
        log = clicks.simulate_log(items, 20_000, production=items.feature("x0"))
        return np.linalg.norm(estimate(log, scores=log.production).errors[-1])

    assert deepest_error(400) > 1.5 * deepest_error(20_000)


def test_probabilities_are_read_on_the_scale_of_their_logits():
    log = simulate(3000, offset_sd=2)
    found = estimate(log, scores=textbook.sigmoid(log.production))
    assert_allclose(found.curve, estimate(log, scores=log.production).curve, rtol=1e-3)


@pytest.mark.filterwarnings("error")
def test_coarse_or_useless_features_do_no_harm():
    log = simulate(8000, hidden=0)
    grades = log.attractiveness[:, None]
    assert_allclose(
        clicks.predict_clicks(grades, log.attractiveness), log.attractiveness, atol=0.02
    )
    for features in (grades, 0 * grades):
        assert_covers(estimate(log, scores=log.production, features=features), log.examination)


def test_productions_score_is_found_among_others():
    log = simulate(2000)
    scores = {"new": log.features[:, 3], "live": log.production}
    assert "'live' holds" in estimate(log, scores=scores).assumption


def test_a_flag_on_requests_that_were_not_shuffled_is_an_error():
    log = simulate(3000)
    with pytest.raises(ValueError, match="not in a random order: it follows 'live'"):
        estimate(log, scores={"live": log.production}, shuffled=log.qid % 5 == 0)


def test_the_table_sets_the_curve_and_its_interval_beside_the_click_rates():
    log = simulate(3000, shuffled_share=0.5)
    found = estimate(log, shuffled=log.shuffled)
    table = found.table()
    assert_allclose(table["click rate"], log.labels.reshape(-1, 10).mean(axis=0))
    assert_allclose(np.log(table.high / table.low), 3.92 * np.linalg.norm(found.errors, axis=1))
    assert list(estimate(log).table()) == ["click rate"]
    assert list(estimate(log, known=np.ones(20)).table()) == ["click rate", "examination"]


@pytest.mark.parametrize("clicked", [0, 1])
@pytest.mark.parametrize("page", [1, 3])
@pytest.mark.parametrize("given", ["scores", "shuffled", "known"])
def test_a_degenerate_log_gets_a_finite_curve(clicked, page, given):
    qid, position = np.divmod(np.arange(60), page)
    scores = -np.random.default_rng(0).random(60).cumsum()
    evidence = {given: {"scores": scores, "shuffled": np.ones(60), "known": [1, 1, 1]}[given]}
    found = clicks.estimate_examination(
        np.full(60, clicked), position, qid, features=np.ones((60, 1)), **evidence
    )
    assert_allclose(found.curve, 1, atol=0.2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"clicks": [0, -1]}, "must be 0 or more"),
        ({"position": [3, 3]}, "request a has position 3 twice"),
        ({"position": [1, 1.5]}, "whole number"),
        ({"position": [-1, 1]}, "not shown"),
        ({"position": [1, 1e9]}, "100,000"),
        ({"position": [1, np.nan]}, r"position\[1\]"),
        ({"shuffled": [0, 1]}, "varies within request a"),
        ({"shuffled": [2, 2]}, "must be 1 on every row"),
        ({"known": [1]}, "but the log has 2"),
        ({"known": [1, 0]}, "above 0"),
        ({"scores": {"live": [1]}}, "live has 1 values"),
        ({"features": [[1]]}, "features has 1 rows"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        clicks.estimate_examination(
            **{"clicks": [0, 1], "position": [1, 2], "qid": ["a"] * 2} | change
        )


@pytest.mark.parametrize("unclicked_pages_kept", [False, True])
def test_a_log_cut_at_each_last_click_gives_no_curve(unclicked_pages_kept):
    log = simulate(2000)
    last = pd.Series(log.position * log.labels).groupby(log.qid).transform("max").to_numpy()
    cut = log.take((log.position <= last) | (unclicked_pages_kept & (last == 0)))
    for found in (estimate(cut, scores=cut.production), estimate(cut, known=log.examination)):
        assert not found.decisive and "below the last click" in found.assumption


@pytest.mark.parametrize(("known", "curve"), [([100, 50], [1, 0.5]), ([0.8, 0.4], [0.8, 0.4])])
def test_a_known_curve_is_scaled_only_if_it_passes_1(known, curve):
    found = clicks.estimate_examination([0, 1], [1, 2], ["a"] * 2, known=known)
    assert_allclose(found.curve, curve)
