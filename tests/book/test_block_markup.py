"""How a notebook's cells become blocks."""

from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell

from ltr_site.blocks import replace_with_blocks


def test_a_changed_example_keeps_the_key_of_its_readers_saved_work():
    def key(code, **metadata):
        cells = [new_code_cell(code, metadata={"tags": ["runnable"], **metadata})]
        replace_with_blocks(cells, "notebooks/page")
        return BeautifulSoup(cells[0]["source"], "html.parser").div["data-key"]

    assert key("1") == "notebooks/page/6b86b273"  # SHA-256 of "1"
    assert key("2") != key("1") == key("2", key="6b86b273")


def test_a_steps_solution_is_shown_and_offered_without_its_guard():
    solution = 'if not check("f", f, quiet=True):\n\n    def f():\n        return 1\n\n'
    cells = [
        new_markdown_cell("## Step 4. A title"),
        new_code_cell('def f(): ...\ncheck("f", f)\nprint(f())', metadata={"tags": ["exercise"]}),
        new_code_cell(f'# Solution\n{solution}    assert check("f", f, quiet=True)'),
    ]
    assert replace_with_blocks(cells, "notebooks/build_0") == {"Step 4": "f"}
    offered = BeautifulSoup(cells[1]["source"], "html.parser").find(class_="take")["data-code"]
    assert offered == cells[2]["source"] == 'def f():\n    return 1\n\n\ncheck("f", f)\nprint(f())'
