"""What the pages say agrees with what the notebooks and the library do."""

import doctest
import json
import pkgutil
import re
from importlib import import_module
from pathlib import Path

import pytest

import ltr_demo as ltr
import ltrlab
from ltrlab.chapter.exercises import EXERCISES

ROOT = Path(__file__).parents[2]
NOTEBOOKS = {
    path.name: json.loads(path.read_text("utf-8"))["cells"]
    for path in sorted(ROOT.glob("notebooks/[0-9]*.ipynb"))
}
FOR_THE_PAGES = ["draw", "load_films", "plot", "show", "streaming", "worked"]
FIGURE = re.compile(r"\d+%|\d+\.\d+|\d+ times")
LINK = re.compile(r"notebooks/(\w+\.ipynb)#(\S+?)\)")


def shown(cell):
    outputs = cell.get("outputs", [])
    texts = [output.get("text", "") for output in outputs]
    for kind in ("text/plain", "text/markdown"):
        texts += [output.get("data", {}).get(kind, "") for output in outputs]
    return "".join(map("".join, texts))


def under_heading(notebook, anchor):
    """The prose and the outputs from a heading to the next."""
    parts = ["".join(c["source"]) if "outputs" not in c else shown(c) for c in NOTEBOOKS[notebook]]
    sections = re.split(r"^## (.*)$", "\n".join(parts), flags=re.MULTILINE)
    return dict(zip((title.replace(" ", "-") for title in sections[1::2]), sections[2::2]))[anchor]


def tagged(cells, tag):
    return [cell for cell in cells if tag in cell["metadata"].get("tags", [])]


@pytest.mark.parametrize("page", ["index", "interview", "misstated", "cheat_sheet", "glossary"])
def test_a_quoted_figure_stands_in_the_section_that_it_links_to(page):
    text = (ROOT / "book" / f"{page}.md").read_text("utf-8")
    unsupported = []
    for block in re.split("<details>" if page == "interview" else r"\n\n|\n(?=\|)", text):
        linked = " ".join(under_heading(*link) for link in LINK.findall(block))
        unsupported += [
            figure for figure in FIGURE.findall(LINK.sub("", block)) if figure not in linked
        ]
    assert unsupported == []


def test_every_misstated_point_is_listed_and_leads_to_its_call_out():
    links = LINK.findall((ROOT / "book/misstated.md").read_text("utf-8"))
    assert all("**Often misstated.**" in under_heading(*link) for link in links)
    assert len(links) == json.dumps(NOTEBOOKS).count("**Often misstated.**")


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_exercises_start_unsolved_and_their_solutions_pass(notebook):
    exercises, solutions = (tagged(NOTEBOOKS[notebook], tag) for tag in ("exercise", "solution"))
    assert 2 <= len(exercises) == len(solutions) <= 3
    assert all(shown(cell).startswith(("Not attempted", "The bug is still")) for cell in exercises)
    for cell in solutions:  # a failed assertion would be among its outputs
        assert cell["source"][0].startswith("# Solution")
        assert cell["source"][-1].startswith("assert check(")
        assert cell["outputs"] == []


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_a_section_has_a_block_to_run_and_conclusions_that_hold(notebook):
    assert tagged(NOTEBOOKS[notebook], "runnable")
    assert ltr.show.UNMET not in "".join(map(shown, NOTEBOOKS[notebook]))


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_listings_are_short_and_hold_no_kernel(notebook):
    code = "".join(
        re.findall(r"````python\n(.*?)````", "".join(map(shown, NOTEBOOKS[notebook])), re.S)
    )
    assert code and not re.search("kernel|njit|prange", code)
    assert max(len(f.strip().splitlines()) for f in re.split(r"^(?=def )", code, flags=re.M)) <= 25


def test_every_exercise_is_on_a_page():
    sources = "".join("".join(c["source"]) for cells in NOTEBOOKS.values() for c in cells)
    assert set(re.findall(r'check\("(\w+)"', sources)) == set(EXERCISES)


def test_the_reference_lists_every_public_name():
    reference = (ROOT / "book/library.md").read_text("utf-8")
    assert set(ltr.__all__) - {"clicks", "project", "textbook"} <= set(
        re.findall(r"auto\w+:: (\w+)", reference)
    )


def test_every_public_name_loads_and_is_offered_for_completion():
    assert all(getattr(ltr, name) for name in dir(ltr))
    assert set(dir(ltr)) == {*ltr.__all__, *FOR_THE_PAGES}


def test_the_examples_in_the_reference_run():
    modules = pkgutil.walk_packages(ltrlab.__path__, "ltrlab.")
    results = [doctest.testmod(import_module(module.name)) for module in modules]
    results.append(doctest.testfile(str(ROOT / "book/library.md"), False, encoding="utf-8"))
    assert sum(result.attempted for result in results) > 40
    assert sum(result.failed for result in results) == 0
