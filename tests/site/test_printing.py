import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

import print_book

PAGE = rb"/Type\s*/Page\b"
ON_PAPER = """() => addEventListener("beforeprint", () => {
    const figure = document.querySelector(".slider-figure .main-svg");
    window.printed = [document.documentElement.dataset.theme, figure.width.baseVal.value];
})"""


def test_a_dark_page_prints_light_with_its_slider_narrower_than_a4(page, visit):
    page.emulate_media(color_scheme="dark")
    visit("notebooks/02_metrics").evaluate(ON_PAPER)
    page.pdf()
    theme, width = page.evaluate("printed")
    assert theme == "light"
    assert 560 < width < 700
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_a_tooltip_is_not_printed(visit):
    page = visit("book/index")
    page.locator(".theme-switch-button").hover()
    expect(page.locator(".tooltip")).to_be_visible()
    page.emulate_media(media="print")
    assert not page.locator(".tooltip").is_visible()


def test_the_whole_book_prints_to_one_file_whose_links_stay_inside_it(tmp_path):
    subprocess.run([sys.executable, print_book.__file__, tmp_path / "book.pdf"], check=True)
    pdf = (tmp_path / "book.pdf").read_bytes()
    assert len(re.findall(PAGE, pdf)) > 3 * len(print_book.page_names())
    assert b"file:/" not in pdf
    html = print_book.whole_book()
    assert set(re.findall(r'href="#([^"]+/[^"]*)"', html)) <= set(re.findall(r'id="([^"]+)"', html))


def test_the_cheat_sheet_prints_whole_on_one_a4_page(page, visit):
    pdf = visit("book/cheat_sheet").pdf(prefer_css_page_size=True)
    assert len(re.findall(PAGE, pdf)) == 1
    points = re.search(rb"/MediaBox\s*\[0 0 ([\d.]+) ([\d.]+)\]", pdf).groups()
    assert [float(side) for side in points] == pytest.approx([595, 842], abs=2)

    page.emulate_media(media="print")
    page.set_viewport_size({"width": 710, "height": 1040})  # A4 inside its margins
    expect(page.locator("article h1").last).to_be_visible()
    for table in page.locator("article table").all():
        box = table.bounding_box()
        assert box["x"] + box["width"] <= 710
