"""`ltr-demo compare` and `ltr-demo evaluate`, on the inputs that users bring."""

import io
import os
import subprocess
import sys
from xml.etree import ElementTree

import lightgbm
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import ltr_demo as ltr
from ltrlab.command.cli import main
from ltrlab.metrics.libraries import LIBRARIES

DATA = ltr.simulate_ranking(24, 8, 3, noise=0.3)
ROWS = pd.DataFrame(DATA.features, columns=DATA.feature_names).assign(
    qid=DATA.qid, label=DATA.labels
)


def saved(table, name="data.csv"):
    table.to_csv(name, index=False)
    return name


def scored(labels, scores, qid="q", **more):
    return saved(pd.DataFrame({"QID": qid, "Label": labels, "Score": scores, **more}))


def qualities(found):
    return {name: row["NDCG@10"] for name, row in found["rankers"].items()}


@pytest.mark.parametrize(
    ("labels", "scores", "qid", "expected"),
    [
        ([1, 0, 0], [0, 0, 0], "q", 0.710310),
        ([0, 0, 1], [0, 0, 0], "q", 0.710310),
        ([1, 0, 3], [3, 2, 1], "q", 0.589705),
        ([1, 0, 3], [10_000, 100, -10_000], "q", 0.589705),
        ([1, 0, 0, 1], [2, 2, 1, 1], ["007", "7", "007", "7"], (1 + 1 / np.log2(3)) / 2),
        ([1, 0, 3, 0, 0], [3, 2, 1, 2, 1], list("aaabb"), 0.589705),
        ([1], [5], "q", 1),
        ([1, 1], [1, 2], "q", 1),
        ([0.5, 1.5, 0], [2, 3, 1], "q", 1),
        (range(60), range(60), "q", 1),
        (np.arange(100_000) // 99_999, np.arange(100_000), "q", 1),
    ],
)
def test_evaluate_gives_the_ndcg(run, labels, scores, qid, expected):
    found = run("evaluate", scored(labels, scores, qid), "--json")
    assert found["values"]["NDCG@10"] == approx(expected, abs=1e-6)


def test_evaluate_states_its_conventions_and_counts_empty_slates(run):
    printed = run("evaluate", scored([1, 0, 3, 0], [3, 2, 1, 0], list("aaab")), "--gain", "linear")
    assert "2 slates, 1 with nothing relevant" in printed
    assert "NDCG@10     0.6885   k=10 gain=linear ties=average empty=skip" in printed
    assert "max_grade=4" in next(line for line in printed.splitlines() if "pFound" in line)


@pytest.mark.parametrize("like", LIBRARIES)
def test_evaluate_reports_as_each_library(run, like):
    rows = [1, 0, 3, 1, 0, 0], [3, 2, 1, 0, 0, 0], list("aaabbc")
    found = run("evaluate", scored(*rows), "--like", like, "-k", "2", "--json")
    assert found["values"] == ltr.evaluate(*rows, k=2, like=like).values


def test_trec_eval_breaks_ties_by_document_id(run):
    path = scored([1, 0], [0, 0], docno=["d9", "d10"])
    assert run("evaluate", path, "--like", "trec_eval", "--json")["values"]["MRR"] == 1


@pytest.mark.parametrize(
    ("labels", "scores", "qid", "said"),
    [
        ([0, 0], [1, 2], "q", "label above 0"),
        ([2000, 0], [1, 2], "q", "linear gain"),
        ([1, -1], [1, 2], "q", "line 3"),
        ([1, 0], [1, None], "q", "line 3"),
        ([1, None], [1, 2], "q", "line 3"),
        ([1, 0], [1, 2], ["q", None], "line 3"),
    ],
)
def test_evaluate_refuses_bad_rows(refusal, labels, scores, qid, said):
    assert said in refusal("evaluate", scored(labels, scores, qid))


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("evaluate absent.csv", "absent.csv"),
        ("evaluate .", "directory"),
        ("evaluate data.csv", "score"),
        ("evaluate data.csv --score x0 -k 0", "k=0"),
        ("evaluate data.csv --score x0 --like bing", "bing"),
        ("evaluate data.csv --score x0 --doc x1", "no effect"),
        ("compare --test data.csv", "--test needs a training FILE"),
        ("compare data.csv --folds 1", "2 or more"),
        ("compare data.csv --folds 3 --test data.csv", "no effect"),
        ("compare data.csv --seed -1", "--seed"),
        ("compare data.csv --ignore x9", "x9"),
        ("compare data.csv --ignore x1 --keep x1", "both kept and ignored"),
        ("compare data.csv --baseline x9", "x9"),
        ("compare data.csv --examination 1;2", "numbers between commas"),
        ("evaluate data.csv --score x0 --examination 1,0.5", "no effect"),
        ("evaluate data.csv --qrels data.csv --position x0", "no effect with --qrels"),
        ("compare data.csv --plot data.csv", ".png"),
        ("compare data.csv --plot nowhere/gaps.png", "cannot write in nowhere"),
        ("compare data.csv --save data.csv", "exists already"),
        ("compare data.csv --save m.txt --scorer linear", "holds trees"),
        ("compare data.csv --save m.png --plot m.png", "the same file"),
        ("evaluate data.csv --score x0 --per-query data.csv", "exists already"),
        ("evaluate data.csv --score x0 --all-queries", "no effect without --qrels"),
        ("evaluate data.csv --score x0 --lowest-first x1", "no column is named 'x1'"),
    ],
)
def test_bad_arguments_get_one_line(refusal, arguments, said):
    saved(ROWS)
    assert said in refusal(*arguments.split())


