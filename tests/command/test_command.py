"""`ltr-demo compare` and `ltr-demo evaluate`, on the inputs that users bring."""

import io
import json
import subprocess
import sys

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


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    def run(*arguments):
        assert main(arguments) == 0
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in arguments else printed

    return run


@pytest.fixture
def refusal(capsys):
    def refusal(*arguments):
        try:
            code = main(arguments)
        except SystemExit as stop:
            code = stop.code
        error = capsys.readouterr().err
        assert code != 0 and error.count("\n") == 1
        return error

    return refusal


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
        ("compare --test data.csv", "need a training FILE"),
        ("compare data.csv --folds 1", "2 or more"),
        ("compare data.csv --folds 3 --test data.csv", "no effect"),
        ("compare data.csv --seed -1", "--seed"),
        ("compare data.csv --ignore x9", "x9"),
        ("compare data.csv --plot data.csv", ".png"),
        ("compare data.csv --plot nowhere/gaps.png", "no folder"),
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
    for name in [*ltr.standard_rankers(4), "fit seconds", "best feature: 'x", "the highest NDCG"]:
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
