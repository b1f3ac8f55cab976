"""The downloaded data sets' loaders, on made-up files in a folder or on a server on loopback."""

import gzip
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pooch
import pytest

from ltr_demo import load_mq2008, load_trec_dl
from ltrlab.datasets import downloads
from ltrlab.datasets.mq2008 import MQ2008

PARTS = {f"S{n}.txt": f"1 qid:{n} 1:{n} 2:1\n0 qid:{n} 1:0 2:1\n".encode() for n in range(1, 6)}
OFFICIAL = ["123 4 5", "234 5 1", "345 1 2", "451 2 3", "512 3 4"]


def made_up(name):
    """A line or two in the form of one of TREC's files."""
    year = next((year for year in ("19", "21") if f"dl{year}" in name), "20")
    if "topics" in name:
        return f"0{year}\twhat is a slate\n".encode()
    if "qrels_text" in name:
        return f'd{year}\t"A list,\tof items é\nNA\tNo answer\n'.encode()
    if name.startswith("runs/"):
        run = b"019 Q0 d19 1 2.5 tag\n"
        return gzip.compress(run) if name.endswith(".gz") else run
    return f"0{year} 0 d{year} {2 if 'umbrela' in name else 3}\n".encode()


TREC_NAMES = (downloads.LISTS / "trec_dl.txt").read_text().split()[::3]
FILES = {"mq2008": PARTS, "trec_dl": {name: made_up(name) for name in TREC_NAMES}}


class Files(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.lstrip("/")
        self.server.asked.append(name)
        self.send_response(200)
        self.send_header("Content-Length", str(len((PARTS | FILES["trec_dl"])[name])))
        self.end_headers()
        self.wfile.write(self.server.files[name])

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Files) as server:
        server.files, server.asked = PARTS | FILES["trec_dl"], []
        url = f"http://127.0.0.1:{server.server_port}"
        for data_set, files in FILES.items():
            lines = [
                f"{n} {hashlib.sha256(text).hexdigest()} {url}/{n}" for n, text in files.items()
            ]
            (tmp_path / f"{data_set}.txt").write_text("\n".join(lines))
            monkeypatch.delenv(f"LTR_{data_set.upper()}", raising=False)
        monkeypatch.setattr(downloads, "LISTS", tmp_path)
        monkeypatch.setattr(pooch, "os_cache", lambda project: tmp_path / "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def queries(folds):
    return [" ".join("".join(part.qid[::2]) for part in fold) for fold in folds]


def test_a_folder_gives_the_official_folds_with_no_download(server, tmp_path, monkeypatch):
    for name, text in PARTS.items():
        (tmp_path / name).write_bytes(text)
    assert queries(load_mq2008(tmp_path)) == OFFICIAL
    monkeypatch.setenv("LTR_MQ2008", str(tmp_path))
    assert MQ2008.is_at_hand()
    assert load_mq2008()[1][0].feature("1").tolist() == [2, 0, 3, 0, 4, 0]
    (tmp_path / "S4.txt").unlink()
    with pytest.raises(FileNotFoundError, match=r"lacks S4\.txt"):
        load_mq2008()
    assert server.asked == []


def test_each_part_is_downloaded_once(server):
    assert not MQ2008.is_at_hand()
    assert server.asked == []
    assert queries(load_mq2008()) == queries(load_mq2008()) == OFFICIAL
    assert server.asked == list(PARTS)
    assert MQ2008.is_at_hand()


def test_trecs_files_are_downloaded_once_and_joined(server):
    load_trec_dl()
    pairs, rejudged, runs = load_trec_dl()
    assert server.asked == TREC_NAMES
    assert pairs.iloc[0].to_dict() == {
        "qid": "019",
        "doc": "d19",
        "nist": 3,
        "year": 2019,
        "gpt4o": 2,
        "query": "what is a slate",
        "passage": '"A list,\tof items é',
    }
    assert pairs.year.tolist() == [2019, 2020, 2021]
    assert rejudged.judge.nunique() == 8
    assert runs.groupby("year").run.nunique().to_dict() == {2019: 13, 2020: 13}


@pytest.mark.parametrize("sent", [PARTS["S3.txt"][:9], PARTS["S2.txt"]], ids=["cut off", "corrupt"])
def test_a_bad_download_is_not_kept(server, tmp_path, sent):
    server.files["S3.txt"] = sent
    with pytest.raises(OSError, match=r"S3\.txt (arrived damaged|could not be fetched)"):
        load_mq2008()
    kept = (tmp_path / "cache" / "mq2008").iterdir()
    assert sorted(path.name for path in kept) == ["S1.txt", "S2.txt"]
    server.files = PARTS
    assert queries(load_mq2008()) == OFFICIAL


def test_a_damaged_cache_is_mended(tmp_path):
    load_mq2008()
    (tmp_path / "cache" / "mq2008" / "S5.txt").write_bytes(PARTS["S1.txt"])
    assert queries(load_mq2008()) == OFFICIAL


@pytest.mark.parametrize(
    ("load", "variable"), [(load_mq2008, "LTR_MQ2008"), (load_trec_dl, "LTR_TREC_DL")]
)
def test_offline_the_advice_comes_first_and_alone(server, capfd, load, variable):
    server.shutdown()
    server.server_close()
    with pytest.raises(OSError, match=f"^Set {variable} to a folder") as raised:
        load()
    assert raised.value.__suppress_context__
    assert capfd.readouterr() == ("", "")
