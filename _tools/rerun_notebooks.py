"""Rerun notebooks and store their outputs, with nothing that varies from run to run."""

import argparse
import contextlib
import os
import re
import sys
import tempfile
import time
from pathlib import Path

import matplotlib.font_manager  # noqa: F401  (builds the font cache, which a cell would announce)
import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from ltrlab.chapter.changed_cells import FINGERPRINTS, fingerprint
from ltrlab.chapter.show import UNMET

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
TRACEBACK_LINES = 25
FREE = {"setup", "exercise", "solution"}  # the tags of cells that readers are meant to change


def rerun(path: Path) -> str | None:
    """Run a notebook and store it. If a cell fails, leave the file alone and say why."""
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        record_timing=False,
        coalesce_streams=True,
        resources={"metadata": {"path": path.parent}},
        extra_arguments=["--log-level=ERROR"],
    )
    with contextlib.suppress(CellExecutionError):  # the error is among the cell's outputs
        client.execute()
    if problem := first_problem(notebook):
        return problem
    notebook.metadata = nbformat.from_dict(METADATA)
    nbformat.write(notebook, path)
    return None


def first_problem(notebook: nbformat.NotebookNode) -> str | None:
    """The first error, failed conclusion or warning: a warning would store this machine's paths."""
    for number, cell in enumerate(notebook.cells, start=1):
        for output in cell.get("outputs", []):
            prose = output.get("data", {}).get("text/markdown", "")
            if output.output_type == "error" or output.get("name") == "stderr" or UNMET in prose:
                text = prose or output.get("text") or "\n".join(output.traceback)
                lines = re.sub(r"\x1b\[[\d;]*m", "", text).strip().splitlines()
                heading = f"cell {number}: {cell.source.splitlines()[0]}"
                return "\n    ".join([heading, *lines[-TRACEBACK_LINES:]])
    return None


def fingerprints() -> str:
    """A line for each cell of the sections that the text describes: its id and its fingerprint."""
    lines = [
        f"{cell.id} {fingerprint(cell.source)}\n"
        for path in sorted(NOTEBOOKS.glob("[0-9]*.ipynb"))
        for cell in nbformat.read(path, as_version=4).cells
        if cell.cell_type == "code" and not FREE & {*cell.metadata.get("tags", [])}
    ]
    return "".join(lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, help="default: all of them")
    paths = parser.parse_args().notebooks or sorted(NOTEBOOKS.glob("*.ipynb"))
    failed = False
    # Numba's cache misses an edit to a function that is called from another file.
    with tempfile.TemporaryDirectory() as cache:
        os.environ["NUMBA_CACHE_DIR"] = cache
        for path in paths:
            start = time.perf_counter()
            problem = rerun(path)
            outcome = f"FAILED in {problem}" if problem else f"{time.perf_counter() - start:.0f} s"
            print(f"{path.name}: {outcome}", flush=True)
            failed |= problem is not None
    FINGERPRINTS.write_text(fingerprints(), "utf-8")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
