"""Files as other programs write them: side files, Parquet, archives and damaged ids."""

import gzip
import subprocess
import sys
import tracemalloc
import uuid
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from pyarrow import parquet

from ltr_demo import read_ranking, read_scores
from ltrlab.files import textfile

SPARSE = "1 1:5\n0 1:6\n2 1:7\n"


@pytest.mark.parametrize("suffix", ["query", "group"])
@pytest.mark.parametrize(
    "text",
    [
        SPARSE,
        "1.0e+00" + SPARSE[1:],
        "label,x\n1,5\n0,6\n2,7\n",
        "1,5\n0,6\n2,7\n",
        "1\t5\n0\t6\n2\t7",
    ],
)
def test_slates_come_from_a_file_of_sizes(write, text, suffix):
    data = read_ranking(write(text, **{suffix: "2\n1\n"}))
    assert (data.labels.tolist(), data.features.tolist()) == ([1, 0, 2], [[5], [6], [7]])
    assert data.qid[0] == data.qid[1] != data.qid[2]


@pytest.mark.parametrize("weight", ["0.5\n0.5\n3\n", "0.5\n3\n"], ids=["by row", "by slate"])
def test_weights_and_positions_are_read(write, weight):
    data = read_ranking(write(SPARSE, query="2\n1\n", weight=weight, position="0\n1\n0\n"))
    assert (data.weights.tolist(), data.positions.tolist()) == ([0.5, 0.5, 3], [0, 1, 0])


@pytest.mark.parametrize(
    ("beside", "expected"),
    [
        ({"init": "0\n0\n0\n"}, r"data\.init: no ranker here starts from initial scores"),
        ({"weight": "1\n-1\n1\n"}, r"data\.weight, line 2: the weight is '-1'"),
        ({"position": "1\n2\n"}, "2 positions for 3 rows"),
    ],
)
def test_a_side_file_that_cannot_be_used_is_refused(write, beside, expected):
    with pytest.raises(ValueError, match=expected):
        read_ranking(write(SPARSE, query="2\n1\n", **beside))


@pytest.mark.parametrize(("header", "row"), [("", "1 qid:{} 1:1\n"), ("qid;label;x\n", "{};1;1\n")])
@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *[(cell, "every row needs an id") for cell in ("NULL", "\\N", "nan", "NaN", "None")],
        *[(cell, "a spreadsheet has rounded") for cell in ("1.23457E+15", "1,23457E+15", "1E+12")],
    ],
)
def test_missing_and_rounded_ids_are_refused(write, header, row, cell, expected):
    text = header + "".join(map(row.format, ["NA", "1e+05", "12e45", cell]))
    with pytest.raises(ValueError, match=f"line {4 + bool(header)}: .*{expected}"):
        read_ranking(write(text))


@pytest.mark.parametrize("lacking", ["1:1 2:0", "1:1 3:0"])
def test_a_dense_test_file_must_have_every_feature(write, lacking):
    train = read_ranking(write("1 qid:a 1:1 2:2 3:3\n" * 20))
    with pytest.raises(ValueError, match=r"every row lacks feature '[23]'"):
        read_ranking(write(f"1 qid:b {lacking}\n" * 20), like=train)


def test_higher_indices_may_come_late_in_a_sparse_file(write, monkeypatch):
    monkeypatch.setattr(textfile, "BLOCK_LENGTH", 30)
    data = read_ranking(write("".join(f"1 qid:a {n}:1\n" for n in range(1, 100))))
    assert_array_equal(data.features, np.eye(99))


def test_parquet_reads_as_a_table(tmp_path):
    columns = {
        "QID": [2**62 + 1, 2**62], "label": [True, False], "x": np.float32([0.1, np.nan]),
        "n": pd.array([None, 3]), "shop": pd.Categorical(["b", "a"]),
        "day": pd.to_datetime(["2024-01-31", "2024-02-01"]),
    }  # fmt: skip
    pd.DataFrame(columns, index=["7", "9"]).to_parquet(path := tmp_path / "log")
    data = read_ranking(path, categories="shop", columns="day")
    assert (data.qid.tolist(), data.labels.tolist()) == ([str(2**62 + 1), str(2**62)], [1, 0])
    assert_array_equal(data.features, [[np.float32(0.1), np.nan, 0, 1], [np.nan, 3, 1, 0]])
    assert data.column("day")[0].startswith("2024-01-31")
    with pytest.raises(ValueError, match="row 2: column 'x' is empty"):
        read_scores(path, score="x")
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match="Parquet data is damaged"):
        read_ranking(path)


def save_parquet(path, **columns):
    path.parent.mkdir(exist_ok=True, parents=True)
    parquet.write_table(pa.table(columns), path)
    return path


