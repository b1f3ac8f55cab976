import pytest
from playwright.sync_api import expect

from print_book import ROOT

SLIDER_PAGES = [
    path.stem
    for path in sorted(ROOT.glob("notebooks/*.ipynb"))
    if b"plotly.v1" in path.read_bytes()
]
# The drawn marks alone: the titles would change even if the data did not.
MARKS = """box => [...box.querySelectorAll(".trace path, .hm image")]
    .map(mark => mark.getAttribute("d") ?? mark.getAttribute("href")).join()"""


@pytest.mark.parametrize("width", [1400, 375])
@pytest.mark.parametrize("notebook", SLIDER_PAGES)
def test_a_key_moves_a_slider_and_changes_its_figure(page, visit, notebook, width):
    page.set_viewport_size({"width": width, "height": 900})
    sliders = visit(f"notebooks/{notebook}").locator(".slider").all()
    assert sliders
    for slider in sliders:
        figure, handle = slider.locator(".slider-figure"), slider.get_by_role("slider")
        before, announced = figure.evaluate(MARKS), handle.get_attribute("aria-valuetext")
        assert before
        handle.press("End" if handle.input_value() == "0" else "Home")
        page.wait_for_function(
            f"([box, before]) => ({MARKS})(box) !== before", arg=[figure.element_handle(), before]
        )
        name, value = slider.locator("label").text_content().rsplit(" = ", 1)
        expect(handle).to_have_accessible_name(name)
        assert handle.get_attribute("aria-valuetext") != announced
        assert handle.get_attribute("aria-valuetext").startswith(f"{value};")
        assert figure.locator(".main-svg").first.bounding_box()["width"] <= width
