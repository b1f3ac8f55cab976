"""Judgements and runs, joined by id."""

import gzip
import json
from math import log2
from random import Random

import pandas as pd
import pyarrow as pa
import pytest

import ltr_demo as ltr
from ltrlab.verdict.evaluation import evaluate

QRELS = "7 0 a 2\n7 0 b 1\n7 0 c 0\n7 0 z 3\n"
RUN = "7 Q0 c 1 4 t\n7 Q0 a 2 3 t\n7 Q0 x 3 2 t\n7 Q0 b 4 1 t\n"


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text,
        lambda text: text.replace(" ", "\t").replace("\n", " \r\n\r\n"),
        lambda text: "# by hand\n" + text.replace(" ", "   ").rstrip(),
        lambda text: gzip.compress(text.encode("utf-8-sig")),
    ],
)
def test_a_row_for_each_document_judged_or_retrieved(write, save):
    found = ltr.read_trec(write(save(QRELS)), write(save(RUN)))
    assert (found.qid.tolist(), found.doc.tolist()) == (["7"] * 5, list("abcxz"))
    assert (found.labels.tolist(), found.scores.tolist()) == ([2, 1, 0, 0, 3], [3, 1, 4, 2, None])
    assert found.columns["judged"].tolist() == [True, True, True, False, True]
    assert found.notes == ()


def test_what_is_left_out_or_changed_is_said(write):
    found = ltr.read_trec(write(QRELS + "7 0 x -2\n8 0 a 1\n"), write(RUN + "9 Q0 a 1 1 t\n"))
    assert found.labels.tolist() == [2, 1, 0, 0, 3]
    assert found.notes == (
        "left out queries with no judgements: '9'",
        "left out judged queries that no run answers: '8'",
        "counted negative labels as 0, on 1 of the judgements",
    )


def test_several_runs_share_their_rows(write):
    qrels = write("1 0 a 1\n2 0 a 1\n", old="1 Q0 b 1 5 t\n", new="2 Q0 a 1 6 t\n1 Q0 a 1 7 t\n")
    found = ltr.read_trec(qrels, qrels.with_suffix(".old"), qrels.with_suffix(".new"))
    assert [*zip(found.qid, found.doc)] == [("1", "a"), ("1", "b"), ("2", "a")]
    runs = {name: scores.tolist() for name, scores in found.runs.items()}
    assert runs == {"data.old": [None, 5, None], "data.new": [7, None, 6]}
    assert found.notes == (
        "data.old has no judged document; check that both use the same ids",
        "data.old scores 0 on queries that it lacks: '2'",
    )


@pytest.mark.parametrize(
    ("qrels", "run", "expected"),
    [
        (RUN, QRELS, "does not have the form 'query 0 document label'"),
        (QRELS, RUN + "7 Q0 my doc 5 1 t\n", "line 5: '7 Q0 my doc 5 1 t' does not have the form"),
        (QRELS, RUN + "\n7 Q0 d 5 nan t\n", "line 6: the score is 'nan'"),
        (QRELS, RUN + "7 Q0 a 5 0 t\n", "the document is 'a'; its query has it twice"),
        (QRELS + "7 0 a 1\n", RUN, "the document is 'a'; its query has it twice"),
        (QRELS + "7 0 d good\n", RUN, "line 5: the label is 'good'"),
        (QRELS, RUN.replace("7", "007"), r"none of its queries \('007'\) is among the judged"),
        (QRELS, "\n", "the file is empty"),
        (QRELS, "7,a,0.5\n", "Any other needs a header"),
        (QRELS, "topic\tpage\tscore\n7\ta\t1\n", "the qid and doc options"),
        (QRELS, "qid,doc,similarity\n7,a,1\n", "no column is named 'score' .*the score option"),
        (QRELS, "qid,doc,score\n", "no rows"),
        (QRELS, "qid,doc,score\n7,,1\n", "line 2: column 'doc' is empty"),
        (QRELS, "qid,doc,score\n7,1.2E+15,1\n", "a spreadsheet has rounded"),
        ("qid,doc,label\n7,a,1\n7,a,0\n", RUN, "line 3: column 'doc' is 'a'; its query has it"),
        (QRELS, '{"7": {"a": NaN}}', "query '7', document 'a': the score is 'nan'"),
        (QRELS, '{"7": {"a": 1}}\n{"8": {"a": 1}}', "cannot read the JSON .*line 2"),
        (QRELS, '{"7": ["a", "b"]}', "expected {query: {document: score}}"),
        (QRELS, '[{"qid": 7}]', "expected {query: {document: score}}"),
        (QRELS, "{}", "expected {query: {document: score}}"),
    ],
)
def test_bad_files_are_refused(write, qrels, run, expected):
    with pytest.raises(ValueError, match=expected):
        ltr.read_trec(write(qrels), write(run))


