import os

# On a new machine matplotlib announces that it is building its font cache. Build it here, so
# that the notice cannot reach a notebook's output and fail nbval.
import matplotlib.font_manager  # noqa: F401
import pytest

RUN_NOTEBOOKS = {"notebooks", "changed", "seeds"}  # the folders whose tests do


def pytest_collection_modifyitems(items):
    """Tests never download MQ2008. Once LTR_MQ2008 names a folder, they never skip it either."""
    needy = [t for t in items if "16_benchmark" in t.nodeid and t.path.parent.name in RUN_NOTEBOOKS]
    if needy and not os.environ.get("LTR_MQ2008"):
        from ltrlab.datasets.mq2008 import mq2008_at_hand

        if not mq2008_at_hand():
            why = "section 16 needs MQ2008: call ltr.load_mq2008() once, or set LTR_MQ2008"
            for test in needy:
                test.add_marker(pytest.mark.skip(reason=why))
