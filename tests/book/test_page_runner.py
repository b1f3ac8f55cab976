"""What runs a block in the browser, here under CPython."""

import subprocess
import sys

import pytest

from ltr_site import runtime
from page_runner import MOST_PLOTS, OUTPUT_LIMIT, run

RIGHT = 'check("items_read", lambda decay: 1 / (1 - decay))'


def ran(code, earlier=()):
    texts = []
    outcome = run(code, lambda kind, text: texts.append(text), earlier)
    return "".join(texts), outcome


@pytest.mark.parametrize(
    ("code", "text", "correct"),
    [
        ("", "", {}),
        ("print('a')\nnp.arange(2)", "a\narray([0, 1])\n", {}),
        (RIGHT, "Correct.\n", {"items_read": True}),
        (f"from ltr_demo import check\n{RIGHT}", "Correct.\n", {"items_read": True}),
        (f"assert {RIGHT[:-1]}, quiet=True)\n{RIGHT}", "Correct.\n", {"items_read": True}),
        ('check("items_read", lambda decay: None)', "Not attempted yet.\n", {"items_read": False}),
    ],
)
def test_a_block_shows_its_last_value_and_notes_its_verdicts(code, text, correct):
    assert ran(code) == (text, {"correct": correct})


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


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("gain(2)", "Did you mean textbook.gain?"),
        ("ltr.ndcg", "in the notebook"),
        ("plt.plot", "in the notebook"),
        ("import no_such_package", "in the notebook"),
        ("%pip install pandas", "cannot install"),
        ("!pip install pandas", "cannot install"),
        ("train", "each block starts afresh"),
        ('check("items_read", lambda decay: pd.Series(decay))', "in the notebook"),
        ('check("items_read", lambda decay: sigmoid(decay))', "textbook.sigmoid"),
    ],
)
def test_a_missing_name_gets_help_and_its_line_even_inside_an_answer(code, said):
    _, outcome = ran(code)
    assert said in outcome["help"]
    assert outcome["line"] == 1


def test_a_warning_names_the_readers_line():
    text, _ = ran("y = np.zeros(2)\nquality = textbook.ndcg(y, y)")
    assert text == "Warning on line 2: invalid value encountered in scalar divide\n"


def test_earlier_steps_run_silently_as_far_as_their_check():
    step = f"a = 1\nprint(a)\nplot({{'a': a}})\n{RIGHT}\na = 2"
    assert ran("a", [("Step 1", step)]) == ("1\n", {"correct": {}})


def test_a_broken_earlier_step_is_blamed_only_for_a_missing_name():
    earlier = [("Step 1", "a = = 1"), ("Step 2", "b = 2")]
    assert ran("b", earlier) == ("2\n", {"correct": {}})
    assert ran("a", earlier)[1]["cause"].startswith("Step 1 stopped with SyntaxError")


def test_a_replaced_function_lasts_for_one_run():
    assert ran("textbook.gain = np.exp = abs\ntextbook.gain(-2)")[0] == "2\n"
    assert ran("print(textbook.gain(2), np.exp(0))")[0] == "3.0 1.0\n"


def test_a_block_leaves_nothing_to_the_next():
    ran("x = 1\nnp.set_printoptions(precision=1)")
    text, outcome = ran("print(np.array([0.125]))\nx")
    assert text == "[0.125]\n"
    assert "NameError" in outcome["error"]


def test_output_is_cut_short():
    text, _ = ran(f"for _ in range({OUTPUT_LIMIT}): print('abc')")
    assert text[OUTPUT_LIMIT:] == "\n… and more, which is not shown.\n"


def test_a_verdict_is_shown_after_too_much_output_and_plots_are_cut_short():
    text, _ = ran(f"print('a' * {2 * OUTPUT_LIMIT})\n{RIGHT}")
    assert text.endswith("Correct.\n")
    assert ran("for _ in range(99): plot({'a': 1})")[0].count("<svg") == MOST_PLOTS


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
