"""Runs one block of a page. This file runs in the reader's browser, on Pyodide."""

import ast
import io
import linecache
import traceback
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

import ltr_demo
from ltr_demo import check, textbook

FILENAME = "<your code>"
OUTPUT_LIMIT = 20_000  # characters: an endless loop of prints must not freeze the page
NUMPY_ALONE = "The page has only NumPy, textbook and check. Open the notebook for the rest."


class _Output(io.TextIOBase):
    def __init__(self, send: Callable[[str], None]) -> None:
        self.send, self.room = send, OUTPUT_LIMIT

    def write(self, text: str) -> int:
        if self.room >= 0:
            cut = "\n… and more, which is not shown.\n" if len(text) > self.room else ""
            self.send(text[: self.room] + cut)
            self.room -= len(text)
        return len(text)


def run(code: str, send: Callable[[str], None]) -> dict[str, Any]:
    """Run `code` from a clean start, sending its text. Return its error, and what it solved."""
    solved: list[str] = []

    def noting_check(*arguments: Any, **options: Any) -> Any:
        verdict = check(*arguments, **options)
        if verdict:
            solved.append(verdict.exercise)
        return verdict

    ltr_demo.check = noting_check  # for code that imports it again
    names = {"__name__": "__main__", "np": np, "textbook": textbook, "check": noting_check}
    linecache.cache[FILENAME] = (len(code), None, code.splitlines(keepends=True), FILENAME)
    output: Any = _Output(send)
    try:
        with (
            redirect_stdout(output),
            redirect_stderr(output),
            warnings.catch_warnings(),  # with these three, a block's settings end with it
            np.printoptions(),
            np.errstate(),
        ):
            _execute(code, names)
    except BaseException as error:  # exit() too
        return {"solved": solved, **_explain(error)}
    finally:
        ltr_demo.check = check
    return {"solved": solved}


def _execute(code: str, names: dict[str, Any]) -> None:
    """As in a notebook, a last line that is an expression shows its value."""
    module = ast.parse(code, FILENAME)
    last = module.body.pop() if module.body and isinstance(module.body[-1], ast.Expr) else None
    exec(compile(module, FILENAME, "exec"), names)
    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), FILENAME, "eval"), names)
        if value is not None and not hasattr(value, "_ipython_display_"):
            print(repr(value))


def _explain(error: BaseException) -> dict[str, Any]:
    """The error under the reader's own lines, with none of the library's."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == FILENAME]
    lines = {frame.lineno: frame.line for frame in frames}  # a recursion repeats its line
    line, message = frames[-1].lineno if frames else None, str(error)
    if isinstance(error, SyntaxError) and error.filename == FILENAME:
        line, message = error.lineno, error.msg
        lines = {line: linecache.getline(FILENAME, line or 0).strip()}
    text = [f"On line {number}: {source}" for number, source in lines.items()]
    text.append(f"{type(error).__name__}: {message}".removesuffix(": "))
    if isinstance(error, ModuleNotFoundError):
        text[-1] = f"{text[-1].splitlines()[0]}\n{NUMPY_ALONE}"
    elif isinstance(error, NameError) and error.name in textbook.__all__:  # a pasted listing
        text.append(f"Did you mean textbook.{error.name}?")
    return {"error": "\n".join(text)[-OUTPUT_LIMIT:], "line": line}
