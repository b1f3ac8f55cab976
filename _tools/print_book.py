"""Print the built site as one PDF, with chromium or the browser that CHROMIUM names."""

import argparse
import os
import shutil
import tempfile
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

import yaml
from bs4 import BeautifulSoup, Tag
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[1]
SITE = ROOT / "_build" / "html"
PAGE_NUMBER = '<div class="pageNumber" style="margin: auto; font: 9px sans-serif"></div>'


def page_names() -> list[str]:
    """The book's pages, in order."""
    toc = yaml.safe_load((ROOT / "_toc.yml").read_text("utf-8"))
    return [toc["root"], *(page["file"] for part in toc["parts"] for page in part["chapters"])]


def find_chromium() -> str:
    executable = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if not executable:
        raise SystemExit("Put chromium on PATH, or name a Chromium or Chrome in CHROMIUM.")
    return executable


def printed_page(name: str, page: BeautifulSoup) -> Tag:
    """A page's article with its folds open, and with anchors that are unique in the whole book."""
    (article,) = page.select("article.bd-article")
    for target in article.select("[id]:not(#solved-exercises)"):
        target["id"] = f"{name}/{target['id']}"
    for link in article.select("a[href]"):
        url = urlsplit(urljoin(f"{name}.html", str(link["href"])))
        if not url.scheme:
            anchor = f"{url.path.removesuffix('.html')}/{unquote(url.fragment)}"
            link["href"] = f"#{anchor}"
    for fold in article.select("details"):
        if not fold.find_parent(class_=["tag_hide-input"]):  # plotting code stays out
            fold["open"] = ""
    article.name, article.attrs = "div", {"class": "printed-page", "id": f"{name}/"}
    return article


def whole_book() -> str:
    """Every article, inside the front page and with every page's scripts."""
    pages = {
        name: BeautifulSoup((SITE / f"{name}.html").read_text("utf-8"), "html.parser")
        for name in page_names()
    }
    book = BeautifulSoup(str(next(iter(pages.values()))), "html.parser")
    (head,), (body,) = book.select("head"), book.select("article.bd-article")
    body.clear()
    book.select("#jb-print-docs-body")[0].decompose()
    scripts = set(book.select("head script"))
    for name, page in pages.items():
        body.append(printed_page(name, page))
        for script in page.select("head script"):
            if script not in scripts:
                scripts.add(script)
                head.append(script)
    return str(book)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdf", type=Path)
    pdf = parser.parse_args().pdf
    # Every page is one folder deep, so from another such folder their links to files hold.
    with tempfile.TemporaryDirectory(dir=SITE) as folder, sync_playwright() as playwright:
        html = Path(folder, "book.html")
        html.write_text(whole_book(), "utf-8")
        tab = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        tab.goto(html.as_uri(), timeout=0)
        tab.evaluate("MathJax.startup.promise.then(() => document.fonts.ready).then(() => {})")
        tab.pdf(
            path=pdf,
            format="A4",
            margin={"top": "16mm", "bottom": "18mm", "left": "16mm", "right": "16mm"},
            print_background=True,
            display_header_footer=True,
            header_template="<div></div>",
            footer_template=PAGE_NUMBER,
            outline=True,
            tagged=True,
        )
    print(f"Wrote {pdf}")


if __name__ == "__main__":
    main()
