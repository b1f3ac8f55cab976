"""The menus, the copy button, the solutions' label, and wide things on a phone."""

import re

import pytest
from playwright.sync_api import expect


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


@pytest.mark.parametrize("where", ["book/cheat_sheet", "notebooks/10_which_loss"])
def test_a_wide_table_keeps_its_first_column_in_view(page, visit, where):
    page.set_viewport_size({"width": 375, "height": 700})
    box = visit(where).locator("div.scrolls:has(table)").first
    first, second = (box.locator("tbody tr > *").nth(column) for column in (0, 1))
    before = first.bounding_box()["x"], second.bounding_box()["x"]
    box.evaluate("box => box.scrollLeft = 40")
    assert (first.bounding_box()["x"], second.bounding_box()["x"] + 40) == pytest.approx(before)


def test_a_figure_on_a_phone_is_enlarged_by_a_tap_and_put_back_by_keyboard(page, visit):
    figure = visit("notebooks/10_which_loss").locator(".figure-box img").first
    expect(page.locator(".enlarge:visible")).to_have_count(0)
    full_width = figure.evaluate("image => parseInt(image.style.width)")
    page.set_viewport_size({"width": 375, "height": 700})
    figure.click(position={"x": 300, "y": 50})
    assert figure.bounding_box()["width"] == full_width
    assert figure.bounding_box()["x"] < -200  # the part that was tapped is the part in view
    page.get_by_role("button", name="Fit the screen").press("Enter")
    assert figure.bounding_box()["width"] < 375


def test_a_phones_menu_leads_to_a_section(page, visit):
    page.set_viewport_size({"width": 375, "height": 700})
    visit("book/index").locator(".primary-toggle:visible").click()
    page.locator(".bd-links a[href*='02_metrics']").click(timeout=5_000)
    expect(page).to_have_url(re.compile("02_metrics"))


def test_a_solutions_fold_says_so(visit):
    page = visit("notebooks/02_metrics")
    expect(page.locator(".tag_solution summary").first).to_contain_text("Show solution")
