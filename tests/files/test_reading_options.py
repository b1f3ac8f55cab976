"""Carried columns, categories, places, unlabelled rows, and several sets of scores."""

import numpy as np
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from pyarrow import parquet

from ltr_demo import read_ranking, read_scores
from ltrlab.files import categories

LOG = """qid,label,user_id,day,Brand,price
a,1,u7,2024-01-31,zen,3
a,0,u7,2024-01-31,acme,4
b,1,,2024-02-01,,5
"""
LETOR = "1 qid:a 1:7 2:0.5\n0 qid:a 1:3 2:1.5\n"
RACES = "qid,label,x\n" + "".join(f"{r},{p},{r}\n" for r in range(4) for p in (2, 1, 2, 4, 5))


def test_carrying_a_column_changes_no_feature(write):
    data = read_ranking(write(LOG), columns=["USER_ID", "day", "price"])
    assert (data.feature_names, data.features.tolist()) == (("price",), [[3], [4], [5]])
    assert data.column("user_id").tolist() == ["u7", "u7", None]
    assert data.take([2]).column("day").tolist() == ["2024-02-01"]


def test_an_ignored_index_can_be_carried(write):
    data = read_ranking(write(LETOR), columns=[1], ignore=[1])
    assert (data.features.tolist(), data.column("1").tolist()) == ([[0.5], [1.5]], [7, 3])


def test_a_category_becomes_the_same_flags_in_a_test_file(write):
    train = read_ranking(write(LOG), categories="brand")
    assert train.feature_names == ("price", "Brand=acme", "Brand=zen")
    assert train.features.tolist() == [[3, 0, 1], [4, 1, 0], [5, 0, 0]]
    assert train.categories == {"Brand": ("acme", "zen")}
    test = read_ranking(write("brand,qid,label,price\nnew,c,1,8\nzen,c,0,9\n"), like=train)
    assert test.feature_names == train.feature_names
    assert test.features.tolist() == [[8, 0, 0], [9, 0, 1]]
    assert test.notes == ("'Brand' has a value that is not in the training data on 1 of 2 rows",)


def test_a_code_is_one_category_however_it_is_written(write):
    train = read_ranking(write("qid,label,shop\na,1,7\na,0,3\n"), categories="shop")
    test = read_ranking(write("qid,label,shop\na,1,7.0\na,0,web\n"), like=train)
    assert (test.feature_names, test.features.tolist()) == (("shop=3", "shop=7"), [[0, 1], [0, 0]])


def test_an_accent_is_one_category_however_it_is_encoded(write):
    data = read_ranking(write("qid,label,shop\na,1,caf\xe9\na,0,cafe\u0301\n"), categories="shop")
    assert data.categories == {"shop": ("café",)}


def test_a_letor_index_can_be_a_category(write):
    train = read_ranking(write(LETOR), categories=[1])
    test = read_ranking(write("1 qid:b 1:3 2:9\n"), like=train)
    assert (test.feature_names, test.features.tolist()) == (("2", "1=3", "1=7"), [[9, 1, 0]])


def test_only_the_commonest_values_get_a_flag(write, monkeypatch):
    monkeypatch.setattr(categories, "MAX_CATEGORIES", 2)
    rows = "".join(f"a,1,{value}\n" for value in "zzzcba")
    data = read_ranking(write("qid,label,shop\n" + rows), categories="shop")
    assert data.feature_names == ("shop=a", "shop=z")
    assert "on 2 of 6 rows" in data.notes[0]


def test_places_become_grades_only_when_the_best_end_is_given(write):
    as_written = read_ranking(write(RACES))
    assert (as_written.labels[:5].tolist(), as_written.notes) == ([2, 1, 2, 4, 5], ())
    train = read_ranking(write(RACES), best="lowest")
    test = read_ranking(write(RACES), like=train)
    scored = read_scores(write(RACES), score="x", best="lowest")
    assert [rows.labels[:5].tolist() for rows in (train, test, scored)] == [[3, 4, 3, 1, 0]] * 3


@pytest.mark.parametrize(
    ("train", "new"),
    [(LOG, "qid,price\nc,8\n"), (LOG, "qid,label,price\nc,,8\n"), ("1 qid:a 1:1", "qid:c 1:8")],
)
def test_rows_with_no_labels_are_read_to_be_scored(write, train, new):
    for like in (read_ranking(write(train)), None):
        data = read_ranking(write(new), label=False, like=like)
        assert (data.features.tolist(), data.qid.tolist()) == ([[8]], ["c"])
        assert_array_equal(data.labels, [np.nan])


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (LOG, {"columns": "week"}, "no column is named 'week'"),
        (LOG, {"categories": "label"}, "two uses"),
        (LOG, {"categories": "brand", "ignore": "brand"}, "cannot ignore 'brand'"),
        (LOG, {"best": "lowest"}, "the lowest label is 0"),
        (LOG.replace("label", "grade"), {}, "label=False"),
        (LETOR, {"columns": "user"}, "numbers its features"),
        (LETOR, {"categories": [3]}, "no feature '3'"),
    ],
)
def test_options_that_do_not_fit_are_refused(write, text, options, expected):
    with pytest.raises(ValueError, match=expected):
        read_ranking(write(text), **options)


