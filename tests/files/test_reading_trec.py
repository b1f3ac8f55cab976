"""TREC judgements and runs."""

import gzip
from math import log2
from random import Random

import pytest

import ltr_demo as ltr
from ltrlab.metrics.report import evaluate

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
    assert found.notes == ("data.old scores 0 on queries that it lacks: '2'",)


@pytest.mark.parametrize(
    ("qrels", "run", "expected"),
    [
        (RUN, QRELS, "line 1: .* does not have the form 'query 0 document label'"),
        (QRELS, RUN + "7 Q0 my doc 5 1 t\n", "line 5: '7 Q0 my doc 5 1 t' does not have the form"),
        (QRELS, RUN + "\n7 Q0 d 5 nan t\n", "line 6: the score is 'nan'"),
        (QRELS, RUN + "7 Q0 a 5 0 t\n", "the document is 'a'; its query has it twice"),
        (QRELS + "7 0 a 1\n", RUN, "the document is 'a'; its query has it twice"),
        (QRELS + "7 0 d good\n", RUN, "line 5: the label is 'good'"),
        (QRELS, RUN.replace("7", "007"), r"none of its queries \('007'\) is among the judged"),
        (QRELS, "\n", "the file is empty"),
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
