"""Text for the search results' excerpts. Sphinx would fetch each page, which file:// forbids."""

import json
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx


def add_paragraphs(
    app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    """Put every page's paragraphs in the search page, for excerpts.js."""
    if pagename == "search":
        pages = {name: _paragraphs(app.env.get_doctree(name)) for name in sorted(app.env.all_docs)}
        body = json.dumps(pages, ensure_ascii=False).replace("<", r"\u003c")
        app.add_js_file(None, body=body, type="application/json", id="paragraphs")
        app.add_js_file("excerpts.js", loading_method="defer")


def _paragraphs(doctree: nodes.document) -> list[dict[str, str]]:
    for formula in list(doctree.findall(nodes.math)):
        if "\\" in formula.astext():
            formula.parent.replace(formula, nodes.Text("…"))
    return [
        {"anchor": _anchor(paragraph), "text": " ".join(paragraph.astext().split())}
        for paragraph in doctree.findall(nodes.paragraph)
    ]


def _anchor(node: nodes.Element) -> str:
    while node.parent and not isinstance(node, nodes.section):
        node = node.parent
    return next(iter(node["ids"]), "")
