"""The front page's moving figure, as a reader plays it."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.metrics import ndcg_score


def rows_on_screen(page):
    rows = page.locator(".films > div:visible").all()
    rows.sort(key=lambda row: row.bounding_box()["y"])
    return [row.locator("span").all_inner_texts() for row in rows]


def step(page):
    return page.locator(".playback span")


def test_it_plays_by_itself_without_python_and_can_be_paused(page, visit, server):
    page.clock.install()
    visit("book/index", server).get_by_role("button", name="Pause").click()
    paused_at = step(page).inner_text()
    page.clock.run_for(5_000)
    page.get_by_role("radio", name="BPR").check()
    assert step(page).inner_text() == paused_at != "200"
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(30_000)
    expect(step(page)).to_have_text("200")
    page.get_by_role("radio", name="Softmax").check()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    assert not any("/python/" in path for path in server.asked)


@pytest.mark.parametrize("width", [320, 1400])
def test_with_reduced_motion_it_stands_still_and_the_keyboard_shows_any_step(page, visit, width):
    page.set_viewport_size({"width": width, "height": 900})
    page.emulate_media(reduced_motion="reduce")
    run = json.loads(visit("book/index").locator(".training script").text_content())
    assert step(page).inner_text() == "200"
    page.get_by_role("radio", name="BCE").press("ArrowRight")
    for key in ("Tab", "Tab", "Home", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    assert step(page).inner_text() == "2"
    assert page.locator(".training").evaluate("e => e.getAnimations({subtree: true})") == []

    frame = run["frames"]["BPR"][2]
    ranks, titles, chances = zip(*rows_on_screen(page))
    assert list(map(int, ranks)) == list(range(1, 11))
    for title, film in zip(titles, frame["order"]):
        assert title == "♥ " * run["liked"][film] + run["titles"][film]
    assert [int(chance[:-1]) / 100 for chance in chances] == pytest.approx(
        frame["chances"], abs=0.006
    )
    ndcg = ndcg_score([np.take(run["liked"], frame["order"])], [-np.arange(100)], k=10)
    shown = page.locator("[data-number=user_ndcg]").inner_text()
    assert float(shown) == pytest.approx(ndcg, abs=0.006)
    assert page.locator(".training").evaluate("e => e.scrollWidth - e.clientWidth") == 0


def test_on_paper_it_shows_the_trained_model(page, visit):
    visit("book/index").get_by_role("slider").fill("3")
    page.pdf()
    assert step(page).inner_text() == "200"


def test_without_scripts_the_caption_still_gives_the_result_and_the_terms(browser, server):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{server.url}/book/index.html")
        expect(page.locator(".training")).to_be_hidden()
        expect(page.locator(".training-caption")).to_contain_text("GroupLens")
