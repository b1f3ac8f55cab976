"""Python in the page, as a reader meets it."""

import subprocess
import sys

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
        assert run(exercise, solution).endswith("Correct.\n")
        expect(exercise.locator(".tick")).to_be_visible()


def test_an_assignment_can_be_solved_step_by_step_and_downloaded(visit, server, assignment):
    page = visit(assignment, server)
    for block in page.locator(".runnable").all():
        stored = block.get_by_role("status").text_content()
        if block.locator(".take").count():
            assert run(block) == stored and "Correct." not in stored
            button(block, "Use the book’s step").click()
            expect(block.locator(".tick")).to_be_visible()
        else:
            assert run(block) == (stored or "Done, with nothing printed.")

    page.reload()
    n_steps = len(tagged(assignment, "exercise"))
    expect(page.locator(".tick:visible")).to_have_count(n_steps)
    with page.expect_download() as download:
        button(page, "Download my work").click()
    printed = subprocess.check_output([sys.executable, "-Xutf8", download.value.path()])
    assert printed.count(b"Correct.") == n_steps


def test_a_step_runs_on_the_readers_own_earlier_steps(visit, server):
    first, second, *_ = visit("notebooks/build_1_ranker", server).locator(".exercise").all()
    first.get_by_role("textbox").fill("def mine():\n    return 1 / 0\nprint('not again')")
    said = run(second, "mine()")
    assert said.startswith("On line 1: mine()\nIn Step 1, line 2: return 1 / 0\nZeroDivisionError")
    assert said.endswith("Not solved yet: Step 1.")


def test_python_and_data_are_fetched_only_when_they_are_needed(page, block, server, problems):
    def asked(part):
        return [path for path in server.asked if part in path]

    assert not asked("/python/")
    with page.expect_worker():
        block.get_by_role("textbox").focus()
    assert run(block, "6 * 7").startswith("42\n")
    assert not asked("/data/")
    server.asked.clear()
    assert run(block, "print('<b>text</b>')").startswith("<b>text</b>\n")
    assert server.asked == []

    server.missing = ("movielens.npz",)
    assert "could not be downloaded" in run(block, "load_films()")
    server.missing = ()
    problems.clear()
    run(block, "plot({'<b>grades': load_films().y[0]})")
    expect(block.locator("svg")).to_contain_text("<b>grades")

    error = run(block, "x = 1\nprint(x)\nx / 0")
    assert error == "1\nOn line 3: x / 0\nZeroDivisionError: division by zero"
    expect(block.locator(".faulty")).to_have_text("x / 0")
    assert "RecursionError" in run(block, "def f():\n    f()\nf()")
    assert "EOFError" in run(block, "input()")
    assert "only NumPy" in run(block, "import pandas")
    block.get_by_role("link", name="how to open the notebook").click()
    expect(page.get_by_role("heading", name="In a notebook")).to_be_visible()


def test_an_endless_loop_can_be_stopped_and_a_waiting_block_then_runs(page, block):
    expect(start(block, ENDLESS)).to_contain_text("looping")
    waiting = start(page.locator(".exercise").nth(1), "6 * 7")
    expect(waiting).to_contain_text("Waiting")
    button(block, "Stop").dblclick()
    expect(block.get_by_role("status")).to_have_text("looping\nStopped.")
    expect(block.get_by_role("textbox")).to_have_value(ENDLESS)
    expect(waiting).to_contain_text("42")

    expect(start(block, "while True: print(1)")).to_contain_text("not shown")
    assert block.bounding_box()["height"] < 900
    button(block, "Reset").click()
    expect(button(block, "Stop")).to_be_hidden()


def test_work_survives_a_reload_shows_on_the_front_page_and_can_be_reset(
    page, visit, server, block
):
    editor, solution = block.get_by_role("textbox"), tagged(SECTION, "solution")[0]
    original, stored = editor.input_value(), block.get_by_role("status").text_content()
    run(block, solution)
    assert "Not yet" in run(block, original.replace("None", "0"))
    expect(block.locator(".tick")).to_be_hidden()
    assert "To have it marked" in run(block, solution.split("assert")[0])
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


def test_every_version_that_reset_replaced_can_be_restored_after_a_reload(page, block):
    editor = block.get_by_role("textbox")
    for version in ("first", "second"):
        editor.fill(version)
        button(block, "Reset").dblclick()
    editor.fill("third")
    page.reload()
    for version in ("second", "first", "third"):
        button(block, "Restore my code").click()
        expect(editor).to_have_value(version)


def test_an_old_tab_takes_up_a_newer_tabs_work(page, block):
    newer = page.context.new_page()
    newer.goto(page.url)
    newer.locator(".exercise").first.get_by_role("textbox").fill("new = 1")
    expect(block.get_by_role("textbox")).to_have_value("new = 1")


def test_a_phone_gets_large_text_straight_quotes_and_the_hint(browser, server):
    phone = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}
    with browser.new_context(**phone) as context:
        page = context.new_page()
        page.goto(f"{server.url}/{SECTION}.html")
        block = page.locator(".exercise").first
        editor = block.get_by_role("textbox")
        expect(editor).to_have_css("font-size", "16px")
        expect(block.get_by_text("can use np")).to_be_visible()
        editor.fill("")
        editor.press_sequentially("“a” + ‘b’")
        expect(editor).to_have_value("\"a\" + 'b'")


def test_a_keyboard_is_enough_and_tab_is_no_trap(page, block):
    page.set_viewport_size({"width": 375, "height": 700})
    editor = block.get_by_role("textbox")
    editor.fill("")
    editor.press_sequentially("for n in (1, 2):\nprint(n)\n")
    editor.press("Backspace")
    editor.press_sequentially("n / 4")
    expect(editor).to_have_value("for n in (1, 2):\n    print(n)\nn / 4")
    editor.press("Shift+Enter")
    expect(block.get_by_role("status")).to_contain_text("1\n2\n0.5")
    editor.press("Tab")
    expect(button(block, "Run")).to_be_focused()


def test_from_a_folder_run_says_how_to_serve_the_site(visit):
    assert "make serve" in run(visit(SECTION).locator(".runnable").first)


@pytest.mark.parametrize("missing", ["pyodide.mjs", "pyodide.asm.wasm", "numpy.zip"])
def test_a_failed_download_is_explained_and_can_be_tried_again(block, server, problems, missing):
    server.missing = (missing,)
    assert "could not be loaded" in run(block, "6 * 7")
    server.missing = ()
    assert run(block).startswith("42\n")
    problems.clear()
