"""What `evaluate` and `compare` claim on simulated click logs, whose truth is known."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import ltr_demo as ltr

ITEMS = ltr.simulate_ranking(2000, n_features=6, noise=0.3)
SECOND = 1 / np.log2(3)


@cache
def simulate(n_requests=8000, seed=0, **options):
    """Production ranks by x5, which users ignore, and a little by x0, which they like."""
    rule = ITEMS.feature("x5") + 0.3 * ITEMS.feature("x0")
    return ltr.clicks.simulate_log(ITEMS, n_requests, production=rule, random_state=seed, **options)


def judge(log, rivals=None, **options):
    rankings = {"production": log.production, **(rivals or {"new": log.feature("x0")})}
    columns = {"position": log.position, "shuffled": log.shuffled}
    return ltr.evaluate(log.labels, rankings, log.qid, **columns | options)


def true_gap(log, scores):
    return log.true_dcg(scores) - log.true_dcg(log.production)


def test_the_range_spans_raw_clicks_and_both_kinds_of_click_rate():
    # Pages of two: 8 clicks on top, 2 below. Pages of three: 2 on top, 2 below and 1 last, of 20.
    short, long = np.arange(20)[:, None] < [8, 2], np.arange(20)[:, None] < [2, 2, 1]
    clicks, qid = np.r_[short.ravel(), long.ravel()], np.arange(40).repeat([2] * 20 + [3] * 20)
    position = np.r_[[1, 2] * 20, [1, 2, 3] * 20]
    found = ltr.evaluate(clicks, {"new": position == 2}, qid, position=position, k=1)
    totals = [40 * (table["new"] - table["logged order"]).mean() for table in found.bounds]
    assert totals == approx([4 - 10, 4 * 2.5 - 10, 4 * 2.5 - (8 * 0.625 + 2 * 2.5)])
    each = [ltr.mean_interval(table["new"] - table["logged order"]) for table in found.bounds]
    _, low, high = found.gap("new", "logged order")
    assert (low, high) == approx((min(i.low for i in each), max(i.high for i in each)))


def test_by_default_the_curve_gives_an_estimate_and_fit_gives_its_verdict():
    log = simulate()
    cautious, trusting = judge(log), judge(log, examination="fit")
    (estimate, low, _), narrow = (
        cautious.gap("new", "production"),
        trusting.gap("new", "production"),
    )
    assert (cautious.evidence, trusting.evidence) == ("range", "fit")
    assert estimate == approx(narrow.mean)
    assert low < 0 < narrow.low < true_gap(log, log.feature("x0")) < narrow.high
    assert (cautious.wins(), trusting.wins()) == ([], [("new", "production")])
    assert f"{estimate:+.4f}" in cautious.verdict() and "holds all that" in trusting.verdict()
    assert list(cautious.reports["new"].values) == ["IPS DCG@10"]


def test_the_fits_interval_has_the_curves_error_and_a_known_curves_has_none():
    log = simulate()
    fitted = judge(log, examination="fit")
    known = judge(log, examination=fitted.examination.curve)
    wide, narrow = (found.gap("new", "production") for found in (fitted, known))
    rows = log.labels, log.position, log.feature("x0"), log.production, log.qid
    assert wide == approx(fitted.examination.gap(*rows))
    assert narrow == approx(
        ltr.mean_interval(known.per_slate("new") - known.per_slate("production"))
    )
    assert wide.high - wide.low > 1.5 * (narrow.high - narrow.low)


def test_a_gap_that_holds_from_raw_to_corrected_clicks_is_a_win():
    log = simulate(steepness=0.3)
    found = judge(log, {"truth": log.attractiveness})
    assert (found.evidence, found.wins()) == ("range", [("truth", "production")])
    assert "shuffled requests would settle" not in found.verdict()


def test_shuffled_requests_are_judged_alone_and_with_no_curve():
    log = simulate(shuffled_share=0.3)
    found, part = judge(log), log.take(log.shuffled)
    plain = ltr.dcg(part.labels, part.feature("x0"), part.qid, k=10, empty="zero")
    assert (found.evidence, found.wins()) == ("shuffled", [("new", "production")])
    assert found.table().loc["new", "shuffled DCG@10"] == approx(plain)
    assert f"over {len(set(part.qid)):,} shuffled requests" in found.verdict()
    assert f"add up to {10 * part.labels.mean():.3g} on average if shuffled" in found.notes[0]


def test_the_shuffled_requests_that_are_asked_for_would_settle_the_gap():
    needed = judge(simulate()).verdict().partition("About ")[2].split()[0]
    logs = (simulate(int(needed.replace(",", "")), seed, shuffled_share=1) for seed in range(20))
    margins = [judge(log).gap("new", "production") for log in logs]
    errors = np.mean([1.96 * gap.mean / (gap.high - gap.mean) for gap in margins])
    assert 2 < errors < 4.5  # 2.8 standard errors give a power of 80%


def test_too_few_shuffled_clicks_are_named_as_the_reason():
    log = simulate(shuffled_share=0.005)
    found = judge(log)
    assert (found.evidence, len(found.quality)) == ("range", len(set(log.qid[~log.shuffled])))
    assert (
        f"hold {log.labels[log.shuffled].sum():.0f} clicks, and a verdict needs 100"
        in found.notes[1]
    )


def test_a_lone_score_has_one_value_over_the_requests_that_were_not_shuffled():
    log = simulate(shuffled_share=0.3)
    columns = {"position": log.position, "shuffled": log.shuffled}
    found = ltr.evaluate(log.labels, {"new": log.feature("x0")}, log.qid, **columns)
    alone = ltr.evaluate(log.labels, log.feature("x0"), log.qid, **columns)
    assert alone.values == approx({"IPS DCG@10": found.table().loc["new", "IPS DCG@10"]})
    assert f"over {len(set(log.qid[~log.shuffled])):,} requests" in found.verdict()
    assert "left out of the measure, as the logged order cannot rank them" in found.notes[1]


def test_on_a_wholly_shuffled_log_the_logged_order_is_a_random_one():
    log = simulate(2000, shuffled_share=1)
    rankings = {"tied": 0 * log.production}
    found = ltr.evaluate(
        log.labels, rankings, log.qid, position=log.position, shuffled=log.shuffled
    )
    assert found.gap("tied", "logged order") == (0, 0, 0)


def test_a_third_ranking_moves_no_others_measure():
    log, options = simulate(), {"examination": "fit"}
    two = judge(log, **options).table()
    three = judge(log, {"new": log.feature("x0"), "truth": log.attractiveness}, **options).table()
    assert three.iloc[:2, :2].equals(two.iloc[:, :2])


def test_a_flag_on_pages_with_only_their_top_shuffled_is_an_error():
    log, rng = simulate(2000), np.random.default_rng(0)
    top = np.c_[rng.random((2000, 6)).argsort(), np.tile(np.arange(6, 10), (2000, 1))]
    with pytest.raises(ValueError, match="not in a random order: it follows 'production'"):
        judge(replace(log, position=top.ravel() + 1, shuffled=log.qid < 500))


def test_shuffled_pages_pass_when_only_those_with_a_click_were_logged():
    log = simulate(20_000, hidden=1, shuffled_share=1, steepness=2)
    assert judge(log.take(np.bincount(log.qid, log.labels)[log.qid] > 0)).evidence == "shuffled"


def test_a_rival_that_reads_the_position_on_shuffled_pages_is_an_error():
    log = simulate(shuffled_share=0.3)
    with pytest.raises(ValueError, match="it follows 'cheat'"):
        judge(log, {"cheat": -log.position})


def scrolling(log, rng):
    """Users look at everything down to some depth, and rows are logged five at a time."""
    depth = np.floor(1 / rng.random(log.qid.max() + 1))[log.qid]
    clicked = (log.position <= depth) & (rng.random(len(depth)) < log.attractiveness)
    return replace(log, labels=clicked).take((log.position <= 5) | (depth > 5))


def trusting(log, rng):
    on_trust = rng.random(len(log.qid)) < (1 - log.attractiveness) * 0.2 / log.position
    return replace(log, labels=np.maximum(log.labels, on_trust))


def hollow(log, rng):
    noise = -np.sort(rng.normal(size=(log.qid.max() + 1, 10))).ravel()
    return replace(log, production=np.where(log.shuffled, log.production, noise))


@pytest.mark.parametrize("share", [0, 0.2])
@pytest.mark.parametrize("users", [scrolling, trusting, hollow, "cascade"])
def test_no_kind_of_user_brings_a_wrong_win(users, share):
    rng = np.random.default_rng(0)
    options = {"users": users} if users == "cascade" else {}
    log = simulate(20_000, hidden=1, shuffled_share=share, **options)
    log = log if users == "cascade" else users(log, rng)
    noise = rng.normal(size=len(log.qid))
    rivals = {f"{size}": log.attractiveness + size * noise for size in (0.1, 0.2, 0.3, 0.5, 1)}
    found, truth = judge(log, rivals), {name: true_gap(log, s) for name, s in rivals.items()}
    assert min(truth.values()) < 0 < max(truth.values())
    for name, gap in truth.items():
        claim = found.gap(name, "production")
        assert claim.is_tie or claim.low * gap > 0


def test_a_log_cut_at_each_last_click_claims_no_win():
    log = simulate(3000, users="cascade")
    cut = log.take(pd.Series(log.labels).groupby(log.qid).cumsum().to_numpy() == log.labels)
    found = judge(cut, {"tied": 0 * cut.production})
    assert found.wins() == [] and "below the last click" in found.verdict()


def test_grades_are_gains_and_linear_unless_asked():
    rows = {"qid": [7, 7], "position": [1, 2], "examination": [1, 0.5]}
    assert ltr.evaluate([1, 3], [1, 0], **rows).values == approx({"IPS DCG@10": 1 + 6 * SECOND})
    steep = ltr.evaluate([1, 3], [1, 0], gain="exponential", **rows)
    assert steep.values == approx({"IPS DCG@10": 1 + 14 * SECOND})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda log: {"position": np.minimum(log.position, 9)}, "clicks are not extra rows"),
        (lambda log: {"position": log.position - (log.qid == 77)}, "request 77 counts .* from 0"),
        (lambda log: {"examination": "guess"}, "examination='guess' is unknown"),
        (lambda log: {"examination": "fit", "baseline": "new"}, "needs a curve"),
        (lambda log: {"judged": log.position > 0}, "judged cannot be used with position"),
        (lambda log: {"metric": "MAP"}, "metric cannot be used with position"),
    ],
)
def test_refusals(change, message):
    log = simulate(4000)
    with pytest.raises(ValueError, match=message):
        judge(log, **{"examination": log.examination} | change(log))


def compared(rankers, log, **options):
    return ltr.compare(rankers, log, baseline="production_score", **options)


@pytest.mark.parametrize("loss", [ltr.BCE(), ltr.Softmax()])
def test_compare_trains_on_corrected_clicks(loss):
    log = simulate()
    result = compared({"new": ltr.LinearRanker(loss)}, log, n_folds=2)
    naive = ltr.LinearRanker(loss).fit(log.features, log.labels, log.qid).predict(log)
    with pytest.warns(UserWarning, match="new was not shown to beat"):
        refitted = result.refit().predict(log)
    for scores in (result.scores["new"], refitted):
        assert true_gap(log, scores) > 1.2 * true_gap(log, naive)


def test_compare_tunes_on_corrected_clicks():
    log = simulate()
    copy, good = ltr.FeatureRanker(5), ltr.FeatureRanker(0)
    raw = [ltr.dcg(log.labels, log.feature(name), log.qid) for name in ("x5", "x0")]
    assert raw[0] > raw[1]
    result = compared({"tuned": [copy, good], "best feature": ltr.FeatureRanker()}, log, n_folds=2)
    assert result.scores["tuned"].tolist() == log.feature("x0").tolist()
    assert true_gap(log, result.scores["best feature"]) > true_gap(log, log.feature("x0")) / 2


def test_compare_trains_on_ordered_requests_and_tests_on_all_the_shuffled_ones():
    log, rankers = simulate(shuffled_share=0.2), {"new": ltr.LinearRanker(ltr.Softmax())}
    result = compared(rankers, log, shuffled="shuffled")
    assert result.slates.ids.tolist() == np.unique(log.qid[log.shuffled]).tolist()
    assert (result.cross_validated, result.wins()) == (False, [("new", "production_score")])
    asked = compared(rankers, log, shuffled="shuffled", n_folds=2)
    assert (asked.cross_validated, asked.evidence) == (True, "shuffled")


def test_compare_is_evaluate_on_its_own_scores_whatever_the_features():
    log = simulate()
    past_rate = log.attractiveness / log.position
    data = replace(log, features=np.c_[log.features, past_rate], feature_names=())
    result = compared({"new": ltr.LinearRanker()}, data, n_folds=2, keep="x6")
    again = ltr.evaluate(
        log.labels, result.scores, log.qid, position=log.position, cross_validated=True
    )
    assert result.examination.decisive
    assert result.table().equals(again.table())


def test_a_loss_that_takes_no_weights_is_told_where_they_come_from():
    class Unweighted(ltr.RankNet):
        def slate_gradients(self, labels, scores):
            return super().slate_gradients(labels, scores)

    with pytest.raises(ValueError, match="click log needs weights to correct for position"):
        compared({"mine": ltr.LinearRanker(Unweighted())}, simulate(500))
