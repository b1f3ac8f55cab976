"""The assignments: their data, their markers, and what their prose says will happen."""

from functools import cache
from pathlib import Path

import nbformat
import numpy as np
import pytest
from samples import each

import ltr_demo as ltr
from ltr_demo import check, load_films, streaming, textbook
from ltrlab.chapter.assignments import STEPS, lambdamart
from ltrlab.chapter.exercises import EXERCISES
from ltrlab.chapter.exercises.checker import Exercise

FOLDER = Path(__file__).parents[2] / "notebooks"
RANKER, TREES, PIPELINE = "build_1_ranker", "build_2_lambdamart", "build_3_pipeline"


def cells(notebook):
    found = nbformat.read(FOLDER / f"{notebook}.ipynb", as_version=4).cells
    return [cell for cell in found if cell.cell_type == "code"]


def run_all(notebook, changes=None, until=None):
    """The names that a notebook leaves, after changes to its code."""
    sources = [cell.source for cell in cells(notebook)]
    for old, new in (changes or {}).items():
        assert any(old in source for source in sources), old
        sources = [source.replace(old, new) for source in sources]
    names = {"__name__": "__main__"}
    for source in sources:
        exec(source, names)
        if until and until in source:
            break
    return names


solved = cache(run_all)


def test_the_extract_holds_the_books_rows_and_no_user_twice():
    parts, data = [load_films(part) for part in ("train", "valid", "test")], ltr.load_movielens()
    users = np.concatenate([part.users for part in parts])
    assert len(set(users)) == len(users) > 500
    titles = ltr.movielens_ratings().groupby("film")["title"].first()
    for part in parts:
        assert part.y.any(axis=1).all()
        rows = np.flatnonzero(data.qid == part.users[0])[:50]
        theirs = zip(titles[data.film[rows]], data.labels[rows], np.float32(data.features[rows, 4]))
        assert set(zip(part.titles[0], part.y[0], np.float32(part.X[0, :, 4]))) == set(theirs)


def test_changing_the_loaded_films_does_not_change_the_next_load():
    load_films().X[:] = 0
    assert load_films().X.any()


def test_no_step_shares_a_name_with_an_exercise():
    assert not STEPS.keys() & EXERCISES.keys()


@each("step", {name: step for name, step in STEPS.items() if isinstance(step, Exercise)})
def test_each_usual_mistake_is_named(step):
    assert step.mark(step.right) == "Correct."
    assert step.mark(lambda *inputs: None) == "Not attempted yet."
    for advice, wrong in step.mistakes.items():
        assert step.mark(wrong).startswith(f"Not yet. {advice}\nGiven ")


def test_bins_must_be_integers():
    floats = check("to_bins", lambda X, edges: 1.0 * solved(TREES)["to_bins"](X, edges))
    assert "must be integers" in floats.message


def test_no_two_features_tie_for_the_best_split():
    for bins, lambdas, ws, l2 in STEPS["best_split"].trials:
        gains = solved(TREES)["split_gains"]
        first, second = (gains(column, lambdas, ws, l2).max() for column in np.transpose(bins))
        assert abs(first - second) > 1e-3


@pytest.mark.parametrize("name", ["grow_tree", "boost"])
def test_no_tie_between_splits_decides_a_verdict(name):
    """Mirrored bins meet the same splits in the opposite order."""
    step = STEPS[name]
    for bins, *rest in step.trials:
        bins, rest = np.array(bins), [np.array(x) if isinstance(x, list) else x for x in rest]
        ours, mirrored = (
            lambdamart._total(step.right(b, *rest), b) for b in (bins, 3 - bins[:, ::-1])
        )
        assert ours == pytest.approx(mirrored)


@pytest.mark.parametrize(
    ("score", "said"),
    [
        (lambda X: X[:, 0], "You need a lead"),
        (lambda X: 0 * X[:, 0], "You need a lead"),
        (lambda X: -X[:, 4], "upside down"),
        (lambda X: np.exp(X[:, 4]), "feature 4 alone"),
        (lambda X: X, "50 rows need 50 scores"),
        (lambda X: X[:, 0] * np.nan, "NaN"),
        (lambda X: X[99], "raised IndexError"),
    ],
)
def test_a_poor_ranker_is_told_why(score, said):
    verdict = check("beat_popularity", score)
    assert not verdict and said in verdict.message


@pytest.mark.parametrize("loss", ["bce", "ranknet", "lambdarank", "softmax"])
@pytest.mark.parametrize("rate", [0.0001, 0.003])
def test_any_loss_at_a_sound_rate_beats_popularity(loss, rate):
    book, train, w = solved(RANKER), load_films(), np.zeros(11)
    for _ in range(2):
        w = book["train_epoch"](book["Z_train"], train.y, w, book[f"{loss}_gradient"], rate)
    assert check("beat_popularity", lambda X: book["standardise"](X, train.X) @ w)


