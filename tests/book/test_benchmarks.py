"""The benchmarks are too slow to run here, but the names that they import must exist."""

import ast
from importlib import import_module
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "benchmarks"


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.py")), ids=lambda path: path.stem)
def test_a_benchmark_imports_only_names_that_the_library_has(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("ltr"):
            module = import_module(node.module)
            assert [name.name for name in node.names if not hasattr(module, name.name)] == []