@pytest.mark.parametrize(("relevant_from", "ap"), [(1, (1 / 2 + 2 / 4) / 3), (2, 1 / 2 / 2)])
def test_an_unretrieved_document_counts_only_in_the_ideal(write, relevant_from, ap):
    found = ltr.read_trec(write(QRELS), write(RUN))
    rows = found.labels, found.scores, found.qid
    values = evaluate(*rows, like="trec_eval", relevant_from=relevant_from).values
    ndcg = (2 / log2(3) + 1 / log2(5)) / (3 + 2 / log2(3) + 1 / 2)
    assert (values["NDCG@10"], values["MAP"]) == pytest.approx((ndcg, ap))


def test_lines_in_any_order_give_rows_sorted_by_query_and_document(write):
    pairs = [(f"q{query}", f"d{doc}") for query in range(40) for doc in range(100)]
    Random(0).shuffle(pairs)
    run = "".join(f"{query} Q0 {doc} 0 {n} t\n" for n, (query, doc) in enumerate(pairs))
    found = ltr.read_trec(write("".join(f"{q} 0 {d} 1\n" for q, d in pairs[:900])), write(run))
    assert [*zip(found.qid, found.doc)] == sorted(pairs) == [pairs[int(n)] for n in found.scores]
    assert found.labels.tolist() == (found.scores < 900).tolist()


LABELS, SCORES = {"a": 2, "b": 1, "c": 0, "z": 3}, {"c": 4.5, "a": 3.5, "x": 2.5, "b": 1.5}


def lines(header, row, values):
    return header + "".join(row.format(*pair, n) for n, pair in enumerate(values.items(), start=1))


def order(found):
    return [found.doc[row] for row in (-found.scores).argsort()[: found.scores.count()]]


@pytest.mark.parametrize(
    "judgements",
    [
        lines("query-id\tcorpus-id\tscore\n", "7\t{}\t{}\n", LABELS),
        lines("Doc;Score;Label;QID\n", "{};0,5;{};7\n", LABELS),
        lines("", "7 {} {}\n", LABELS),
        json.dumps({7: LABELS}, indent=2),
        {7: LABELS},
        pd.DataFrame({"query_id": 7.0, "doc_id": [*LABELS], "relevance": [*LABELS.values()]}),
    ],
)
@pytest.mark.parametrize(
    "run",
    [
        lines("", "7\t{}\t{}\n", SCORES),
        lines("", "7\t{0}\t{2}\n", SCORES),
        lines("user,item,rank\n", "7,{0},{2}\n", SCORES),
        lines("qid,query,docid,docno,score\n", "7,red fox,{2},{0},{1}\n", SCORES),
        gzip.compress(json.dumps({7: SCORES}).encode("utf-8-sig"), mtime=0),
        {"7": SCORES, "8": {}},
        pd.DataFrame(
            {"item": pd.Categorical([*SCORES]), "score": [*SCORES.values()], "user": 7}
        ).set_index("user"),
        pa.table({"qid": [7] * 4, "doc": [*SCORES], "score": [*SCORES.values()]}),
    ],
)
def test_every_form_gives_the_same_rows(write, judgements, run):
    found = ltr.read_trec(
        *(write(it) if isinstance(it, str | bytes) else it for it in (judgements, run))
    )
    assert (found.qid.tolist(), found.doc.tolist()) == (["7"] * 5, list("abcxz"))
    assert (found.labels.tolist(), order(found)) == ([2, 1, 0, 0, 3], list("caxb"))


def third_column(write, numbers, **options):
    run = "".join(f"7 {doc} {number}\n" for doc, number in zip("abcdefghijklm", numbers))
    return "".join(order(ltr.read_trec({7: LABELS}, write(run), **options)))


