"""`ltr-demo evaluate --qrels`: runs in any form, and a report that fits a terminal."""

import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from ltrlab.command.names import shortened

GRADES = np.random.default_rng(0).integers(3, size=(40, 12))


def eighteen_runs():
    """Each is noisier than the last."""
    rng, names = np.random.default_rng(0), []
    Path("qrels").write_text("".join(f"{q} 0 d{d} {y}\n" for (q, d), y in np.ndenumerate(GRADES)))
    for n in range(18):
        scores = np.ndenumerate(GRADES + n / 6 * rng.normal(size=GRADES.shape))
        names.append(f"first-stage_reranker-number-{n}_msmarco-passage-trec-dl-2019-judged.run")
        Path(names[-1]).write_text("".join(f"{q} Q0 d{d} 0 {s} t\n" for (q, d), s in scores))
    return names


def test_eighteen_runs_get_a_row_each_in_lines_that_fit(run):
    names = eighteen_runs()
    printed = run("evaluate", "--qrels", "qrels", *names, "--baseline", f"./{names[9]}")
    assert max(map(len, printed.splitlines())) <= 100
    assert "Judged@10" in printed and "MRR@10" in printed and "msmarco" not in printed
    assert len(printed.rpartition("\n\n")[2]) < 400
    first = next(line for line in printed.splitlines() if line.startswith(" 1 "))
    assert first.split()[1] == "0" and first.endswith("-18")


def test_significance_is_on_the_metric_that_is_picked(run):
    found = run("evaluate", "--qrels", "qrels", *eighteen_runs()[::17], "--metric", "MAP", "--json")
    (best, ours), (worst, theirs) = found["runs"].items()
    assert (found["measure"], found["wins"]) == ("MAP", [[best, worst]])
    assert found["rankers"][worst]["gap"] == approx(theirs["MAP"] - ours["MAP"])


def test_each_querys_values_are_written_with_ids_as_text(run):
    ids = ["007", "=1+1", "-5", 'a,"b"', "@x"]
    Path("qrels.json").write_text(json.dumps({q: {"a": 1} for q in ids}))
    Path("run.json").write_text(json.dumps({q: {"a": 1, "b": len(q) - 2.5} for q in ids}))
    run("evaluate", "--qrels", "qrels.json", "run.json", "--per-query", "each.csv")
    with open("each.csv", newline="") as file:
        rows = list(csv.DictReader(file, quoting=csv.QUOTE_NONNUMERIC))
    expected = {"007": 1, "'=1+1": 0.5, "-5": 1, 'a,"b"': 0.5, "'@x": 1}
    assert {row["qid"]: row["MRR"] for row in rows} == expected


@pytest.mark.parametrize(
    ("column", "values", "options"),
    [
        ("score", [0.9, 0.5, 0.8], ()),
        ("rank", [1, 2, 1], ("--score", "rank", "--lowest-first", "rank")),
        ("distance", [0.1, 0.5, 0.2], ("--score", "distance", "--lowest-first", "distance")),
    ],
)
def test_a_recommenders_table_is_joined_to_what_was_bought(run, column, values, options):
    pd.DataFrame({"who": [*"abc"], "sku": [*"yzx"]}).to_csv("bought.csv", index=False)
    pd.DataFrame({"who": [*"aab"], "sku": [*"xyz"], column: values}).to_csv("top.csv", index=False)
    call = "evaluate", "--qrels", "bought.csv", "top.csv", "--qid", "who", "--doc", "sku", *options
    assert run(*call, "--json")["values"]["MRR"] == (1 / 2 + 1) / 2
    assert run(*call, "--all-queries", "--json")["values"]["MRR"] == (1 / 2 + 1) / 3


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["old_score", "new_score"], ["old_score", "new_score"]),
        (["a" * 30 + ".run", "a" * 30 + ".txt"], ["run", "txt"]),
        (["b" * 40 + "1" + "c" * 40, "b" * 40 + "2" + "c" * 40], None),
    ],
)
def test_short_names_stay_distinct(names, expected):
    assert shortened(names) == (expected or names)
