"""The markup of the blocks that run in the page, and of the front page's list of exercises."""

import hashlib
import re
from html import escape
from typing import Any

from sphinx.application import Sphinx

Cell = dict[str, Any]

NUMBER = re.compile(r"\*\*(\d+\.\d+) ")  # as in **2.1 Implement.**
EXERCISE_LIST = '<div id="solved-exercises"></div>'
BLOCK = """\
<div class="{classes}" id="{anchor}" data-key="{key}" role="group" aria-label="{title}">
<div class="editor"><textarea aria-label="{title}: Python code" rows="{rows}" spellcheck="false"
autocapitalize="off" autocomplete="off" autocorrect="off">{code}</textarea></div>
<div class="controls">
<button type="button" class="run" aria-keyshortcuts="Shift+Enter">Run</button>
<button type="button" class="stop" hidden>Stop</button>
<button type="button" class="reset">Reset</button>
<span class="tick" hidden>✓ Solved</span>
<span class="hint">Shift+Enter runs. np, textbook and check are imported.</span>
</div>
<div class="result" role="status">{output}</div>
</div>"""


def replace_with_blocks(cells: list[Cell], docname: str) -> dict[str, str]:
    """Turn the cells tagged `exercise` or `runnable` into blocks. Return exercises' keys by number.

    A key names the reader's saved work. An exercise's is its name, and an example's follows its
    code, so that neither moves to another block when the page is edited.
    """
    exercises: dict[str, str] = {}
    number, examples = "", 0
    for cell in cells:
        source, tags = "".join(cell["source"]), cell["metadata"].get("tags", [])
        if cell["cell_type"] == "markdown":
            number = [number, *NUMBER.findall(source)][-1]
        elif "exercise" in tags:
            name = re.search(r'check\(\s*"(\w+)"', source)
            if not name or not number or number in exercises:
                raise ValueError(f"{docname}: an exercise needs its own number and a call of check")
            exercises[number] = name[1]
            _replace(cell, "runnable exercise", f"Exercise {number}", name[1])
        elif "runnable" in tags:
            examples += 1
            key = f"{docname}/{hashlib.sha256(source.encode()).hexdigest()[:8]}"
            _replace(cell, "runnable", f"Example {examples}", key)
    return exercises


def _replace(cell: Cell, classes: str, title: str, key: str) -> None:
    code = "".join(cell["source"])
    texts = [each.get("text") or each["data"].get("text/plain", "") for each in cell.pop("outputs")]
    html = BLOCK.format(
        classes=classes,
        anchor=_anchor(title),
        key=escape(key),
        title=title,
        rows=code.count("\n") + 1,
        code=_one_line(code),
        output=_one_line("".join(map("".join, texts))),
    )
    del cell["execution_count"]
    cell.update(cell_type="markdown", metadata={}, source=html)


def _one_line(text: str) -> str:
    """A blank line would end Markdown's block of HTML."""
    return escape(text).replace("\n", "&#10;")


def _anchor(title: str) -> str:
    return re.sub(r"\W", "-", title.lower())


def list_exercises(
    app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    """Fill the front page's list with a link to every exercise, for solved.js to tick."""
    if EXERCISE_LIST not in context.get("body", ""):
        return
    rows = []
    for docname, metadata in sorted(app.env.metadata.items()):
        page = app.builder.get_relative_uri(pagename, docname)
        links = " ".join(
            f'<a href="{page}#{_anchor(f"Exercise {number}")}" data-key="{key}">{number}</a>'
            for number, key in metadata.get("exercises", {}).items()
        )
        if links:
            rows.append(f"<li><span>{escape(app.env.titles[docname].astext())}</span> {links}</li>")
    filled = f'<div id="solved-exercises"><p></p><ul>{"".join(rows)}</ul></div>'
    context["body"] = context["body"].replace(EXERCISE_LIST, filled)
