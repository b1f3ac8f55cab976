"""Users' files are read as they were meant, or refused in one line that says where and why."""

import csv
import gzip
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal
from sklearn.datasets import dump_svmlight_file

from ltrlab.files import limits, textfile
from ltrlab.files.reading import read_ranking, read_scores

QUICK = settings(derandomize=True, deadline=None, max_examples=50, database=None)
LETOR = "2 qid:a 1:0.5 2:3\n0 qid:b 1:-1.25 2:0\n1 qid:a 1:0 2:7\n"
TABLE = "qid,label,x,y\na,2,0.5,3\nb,0,-1.25,0\na,1,0,7\n"
FEATURES = [[0.5, 3], [-1.25, 0], [0, 7]]


def refusal(path, read=read_ranking, **options):
    with pytest.raises(ValueError) as caught:
        read(path, **options)
    message = str(caught.value)
    assert message.startswith(str(path))
    assert "\n" not in message
    return message


def with_column(name, *cells):
    return "".join(f"{row},{cell}\n" for row, cell in zip(TABLE.splitlines(), [name, *cells]))


def assert_is_the_sample(data):
    assert data.features.tolist() == FEATURES
    assert data.features.dtype == np.float64
    assert data.features.flags.c_contiguous
    assert data.labels.tolist() == [2, 0, 1]
    assert data.qid.tolist() == ["a", "b", "a"]


@pytest.mark.parametrize("text", [LETOR, TABLE], ids=["letor", "table"])
@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda text: text, id="plain"),
        pytest.param(lambda text: text.replace("\n", "\r\n"), id="crlf"),
        pytest.param(lambda text: text.replace("\n", "\r"), id="cr"),
        pytest.param(lambda text: text.replace("\n", "  \n"), id="trailing spaces"),
        pytest.param(lambda text: "\n" + text.replace("\n", "\n\n \n"), id="empty rows"),
        pytest.param(lambda text: text.rstrip(), id="no last line end"),
        pytest.param(lambda text: "# qid:1, exported 12:30\n" + text, id="comment"),
        pytest.param(lambda text: text.encode("utf-8-sig"), id="byte-order mark"),
        pytest.param(lambda text: gzip.compress(text.encode()), id="gzip"),
        pytest.param(lambda text: text.replace("qid", "QID"), id="capitals"),
        pytest.param(lambda text: text.replace(" ", "\t").replace(",", "\t"), id="tabs"),
    ],
)
def test_ways_of_saving_a_file(write, text, save):
    assert_is_the_sample(read_ranking(write(save(text))))


