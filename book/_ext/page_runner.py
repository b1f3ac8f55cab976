"""Runs one block of a page. This file runs in the reader's browser, on Pyodide."""

import ast
import io
import linecache
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

import ltr_demo
from ltr_demo import check, load_films, plot, streaming, textbook  # noqa: F401  (loads them now)
from ltrlab.chapter import films, plotting

Send = Callable[[str, str], None]  # the kind of output ("text", "verdict" or "plot"), and itself
FILENAME = "<your code>"
OUTPUT_LIMIT = 20_000  # characters: an endless loop of prints must not freeze the page
MOST_PLOTS = 12
CUT = "\n… and more, which is not shown.\n"
IN_THE_NOTEBOOK = {"ltr", "plt", "pd", "show", "draw", "worked", "clicks"}
NUMPY_ALONE = (
    "A block has only NumPy (np), textbook, check, plot and load_films, and cannot install more. "
    "The library ltr, pandas and matplotlib are in the notebook."
)
STARTS_AFRESH = (
    "If it is not a typing error, define {} in this block: each block starts afresh, and does not "
    "see the page's other code."
)
SEES_STEPS = (
    "If it is not a typing error, define {} in this block. From each step above, a block sees the "
    "code that comes before `check`. It sees an example's names only if the page says so."
)


def download_with(download: Callable[[str], Any]) -> None:
    """Have `download` fetch the arrays that the site's build has prepared."""

    def fetch(name: str) -> dict[str, Any]:
        content = download(f"data/{name}.npz")
        if not content:
            raise ConnectionError("the data could not be downloaded; check your connection")
        return dict(np.load(io.BytesIO(content.to_bytes())))

    films.fetch = fetch


class _Output(io.TextIOBase):
    def __init__(self, send: Send, kind: str = "text") -> None:
        self.send, self.kind, self.characters, self.plots = send, kind, 0, 0

    def write(self, text: str) -> int:
        room = OUTPUT_LIMIT - self.characters
        if room >= 0:
            self.send(self.kind, text[:room] + CUT * (len(text) > room))
        self.characters += len(text)
        return len(text)

    def draw(self, svg: str, alt: str) -> None:
        self.plots += 1
        if self.plots <= MOST_PLOTS:
            self.send("plot", svg)
        elif self.plots == MOST_PLOTS + 1:
            self.send("text", CUT)


def run(code: str, send: Send, earlier: Sequence[Sequence[str]] = ()) -> dict[str, Any]:
    """Run `code` from a clean start, after the `earlier` blocks, each a title and its code.

    Return whether each answer that it checked was correct, and any error, its line, and help.
    """
    verdicts: dict[str, Any] = {}
    outcome: dict[str, Any] = {}
    spoken = _Output(send, "verdict")  # apart from the prints, which may have used up their limit

    def noting_check(name: str, answer: Any, quiet: bool = False) -> Any:
        """Say each new verdict, even if asked to be quiet, as a pasted solution does."""
        verdict = check(name, answer, quiet=True)
        if verdicts.get(name) != verdict:
            spoken.write(f"{verdict.message}\n")
        verdicts[name] = verdict
        return verdict

    names = {"np": np, "textbook": textbook, "plot": plot, "load_films": load_films}
    names |= {"__name__": "__main__", "check": noting_check}
    with _undoing_changes():
        ltr_demo.check = noting_check  # for code that imports it again
        with _shown_in(_Output(lambda kind, content: None)):
            faults = [fault for title, source in earlier for fault in _replay(title, source, names)]
        try:
            with _shown_in(_Output(send)):
                _execute(code, names)
        except BaseException as error:  # exit() too
            outcome = _explain(error)
    wrong = [verdict.message for verdict in verdicts.values() if not verdict]
    if trouble := "\n".join([*wrong, outcome.get("error", "")]).strip():
        if where := re.search(r", line (\d+) raised ", trouble):
            outcome.setdefault("line", int(where[1]))
        if advice := _advice(trouble, bool(earlier)):
            outcome["help"] = advice
        if faults and "NameError" in trouble:
            outcome["cause"] = faults[0]
    return {"correct": {name: verdict.correct for name, verdict in verdicts.items()}, **outcome}


