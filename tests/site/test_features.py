"""The search, the menus, the copy button, the solutions' label and signs of scrolling."""

import re

import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize("served", [False, True])
def test_a_search_shows_excerpts_and_highlights_on_arrival(visit, server, served):
    page = visit("book/index", server if served else None)
    page.locator(".search-button__button:visible").click()  # fails if there are two
    page.locator("input[type=search]:visible").fill("NDCG")
    page.keyboard.press("Enter")
    result = page.locator("#search-results li:has(a[href*='02_metrics'])").first
    expect(result.locator(".context .highlighted").first).to_have_text("NDCG")
    result.locator("a").click()
    expect(page.locator("article .highlighted").first).to_have_text("NDCG", ignore_case=True)
    assert page.locator(".math:not(:has(mjx-container))").count() == 0


@pytest.mark.parametrize("width", [1200, 1399, 1400])
def test_a_laptop_shows_the_pages_contents(page, visit, width):
    page.set_viewport_size({"width": width, "height": 800})
    expect(visit("notebooks/02_metrics").locator("#pst-page-toc-nav")).to_be_in_viewport(ratio=1)


def test_the_copy_button_leaves_out_prompts_and_results(visit, server):
    page = visit("book/library", server)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    example = page.locator("div.highlight:has(.gp):has(.go)").first
    example.locator(".copybtn").click()
    typed = re.findall(r"^(?:>>>|\.\.\.) (.*)", example.locator("pre").inner_text(), re.MULTILINE)
    copied = page.evaluate("navigator.clipboard.readText()")
    assert [line for line in copied.splitlines() if line] == typed


def test_a_wide_table_says_that_it_scrolls_and_does_so_by_keyboard(page, visit):
    page.set_viewport_size({"width": 375, "height": 700})
    box = visit("book/cheat_sheet").locator(".pst-scrollable-table-container").first
    expect(box).to_have_class(re.compile("more-to-the-right"))
    assert "Scroll" in box.evaluate("box => getComputedStyle(box, '::after').content")
    box.press("ArrowRight")
    page.wait_for_function("box => box.scrollLeft > 0", arg=box.element_handle())


def test_a_phones_menu_leads_to_a_section(page, visit):
    page.set_viewport_size({"width": 375, "height": 700})
    visit("book/index").locator(".primary-toggle:visible").click()
    page.locator(".bd-links a[href*='02_metrics']").click(timeout=5_000)
    expect(page).to_have_url(re.compile("02_metrics"))


def test_a_solutions_fold_says_so(visit):
    page = visit("notebooks/02_metrics")
    expect(page.locator(".tag_solution summary").first).to_contain_text("Show solution")