@pytest.mark.parametrize(
    "text",
    [
        "2 qid:a 1:0.5 2:3\n0 qid:b 1:-1.25\n1 qid:a 2:7\n",
        "2 qid:a 0:0.5 1:3\n0 qid:b 0:-1.25\n1 qid:a 1:7\n",
        "2 qid:a 2:3 1:5e-1 # 3:9 café\n0 qid:b 1:-1.25#docid = 4\n+1.0 qid:a 2:7\n",
        TABLE.replace(",", ";"),
        TABLE.replace(",", ";").replace(".", ","),
        TABLE.replace(",", " , "),
        TABLE.replace("\n", ",\n"),
        TABLE.replace("-", "−"),
        TABLE + ",,,\n",
        with_column('"long\ntitle"', '"Dune, two"', "Emma", "It"),
        "sep=,\nReport,,,\n" + TABLE,
        '"X","Label","Y","Qid"\n".5","2","3","a"\n"-1.25","0","0","b"\n"0","1","7","a"\n',
    ],
)
def test_ways_of_writing_the_rows(write, text):
    assert_is_the_sample(read_ranking(write(text)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "the file is empty"),
        ("\n# nothing\n", "the file is empty"),
        (TABLE.encode("utf-16"), "save it as UTF-8"),
        (TABLE.encode("utf-16-le"), "save it as UTF-8"),
        (TABLE.replace("b,", "é,").encode("cp1252"), "not UTF-8 text"),
        (gzip.compress(LETOR.encode(), mtime=0)[:-9], "cut short"),
        (LETOR + "-1 qid:a 1:1", "line 4: the label is '-1'"),
        (LETOR + "\nnan qid:a 1:1", "line 5: the label is 'nan'"),
        ("good qid:a 1:1", "line 1: the label is 'good'"),
        (LETOR + "qid:a 1:1", "line 4: the label is empty"),
        (LETOR + "1 1:1", "line 4: the slate id is missing"),
        (LETOR + "1 qid: 1:1", "line 4: the slate id is missing"),
        (LETOR + "1 qid:a qid:b", "line 4: 'qid:b' is out of place"),
        (LETOR + "1 qid:a 1:1 2:", "line 4: '2:' is out of place"),
        (LETOR + "1 qid:a 1:1 2", "line 4: '2' is out of place"),
        (LETOR + "1 qid:a -1:1", "line 4: '-1:1' is out of place"),
        (LETOR + "1 qid:a 1:1 2:1 1:5", "line 4: '1:5' repeats"),
        (LETOR + "1 qid:a 2:1,5", "line 4: feature 2 is '1,5'"),
        (LETOR + "1 qid:a 2:-inf", "line 4: feature 2 is '-inf'"),
        (LETOR + "1 qid:a 100001:1", "line 4: '100001:1' is past the limit"),
        (LETOR + f"1 qid:a {2**64 + 1}:1", "past the limit"),
        ("1 qid:a\n", "no features"),
        ("1 1:1\n", "data.query"),
        ("qid,label,x\n", "line 1: the header has no rows"),
        ("qid,label,x\na,1,red\n", "no features"),
        ("query;label;x\na;1;2\n", "no column is named 'qid' among 'query', 'label', 'x'"),
        ("a,1,2\nb,0,3\n", "line 1: a header is needed"),
        (with_column("X", 1, 2, 3), "line 1: 2 columns are named 'x'"),
        (with_column("Label", 1, 2, 3), "line 1: 2 columns are named 'label'"),
        (TABLE + "a,-1,1,1", "line 5: column 'label' is '-1'"),
        (TABLE + "\na,,1,1", "line 6: column 'label' is empty"),
        (TABLE + TABLE, "line 5: column 'label' is 'label'"),
        (TABLE + " ,1,1,1", "line 5: column 'qid' is empty"),
        (TABLE + "Total,3,-0.75,10", "line 5: column 'qid' is 'Total'"),
        (TABLE + "a,1,1", "line 5: 'a,1,1' has 3 cells"),
        (TABLE.replace("3\n", "3,\n"), "line 2: 'a,2,0.5,3,' has 5 cells, but the header has 4"),
        (with_column("z", ' "Dune, two"', "Emma", "It"), "with no space before them"),
        (with_column('"two\nlines"', 1, 2, "oops"), "line 5: column 'two\\nlines' is 'oops'"),
        (with_column("z", '"[0.1, -2e-3]"', "[1 2]", "[3]"), "one row an item and one column a"),
        ('{"qid": "a", "label": 1}\n{"qid": "a", "label": 0}\n', "JSON is read only as judgements"),
        (gzip.compress(b'[\n {"qid": "a", "label": 1}]', mtime=0), "with one row an item"),
        (TABLE + "a,-1,0,0", "if it marks padding, remove those rows"),
        (TABLE + "a,1,1,5,", "line 5: 'a,1,1,5,' has 5 cells"),
        (TABLE + 'a,1,1,"5\na,1,1,1', 'line 5: a cell opens with "'),
        (with_column("z", '"Dune', "Emma", '12"').replace(",", "\t"), "line 2: a cell opens"),
        (TABLE + "a,1,1,inf", "line 5: column 'y' is 'inf'"),
        (TABLE + '"a\nb",1,1,1\na,1,1,oops', "line 7: column 'y' is 'oops'"),
        (TABLE + 'a,1,"1,5",1', "line 5: column 'x' is '1,5'"),
        ("qid;label;x\na;1;1,200\na;0;3,500\n", "line 2: column 'x' is '1,200'"),
        ("qid;label;x\na;1;0,5\na;0;1.234,5\n", "line 3: column 'x' is '1.234,5'"),
        (with_column("z", "$1", "$2", "$3"), "line 2: column 'z' is '$1'"),
        (with_column("z", "1 kg", "2 kg", "3 kg"), "line 2: column 'z' is '1 kg'"),
        (with_column("z", 1, "unknown", "unknown"), "line 3: column 'z' is 'unknown'"),
    ],
)
def test_bad_files_are_refused(write, text, expected):
    assert expected in refusal(write(text))


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (LETOR, {"qid": "query"}, "the qid option"),
        (LETOR, {"label": "grade"}, "the label option"),
        (LETOR, {"ignore": [3]}, "no feature '3' to ignore"),
        (TABLE, {"ignore": ["z"]}, "no column is named 'z'"),
        (TABLE, {"ignore": ["label"]}, "two uses"),
        (TABLE, {"qid": "label"}, "both the qid and the label"),
    ],
)
def test_options_that_cannot_apply_are_refused(write, text, options, expected):
    assert expected in refusal(write(text), **options)


