"""What runs a block in the browser, here under CPython."""

import subprocess
import sys

import pytest

from ltr_site import runtime
from page_runner import OUTPUT_LIMIT, run

RIGHT = 'check("items_read", lambda decay: 1 / (1 - decay))'


def ran(code):
    texts = []
    outcome = run(code, texts.append)
    return "".join(texts), outcome


@pytest.mark.parametrize(
    ("code", "text", "solved"),
    [
        ("", "", []),
        ("print('a')\nnp.arange(2)", "a\narray([0, 1])\n", []),
        (RIGHT, "Correct.\n", ["items_read"]),
        (f"from ltr_demo import check\n{RIGHT}", "Correct.\n", ["items_read"]),
        ('check("items_read", lambda decay: 0, quiet=True)', "", []),
    ],
)
def test_a_block_shows_its_last_value_and_notes_what_it_solved(code, text, solved):
    assert ran(code) == (text, {"solved": solved})


@pytest.mark.parametrize(
    ("code", "line", "start"),
    [
        ("def f():\n    1 / 0\nf()", 2, "On line 3: f()\nOn line 2: 1 / 0\nZeroDivisionError"),
        ("x = 1\nx = = 2", 2, "On line 2: x = = 2\nSyntaxError: invalid syntax"),
        ("x = 1\nreturn x", 2, "On line 2: return x\nSyntaxError: 'return' outside"),
        ("np.stack([])", 1, "On line 1: np.stack([])\nValueError"),
        ("raise SystemExit", 1, "On line 1: raise SystemExit\nSystemExit"),
    ],
)
def test_an_error_shows_the_readers_lines_alone(code, line, start):
    _, outcome = ran(code)
    assert outcome["line"] == line
    assert outcome["error"].startswith(start)


def test_a_name_from_a_listing_is_traced_to_the_textbook():
    assert ran("gain(2)")[1]["error"].endswith("Did you mean textbook.gain?")


def test_a_block_leaves_nothing_to_the_next():
    ran("x = 1\nnp.set_printoptions(precision=1)")
    text, outcome = ran("print(np.array([0.125]))\nx")
    assert text == "[0.125]\n"
    assert "NameError" in outcome["error"]


def test_output_is_cut_short():
    text, _ = ran(f"for _ in range({OUTPUT_LIMIT}): print('abc')")
    assert text[OUTPUT_LIMIT:] == "\n… and more, which is not shown.\n"


def test_the_packed_library_needs_numpy_alone(tmp_path):
    runtime.pack_library(tmp_path / "library.zip")
    code = """if True:
        import shutil, sys, numpy
        shutil.unpack_archive("library.zip", "library")
        sys.path = ["library", *(p for p in sys.path if "-packages" not in p and "_tools" not in p)]
        import page_runner
        print(page_runner.textbook.__file__)
    """
    result = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    assert result.returncode == 0, result.stderr
    assert str(tmp_path).encode() in result.stdout