def test_several_columns_of_scores(write):
    path = write("qid,label,Old,new,position,user\na,1,0.5,2,1,u\na,0,1.5,1,2,u\n")
    found = read_scores(path, score=["old", "new"], columns="user")
    assert {name: run.tolist() for name, run in found.runs.items()} == {
        "Old": [0.5, 1.5],
        "new": [2, 1],
    }
    assert (found.column("position").tolist(), found.column("user").tolist()) == ([1, 2], ["u"] * 2)


def test_all_columns_are_those_that_hold_only_numbers(write):
    header = "qid,label,score,rank,paid,item_id,title,price,none,x,X\n"
    path = write(header + "a,1,2,1,,7,red,3,,1,1\na,0,1,2,9.5,8,blue,$4,,1,1\n")
    found = read_scores(path, all_columns=True)
    np.testing.assert_equal(found.columns, {"rank": [1, 2], "paid": [np.nan, 9.5]})
    assert (found.notes, read_scores(path).columns) == ((), {})


def test_all_columns_of_a_letor_file_are_its_features(write):
    path = write("1 qid:a 1:7 2:oops 3:NULL\n0 qid:a 2:1 3:4\n", scores="1\n2\n")
    found = read_scores(path, predictions=path.with_suffix(".scores"), all_columns=True)
    np.testing.assert_equal(found.columns, {"1": [7, 0], "3": [np.nan, 4]})


@pytest.mark.parametrize("text", [LETOR, "qid,label\na,1\na,0\n"])
def test_files_of_one_score_a_line(write, text):
    path = write(text, a="0.25\n-1e-3\n", b="2\r\n1\r\n\r\n")
    found = read_scores(path, predictions=[path.with_suffix(".a"), path.with_suffix(".b")])
    assert (found.labels.tolist(), found.scores.tolist()) == ([1, 0], [0.25, -0.001])
    assert found.runs["data.b"].tolist() == [2, 1]


def test_the_scores_that_ranklib_writes(write):
    path = write(LETOR, scores="a\t0\t0.25\na\t1\t-3.0\n")
    assert read_scores(path, predictions=path.with_suffix(".scores")).scores.tolist() == [0.25, -3]


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ("1\n", "1 scores for 2 rows"),
        ("1\nnan\n", "line 2: the score is 'nan'"),
        ("1 2\n", "'1 2' is not one score a line"),
        ("a d2 1\na d1 2\n", "joined to its judgements by read_trec"),
        ("a 0 1\na 7 2\n", "line 2: the row is '7'.*read_trec"),
        ("a 0 1\nb 0 1\n", "line 2: the query is 'b'"),
    ],
)
def test_a_file_of_scores_must_fit(write, scores, expected):
    path = write(LETOR, scores=scores)
    with pytest.raises(ValueError, match=expected):
        read_scores(path, predictions=path.with_suffix(".scores"))


@pytest.mark.parametrize(
    "run", ["a 0 0.9\na 1 0.1\n", "a\t0\t1\na\t1\t2\n", "a Q0 0 1 9 t\n", "qid,doc,score\na,0,1\n"]
)
def test_a_run_with_ids_is_never_paired_with_a_table_by_row(write, run):
    path = write("qid,passage,label\na,1,0\na,0,1\n", run=run)
    with pytest.raises(ValueError, match="joined to its judgements by read_trec"):
        read_scores(path, predictions=path.with_suffix(".run"))


def test_another_column_does_not_decide_how_the_scores_are_written(write):
    path = write("qid;label;score;version;price\na;1;2,5;1.5;0,5\n")
    found = read_scores(path, all_columns=True)
    assert (found.scores.tolist(), list(found.columns)) == ([2.5], ["price"])


@pytest.mark.parametrize("first", [2**53, 10**17, -(10**17), 2**63])
@pytest.mark.parametrize("last", [7, None])
@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_long_whole_numbers_stay_exact(write, first, last, form):
    users = [first, first + 1, first + 2, last]
    path = write("qid,label,x,user\n" + "".join(f"a,1,2,{user or ''}\n" for user in users))
    if form == "parquet":
        held = pa.array(users, pa.int64() if first < 2**63 else pa.uint64())
        rows = {"qid": ["a"] * 4, "label": [1] * 4, "x": [2] * 4, "user": held}
        parquet.write_table(pa.table(rows), path)
    assert read_ranking(path, columns="user").column("user")[:3].tolist() == users[:3]
    data = read_ranking(path, categories="user")
    assert set(data.categories["user"]) == {str(user) for user in users if user}
    assert data.feature(f"user={first + 1}").tolist() == [0, 1, 0, 0]


def test_a_carried_column_is_not_said_to_be_left_out(write):
    assert "left out text columns: 'Brand'" in read_ranking(write(LOG), columns="day").notes


def test_a_score_named_twice_is_refused(write):
    with pytest.raises(ValueError, match="'price' is named twice as a score"):
        read_scores(write(LOG), score=["price", "price"])
