"""JupyterLab's settings for the book. `make lab` names this file, and Binder finds it."""

from pathlib import Path

c = get_config()  # noqa: F821
c.LabApp.default_url = "/lab/tree/book/index.md"
c.LabApp.app_settings_dir = str(Path(__file__).resolve().parent)  # for overrides.json