@contextmanager
def _undoing_changes() -> Iterator[None]:
    """Put back the settings that a block changed, and the functions that it replaced."""
    ours = ("ltr_demo", "ltrlab", "numpy")
    before = [(vars(m), vars(m).copy()) for name, m in sys.modules.items() if name.startswith(ours)]
    try:
        with warnings.catch_warnings(), np.printoptions(), np.errstate():
            yield
    finally:
        for now, then in before:
            now.update(then)


@contextmanager
def _shown_in(output: Any) -> Iterator[None]:
    plotting.display = output.draw
    vars(warnings)["showwarning"] = _show_warning
    with redirect_stdout(output), redirect_stderr(output):
        yield


def _show_warning(message: Warning | str, *details: Any) -> None:
    """Name the reader's line, where Python would name a file of the library."""
    lines = [frame.lineno for frame in traceback.extract_stack() if frame.filename == FILENAME]
    print(f"Warning on line {lines[-1]}: {message}" if lines else f"Warning: {message}")


def _parse(code: str, filename: str) -> ast.Module:
    linecache.cache[filename] = (len(code), None, code.splitlines(keepends=True), filename)
    return ast.parse(code, filename)


def _replay(title: str, code: str, names: dict[str, Any]) -> Iterator[str]:
    """Run an earlier block as far as its `check`. Yield its error, which may not matter here."""
    filename = f"<{title}>"
    try:
        for statement in _parse(code, filename).body:
            calls = (node.func for node in ast.walk(statement) if isinstance(node, ast.Call))
            if "check" in map(ast.unparse, calls):
                break
            exec(compile(ast.Module([statement], []), filename, "exec"), names)
    except BaseException as error:
        yield f"{title} stopped with {type(error).__name__}, so some of its code is missing here."


def _execute(code: str, names: dict[str, Any]) -> None:
    """As in a notebook, a last line that is an expression shows its value."""
    module = _parse(code, FILENAME)
    last = module.body.pop() if module.body and isinstance(module.body[-1], ast.Expr) else None
    exec(compile(module, FILENAME, "exec"), names)
    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), FILENAME, "eval"), names)
        if value is not None and not hasattr(value, "_ipython_display_"):
            print(repr(value))


def _explain(error: BaseException) -> dict[str, Any]:
    """The error under the page's own lines, with none of the library's."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [(f.filename, f.lineno) for f in frames if re.fullmatch(r"<(?!frozen).*>", f.filename)]
    message = str(error).splitlines()[0] if isinstance(error, ImportError) else str(error)
    if isinstance(error, SyntaxError) and error.filename == FILENAME:
        places, message = [(FILENAME, error.lineno)], error.msg
    text, line = [], None
    for filename, number in dict.fromkeys(places):  # a recursion repeats its line
        source = linecache.getline(filename, number or 0).strip()
        if filename == FILENAME:
            line = number
            text.append(f"On line {number}: {source}")
        elif source:
            text.append(f"In {filename[1:-1]}, line {number}: {source}")
    text.append(f"{type(error).__name__}: {message}".removesuffix(": "))
    return {"error": "\n".join(text)[-OUTPUT_LIMIT:], "line": line}


def _advice(trouble: str, has_steps: bool) -> str | None:
    """What to do about something that a block lacks. `check` reports errors only as text."""
    missing = re.search(r"NameError: name '(\w+)'", trouble)
    if not missing:
        lacks = re.search(r"ModuleNotFoundError|On line \d+: [%!]", trouble)
        return NUMPY_ALONE if lacks else None
    if missing[1] in IN_THE_NOTEBOOK:
        return NUMPY_ALONE
    if has_steps:
        return SEES_STEPS.format(missing[1])
    if missing[1] in textbook.__all__:  # a pasted listing
        return f"Did you mean textbook.{missing[1]}?"
    return STARTS_AFRESH.format(missing[1])
