import os
from importlib.util import find_spec

# On a new machine matplotlib announces that it is building its font cache. Build it here, so
# that the notice cannot reach a notebook's output and fail nbval.
import matplotlib.font_manager  # noqa: F401
import pytest

RUN_NOTEBOOKS = {"notebooks", "changed", "seeds"}  # the folders whose tests do
DATA_SETS = {"16_benchmark": "mq2008", "17_text": "trec_dl", "18_judges": "trec_dl"}


def pytest_collection_modifyitems(items):
    """A notebook that lacks its data set or PyTorch is skipped, unless NO_SKIPS is set."""
    if os.environ.get("NO_SKIPS"):
        return
    for notebook in DATA_SETS:
        tests = [t for t in items if notebook in t.nodeid and t.path.parent.name in RUN_NOTEBOOKS]
        if tests and (lack := what_is_lacking(notebook)):
            for test in tests:
                test.add_marker(pytest.mark.skip(reason=f"{notebook} needs {lack}"))


def what_is_lacking(notebook):
    from ltrlab.datasets.downloads import Download

    data = Download(DATA_SETS[notebook])
    if notebook == "17_text" and not (find_spec("torch") and find_spec("transformers")):
        return "PyTorch and transformers: `make torch` installs them"
    if not data.is_at_hand():
        return f"its data: call ltr.load_{data.name}() once, or set {data.variable}"
    return None
