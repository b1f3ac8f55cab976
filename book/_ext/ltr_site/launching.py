"""Opening a section elsewhere, which needs the address in BOOK_REPOSITORY_URL."""

import os
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

BLANK = r"REPOSITORY = \"\""  # in each notebook's setup cell, as JSON


def repository() -> str:
    return os.environ.get("BOOK_REPOSITORY_URL", "").rstrip("/").removesuffix(".git")


def add_buttons(app: Sphinx, config: Config) -> None:
    """Add the Binder, Colab and source buttons."""
    if url := repository():
        launchers = {"binderhub_url": "https://mybinder.org", "notebook_interface": "jupyterlab"}
        if url.startswith("https://github.com/"):  # Colab opens no other host
            launchers["colab_url"] = "https://colab.research.google.com"
        config.html_theme_options.update(
            repository_url=url,
            repository_branch="online",  # the workflow makes it, with the address filled in
            use_repository_button=True,
            launch_buttons=launchers,
        )


def address_downloads(app: Sphinx, error: Exception | None) -> None:
    """Tell the notebooks that the site offers where to install the library from."""
    for path in Path(app.outdir).glob("_sources/notebooks/*.ipynb"):
        text = path.read_text("utf-8").replace(BLANK, rf"REPOSITORY = \"{repository()}\"")
        path.write_text(text, "utf-8")
