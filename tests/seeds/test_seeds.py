"""The notebooks test their conclusions. Here they run again with other random seeds."""

import pytest
from rerunning import NOTEBOOKS, rerun

from ltr_demo import show

SEEDED = [name for name, path in NOTEBOOKS.items() if "SEED = 0" in path.read_text("utf-8")]


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("name", SEEDED)
def test_the_conclusions_hold(name, seed):
    shown = rerun(name, {"SEED = 0": f"SEED = {seed}"})
    assert [line for line in shown.splitlines() if show.UNMET in line] == []
