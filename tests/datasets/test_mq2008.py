"""MQ2008's loader, on simulated parts in a folder or on a server on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from ltrlab.datasets import mq2008
from ltrlab.datasets.mq2008 import load_mq2008, mq2008_at_hand

PARTS = {f"S{n}.txt": f"1 qid:{n} 1:{n} 2:1\n0 qid:{n} 1:0 2:1\n".encode() for n in range(1, 6)}


class Parts(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.lstrip("/")
        self.server.asked.append(name)
        self.send_response(200)
        self.send_header("Content-Length", str(len(PARTS[name])))
        self.end_headers()
        self.wfile.write(self.server.parts[name])

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Parts) as server:
        server.parts, server.asked = dict(PARTS), []
        hashes = {name: hashlib.sha256(text).hexdigest() for name, text in PARTS.items()}
        monkeypatch.setattr(mq2008, "URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setattr(mq2008, "SHA256", hashes)
        monkeypatch.setattr(mq2008, "_cache", lambda: tmp_path / "cache")
        monkeypatch.delenv("LTR_MQ2008", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def queries(folds):
    return [" ".join("".join(part.qid[::2]) for part in fold) for fold in folds]


OFFICIAL = ["123 4 5", "234 5 1", "345 1 2", "451 2 3", "512 3 4"]


def test_a_folder_gives_the_official_folds_with_no_download(server, tmp_path, monkeypatch):
    for name, text in PARTS.items():
        (tmp_path / name).write_bytes(text)
    assert queries(load_mq2008(tmp_path)) == OFFICIAL
    monkeypatch.setenv("LTR_MQ2008", str(tmp_path))
    assert mq2008_at_hand()
    assert load_mq2008()[1][0].feature("1").tolist() == [2, 0, 3, 0, 4, 0]
    (tmp_path / "S4.txt").unlink()
    with pytest.raises(FileNotFoundError, match=r"lacks S4\.txt"):
        load_mq2008()
    assert server.asked == []


def test_each_part_is_downloaded_once(server):
    assert not mq2008_at_hand()
    assert server.asked == []
    assert queries(load_mq2008()) == queries(load_mq2008()) == OFFICIAL
    assert server.asked == list(PARTS)
    assert mq2008_at_hand()


@pytest.mark.parametrize("sent", [PARTS["S3.txt"][:9], PARTS["S2.txt"]], ids=["cut off", "corrupt"])
def test_a_bad_download_is_not_kept(server, tmp_path, sent):
    server.parts["S3.txt"] = sent
    with pytest.raises(OSError, match=r"could not download MQ2008's S3\.txt"):
        load_mq2008()
    assert sorted(path.name for path in (tmp_path / "cache").iterdir()) == ["S1.txt", "S2.txt"]
    server.parts = PARTS
    assert queries(load_mq2008()) == OFFICIAL


def test_a_damaged_cache_is_mended(tmp_path):
    load_mq2008()
    (tmp_path / "cache" / "S5.txt").write_bytes(PARTS["S1.txt"])
    assert queries(load_mq2008()) == OFFICIAL


def test_with_no_network_the_error_says_what_to_do(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(OSError, match=r"copy S1\.txt to S5\.txt .* LTR_MQ2008"):
        load_mq2008()