def test_compare_says_what_it_read_and_gives_a_verdict(run):
    printed = run("compare", saved(ROWS.assign(title="a film")), "--folds", "2")
    assert f"{len(ROWS)} rows, 24 slates, 3 features" in printed
    for said in ["rows by label", "nothing to learn from", "title", "BCE learns label / 4"]:
        assert said in printed
    for name in [
        *ltr.standard_rankers(4),
        "fit seconds",
        "Trained on: x0, x1, x2",
        "best feature: 'x",
        "the highest NDCG",
    ]:
        assert name in printed


def test_compare_is_the_librarys_and_gains_nothing_from_a_sorted_file(run):
    by_label = saved(ROWS.sort_values("label", ascending=False))
    found = run("compare", by_label, "--folds", "2", "--json")
    table = ltr.compare(ltr.standard_rankers(4), DATA, n_folds=2).table()
    assert qualities(found) == approx(table["NDCG@10"].to_dict())
    assert found["rankers"]["YetiRank"]["low"] == approx(table.loc["YetiRank", "low"])


def test_compare_matches_test_columns_by_name_and_reports_shared_ids(run, refusal):
    train = saved(ROWS)
    same, reordered = (
        run("compare", train, "--test", saved(rows, "test.csv"), "--json")
        for rows in (ROWS, ROWS.iloc[:, ::-1])
    )
    assert qualities(same) == qualities(reordered)
    assert "leakage" in same["test"]["notes"][-1]
    assert "x1" in refusal("compare", train, "--test", saved(ROWS.drop(columns="x1"), "test.csv"))


def test_only_trees_take_missing_features(run, refusal):
    path = saved(ROWS.assign(x0=ROWS["x0"].where(ROWS.index % 7 > 0)))
    found = qualities(run("compare", path, "--folds", "2", "--json"))
    assert found["YetiRank"] > found["random"]
    assert "'x0' has missing values" in refusal("compare", path, "--scorer", "linear")


@pytest.mark.parametrize("rows", [ROWS.head(2), ROWS.assign(qid=ROWS.index), ROWS.assign(label=1)])
def test_too_little_to_learn_from_is_said(refusal, rows):
    assert "two different labels" in refusal("compare", saved(rows))


def test_the_plot_is_written_and_never_overwritten(run, refusal, tmp_path):
    arguments = "compare", saved(ROWS), "--folds", "2", "--plot", "gaps.png"
    run(*arguments)
    picture = (tmp_path / "gaps.png").read_bytes()
    assert picture.startswith(b"\x89PNG")
    assert "exists already" in refusal(*arguments)
    assert (tmp_path / "gaps.png").read_bytes() == picture


@pytest.mark.parametrize("command", [[], ["compare"], ["evaluate"]])
def test_help_has_examples_and_loads_no_numerical_library(command):
    program = "from ltrlab.command.cli import main; main()"
    call = [sys.executable, "-X", "importtime", "-c", program, *command, "--help"]
    done = subprocess.run(call, capture_output=True, text=True, check=True)
    assert "examples:" in done.stdout
    assert "numpy" not in done.stderr


