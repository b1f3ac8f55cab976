"""A reader's first minutes in a real JupyterLab: the start page, Run All, sliders, an exercise."""

import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from playwright.sync_api import expect

from print_book import ROOT

NOTEBOOK = ROOT / "notebooks" / "02_metrics.ipynb"
RUN_ALL_MS = 240_000
# Runs until the test has seen its progress.
SLOW_CELL = """\
import os, time
from ltrlab.core.progress import progress
for _ in progress(range(600), "naps"):
    time.sleep(0 if os.path.exists("seen") else 0.1)
print("The" + " end.")"""
# Draw every cell, and not only those in view, so that the test can read them.
SETTINGS = '{"windowingMode": "none"}'


@pytest.fixture
def notebook(tmp_path):
    """A copy without outputs, so that any output seen was computed in this run."""
    copy = nbformat.read(NOTEBOOK, as_version=4)
    for cell in copy.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    changed = next(cell for cell in copy.cells if "decay = 0.85" in cell.source)
    changed.source = changed.source.replace("0.85", "0.8")
    copy.cells.append(new_code_cell(SLOW_CELL))
    (tmp_path / "notebooks").mkdir()
    nbformat.write(copy, tmp_path / "notebooks" / NOTEBOOK.name)
    return copy


@pytest.fixture
def lab_url(tmp_path, notebook):
    """The address of a JupyterLab that is private to this test, set up as by `make lab`."""
    shutil.copytree(ROOT / "book", tmp_path / "book")
    settings = tmp_path / "config/lab/user-settings/@jupyterlab/notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text(SETTINGS)
    token = secrets.token_hex()
    environment = os.environ | {
        "JUPYTER_CONFIG_DIR": str(tmp_path / "config"),
        "JUPYTER_RUNTIME_DIR": str(tmp_path / "runtime"),
        "JUPYTER_DATA_DIR": str(tmp_path / "data"),
        "JUPYTER_TOKEN": token,
    }
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
        "--ServerApp.port_retries=0",
        f"--config={ROOT / '.jupyter' / 'jupyter_lab_config.py'}",
        # These three would otherwise reach for the internet.
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            deadline = time.monotonic() + 60
            while not any(tmp_path.glob("runtime/jpserver-*.json")):
                assert server.poll() is None and time.monotonic() < deadline, "no JupyterLab"
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/?token={token}"
        finally:
            server.terminate()


@pytest.fixture
def lab(browser, lab_url):
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: route.abort())
        page = context.new_page()
        page.goto(lab_url)
        start_page = page.locator(".jp-MarkdownViewer")
        start_page.locator(f"a[href*='{NOTEBOOK.name}']").first.click(timeout=90_000)
        expect(page.get_by_text("| Idle")).to_be_visible(timeout=90_000)
        yield page


def has_tag(cell, tag):
    return tag in cell.metadata.get("tags", [])


def test_run_all_drag_a_slider_then_solve_an_exercise(lab, notebook, tmp_path):
    lab.get_by_role("menuitem", name="Run", exact=True).click()
    lab.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    cells = lab.locator(".jp-Notebook .jp-Cell")
    errors = lab.locator("[data-mime-type='application/vnd.jupyter.stderr']")
    waiting = lab.get_by_text(re.compile(r"Working for \d+ s · naps \d+ of 600"))
    expect(waiting.or_(errors).first).to_be_attached(timeout=RUN_ALL_MS)
    assert errors.all_text_contents() == []
    (tmp_path / "notebooks" / "seen").touch()
    expect(lab.get_by_text("The end.")).to_be_attached()
    expect(lab.get_by_text("Working for")).to_have_count(0)
    expect(lab.get_by_text("You have changed this cell.")).to_have_count(1)
    expect(lab.locator(".jp-RenderedImage img").first).to_be_attached()

    figure = lab.locator(".jp-OutputArea .js-plotly-plot").first
    height, value = figure.bounding_box()["height"], figure.locator(".slider-label").first
    before = value.text_content()
    rail = figure.locator(".slider-rail-touch-rect")
    figure.locator(".slider-grip-rect").drag_to(rail, target_position={"x": 2, "y": 8})
    expect(value).not_to_have_text(before)
    lab.wait_for_timeout(1000)  # a figure that collapses does so after it is redrawn
    assert figure.bounding_box()["height"] == height > 300

    index = next(i for i, cell in enumerate(notebook.cells) if has_tag(cell, "exercise"))
    solution = next(cell for cell in notebook.cells[index:] if has_tag(cell, "solution"))
    exercise = cells.nth(index)
    expect(exercise.locator(".jp-OutputArea")).to_contain_text("Not attempted yet.")

    blank = notebook.cells[index].source
    check = blank[blank.rindex("check(") :]
    exercise.locator(".jp-InputArea .cm-content").click()
    lab.keyboard.press("ControlOrMeta+a")
    lab.keyboard.insert_text(f"{solution.source}\n{check}")
    lab.keyboard.press("Shift+Enter")
    expect(exercise.locator(".jp-OutputArea")).to_contain_text("Correct.", timeout=60_000)
