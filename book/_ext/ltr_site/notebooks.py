"""How a notebook's cells and outputs appear on the site."""

import base64
import hashlib
import json
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from ltr_site.blocks import replace_with_blocks
from ltr_site.sliders import PLOTLY, slider_html

FOLDS = {"solution": "solution", "listing": "the library's code"}  # by cell tag
WAY_BACK = "[Contents](index.md)\n"  # ends each page, for JupyterLab, which has no sidebar


def adapt(app: Sphinx, docname: str, source: list[str]) -> None:
    """Make the blocks, name the folds, give sliders an HTML form, and note figures' alt text."""
    if Path(app.env.doc2path(docname)).suffix != ".ipynb":
        source[0] = source[0].removesuffix(WAY_BACK)
        return
    notebook = json.loads(source[0])
    app.env.metadata[docname]["exercises"] = replace_with_blocks(notebook["cells"], docname)
    alt_texts = app.env.temp_data["alt_texts"] = {}
    for cell in notebook["cells"]:
        for tag in FOLDS.keys() & cell["metadata"].get("tags", []):
            prompts = {
                f"code_prompt_{verb.lower()}": f"{verb} {FOLDS[tag]}" for verb in ("Show", "Hide")
            }
            cell["metadata"]["mystnb"] = prompts
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if PLOTLY in data:
                output["data"] = {"text/html": slider_html(data)}
            elif alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
                # MyST-NB names each picture's file by this hash.
                png = base64.b64decode("".join(data["image/png"]))
                alt_texts[hashlib.sha256(png).hexdigest()] = alt
    source[0] = json.dumps(notebook)


def describe_figures(app: Sphinx, doctree: nodes.document) -> None:
    """Give each figure its alt text, and a box to scroll in on a phone."""
    alt_texts = app.env.temp_data.get("alt_texts", {})
    for image in list(doctree.findall(nodes.image)):
        if alt := alt_texts.get(Path(image["uri"]).stem):
            image["alt"] = alt
            box = nodes.container(classes=["figure-box"])
            image.parent.replace(image, box)
            box.append(image)


def let_folds_speak(
    app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    """MyST-NB's label would hide "Show solution" from a screen reader."""
    if "body" in context:
        context["body"] = context["body"].replace(' aria-label="Toggle hidden content"', "")