def test_the_first_assignments_experiments_end_as_it_says():
    def ends(changes):
        curves = run_all(RANKER, changes, until="plot(curves")["curves"]
        return np.array([curve[-1] for curve in curves.values()])

    alone, usual = solved(RANKER)["alone"], ends({})
    assert usual.min() > alone["popularity"] + 0.05 and np.ptp(usual) < 0.02
    assert abs(max(alone.values()) - usual.max()) < 0.01
    assert all(ends({"gradient, rate)\n        curve": "gradient, 0.1)\n        curve"}) < usual)
    slow = ends({"gradient, rate)\n        curve": "gradient, 1e-6)\n        curve"})
    assert slow.argmax() == 1 and slow.max() < alone["popularity"] + 0.02
    raw = ends(
        {"= standardise(train.X, train.X), standardise(valid.X, train.X)": "= train.X, valid.X"}
    )
    assert raw.max() < alone["popularity"]
    assert ends({"valid.y, Z_valid": "train.y, Z_train"}).max() < usual.max() + 0.01


def test_the_second_assignments_experiments_end_as_it_says():
    names = run_all(TREES, until="plot(curves")
    (experiment,) = [cell.source for cell in cells(TREES) if "plot(curves" in cell.source]

    def ends(settings):
        exec(experiment.replace("4, 0.3, 1", settings), names)
        return [curve[-1] for curve in names["curves"].values()]

    training, validation = ends("4, 0.3, 1")
    assert training > validation + 0.1
    for settings in ("1, 0.3, 1", "4, 0.3, 100"):
        assert ends(settings)[0] < training and names["curves"]["validation"][-1] > validation
    for settings in ("6, 0.3, 1", "4, 1, 1"):
        assert ends(settings)[0] > training and names["curves"]["validation"][-1] < validation


def test_too_few_trees_or_unbinned_features_do_not_match_the_library():
    book = solved(TREES)
    assert check("match_library", book["score"])
    assert "feature 4 alone" in check("match_library", lambda X: X[:, 4]).message
    first = book["kept"][0]
    assert not check("match_library", lambda X: book["predict_tree"](first, X))
    assert not check(
        "match_library", lambda X: book["predict_tree"](first, book["to_bins"](X, book["edges"]))
    )


FAULTS = {
    "first_fault": "ranks",
    "second_fault": "held_out",
    "third_fault": "gradient",
    "fourth_fault": "features",
    "fifth_fault": "targets",
}


def verdict_with(step, monkeypatch, **functions):
    """Mark the repaired pipeline, with some of its functions replaced."""
    book = solved(PIPELINE)
    for name, function in functions.items():
        monkeypatch.setitem(book, name, function)
    return check(step, book["ship" if step == "ship_it" else "pipeline"])


@pytest.mark.parametrize("step", FAULTS)
def test_each_fault_alone_fails_its_own_step(step, monkeypatch):
    faulty = run_all(PIPELINE, until="def pipeline")
    assert verdict_with(step, monkeypatch)
    assert not verdict_with(step, monkeypatch, **{FAULTS[step]: faulty[FAULTS[step]]})


@pytest.mark.parametrize("seed", range(8))
def test_any_split_by_user_passes(seed, monkeypatch):
    def held_out(log):
        return textbook.held_out(log["user"], 0.3, np.random.default_rng(seed))

    for step in ("second_fault", "fifth_fault", "ship_it"):
        assert verdict_with(step, monkeypatch, held_out=held_out)


def test_half_repairs_are_named(monkeypatch):
    ranks = solved(PIPELINE)["ranks"]
    clicks_last = verdict_with(
        "first_fault", monkeypatch, ranks=lambda r, s: ranks(r, s + 1e-9 * np.arange(len(s)))
    )
    assert "worse than chance" in clicks_last.message
    monkeypatch.undo()
    by_request = verdict_with("second_fault", monkeypatch, held_out=lambda x: x["request"] % 3 == 0)
    assert "pages are whole now" in by_request.message
    monkeypatch.undo()
    assumed = verdict_with("ship_it", monkeypatch, targets=lambda x: x["click"] * x["position"])
    assert not assumed and "θ" in assumed.message


def test_the_simulated_clicks_follow_the_stated_curve_and_launch_hides_them():
    log = streaming.click_log(steepness=0.5)
    theta = solved(PIPELINE)["examination"](log["position"], log["click"], log["shuffled"])
    assert theta == pytest.approx(np.arange(1, 11) ** -0.5, abs=0.08)
    with pytest.raises(KeyError, match="click"):
        streaming.launch(lambda rows: rows["click"])


def test_run_all_keeps_a_readers_own_right_answer():
    mine = {"def ndcg(y, s, k):\n    return None": "from ltrlab.textbook import ndcg"}
    assert run_all(RANKER, mine, until="# Solution")["ndcg"] is textbook.ndcg