def test_a_missing_file_is_an_os_error(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        read_ranking(tmp_path / "absent")


@pytest.mark.parametrize("text", ["1 qid:a 1:NULL 2:4", "qid,label,x,y\na,1,,4\na,0,1,1"])
def test_missing_values_are_nan(write, text):
    assert_array_equal(read_ranking(write(text)).features[0], [np.nan, 4])


@pytest.mark.parametrize(("header", "row"), [("", "1 qid:{} 1:1\n"), ("qid,label,x\n", "{},1,1\n")])
def test_ids_are_names(write, header, row):
    ids = ["007", "7", "7.0", "NA", "none", "c#", "é", str(2**64), "007"]
    data = read_ranking(write(header + "".join(map(row.format, ids))))
    assert data.qid.tolist() == ids
    assert data.qid[0] is data.qid[-1]


def test_options_name_the_columns(write):
    path = write(TABLE.replace("qid,label", "Search,Grade"))
    assert_is_the_sample(read_ranking(path, qid="search", label="GRADE"))


def test_the_last_of_a_sparse_files_features_can_be_ignored(write):
    data = read_ranking(write("1 qid:1 1:3 2:4 5:9\n0 qid:1 2:1 5:8\n"), ignore=[5])
    assert data.features.tolist() == [[3, 4, 0, 0], [0, 1, 0, 0]]


@pytest.mark.parametrize(("text", "ignore"), [(LETOR, [1]), (TABLE + "a,1,oops,1", "X")])
def test_ignore_leaves_a_column_out(write, text, ignore):
    assert read_ranking(write(text), ignore=ignore).features[:3].tolist() == [[3], [0], [7]]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("title", ["Emma", "1984", '"Dune, ""part""\ntwo"']),
        ("day", ["2024-01-31", "31.01.2024", "1/31/2024"]),
        ("unused", ["", "", ""]),
        *[(name, [0, 1, 2]) for name in ("", "Unnamed: 0", "index", "DocID", "item_id", "id")],
    ],
)
def test_columns_that_are_not_features_are_left_out_with_a_note(write, name, cells):
    data = read_ranking(write(with_column(name, *cells)))
    assert_is_the_sample(data)
    assert repr(name or "unnamed column 5") in data.notes[0]


def test_text_between_tabs_may_start_with_a_quotation(write):
    text = with_column("title", '"Dune" review', '12" record', '"two\nlines"')
    assert_is_the_sample(read_ranking(write(text.replace(",", "\t"))))


def test_booleans_and_names_that_merely_end_in_id_are_features(write):
    data = read_ranking(write(with_column("paid", "True", "FALSE", "true")))
    assert data.feature("paid").tolist() == [1, 0, 1]


@pytest.mark.parametrize(("label_of", "n_notes"), [(lambda n: 20 - n, 1), (lambda n: n % 2, 0)])
def test_a_row_counter_is_pointed_out_when_it_gives_the_labels_away(write, label_of, n_notes):
    rows = "".join(f"a,{label_of(n)},{n},{n % 3}\n" for n in range(20))
    notes = read_ranking(write("qid,label,place,x\n" + rows)).notes
    assert ["numbered by 'place'," in note for note in notes] == [True] * n_notes


