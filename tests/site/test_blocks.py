"""Python in the page, as a reader meets it."""

import nbformat
import pytest
from playwright.sync_api import expect

from print_book import ROOT

SECTION = "notebooks/02_metrics"
ENDLESS = "print('looping')\nwhile True:\n    pass"


def tagged(section, *tags):
    cells = nbformat.read(ROOT / f"{section}.ipynb", as_version=4).cells
    return [cell.source for cell in cells if set(tags) & set(cell.metadata.get("tags", []))]


def button(block, name):
    return block.get_by_role("button", name=name, exact=True)


def start(block, code=None):
    if code is not None:
        block.get_by_role("textbox").fill(code)
    button(block, "Run").click()
    return block.get_by_role("status")


def run(block, code=None):
    status = start(block, code)
    expect(button(block, "Stop")).to_be_hidden()
    return status.text_content()


def answer(solution):
    """The solution, marked aloud."""
    return solution.replace("assert check(", "check(").replace(", quiet=True", "")


@pytest.fixture
def block(visit, server):
    return visit(SECTION, server).locator(".exercise").first


def test_every_block_prints_its_stored_output_and_every_solution_passes(visit, server, section):
    page = visit(section, server)
    blocks, exercises = page.locator(".runnable").all(), page.locator(".exercise").all()
    assert len(blocks) > len(exercises) > 0
    sources = [block.get_by_role("textbox").input_value() for block in blocks]
    assert sources == tagged(section, "runnable", "exercise")
    for block in blocks:
        stored = block.get_by_role("status").text_content()
        assert run(block) == stored
    expect(page.locator(".tick:visible")).to_have_count(0)
    for exercise, solution in zip(exercises, tagged(section, "solution"), strict=True):
        assert run(exercise, answer(solution)).endswith("Correct.\n")
        expect(exercise.locator(".tick")).to_be_visible()


def test_python_is_fetched_at_the_first_run_and_only_then(block, server):
    assert not [path for path in server.asked if "/python/" in path]
    expect(start(block, "6 * 7")).to_contain_text("Loading Python")
    expect(block.get_by_role("status")).to_have_text("42")
    server.asked.clear()
    assert run(block, "print('<b>text</b>')") == "<b>text</b>\n"
    assert server.asked == []

    error = run(block, "x = 1\nprint(x)\nx / 0")
    assert error == "1\nOn line 3: x / 0\nZeroDivisionError: division by zero"
    expect(block.locator(".faulty")).to_have_text("x / 0")
    assert "RecursionError" in run(block, "def f():\n    f()\nf()")
    assert "only NumPy" in run(block, "import pandas")
    assert "EOFError" in run(block, "input()")


def test_an_endless_loop_can_be_stopped_and_a_waiting_block_then_runs(page, block):
    expect(start(block, ENDLESS)).to_contain_text("looping")
    waiting = start(page.locator(".exercise").nth(1), "6 * 7")
    expect(waiting).to_contain_text("Waiting")
    button(block, "Stop").click()
    expect(block.get_by_role("status")).to_have_text("looping\nStopped.")
    expect(waiting).to_have_text("42")

    expect(start(block, "while True: print(1)")).to_contain_text("not shown")
    button(block, "Reset").click()
    expect(button(block, "Stop")).to_be_hidden()


def test_work_survives_a_reload_shows_on_the_front_page_and_can_be_reset(
    page, visit, server, block
):
    editor, solution = block.get_by_role("textbox"), answer(tagged(SECTION, "solution")[0])
    original, stored = editor.input_value(), block.get_by_role("status").text_content()
    run(block, solution)
    solved = visit("book/index", server).locator("#solved-exercises .solved")
    expect(solved).to_have_text(["2.1"])
    solved.click()
    expect(editor).to_have_value(solution)

    button(block, "Reset").click()
    expect(block.get_by_role("status")).to_have_text(stored)
    page.reload()
    expect(editor).to_have_value(original)
    visit("book/index", server)
    expect(page.locator("#solved-exercises")).to_contain_text("solved 0 of")


def test_a_keyboard_is_enough_and_tab_is_no_trap(page, block):
    page.set_viewport_size({"width": 375, "height": 700})
    editor = block.get_by_role("textbox")
    editor.fill("")
    editor.press_sequentially("for n in (1, 2):\nprint(n)\n")
    editor.press("Backspace")
    editor.press_sequentially("n / 4")
    expect(editor).to_have_value("for n in (1, 2):\n    print(n)\nn / 4")
    editor.press("Shift+Enter")
    expect(block.get_by_role("status")).to_have_text("1\n2\n0.5")
    editor.press("Tab")
    expect(button(block, "Run")).to_be_focused()


def test_from_a_folder_run_says_how_to_serve_the_site(visit):
    assert "make serve" in run(visit(SECTION).locator(".runnable").first)


@pytest.mark.parametrize("missing", ["pyodide.mjs", "pyodide.asm.wasm", "numpy.zip"])
def test_a_failed_download_is_explained_and_can_be_tried_again(block, server, problems, missing):
    server.missing = (missing,)
    assert "could not be loaded" in run(block, "6 * 7")
    server.missing = ()
    assert run(block) == "42\n"
    problems.clear()
