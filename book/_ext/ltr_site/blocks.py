"""The markup of the blocks that run in the page, and of the front page's list of exercises."""

import hashlib
import re
import textwrap
from html import escape
from typing import Any

from sphinx.application import Sphinx

Cell = dict[str, Any]

NUMBER = re.compile(r"\*\*(\d+\.\d+) |^## Step (\d+)\.", re.M)  # **2.1 Implement.** or ## Step 3.
# In a notebook, a step's solution is under an `if`, so that it does not replace a right answer.
GUARDED = re.compile(r"if not check\(.*?:\n(.*?)\s+assert check\(", re.S)
EXERCISE_LIST = '<div id="solved-exercises"></div>'
BLOCK = """\
<div class="{classes}" id="{anchor}" data-key="{key}" role="group" aria-label="{title}">
<div class="editor"><textarea aria-label="{title}: Python code" rows="{rows}" spellcheck="false"
autocapitalize="off" autocomplete="off" autocorrect="off">{code}</textarea></div>
<div class="controls">
<button type="button" class="run" aria-keyshortcuts="Shift+Enter">Run</button>
<button type="button" class="stop" hidden>Stop</button>
<button type="button" class="reset">Reset</button>{take}
<button type="button" class="restore" hidden>Restore my code</button>
<span class="tick" hidden>✓ Solved</span>
<span class="hint"><span class="keys">Shift+Enter runs.</span> {title} {has}
<a href="../book/running.html">Help</a></span>
</div>
<div class="result" role="status">{output}</div>
</div>"""
TAKE = '<button type="button" class="take" data-code="{}">Use the book’s step</button>'
DOWNLOAD = '<p><button type="button" class="download-work">Download my work</button></p>'
HAS = "can use np, textbook, check, plot and load_films."
HAS_STEPS = "can use np, textbook, plot and the steps above."


def replace_with_blocks(cells: list[Cell], docname: str) -> dict[str, str]:
    """Turn the cells tagged `exercise` or `runnable` into blocks. Return exercises' keys by title.

    A key names the reader's saved work. An exercise's is its name, and an example's follows its
    code, so that neither moves to another block when the page is edited. An example whose code has
    changed since a release keeps its key in its metadata.
    """
    exercises: dict[str, str] = {}
    title, examples, is_assignment = "", 0, "/build_" in docname
    has = HAS_STEPS if is_assignment else HAS
    for cell, following in zip(cells, [*cells[1:], None]):
        source, tags = "".join(cell["source"]), cell["metadata"].get("tags", [])
        if cell["cell_type"] == "markdown":
            for exercise, step in NUMBER.findall(source):
                title = f"Exercise {exercise}" if exercise else f"Step {step}"
        elif "exercise" in tags:
            call = re.search(r'check\(\s*"(\w+)".*', source, re.S)
            if not call or not title or title in exercises:
                raise ValueError(f"{docname}: an exercise needs its own number and a call of check")
            exercises[title] = call[1]
            if is_assignment and following:
                take = TAKE.format(_one_line(_unguard(following, call[0])))
                _replace(cell, "runnable exercise carried", title, call[1], has, take)
            else:
                _replace(cell, "runnable exercise", title, call[1], has)
        elif "runnable" in tags:
            examples += 1
            key = cell["metadata"].get("key") or hashlib.sha256(source.encode()).hexdigest()[:8]
            classes = "runnable carried" if "given" in tags else "runnable"
            _replace(cell, classes, f"Example {examples}", f"{docname}/{key}", has)
    if is_assignment:
        cells.append({"cell_type": "markdown", "id": "work", "metadata": {}, "source": DOWNLOAD})
    return exercises


def _unguard(solution: Cell, ending: str) -> str:
    """Make a step's solution the code to put in its block, and return that."""
    guarded = GUARDED.search("".join(solution["source"]))
    if not guarded:
        raise ValueError(f"the step that ends in {ending} must be followed by its solution")
    solution["source"] = f"{textwrap.dedent(guarded[1]).strip()}\n\n\n{ending}"
    return solution["source"]


def _replace(cell: Cell, classes: str, title: str, key: str, has: str, take: str = "") -> None:
    code = "".join(cell["source"])
    html = BLOCK.format(
        classes=classes,
        anchor=_anchor(title),
        key=escape(key),
        title=title,
        rows=code.count("\n") + 1,
        code=_one_line(code),
        take=take,
        has=has,
        output="".join(map(_output, cell.pop("outputs"))),
    )
    del cell["execution_count"]
    cell.update(cell_type="markdown", metadata={}, source=html)


def _output(output: dict[str, Any]) -> str:
    data = output.get("data") or {"text/plain": output["text"]}
    if "image/svg+xml" in data:
        return "".join(data["image/svg+xml"])
    return f'<div class="text">{_one_line("".join(data["text/plain"]))}</div>'


def _one_line(text: str) -> str:
    """A blank line would end Markdown's block of HTML."""
    return escape(text).replace("\n", "&#10;")


def _anchor(title: str) -> str:
    return re.sub(r"\W", "-", title.lower())


def list_exercises(
    app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    """Fill the front page's list with a link to every exercise and step, for solved.js to tick."""
    if EXERCISE_LIST not in context.get("body", ""):
        return
    rows = []
    for docname, metadata in sorted(app.env.metadata.items()):
        page = app.builder.get_relative_uri(pagename, docname)
        links = " ".join(
            f'<a href="{page}#{_anchor(title)}" data-key="{key}" data-title="{title}">'
            f"{title.split()[-1]}</a>"
            for title, key in metadata.get("exercises", {}).items()
        )
        if links:
            rows.append(f"<li><span>{escape(app.env.titles[docname].astext())}</span> {links}</li>")
    filled = f'<div id="solved-exercises"><p></p><ul>{"".join(rows)}</ul></div>'
    context["body"] = context["body"].replace(EXERCISE_LIST, filled)