@pytest.mark.parametrize(
    ("numbers", "expected"),
    [
        ([1, 2, 3], "abc"),
        ([0, 1, 2], "abc"),
        ([90, 41, 7], "abc"),
        ([-1, -2, -3], "abc"),
        ([0.1, 0.2, 3], "cba"),
    ],
)
def test_a_third_column_that_is_clearly_ranks_or_scores(write, numbers, expected):
    assert third_column(write, numbers) == expected


@pytest.mark.parametrize(
    "numbers",
    [[3, 2, 1], [2, 3, 1], [1, 2, 4], [11, 12, 13], [1, 2, -1], [n / 8 for n in range(12)]],
)
def test_a_third_column_that_may_be_either_needs_the_option(write, numbers):
    with pytest.raises(ValueError, match="may hold ranks or scores"):
        third_column(write, numbers)
    rising = "".join(doc for _, doc in sorted(zip(numbers, "abcdefghijklm")))
    assert third_column(write, numbers, score="rank") == rising
    assert third_column(write, numbers, score="score") == rising[::-1]


def test_a_trec_run_can_be_read_by_its_ranks(write):
    run = write("7 Q0 a 2 9 t\n7 Q0 b 1 0 t\n")
    assert order(ltr.read_trec({7: LABELS}, run, score="rank")) == ["b", "a"]


def test_a_top_k_table_beside_what_was_bought(write, tmp_path):
    bought = write("customer,sku,price\n007,1,9.5\n007,1,9.5\n007,3,2\n7,1,4\n")
    shown = pd.DataFrame({"customer": "007", "sku": [2, 1], "affinity": [0.9, 0.8]})
    shown.to_parquet(path := tmp_path / "top")
    found = ltr.read_trec(bought, path, qid="customer", doc="sku", score="affinity")
    assert (found.labels.tolist(), found.scores.tolist()) == ([1, 0, 1], [0.8, 0.9, None])
    assert "every row is relevant" in found.notes[0]
    assert found.notes[1] == "left out judged queries that no run answers: '7'"


def test_all_queries_keeps_those_that_no_run_answers():
    found = ltr.read_trec({1: {"a": 1}, 2: {"a": 1}}, {1: {"a": 5}, 3: {"a": 5}}, all_queries=True)
    assert (found.qid.tolist(), found.scores.tolist()) == (["1", "2"], [5, None])


def test_runs_are_named_by_file_by_place_or_by_a_pair(write):
    runs = write(RUN), {7: SCORES}, ("mine", {7: SCORES}), ("bm25", write(RUN))
    assert list(ltr.read_trec({7: LABELS}, *runs).runs) == ["data", "run 2", "mine", "bm25"]


def test_swapped_arguments_are_pointed_out():
    assert "fractions" in ltr.read_trec({7: SCORES}, {7: LABELS}).notes[0]


def test_json_may_be_longer_than_a_line_of_text(write, monkeypatch):
    monkeypatch.setattr("ltrlab.files.textfile.MAX_LINE_LENGTH", 9)
    path = write(json.dumps({7: SCORES}))
    assert order(ltr.read_trec({7: LABELS}, path)) == list("caxb")
    monkeypatch.setattr("ltrlab.files.pairs.MAX_JSON_BYTES", 9)
    with pytest.raises(ValueError, match="past the limit of 9 bytes"):
        ltr.read_trec({7: LABELS}, path)


FRAME = pd.DataFrame({"qid": [7], "doc": ["a"], "score": [1]})


@pytest.mark.parametrize(
    ("runs", "options", "expected"),
    [
        ([("a", FRAME), ("a", FRAME)], {}, "its own name"),
        ([[FRAME]], {}, "run 1: give a path, a nested dict, or a frame"),
        ([FRAME[:0]], {}, "run 1: there are no rows"),
        ([FRAME.assign(doc=[["a", "b"]])], {}, "column 'doc' holds list.*one row an item"),
        ([FRAME], {"label": "grade"}, "the judgements: no column is named 'grade'"),
        ([FRAME], {"doc": "qid"}, "two uses"),
        ([{7: SCORES}], {"score": "bm25"}, "the score option .*leave it out"),
    ],
)
def test_arguments_that_cannot_apply_are_refused(runs, options, expected):
    with pytest.raises(ValueError, match=expected):
        ltr.read_trec(FRAME, *runs, **options)
