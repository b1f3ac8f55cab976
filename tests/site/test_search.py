"""What a search finds, and where its links land."""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from print_book import SITE


@pytest.fixture
def search(page):
    def results(query):
        page.goto(f"{SITE.as_uri()}/search.html?q={quote(query)}")
        expect(page.locator("#search-count")).to_contain_text("result")
        return page.locator("#search-hits li")

    return results


@pytest.mark.parametrize("served", [False, True])
def test_a_search_lands_on_the_words_that_it_found(visit, server, served):
    page = visit("book/index", server if served else None)
    page.locator(".search-button__button:visible").click()  # fails if there are two
    page.locator("input[type=search]:visible").fill("early stopping")
    page.keyboard.press("Enter")
    page.locator("#search-hits .excerpt[href*='07_lambdamart']").first.click()
    match = page.locator("article :target mark", has_text="stopping").first
    expect(match).to_be_in_viewport(ratio=1)
    assert page.locator(".math:not(:has(mjx-container))").count() == 0


@pytest.mark.parametrize("width", [375, 1400])
def test_a_match_in_a_closed_answer_opens_that_answer_alone(page, search, width):
    page.set_viewport_size({"width": width, "height": 700})
    search("position bias").locator(".excerpt[href*='interview']").first.click()
    expect(page.locator("details[open] mark").first).to_be_in_viewport(ratio=1)
    expect(page.locator("article details[open]")).to_have_count(1)


@pytest.mark.parametrize(
    ("query", "forms"),
    [
        ("early stopping", {"early", "stop", "stops", "stopped", "stopping"}),
        ("--folds", {"fold", "folds", "folded"}),
    ],
)
def test_only_forms_of_the_same_word_match(search, query, forms):
    marked = {word.lower() for word in search(query).locator("mark").all_inner_texts()}
    assert len(marked) > 1
    assert marked <= forms


@pytest.mark.parametrize(
    ("query", "page_name"),
    [
        ("--folds", "book/command"),
        ("calib", "04_calibration"),
        ("NDCG", "02_metrics"),
        ("BoostedRanker", "book/library"),
        ("ndcg_at_k", "02_metrics"),
    ],
)
def test_the_page_that_explains_a_term_is_among_the_first_three(search, query, page_name):
    links = search(query).locator(".place").all()[:3]
    assert any(page_name in link.get_attribute("href") for link in links)


@pytest.mark.parametrize("query", ["xylophone", "([*\\", "<marquee>"])
def test_a_query_that_matches_nothing_says_so_and_stays_text(page, search, query):
    assert search(query).count() == 0
    expect(page.locator("#search-count")).to_have_text("0 results.")
    expect(page.locator(".bd-search-container input")).to_have_value(query)


def test_a_search_says_when_it_found_only_some_of_the_words(page, search):
    assert search("xylophone softmax").count() > 0
    expect(page.locator("#search-count")).to_contain_text("None has all")


def test_a_search_does_not_give_a_solution_away(search):
    assert search("count_pairs").count() > 0
    assert not any("# Solution" in text for text in search("# Solution").all_inner_texts())