def test_the_leader_is_saved_as_a_model_that_lightgbm_scores_alike(run):
    printed = run("compare", saved(ROWS), "--folds", "2", "--save", "model.txt")
    result = ltr.compare(ltr.standard_rankers(4), DATA, n_folds=2)
    with pytest.warns(UserWarning, match="not shown"):
        expected = result.refit().predict(DATA)
    assert lightgbm.Booster(model_file="model.txt").predict(DATA.features) == approx(expected)
    assert result.standing(result.leader) in " ".join(printed.split())
    found = run("compare", "data.csv", "--folds", "2", "--save", "again.txt", "--json")
    assert found["saved"] == {"ranker": result.leader, "beats_baseline": False}


def test_an_escape_character_in_a_name_stays_text(run, refusal, tmp_path):
    name = "red\x1b[31m"
    path = saved(ROWS.rename(columns={"x0": name, "x1": f"{name}2"}))
    printed = run("compare", path, "--baseline", name, "--plot", "gaps.svg", "--folds", "2")
    printed += run("evaluate", path, "--score", name, "--score", "x2")
    printed += refusal("evaluate", path, "--score", f"{name}3")
    assert "\x1b" not in printed and "red\\x1b[31m" in printed
    assert ElementTree.parse(tmp_path / "gaps.svg").getroot().tag.endswith("svg")


def test_a_rank_given_as_a_score_is_asked_about(run, refusal):
    path = saved(ROWS.assign(rank=ROWS.groupby("qid")["x0"].rank(ascending=False)))
    assert "--lowest-first" in refusal("evaluate", path, "--score", "rank")
    ranks = run("evaluate", path, "--score", "rank", "--lowest-first", "rank", "--json")
    assert ranks["values"] == approx(run("evaluate", path, "--score", "x0", "--json")["values"])


def test_a_legacy_console_does_not_stop_the_output(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="cp1252"))
    assert main(["compare", saved(ROWS.assign(название="a film")), "--folds", "2"]) == 0
    sys.stdout.flush()
    assert "название" in sys.stdout.buffer.getvalue().decode()


def test_document_ids_are_read_only_for_trec_eval(run, refusal):
    path = scored([1, 0], [2, 1], doc_id=["d1", None])
    assert run("evaluate", path, "--json")["values"]["NDCG@10"] == 1
    assert "line 3" in refusal("evaluate", path, "--like", "trec_eval")


def test_an_unknown_separator_is_named(refusal):
    ROWS.to_csv("data.csv", sep="|", index=False)
    assert "comma, semicolon or tab" in refusal("compare", "data.csv")


def test_columns_that_follow_a_file_sorted_by_label_are_caught():
    rows = ROWS.sort_values(["qid", "label"])
    place = np.arange(len(rows))
    data = ltr.read_ranking(saved(rows.assign(hotelId=7 * place, logged=1.7e9 + 3 * place)))
    assert "hotelId" not in data.feature_names
    assert "'logged', which gives the labels away" in data.notes[-1]


RACES = ROWS.assign(label=ROWS.groupby("qid")["x0"].rank(method="first", ascending=False))
QUICKLY = "--scorer", "linear", "--folds", "2", "--json"


def test_places_stop_both_commands_until_the_good_end_is_given(run, refusal):
    path = saved(RACES)
    assert "--best lowest" in refusal("compare", path)
    assert "--best lowest" in refusal("evaluate", path, "--score", "x0")
    found = run("compare", path, "--best", "lowest", "--keep", "x0", *QUICKLY)
    assert found["best_features"] == ["'x0', highest first"]
    found = run("compare", path, "--best", "highest", *QUICKLY)
    assert found["best_features"] == ["'x0', lowest first"]
    found = run("evaluate", path, "--score", "x0", "--best", "lowest", "--json")
    assert found["values"]["NDCG@10"] == approx(1)


def test_a_leak_stops_compare_until_it_is_ignored_or_kept(run, refusal):
    path = saved(ROWS.assign(revenue=9.5 * ROWS["label"]))
    assert "given away by 'revenue'" in refusal("compare", path)
    assert run("compare", path, "--ignore", "revenue", *QUICKLY)["features"] == ["x0", "x1", "x2"]
    assert "revenue" in run("compare", path, "--keep", "revenue", *QUICKLY)["features"]


