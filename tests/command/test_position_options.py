"""Both commands on a simulated click log, whose production ranker a model can truly beat."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import ltr_demo as ltr

ITEMS = ltr.simulate_ranking(400, 8, 3, noise=0.3)
LOG = ltr.clicks.simulate_log(
    ITEMS, 4000, production=np.random.default_rng(0).random(len(ITEMS.qid)), n_shown=5
)
ROWS = LOG.to_frame().rename(columns={"request": "qid", "clicked": "label"})
CURVE = ",".join(map(str, LOG.examination))
COMPARE = "compare", "log.csv", "--scorer", "linear", "-k", "3"
EVALUATE = "evaluate", "log.csv", "--score", "production_score", "--score", "truth"


def save(rows):
    rows.to_csv("log.csv", index=False)


def test_compare_takes_the_position_unasked_and_gets_the_gaps_signs_right(run):
    save(ROWS)
    found = run(*COMPARE, "--baseline", "production_score", "--json")
    assert (found["measure"], found["baseline"]) == ("IPS DCG@3", "production_score")
    assert found["features"] == ["x0", "x1", "x2"]
    assert "'position' is taken" in found["notes"][0]
    assert found["examination"] == approx(LOG.examination, rel=0.25)
    assert all(found["rankers"][name]["gap"] > 0 for name in ltr.every_loss(1))
    assert found["protocol"] == "5-fold cross-validation by slate"
    assert (found["evidence"], len(found["positions"])) == ("range", 5)


@pytest.mark.parametrize("option", ["--ignore", "--keep"])
def test_an_ignored_or_kept_position_corrects_nothing(run, option):
    save(ROWS)
    found = run(*COMPARE, option, "position", "--json")
    assert found["measure"] == "NDCG@3"
    assert ("position" in found["features"]) == (option == "--keep")


def test_with_no_evidence_of_the_curve_the_logged_order_is_not_beaten(run):
    save(ROWS.drop(columns="production_score"))
    found = run(*COMPARE, "--json")
    assert (found["baseline"], found["examination"]) == ("logged order", None)
    assert [pair for pair in found["wins"] if "logged order" in pair] == []
    assert "shuffled requests would settle a gap of 5%" in found["verdict"]
    assert ["BCE", "logged order"] in run(*COMPARE, "--examination", CURVE, "--json")["wins"]


def test_a_test_file_shares_the_training_files_curve(run):
    late = ROWS["qid"] >= 3000
    save(ROWS[~late].rename(columns={"position": "slot"}))
    ROWS[late].rename(columns={"position": "slot"}).to_csv("late.csv", index=False)
    options = "--test", "late.csv", "--position", "slot", "--baseline", "production_score"
    printed = run(*COMPARE, *options)
    assert "examination 1.000" in printed and "click rate" in printed
    assert "scored on the test set" in printed
    assert "Trained on: x0, x1, x2\n" in printed


def test_evaluate_corrects_the_gap_between_two_columns(run):
    save(ROWS.assign(truth=LOG.attractiveness, position=ROWS["position"] - 1))
    true_gap = LOG.true_dcg(LOG.attractiveness) - LOG.true_dcg(LOG.production)
    for options in [("--examination", "fit"), ("--examination", CURVE)]:
        row = run(*EVALUATE, *options, "--json")["rankers"]["truth"]
        assert 0 < row["low"] < true_gap < row["high"]
    assert run(*EVALUATE, "--ignore", "position", "--json")["measure"] == "NDCG@10"


def test_shuffled_requests_give_the_curve_and_are_not_counted_as_the_logged_order(run):
    log = ltr.clicks.simulate_log(ITEMS, 4000, production="strong", n_shown=5, shuffled_share=0.5)
    rows = log.to_frame().astype({"shuffled": bool})
    save(rows)
    options = "--qid", "request", "--label", "clicked", "--shuffled", "shuffled", "--json"
    found = run("evaluate", "log.csv", "--score", "production_score", *options)
    assert found["examination"] == approx(log.examination, rel=0.25)
    assert (found["wins"], found["rankers"]["production_score"]["gap"]) == ([], 0)
    found = run(*COMPARE, *options)
    assert "left out of the measure" in found["notes"][-1]
    assert "shuffled" not in found["features"]


def test_a_position_of_another_kind_is_left_alone(run):
    for other in (-2.5, "goalkeeper", ROWS.index % 97 % 2):
        save(ROWS.assign(truth=0, position=other))
        assert run(*EVALUATE, "--json")["measure"] == "NDCG@10"


@pytest.mark.parametrize(("name", "top"), [("rank", 1), ("position", 2)])
def test_a_position_that_is_not_taken_unasked_is_asked_about(run, refusal, name, top):
    rows = ROWS.assign(truth=LOG.attractiveness, label=ROWS["label"] * (1 + ROWS.index % top))
    save(rows.rename(columns={"position": name}))
    assert f"numbered by '{name}'" in refusal(*EVALUATE)
    found = run(*EVALUATE, "--position", name, "--examination", CURVE, "--json")
    assert (found["wins"], found["measure"]) == ([["truth", "production_score"]], "IPS DCG@10")
    assert run(*EVALUATE, "--keep", name, "--json")["measure"] == "NDCG@10"


def test_clicks_logged_as_extra_rows_are_named(refusal):
    rows = ROWS.assign(truth=0)
    save(pd.concat([rows.assign(label=0), rows[rows["label"] > 0]]))
    assert "clicks are not extra rows" in refusal(*EVALUATE)


def test_positions_are_no_baseline(refusal):
    save(ROWS.head(300))
    assert "holds positions, not scores" in refusal(*COMPARE, "--baseline", "position")


@pytest.mark.parametrize("named", [(), ("--position", "position")])
def test_a_librarys_numbers_on_clicks_are_called_biased_and_win_nothing(run, named):
    save(ROWS.assign(truth=ROWS["label"]))
    like = "--like", "lightgbm", "--json"
    plain, found = run(*EVALUATE, *like, "--ignore", "position"), run(*EVALUATE, *like, *named)
    assert plain["wins"] and found["runs"] == plain["runs"]
    assert (found["wins"], found["rankers"]["truth"]["low"]) == ([], None)
    assert "biased by position" in found["verdict"]
    alone = run(*EVALUATE[:4], *like, *named)
    assert alone["values"] == plain["runs"]["production_score"]
    assert "biased by position" in alone["notes"][-1]


def test_with_no_curve_nothing_is_called_corrected(run):
    save(ROWS.assign(score=ROWS["x0"]))
    found = run("evaluate", "log.csv", "--json")
    assert found["measure"] == next(iter(found["values"])) == "raw DCG@10"
    printed = run("evaluate", "log.csv")
    assert "no curve was found" in printed and "IPS" not in printed and "NDCG" not in printed


def test_a_position_file_corrects_graded_clicks_too(run):
    rows = ROWS.head(300)
    save(rows.drop(columns="position").assign(label=2 * rows["label"], truth=0))
    Path("log.csv.position").write_text("".join(f"{place}\n" for place in rows["position"]))
    for command in (COMPARE, EVALUATE):
        found = run(*command, "--json")
        assert (found["evidence"], found["conventions"].get("gain", "linear")) == (
            "range",
            "linear",
        )


@pytest.mark.parametrize("option", ["--ignore", "--keep"])
def test_evaluate_refuses_an_unknown_column(refusal, option):
    save(ROWS.head(300).assign(truth=0))
    assert "no column is named 'nope'" in refusal(*EVALUATE, option, "nope")
