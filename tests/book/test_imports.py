"""Imports run one way between the packages, and make no circle within one."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

TOOLS = Path(__file__).parents[2] / "_tools"
MODULES = {
    ".".join(path.relative_to(TOOLS).with_suffix("").parts).removesuffix(".__init__"): path
    for path in TOOLS.glob("ltrlab/**/*.py")
}
LAYERS = [
    "textbook", "core", "stats", "files", "datasets", "metrics", "losses", "models", "clicks",
    "verdict", "chapter", "experiments", "command",
]  # fmt: skip


def imported(path):
    """Also those that are imported late, or for a type checker alone."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("ltrlab"):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


GRAPH = {name: set(imported(path)) for name, path in MODULES.items()}


def test_no_module_imports_itself_through_others():
    assert set(TopologicalSorter(GRAPH).static_order()) == set(MODULES)


def test_a_package_imports_only_from_those_before_it():
    def layer(name):
        return LAYERS.index(name.split(".")[1])

    assert [(a, b) for a in GRAPH for b in GRAPH[a] if layer(b) > layer(a)] == []
