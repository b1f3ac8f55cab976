import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from print_book import SITE, find_chromium, page_names

expect.set_options(timeout=60_000)  # Python's first start, on a busy machine


def pytest_generate_tests(metafunc):
    """Run a test that takes `name` once for each page of the book, and the others likewise."""
    if "name" in metafunc.fixturenames:
        metafunc.parametrize("name", [*page_names(), "search"])
    if "section" in metafunc.fixturenames:
        metafunc.parametrize("section", [n for n in page_names() if re.match(r"notebooks/\d", n)])
    if "assignment" in metafunc.fixturenames:
        metafunc.parametrize("assignment", [n for n in page_names() if "/build_" in n])


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium())


@pytest.fixture
def problems():
    """Any script error, outside request or missing file fails the test."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def page(browser, problems):
    def refuse(route):
        problems.append(f"outside request: {route.request.url}")
        route.abort()

    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), refuse)
        tab = context.new_page()
        tab.on("pageerror", lambda error: problems.append(f"script error: {error}"))
        tab.on("console", lambda line: line.type == "error" and problems.append(line.text))
        yield tab


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.path == "/favicon.ico":
            self.send_response(204)
            self.end_headers()
        elif self.path.endswith(self.server.missing):
            self.send_error(404)
        else:
            super().do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    """The site on loopback. It notes what is `asked` for, and lacks the files in `missing`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=SITE)) as site:
        site.url, site.asked, site.missing = f"http://127.0.0.1:{site.server_port}", [], ()
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield site
        site.shutdown()


@pytest.fixture
def visit(page):
    """Open a page, from its folder unless told, and wait for its formulas and sliders."""

    def open_page(name, server=None):
        page.goto(f"{server.url if server else SITE.as_uri()}/{name}.html")
        page.evaluate("async () => { await window.MathJax?.startup?.promise }")
        for slider in page.locator(".slider-figure").all():
            slider.locator(".main-svg").first.wait_for()
        return page

    return open_page
