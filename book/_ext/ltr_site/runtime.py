"""The Python that the site serves: Pyodide and NumPy, fetched once, the textbook, and data."""

import hashlib
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sphinx.application import Sphinx
from sphinx.util import logging

from ltrlab.chapter.assignments.lambdamart import library_lambdamart
from ltrlab.chapter.films import movielens, prepared

ROOT = Path(__file__).parents[3]
CACHE = ROOT / ".cache" / "python"
FETCH_SECONDS = 180


class Download(NamedTuple):
    """A pinned file, and the command that leaves it in the current folder."""

    name: str
    sha256: str
    command: list[str]


PYODIDE = Download(
    "pyodide-314.0.8.tgz",
    "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
    ["npm", "pack", "--fetch-retries=0", "pyodide@314.0.8"],
)
NUMPY = Download(
    "numpy-2.6.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl",
    "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    [
        *(sys.executable, "-m", "pip", "download", "--retries=1", "--no-deps", "numpy==2.6.0"),
        *("--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14"),
    ],
)
PYODIDE_FILES = [
    "pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip",
]  # fmt: skip
LIBRARY = [
    "ltr_demo.py",
    "ltrlab/__init__.py",
    "ltrlab/textbook/*.py",
    "ltrlab/chapter/__init__.py",
    "ltrlab/chapter/films.py",
    "ltrlab/chapter/plotting.py",
    "ltrlab/chapter/assignments/*.py",
    "ltrlab/chapter/exercises/*.py",
]


def add_python(app: Sphinx, error: Exception | None) -> None:
    """Put the runtime beside worker.js, or say why it is left out."""
    if error or app.builder.format != "html":
        return
    folder = Path(app.outdir) / "_static" / "python"
    try:
        pyodide, numpy = fetched(PYODIDE), fetched(NUMPY)
    except (OSError, subprocess.TimeoutExpired) as cause:
        # Not a warning, which would fail the build.
        logging.getLogger(__name__).info(
            f"\nLeft out Python in the page: {cause}.\nThe site reads whole, but its Run buttons "
            "will not work until it is built again with npm and the network.\n",
            color="yellow",
        )
        return
    with tarfile.open(pyodide) as archive:
        for name in PYODIDE_FILES:
            member = archive.extractfile(f"package/{name}")
            assert member
            (folder / name).write_bytes(member.read())
    shutil.copyfile(numpy, folder / "numpy.zip")
    pack_library(folder / "library.zip")
    write_data(folder / "data")


def fetched(download: Download) -> Path:
    """The file in the cache, which it enters only whole and with the right hash."""
    path = CACHE / download.name
    if not path.exists():
        program, *arguments = download.command
        executable = shutil.which(program)
        if not executable:
            raise OSError(f"{program} is not installed")
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            command, new = [executable, *arguments], Path(folder, download.name)
            subprocess.run(command, cwd=folder, capture_output=True, timeout=FETCH_SECONDS)
            if not new.exists():
                raise OSError(f"could not download {download.name}")
            if hashlib.sha256(new.read_bytes()).hexdigest() != download.sha256:
                raise OSError(f"{download.name} arrived with the wrong hash")
            new.replace(path)
    return path


def pack_library(path: Path) -> None:
    """Zip the part of the library that needs NumPy alone, and the runner."""
    tools = ROOT / "_tools"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(ROOT / "book/_ext/page_runner.py", "page_runner.py")
        for source in sorted(file for pattern in LIBRARY for file in tools.glob(pattern)):
            archive.write(source, source.relative_to(tools))


def write_data(folder: Path) -> None:
    """Store the arrays that a block may ask for. Their conditions of use are in the folder."""
    for compute in (movielens, library_lambdamart):
        arrays: dict[str, Any] = prepared(compute)
        np.savez_compressed(folder / compute.__name__, **arrays)