def test_slates_from_a_query_file_have_ids_of_their_own(write):
    train, test = (read_ranking(write("1 1:1\n0 1:2\n2\n", query="2\r\n1\r\n\r\n")) for _ in "ab")
    assert train.qid[0] == train.qid[1] != train.qid[2]
    assert train.features.tolist() == [[1], [2], [0]]
    assert not set(train.qid) & set(test.qid)


@pytest.mark.parametrize(
    ("query", "expected"),
    [("1\n2\n", "add up to 3, but data has 2"), ("3\n-1\n", "line 2: the size is")],
)
def test_a_query_file_must_fit(write, query, expected):
    assert expected in refusal(write("1 1:1\n0 1:2\n", query=query))


@pytest.mark.parametrize(
    ("train", "test", "row", "left_out"),
    [
        (LETOR, "1 qid:c 1:4", [4, 0], "as 0 features that only the training data has: '2'"),
        (LETOR, "1 qid:c 1:0 2:4 9:1", [0, 4], "'9'"),
        (LETOR, "1 qid:c 0:8 1:4 2:5", [4, 5], "'0'"),
        ("1 qid:a 0:1 1:1 2:1", "1 qid:c 1:4 2:5", [0, 4, 5], "'0'"),
        (TABLE, "Y,label,x,qid\n5,1,4,c", [4, 5], None),
        (TABLE, "qid,label,z,x,y\nc,1,9,4,", [4, np.nan], "'z'"),
    ],
)
def test_a_test_file_is_read_onto_the_training_features(write, train, test, row, left_out):
    like = read_ranking(write(train))
    data = read_ranking(write(test), like=like)
    assert data.feature_names == like.feature_names
    assert_array_equal(data.features, [row])
    assert [left_out in note for note in data.notes] == ([True] if left_out else [])


@pytest.mark.parametrize(
    ("train", "test", "expected"),
    [
        (TABLE, "qid,label,x\nc,1,4", "no column is named 'y'"),
        (TABLE, "qid,label,x,y\nc,1,4,red", "line 2: column 'y' is 'red'"),
        (TABLE, LETOR, "same form"),
        (LETOR, "1 qid:c 0:4 1:5", "number both files the same way"),
        ("1 qid:c 0:4 1:5", LETOR, "number both files the same way"),
    ],
)
def test_a_test_file_must_fit_the_training_features(write, train, test, expected):
    assert expected in refusal(write(test), like=read_ranking(write(train)))


@pytest.mark.parametrize("text", [LETOR, TABLE], ids=["letor", "table"])
def test_the_same_ignore_serves_both_files(write, text):
    full = read_ranking(write(text))
    ignore = full.feature_names[:1]
    train = read_ranking(write(text), ignore=ignore)
    test = read_ranking(write(text), ignore=ignore, like=train)
    assert (test.features.tolist(), test.notes) == ([[3], [0], [7]], ())
    assert repr(ignore[0]) in refusal(write(text), ignore=ignore, like=full)


@pytest.mark.parametrize(
    ("header", "row"),
    [("", "1 qid:a 1:{0} 2:{0}\n"), ("qid,label,title,x,y\n", "a,1,red,{0},{0}\n")],
)
def test_rows_and_line_numbers_carry_across_blocks(write, monkeypatch, header, row):
    monkeypatch.setattr(textfile, "BLOCK_LENGTH", 1000)
    text = header + "".join(map(row.format, range(2500)))
    assert read_ranking(write(text)).features.tolist() == [[n, n] for n in range(2500)]
    assert f"line {2501 + bool(header)}:" in refusal(write(text + row.format("oops")))


@QUICK
@given(arrays(float, (4, 3), elements=st.integers(-999, 999).map(lambda n: n / 8)), st.booleans())
def test_reads_what_scikit_learn_writes(write, features, zero_based):
    features[0] = 1
    path = write("")
    dump_svmlight_file(features, [0, 1, 2, 0], str(path), zero_based=zero_based, query_id=[5] * 4)
    assert_array_equal(read_ranking(path).features, features)


