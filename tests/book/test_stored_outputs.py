"""Rerunning a notebook is repeatable, and nbval notices any change in what it shows."""

import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

RERUN = Path(__file__).parents[2] / "_tools" / "rerun_notebooks.py"
SETUP = """
import matplotlib.pyplot as plt
import pandas as pd
from ltrlab.chapter import show
show.setup()

def plot(height):
    fig, axes = plt.subplots(subplot_kw={"xlabel": "x"})
    axes.plot([0, height, 1])
    show.figure(fig, "alt", "caption")

def slide(**content):
    show.slider(lambda t: [show.Panel("title", "x", "y", **content)], "t", [0, 1], 0, "alt", "cap")
"""
OUTPUTS = {
    "table": "show.table(pd.Series([0.0] * 50 + [0.1234] + [0.0] * 50))",
    "sentence": "show.say(f'NDCG is {0.1234}.')",
    "plot": "plot(0.1234)",
    "line slider": "slide(lines={'a': ([0, 1, 2], [0, 0.1234, 1])})",
    "heat slider": "slide(heat=[[0, 0.1234, 1]])",
}


def python(*arguments, cwd):
    return subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True)


def write_notebook(path, *sources):
    nbformat.write(new_notebook(cells=[new_code_cell(source) for source in sources]), path)
    return path


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """A notebook that shows each kind of output twice, with its outputs stored."""
    folder = tmp_path_factory.mktemp("stored")
    path = write_notebook(folder / "page.ipynb", SETUP, *OUTPUTS.values(), *OUTPUTS.values())
    result = python(RERUN, path, cwd=folder)
    assert result.returncode == 0, result.stdout + result.stderr
    return path


def test_a_second_rerun_changes_nothing(stored):
    before = stored.read_bytes()
    assert python(RERUN, stored, cwd=stored.parent).returncode == 0
    assert stored.read_bytes() == before


def test_a_slow_cell_stores_no_progress_and_shows_nbval_none(tmp_path):
    impatient = "from ltrlab.chapter import waiting; waiting.PATIENCE = 0"
    path = write_notebook(tmp_path / "slow.ipynb", SETUP, impatient, "import time; time.sleep(0.3)")
    assert python(RERUN, path, cwd=tmp_path).returncode == 0
    assert nbformat.read(path, as_version=4).cells[-1].outputs == []
    assert python("-m", "pytest", "--nbval", path, cwd=tmp_path).returncode == 0


def test_nbval_fails_exactly_the_cells_whose_numbers_changed(stored, tmp_path):
    notebook = nbformat.read(stored, as_version=4)
    for cell in notebook.cells[-len(OUTPUTS) :]:
        cell.source = cell.source.replace("0.1234", "0.1235")
    nbformat.write(notebook, tmp_path / "changed.ipynb")
    report = python("-m", "pytest", "--nbval", "-v", "changed.ipynb", cwd=tmp_path).stdout
    verdicts = re.findall(r"Cell \d+ (PASSED|FAILED)", report)
    assert verdicts == ["PASSED"] * (1 + len(OUTPUTS)) + ["FAILED"] * len(OUTPUTS)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("import warnings; warnings.warn('old')", "UserWarning"),
        ("from ltr_demo import show; show.expect(False, 'BPR wins')", "BPR wins"),
    ],
)
def test_a_failing_cell_is_named_and_nothing_is_stored(tmp_path, source, message):
    path = write_notebook(tmp_path / "broken.ipynb", "print('fine')", source)
    before = path.read_bytes()
    result = python(RERUN, path, cwd=tmp_path)
    assert result.returncode == 1
    assert f"cell 2: {source}" in result.stdout
    assert message in result.stdout
    assert path.read_bytes() == before
