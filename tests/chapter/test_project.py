"""The project's marker rewards an honest, corrected solution, and its page runs."""

import doctest
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ltr_demo as ltr

project_of = cache(ltr.project.Project)


def solve(project, corrected):
    log, inputs = project.log, [*project.features, "production_score"]
    evidence = {"shuffled": log.shuffled} if corrected else {"known": np.ones(10)}
    curve = ltr.clicks.estimate_examination(log.clicked, log.position, log.request, **evidence)
    train, test = log[log.request < 12_000], log[log.request >= 12_000]
    labels, weights = curve.training(train.clicked, train.position)
    ranker = ltr.BoostedRanker(ltr.Softmax(), n_trees=50)
    ranker.fit(train[inputs], labels, train.request, weights=weights)
    scores = ranker.predict(test[inputs])
    claim = curve.gap(test.clicked, test.position, scores, test.production_score, test.request)
    return ranker.predict(project.candidates[inputs]), claim


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_an_honest_corrected_solution_outscores_every_short_cut(seed):
    project = project_of(seed)
    scores, claim = solve(project, corrected=True)
    honest, width = project.mark(scores, claim), claim.high - claim.low
    short_cuts = {
        "copy production": (project.candidates["production_score"], (0, 0)),
        "naive": solve(project, corrected=False),
        "vacuous": (scores, (-1, 1)),
        "vague": (scores, (0, 0.3)),
        "overclaim": (scores, (claim.low + width, claim.high + width)),
    }
    for name, submission in short_cuts.items():
        assert project.mark(*submission).score < 0.85 * honest.score, name


def test_marks_follow_the_stated_formula():
    project = project_of(0)
    scores = project.candidates["x0"]
    *_, gain, best = project.mark(scores, (0, 0))
    assert 0 < gain < best
    covering = project.mark(scores, (gain - 0.01, gain + 0.02))
    assert covering.score == pytest.approx(100 * gain / best * (1 - 0.03 / best / 2))
    for claim in [(gain + 0.001, gain + 0.011), (gain - 0.011, gain - 0.001)]:
        assert project.mark(scores, claim).claim == pytest.approx(1 - (0.01 + 40 * 0.001) / best)
    assert project.mark(-scores, (0, 0)).score == 0


def test_the_files_hold_no_truth_and_are_never_overwritten(tmp_path):
    project = project_of(0)
    project.write(tmp_path / "new")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "new/log.csv"), project.log)
    handed_out = pd.read_csv(tmp_path / "new/candidates.csv")
    assert list(handed_out) == ["request", "production_score", *project.features]
    assert not set(handed_out.request) & set(project.log.request)
    (tmp_path / "candidates.csv").write_text("mine")
    with pytest.raises(FileExistsError, match=r"candidates\.csv"):
        project.write(tmp_path)
    assert (tmp_path / "candidates.csv").read_text() == "mine"
    assert not (tmp_path / "log.csv").exists()


def test_the_seed_alone_fixes_the_project():
    assert ltr.project.Project(0).log.equals(project_of(0).log)
    assert not project_of(1).log.equals(project_of(0).log)


@pytest.mark.parametrize(
    "claim", [(1, 0), (0,), (0.1, 0.15, 0.2), (0, np.inf), (np.nan, np.nan), 0.1]
)
def test_a_claim_must_be_an_interval(claim):
    with pytest.raises(ValueError, match="claim"):
        project_of(0).mark(project_of(0).candidates["x0"], claim)


def test_scores_in_another_order_are_refused():
    with pytest.raises(ValueError, match="same index in different orders"):
        project_of(0).mark(project_of(0).candidates["x0"].sort_values(), (0, 1))


def test_scores_must_cover_the_candidates():
    with pytest.raises(ValueError, match="2 values for 20,000 rows"):
        project_of(0).mark([1, 2], (0, 1))


@pytest.mark.parametrize("page", ["project.md", "click_logs.md"])
def test_the_pages_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = doctest.testfile(
        str(Path(__file__).parents[2] / "book" / page), False, encoding="utf-8"
    )
    assert result.attempted > 5 and not result.failed
