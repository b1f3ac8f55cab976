"""The parts of the site's build that depend on the machine: the runtime, and the public address."""

import hashlib
import json
import sys
from types import SimpleNamespace

import pytest

from ltr_site import launching, runtime

GITHUB = "https://github.com/owner/name"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(runtime, "CACHE", tmp_path / "cache")
    return runtime.CACHE


def download(code):
    return runtime.Download("f", hashlib.sha256(b"whole").hexdigest(), [sys.executable, "-c", code])


def test_a_download_is_fetched_once(cache):
    assert runtime.fetched(download("open('f', 'w').write('whole')")) == cache / "f"
    assert runtime.fetched(download("raise SystemExit(1)")).read_text() == "whole"


@pytest.mark.parametrize(
    ("code", "cause"),
    [("raise SystemExit(1)", "could not download"), ("open('f', 'w').write('who')", "wrong hash")],
)
def test_a_failed_download_leaves_nothing_in_the_cache(cache, code, cause):
    with pytest.raises(OSError, match=cause):
        runtime.fetched(download(code))
    assert list(cache.iterdir()) == []


def test_without_npm_the_build_goes_on_and_says_what_it_left_out(cache, monkeypatch, caplog):
    monkeypatch.setenv("PATH", "")
    caplog.set_level("INFO")
    runtime.add_python(SimpleNamespace(outdir=cache, builder=SimpleNamespace(format="html")), None)
    assert [record.levelname for record in caplog.records] == ["INFO"]
    assert "Left out Python in the page: npm is not installed" in caplog.text


@pytest.mark.parametrize(
    ("url", "services"),
    [
        ("", []),
        (f"{GITHUB}.git", ["binderhub", "colab"]),
        ("https://gitlab.com/a/b", ["binderhub"]),
    ],
)
def test_a_section_offers_the_services_that_can_open_it(monkeypatch, url, services):
    monkeypatch.setenv("BOOK_REPOSITORY_URL", url)
    options = {}
    launching.add_buttons(None, SimpleNamespace(html_theme_options=options))
    offered = [key for key in options.get("launch_buttons", {}) if key.endswith("_url")]
    assert offered == [f"{service}_url" for service in services]


def test_a_downloaded_notebook_installs_the_library_or_says_how(tmp_path, monkeypatch):
    path = tmp_path / "_sources" / "notebooks" / "02_metrics.ipynb"
    path.parent.mkdir(parents=True)
    path.write_bytes((runtime.ROOT / "notebooks" / path.name).read_bytes())
    commands = []
    monkeypatch.setattr("subprocess.check_call", commands.append)

    def set_up():
        cells = json.loads(path.read_text("utf-8"))["cells"]
        (cell,) = [cell for cell in cells if "setup" in cell["metadata"].get("tags", [])]
        exec("".join(cell["source"]), {})

    set_up()
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(ModuleNotFoundError, match="REPOSITORY"):
        set_up()
    assert commands == []

    monkeypatch.setenv("BOOK_REPOSITORY_URL", GITHUB)
    launching.address_downloads(SimpleNamespace(outdir=tmp_path), None)
    set_up()
    assert f"ltr-demo @ git+{GITHUB}" in commands[0]