@QUICK
@given(
    arrays(float, (3, 2), elements=st.floats(allow_nan=False, allow_infinity=False)),
    st.lists(st.text('a7é,;"#\n ').map("q{}q".format), min_size=3, max_size=3),
    st.sampled_from(",;\t"),
)
def test_reads_what_the_csv_module_writes(write, features, ids, separator):
    path = write("")
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = [[name, 1, *values] for name, values in zip(ids, features.tolist())]
        csv.writer(file, delimiter=separator).writerows([["qid", "label", "x", "y"], *rows])
    data = read_ranking(path)
    assert (data.features.tolist(), data.qid.tolist()) == (features.tolist(), ids)


@QUICK
@given(st.sampled_from([LETOR, TABLE]), st.integers(0, 50), st.text('q1 :#,;"\n\t.-é', max_size=4))
def test_a_damaged_file_is_read_or_refused_in_one_line(write, text, at, damage):
    path = write(text[:at] + damage + text[at + 1 :])
    try:
        data = read_ranking(path)
    except ValueError:
        assert refusal(path)
    else:
        assert data.features.shape == (len(data.labels), len(data.feature_names))
        assert not np.isinf(data.features).any()


def test_scores_and_document_ids(write):
    run = read_scores(write("QID;DocNo;Label;Score;title\nNA;007;1;-2,5;red\nNA;7;0;4;blue\n"))
    assert (run.labels.tolist(), run.scores.tolist()) == ([1, 0], [-2.5, 4])
    assert (run.qid.tolist(), run.doc.tolist()) == (["NA", "NA"], ["007", "7"])


def test_options_name_the_score_and_the_document(write):
    assert read_scores(write(TABLE), score="y").doc is None
    run = read_scores(write(TABLE), score="y", doc="x")
    assert (run.scores.tolist(), run.doc.tolist()) == ([3, 0, 7], ["0.5", "-1.25", "0"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TABLE, "no column is named 'score'"),
        (LETOR, "expected a table"),
        (with_column("score", 1, "", 2), "a score below all the others"),
        (with_column("score", 1, "NaN", 2), "line 3: column 'score' is 'NaN'"),
        (with_column("score", 1, 2, "-inf"), "line 4: column 'score' is '-inf'"),
        ("qid,label,score\na,-1,2\n", "line 2: column 'label' is '-1'"),
        ("qid,label,score,doc\na,1,2,\n", "line 2: column 'doc' is empty"),
    ],
)
def test_bad_scores_are_refused(write, text, expected):
    assert expected in refusal(write(text), read_scores)


def test_the_largest_public_sets_are_within_the_limits():
    assert limits.MAX_VALUES > 10_500_000 * 220
    assert limits.MAX_FEATURES > 700


def test_overlong_lines_and_headers_are_refused(write):
    assert "line 4: past the limit" in refusal(write(LETOR + "1" * (2 * limits.MAX_LINE_LENGTH)))
    assert "100,000 columns" in refusal(write("qid,label" + ",x" * limits.MAX_FEATURES))


READ_WITH_LITTLE_MEMORY = """
import resource, sys
from ltrlab.files.reading import read_ranking

resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
for path in sys.argv[1:]:
    try:
        read_ranking(path)
    except ValueError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
def test_input_past_the_limits_is_refused_under_a_memory_cap(write):
    wide_row = "1 qid:a 100000:1\n"
    wide_header = "qid,label," + ",".join(f"x{n}" for n in range(90_000)) + "\n"
    cases = {
        "1 qid:a 1000000000:1\n": "past the limit of 100,000 on feature indices",
        wide_row * 50_000: "past the limit of 4,000,000,000 values",
        wide_row * 10_000: "need 8.0 GB",
        wide_header + "a,1" + ",1" * 90_000 + "\na" * 50_000: "past the limit of 4,000,000,000",
    }
    command = [sys.executable, "-c", READ_WITH_LITTLE_MEMORY, *map(write, cases)]
    result = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300)
    messages = result.stdout.splitlines()
    assert [part in line for part, line in zip(cases.values(), messages)] == [True] * len(cases)
