"""A reader who changes a section's inputs gets no error, and text that follows the new numbers."""

import json

import pandas as pd
import pytest
from rerunning import NOTEBOOKS, rerun

import ltr_demo as ltr
from ltr_demo import show

LABELS, SCORES = "[0, 2, 0, 1, 0]", "[1.2, 0.8, 0.3, -0.2, -0.9]"
SIX_ITEMS = {LABELS: "[3, 0, 1, 0, 2, 0]", SCORES: "[0.5, 2.0, 0.9, 1.4, 0.9, 0.2]"}
FEWER_USERS = {
    "ltr.load_movielens()": "ltr.load_movielens().take(np.arange(20_000))",
}

# For each section, the edits, and something that only the edited section would show.
CHANGES = {
    "01_three_families": (SIX_ITEMS | {"data.qid == 4": "data.qid == 9"}, "moves it *down*"),
    "02_metrics": (
        SIX_ITEMS
        | {"decay = 0.85\n": "decay = 0.6\n", "[1, 2, 3, 5, 10, 20]": "[1, 2, 4]"}
        | {"[1, 1, 1, 2, 2, 2, 3, 3, 3]": "[1, 1, 2, 2, 2, 2, 2, 3, 3]"},
        "At rank 4 one is",
    ),
    "03_pointwise": (
        {"[-3, 0, 3]": "[-1, 2]", "[5, 10, 20, 50, 150, 400]": "[8, 30]", "0.45": "0.2"}
        | {"0.55": "0.8", '["popularity"]': '["year", "film mean"]'},
        "a ratio of 1 to 17",
    ),
    "04_calibration": (
        {"prices = [100, 200, 900, 400, 300]": "prices = [0.9, 0.2, 0.1, 0.4, 0.3, 0.05]"}
        | {"0.05, 0.02]\n": "0.05, 0.02, 0.01]\n", "kept = 0.1": "kept = 0.9"},
        "A keeps the top slot",
    ),
    "05_bpr": (
        SIX_ITEMS
        | {"[-3, -1, 0, 1, 3, 5]": "[-1, 0, 2]", "n_epochs=100": "n_epochs=3"}
        | {'"Shrek"': '"Toy Story"', "(1, 500)": "(2, 30, 999)"},
        "has **3 times**",
    ),
    "06_lambdarank": (
        SIX_ITEMS
        | FEWER_USERS
        | {"[4, 10], 16": "[2, 3, 7], 9", "[1, 2, 5, 9]": "[2, 3]"}
        | {"[0, 3, 0, 1, 0, 2]": "[1, 0, 0, 4]"},
        "The swap 2↔3 weighs **2 times**",
    ),
    "07_lambdamart": (
        SIX_ITEMS
        | FEWER_USERS
        | {"[1, 5, 2, 3, 4]": "[2, 2, 7, 1, 3, 9]", "n_trees=500": "n_trees=12"}
        | {"[1, 0.3, 0.1]": "[1, 0.5]", "(6000, 4)": "(6000, 3)"},
        show.UNMET,
    ),
    "08_yetirank": (
        SIX_ITEMS
        | FEWER_USERS
        | {"n_sorts = 4": "n_sorts = 30", "widths=[3, 30]": "widths=[1, 5, 50]"}
        | {"leaves=leaves,": "leaves=leaves, n_trees=5,", "[0.7, 0.3, 0, 0]": "[0.9, 0.1, 0, 0]"},
        "re-sort:",
    ),
    "09_listwise": (
        {
            "[0.0, 2, 0, 1, 0]": "[1.0, 0, 0]",
            "scores = np.array(" + SCORES: "scores = np.array([0.0, 1, 2]",
        }
        | {
            "[2.0, 1.5, 1.0, 0.5], 3.0": "[1.0, 1.0], 1.0",
            "crackers.qid == 0": "crackers.qid == 7",
        },
        "with C at 1 its share falls 33%",
    ),
    "10_which_loss": (
        {"[SEED, SEED + 100, SEED + 200]": "[7]", "n_folds=3": "n_folds=2"}
        | {"n_trees=200": "n_trees=5", '"neighbours saw"': '"year"', "8, 200, 1.96": "2, 50, 1.96"},
        "the bar that only 5% of them pass is 1.9",
    ),
    "11_several_losses": (
        FEWER_USERS
        | {"[0, 0.1, 0.25, 0.5, 0.75, 1]": "[0.05, 0.3, 0.9]", "(1, 10, 100)": "(2, 20)"}
        | {"[0.5, 0.2, 0.05]": "[0.1, 0.9]", "rng.normal(0, 2,": "rng.normal(0, 0,"},
        "At α = 20 it rises by",
    ),
    "12_feedback_loop": (
        {"range(6)": "range(2)", "[50, 200, 800, 3000]": "[100, 400]", "range(20)": "range(3)"}
        | {"epsilon=0.1": "epsilon=0", "[1, 0.5, 0.25]": "[1, 1, 1]"},
        "bias 0.000: clicked_against_unclicked",
    ),
    "14_clicks": (
        {"15_000": "3_000", '"neighbours liked"': '"year"', '"hidden": 1': '"hidden": 0'},
        "the clicks give the wrong sign",
    ),
    "15_more_losses": (
        SIX_ITEMS
        | FEWER_USERS
        | {"[1.0, 0.0, -0.5]": "[0.0, 0.0, 0.0]", "range(2000)": "range(9)"},
        "Plackett–Luce gives 0.17",
    ),
    "16_benchmark": (
        {
            "[10, 300, 10_000], 150": "[1], 10",
            "folds = ltr.load_mq2008()": "folds = ltr.load_mq2008()[:2]",
        }
        | {"[0, 2, 0, 1, 0, 0, 0, 0]": "[1, 0]"},
        "NDCG@3: ours 1.000, LETOR's 0.000",
    ),
    "17_text": (
        {"SEED, DEPTH = 0, 30": "SEED, DEPTH = 1, 4", "k1=0.9": "k1=10"},
        "The real one at depth 4",
    ),
    "18_judges": ({"[880, 50]": "[80, 50]", "range(2000)": "range(50)"}, "agreement 0.50"),
}


@pytest.mark.parametrize("name", [name for name in NOTEBOOKS if name != "13_your_data"])
def test_a_section_runs_with_other_inputs(name):
    changes, expected = CHANGES[name]
    assert expected in rerun(name, changes)


@pytest.mark.parametrize(
    ("n_slates", "label", "settings"),
    [
        (80, lambda y: y / 2, {'"exponential"': '"linear"', "BASELINE = None": "BASELINE = 'old'"}),
        (10, lambda y: y + 1, {}),
    ],
    ids=["fractions and a baseline", "fifty rows with labels from 1"],
)
def test_section_13_speaks_only_of_the_readers_own_file(tmp_path, n_slates, label, settings):
    data, path = ltr.simulate_ranking(n_slates, 5, 4), tmp_path / "shoes.csv"
    table = pd.DataFrame(data.features, columns=["price", "size", "stock", "old"])
    table.assign(qid=data.qid, label=label(data.labels)).to_csv(path, index=False)
    shown = rerun("13_your_data", {"PATH = None": f"PATH = {str(path)!r}", **settings})
    assert "calibration error 0.000" not in shown
    cells = json.loads(NOTEBOOKS["13_your_data"].read_text("utf-8"))["cells"]
    prose = "".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    assert "price, size, stock" in shown
    assert not any(word in shown + prose for word in ("film", "MovieLens"))
