"""A reader who changes one of the book's cells is told what the text describes."""

import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

import rerun_notebooks
from ltrlab.chapter import changed_cells


def test_the_fingerprints_are_those_of_the_stored_notebooks():
    stored = changed_cells.FINGERPRINTS.read_text("utf-8")
    assert stored == rerun_notebooks.fingerprints(), "run `make notebooks`"
    lines = set(stored.splitlines())
    assert len(lines) == len({line.split()[0] for line in lines}), "two cells share an id"


@pytest.fixture
def shell():
    yield InteractiveShell.instance()
    InteractiveShell.clear_instance()


def test_only_a_changed_cell_of_the_book_gets_the_notice(shell):
    cells = nbformat.read(rerun_notebooks.NOTEBOOKS / "04_calibration.ipynb", as_version=4).cells
    cell = next(cell for cell in cells if "runnable" in cell.metadata.get("tags", []))
    changed = cell.source.replace("scale = 2", "scale = 3")
    shell.run_cell("import numpy as np; from ltr_demo import textbook")
    changed_cells.notice_changed_cells()

    def notices(source, cell_id):
        with capture_output() as shown:
            assert shell.run_cell(source, cell_id=cell_id).success
        return [output.data["text/markdown"] for output in shown.outputs]

    assert notices(cell.source + "\n\n", cell.id) == notices(changed, "a new cell") == []
    assert notices(changed, cell.id) == [changed_cells.NOTICE]