def test_roles_and_categories_reach_the_comparison(run):
    brand = np.where(ROWS.index % 2, "acme", "zenith")
    path = saved(ROWS.assign(user_id=ROWS["qid"] // 2, brand=brand))
    options = "--baseline", "x0", "--split-by", "user_id", "--categories", "brand"
    found = run("compare", path, *options, *QUICKLY)
    assert found["features"] == ["x1", "x2", "brand=acme", "brand=zenith"]
    assert found["protocol"] == "2-fold cross-validation by 'user_id'"
    assert (found["baseline"], found["rankers"]["x0"]["gap"]) == ("x0", 0)
    above = {name for name, row in found["rankers"].items() if row["low"] > 0}
    assert above == {better for better, worse in found["wins"] if worse == "x0"}


def test_compare_splits_by_a_column_of_dates(run):
    path = saved(ROWS.assign(day=[f"2024-02-{1 + slate:02}" for slate in ROWS["qid"]]))
    assert "the latest 5 slates by 'day'" in run("compare", path, "--time", "day")


def test_score_columns_are_compared_by_paired_intervals(run):
    path = saved(ROWS.assign(oracle=ROWS["label"]))
    found = run("evaluate", path, "--score", "x1", "--score", "oracle", "--json")
    old = ltr.ndcg(DATA.labels, DATA.feature("x1"), DATA.qid, k=10, per_slate=True)
    row = found["rankers"]["oracle"]
    assert [row["gap"], row["low"], row["high"]] == approx(list(ltr.mean_interval(1 - old)))
    assert (found["baseline"], found["wins"]) == ("x1", [["oracle", "x1"]])
    assert found["runs"]["x1"]["NDCG@10"] == approx(old.mean())
    assert run("evaluate", path, "--score", "oracle", "--baseline", "x1", "--json") == found
    assert "It beats x1." in run("evaluate", path, "--score", "x1", "--score", "oracle")


def test_a_trec_run_is_scored_as_trec_eval_does(run, tmp_path):
    (tmp_path / "qrels").write_text("1 0 a 2\n1 0 b 1\n1 0 c 0\n1 0 z 3\n")
    for name, docs in {"old": "caxb", "new": "zab"}.items():
        lines = (f"1 Q0 {doc} {rank} {-rank} {name}\n" for rank, doc in enumerate(docs))
        (tmp_path / name).write_text("".join(lines))
    values = run("evaluate", "--qrels", "qrels", "old", "--json")["values"]
    assert (values["NDCG@10"], values["MAP"]) == approx((0.3554, 1 / 3), abs=5e-5)
    strict = run("evaluate", "--qrels", "qrels", "old", "--relevant-from", "2", "--json")
    assert strict["values"]["MAP"] == 0.25
    both = run("evaluate", "--qrels", "qrels", "old", "new", "--json")
    assert both["runs"]["old"] == values
    assert (both["runs"]["new"]["MAP"], both["wins"]) == (1, [])


def test_a_letor_file_is_scored_with_a_file_of_scores(run, tmp_path):
    (tmp_path / "test.txt").write_text("1 qid:1 1:0\n0 qid:1 1:0\n3 qid:1 1:0\n")
    (tmp_path / "scores.txt").write_text("3\n2\n1\n")
    found = run("evaluate", "test.txt", "scores.txt", "--json")
    assert found["values"]["NDCG@10"] == approx(0.589705)
    found = run("evaluate", "test.txt", "--predictions", "scores.txt", "--like", "letor", "--json")
    assert found["values"]["MAP"] == approx((1 + 2 / 3) / 2)


def test_a_plot_that_cannot_be_written_is_refused_before_the_file_is_read(refusal, monkeypatch):
    def read_only(dir):  # file modes do not bind root
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("ltrlab.command.output.TemporaryFile", read_only)
    assert "cannot write in ." in refusal("compare", "absent.csv", "--plot", "gaps.png")


def in_a_process(*arguments, **options):
    call = [sys.executable, "-X", "importtime", "-m", "ltr_demo", *arguments]
    return subprocess.run(call, stderr=subprocess.PIPE, text=True, check=False, **options).stderr


def test_a_closed_pipe_ends_the_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    errors = in_a_process("evaluate", scored([1, 0], [2, 1]), stdout=writing)
    os.close(writing)
    assert [line for line in errors.splitlines() if not line.startswith("import time:")] == []


def test_evaluate_loads_no_compiler_and_no_model():
    imports = in_a_process("evaluate", scored([1, 0], [2, 1]), stdout=subprocess.DEVNULL)
    loaded = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "ltrlab.metrics.report" in loaded
    assert not loaded & {"numba", "sklearn", "scipy", "matplotlib"}
