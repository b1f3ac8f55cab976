"""The search's index: every passage of the built pages, with an anchor to land on.

It is a script, since a page that is opened from a folder may not fetch a file.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from bs4 import BeautifulSoup, Tag
from sphinx.application import Sphinx

HEADINGS = ["h1", "h2", "h3", "h4"]
PASSAGES = ", ".join([*HEADINGS, "p", "tr", "dt", "pre", "details:not(.hide) > summary", ".editor"])
NAMES = "strong, .sig-name, tr > :first-child"  # where the book defines a term
LEFT_OUT = ".tag_solution, .headerlink, div.math, script"  # a solution's excerpt would give it away

Passage = tuple[str, str, str, list[str]]  # its anchor, its tag, its text and the terms it defines


def write_index(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    sections = []
    for name in sorted(app.env.all_docs):
        path = Path(app.outdir, f"{name}.html")
        page = BeautifulSoup(path.read_text("utf-8"), "html.parser")
        (article,) = page.select("article.bd-article")
        for number, passage in enumerate(article.select(PASSAGES)):
            passage.attrs.setdefault("id", f"passage-{number}")
        path.write_text(str(page), "utf-8")
        title = app.env.titles[name].astext()
        sections += [
            {"page": name, "title": title, "passages": each} for each in _sections(article)
        ]
    index = json.dumps(sections, ensure_ascii=False, separators=(",", ":"))
    Path(app.outdir, "_static", "passages.js").write_text(f"const SECTIONS = {index};", "utf-8")


def _sections(article: Tag) -> Iterator[list[Passage]]:
    """The passages from one heading to the next."""
    for part in article.select(LEFT_OUT):
        part.extract()
    for formula in article.select("span.math"):
        formula.string = "…" if "\\" in formula.text[2:-2] else formula.text[2:-2]
    for cell in article.select("th, td"):
        cell.append(" ")
    section: list[Passage] = []
    for passage in article.select(PASSAGES):
        if passage.name in HEADINGS and section:
            yield section
            section = []
        if not passage.find_parent("tr"):
            text = re.sub(r"\s+", " ", passage.text).strip()
            names = [name.text.strip(" .\n").lower() for name in passage.select(NAMES)]
            section.append((str(passage["id"]), passage.name, text, names))
    yield section
