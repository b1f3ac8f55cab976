"""What must hold on every page of the built site."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pytest
from bs4 import BeautifulSoup

AXE = Path(__file__).parent / "node_modules" / "axe-core" / "axe.min.js"
# Whether anything scrolls sideways with no sign of it.
UNMARKED = """[...document.querySelectorAll("article :not(.scrolls)")].some(box =>
    box.scrollWidth > box.clientWidth + 1 && getComputedStyle(box).overflowX === "auto")"""
PROSE = """() => {
    const article = document.querySelector("#main-content").cloneNode(true);
    const code = "pre, code, script, style, svg, mjx-container, .table-box, .runnable, .sig";
    article.querySelectorAll(code).forEach(node => node.remove());
    return article.textContent;
}"""
# MathJax draws a bad formula as an error box, and an unknown command in red.
BAD_FORMULAS = "mjx-merror, mjx-mtext[style*='color: red'], .math:not(:has(mjx-container))"
RAW_MARKUP = r".{0,40}(?:\\[A-Za-z]{2,}|\$\$|\$[A-Za-z]|\*\*\w|\]\(|\{\w+\}`).{0,40}"


@cache
def anchors(path):
    soup = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
    return {"", *(tag["id"] for tag in soup.find_all(id=True))}


def leads_somewhere(link):
    url = urlsplit(link)
    path = Path(url2pathname(url.path))
    return path.is_file() and (not url.fragment or unquote(url.fragment) in anchors(path))


def open_folds(page):
    page.locator("details").evaluate_all("folds => folds.forEach(fold => fold.open = true)")


def test_page(visit, name, subtests):
    page = visit(name)

    with subtests.test("folds start closed and open on a click"):
        folds = page.locator("article details").all()
        assert folds or not re.match("notebooks/|book/interview", name)
        for fold in folds:
            assert fold.get_attribute("open") is None
            closed = fold.inner_text()
            fold.locator("> summary").click()
            assert len(fold.inner_text()) > len(closed)

    with subtests.test("links and anchors lead somewhere"):
        links = page.locator("a[href]").evaluate_all("links => links.map(link => link.href)")
        local = {link for link in links if link.startswith("file:")}
        assert local
        assert [link for link in links if link.startswith("mailto:")] == []
        assert [link for link in local if not leads_somewhere(link)] == []

    with subtests.test("every formula is drawn"):
        assert page.locator(BAD_FORMULAS).all_text_contents() == []
        assert re.findall(RAW_MARKUP, page.evaluate(PROSE)) == []

    with subtests.test("every figure loads and has alt text"):
        for image in page.locator("article img").all():
            assert image.evaluate("image => image.naturalWidth") > 0
            # Sphinx fills a missing alt with the file's path.
            assert " " in (image.get_attribute("alt") or ""), image.get_attribute("src")
        for slider in page.locator(".slider-figure").all():
            assert slider.get_attribute("aria-label")

    with subtests.test("Plotly is loaded only beside a slider"):
        has_slider = page.locator(".slider-figure").count() > 0
        assert page.evaluate("'Plotly' in window") == has_slider


def test_page_fits_a_phone(page, visit, name):
    page.set_viewport_size({"width": 375, "height": 700})
    open_folds(visit(name))
    # The theme lets the article scroll inside the page, so the page's own width is not enough.
    overflows = page.locator("html, .bd-article-container, article").evaluate_all(
        "boxes => boxes.map(box => box.scrollWidth - box.clientWidth)"
    )
    assert max(overflows) == 0
    # An editor's text must wrap as its coloured copy does.
    assert page.locator(".editor textarea").evaluate_all(
        "all => all.every(box => box.scrollHeight <= box.clientHeight + 1)"
    )
    page.wait_for_function(f"() => !({UNMARKED})")
    assert page.locator(".figure-box.scrolls").count() == 0
    # A table's first column stays in view, so it must leave room for the others.
    for cell in page.locator("div.scrolls thead tr > :first-child").all():
        assert cell.bounding_box()["width"] < 375 / 2


@pytest.mark.parametrize(("scheme", "width"), [("light", 1400), ("dark", 375)])
def test_axe_finds_nothing_serious(page, visit, server, name, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 900})
    open_folds(visit(name, server))
    page.wait_for_function(f"() => !({UNMARKED})")
    # A fold fades in, and half-faded text would count as too pale.
    page.wait_for_function("() => document.getAnimations().every(a => a.playState != 'running')")
    page.add_script_tag(path=AXE)
    violations = page.evaluate("axe.run({resultTypes: ['violations']}).then(r => r.violations)")
    serious = [each for each in violations if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []


def test_no_table_or_code_is_cut_off_on_a_laptop(page, visit, name):
    open_folds(visit(name))
    boxes = page.locator("article :is(pre, .table-box, .pst-scrollable-table-container, div.math)")
    for width in (1200, 1280, 1440):
        page.set_viewport_size({"width": width, "height": 800})
        cut_off = boxes.evaluate_all(
            "all => all.filter(b => b.scrollWidth > b.clientWidth + 1).map(b => b.innerText)"
        )
        assert cut_off == [], width