UUIDS = [uuid.UUID(int=2**127 + n) for n in (1, 2, 1)]


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        (pa.array([u.bytes for u in UUIDS], pa.uuid()), list(map(str, UUIDS))),
        (pa.array([u.bytes for u in UUIDS], pa.binary(16)), [f"0x{u.hex}" for u in UUIDS]),
        ([b"\xff", "é".encode(), b"ff"], ["0xff", "é", "ff"]),
        ([b"a", b"a ", b"\t"], ["a", "0x6120", "0x09"]),
    ],
)
def test_uuids_and_bytes_are_ids(tmp_path, ids, expected):
    path = save_parquet(tmp_path / "log", qid=ids, doc=ids, label=[1, 0, 0], x=[1, 2, 3], key=ids)
    data = read_ranking(path, columns="key")
    assert data.qid.tolist() == data.column("key").tolist() == expected
    assert read_scores(path, score="x").doc.tolist() == expected


@pytest.mark.parametrize("cell", [[0.5, 1.5], ["red"], {"a": 1}])
def test_a_column_of_lists_is_refused_unless_it_is_not_needed(tmp_path, cell):
    path = save_parquet(tmp_path / "log", qid=["a"], label=[1], x=[2], vector=[cell])
    for options in ({}, {"label": "vector"}, {"qid": "vector"}, {"categories": "vector"}):
        with pytest.raises(ValueError, match=r"log, row 1: column 'vector' .*one row an item"):
            read_ranking(path, **options)
    assert read_ranking(path, ignore="vector").feature_names == ("x",)
    assert read_scores(path, score="x", all_columns=True).columns == {}


def test_a_folder_of_parts_is_one_table(tmp_path):
    save_parquet(tmp_path / "part-0.snappy.parquet", qid=["a"], label=[1], x=[None], y=[1])
    save_parquet(tmp_path / "part-1.snappy.parquet", label=[0], qid=["a"], y=[2.5], x=[3.0])
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / ".part-0.snappy.parquet.crc").write_text("crc")
    data = read_ranking(tmp_path)
    assert data.labels.tolist() == [1, 0]
    assert_array_equal(data.features, [[np.nan, 1], [3, 2.5]])
    (tmp_path / "notes.txt").write_text("not a part")
    with pytest.raises(ValueError, match=r"a directory holds more .*notes\.txt"):
        read_ranking(tmp_path)


def test_subfolders_name_columns_and_their_ids_stay_text(tmp_path):
    with pytest.raises(ValueError, match="there are no rows"):
        read_ranking(tmp_path)
    for name in ("007", "7"):
        save_parquet(tmp_path / f"qid={name}" / "day=3" / "part.parquet", label=[1], x=[2])
    data = read_ranking(tmp_path)
    assert (data.qid.tolist(), data.features.tolist()) == (["007", "7"], [[2, 3]] * 2)
    inner = save_parquet(tmp_path / "day=4" / "_part.parquet", qid=["a"], label=[1], x=[2])
    assert read_ranking(inner).feature_names == ("x",)
    inner.rename(inner.with_name("part.parquet"))
    assert read_ranking(inner.parent).feature_names == ("x",)


def test_damage_inside_a_parquet_file_is_named(tmp_path):
    path = save_parquet(tmp_path / "log", qid=["a"] * 99, label=[1] * 99, x=range(99))
    path.write_bytes(path.read_bytes()[:5] + b"\xff" * 40 + path.read_bytes()[45:])
    with pytest.raises(ValueError, match="log: the Parquet data is damaged"):
        read_ranking(path)


@pytest.mark.parametrize(("suffix", "remedy"), [("zip", "unpack it"), ("xlsx", "CSV UTF-8")])
def test_archives_and_workbooks_are_refused_with_a_remedy(tmp_path, suffix, remedy):
    with zipfile.ZipFile(path := tmp_path / f"log.{suffix}", "w") as archive:
        archive.writestr("log.csv", "qid,label,x\na,1,1\n")
    with pytest.raises(ValueError, match=f"log.{suffix}.*{remedy}"):
        read_ranking(path)


@pytest.mark.parametrize(("header", "row"), [("", "1 qid:a 1:1\n"), ("qid,label,x\n", "a,1,1\n")])
def test_a_small_gzip_file_is_refused_before_its_rows_are_held(write, monkeypatch, header, row):
    monkeypatch.setattr(textfile, "MAX_LINES", 2_000_000)
    path = write(gzip.compress((header + row * 2_100_000).encode(), 1))
    tracemalloc.start()
    with pytest.raises(ValueError, match="past the limit of 2,000,000 lines"):
        read_ranking(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6


def test_reading_compiles_nothing_and_imports_little(write):
    code = "import sys, ltr_demo; [*map(ltr_demo.read_ranking, sys.argv[1:])]; print(*sys.modules)"
    paths = write("1 qid:a 1:1\n"), write("qid,label,x\na,1,1\n")
    loaded = subprocess.check_output([sys.executable, "-c", code, *paths], text=True).split()
    assert not {"numba", "scipy", "sklearn"} & set(loaded)
