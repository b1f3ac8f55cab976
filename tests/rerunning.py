"""Running a notebook as a reader who has edited it would."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOKS = {
    path.stem: path for path in sorted(Path(__file__).parents[1].glob("notebooks/[0-9]*.ipynb"))
}


def rerun(name, changes):
    """All the text that a notebook shows after these replacements in its code. Errors raise."""
    notebook = nbformat.read(NOTEBOOKS[name], as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for old, new in changes.items():
        assert any(old in cell.source for cell in code), f"no cell holds {old!r}"
        for cell in code:
            cell.source = cell.source.replace(old, new)
    NotebookClient(notebook).execute()
    outputs = [output for cell in code for output in cell.outputs]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    texts = [output.get("text", "") for output in outputs]
    for kind in ("text/plain", "text/markdown"):
        texts += [output.get("data", {}).get(kind, "") for output in outputs]
    return "\n".join(texts)
