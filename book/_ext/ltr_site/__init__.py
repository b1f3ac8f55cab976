"""The Sphinx extension that turns plain notebooks into the site's pages."""

from importlib.resources import files
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

from ltr_site import blocks, docstrings, front_page, launching, notebooks, runtime, search

# The files that a page loads only if its body has this markup.
ASSETS = {
    'class="slider-figure"': ["plotly.min.js", "sliders.js"],
    'class="figure-box': ["enlarging.js"],
    'class="training ': ["training.js", "training.css"],
    'class="runnable': ["saved.js", "editor.js", "python.js", "blocks.js"],
    'id="solved-exercises"': ["saved.js", "solved.js"],
}


def heading_slug(title: str) -> str:
    """JupyterLab's anchor for a heading, so that one link works there and on the site."""
    return title.replace(" ", "-")


def add_page_assets(
    app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    for markup, names in ASSETS.items():
        for name in names if markup in context.get("body", "") else []:
            if name.endswith(".css"):
                app.add_css_file(name, priority=900)
            else:
                app.add_js_file(name, loading_method="defer")
    if pagename == "book/cheat_sheet":
        app.add_css_file("cheat_sheet.css", priority=900)


def serve_plotly(app: Sphinx, config: Config) -> None:
    """Have Sphinx copy Plotly's script out of its Python package."""
    config.html_static_path.append(str(files("plotly") / "package_data" / "plotly.min.js"))


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("config-inited", launching.add_buttons, priority=100)
    app.connect("config-inited", serve_plotly)
    app.connect("source-read", notebooks.adapt)
    app.connect("source-read", front_page.add_figure)
    app.connect("doctree-read", notebooks.describe_figures)
    app.connect("autodoc-skip-member", docstrings.skip_scikit_learn)
    app.connect("autodoc-process-docstring", docstrings.escape_bars)
    app.connect("doctree-read", docstrings.unlink_metrics)
    app.connect("html-page-context", notebooks.let_folds_speak)
    app.connect("html-page-context", blocks.list_exercises)
    app.connect("html-page-context", add_page_assets)
    app.connect("build-finished", launching.address_downloads)
    app.connect("build-finished", search.write_index)
    app.connect("build-finished", runtime.add_python)
    return {"parallel_read_safe": True}
