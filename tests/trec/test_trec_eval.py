"""`evaluate(like="trec_eval")` against pytrec_eval."""

import json

import numpy as np
import pandas as pd
import pytest
import pytrec_eval
from samples import by_slate, ragged

import ltr_demo as ltr


def from_trec_eval(labels, scores, qid, doc, k, relevant_from=1):
    judged, run = {}, {}
    for query, (grades, values, names) in enumerate(by_slate(qid, labels, scores, doc)):
        judged[str(query)] = {str(name): int(y) for name, y in zip(names, grades)}
        run[str(query)] = {str(name): s for name, s in zip(names, values.tolist()) if s is not None}
    measures = {"NDCG": "ndcg", "AP": "map", "P": "set_P", "Recall": "set_recall"}
    if k:
        cut = {"NDCG": "ndcg_cut", "AP": "map_cut", "P": "P", "Recall": "recall"}
        measures = {f"{title}@{k}": f"{name}.{k}" for title, name in cut.items()}
    measures |= {"MRR": "recip_rank", "MAP": "map"}
    evaluator = pytrec_eval.RelevanceEvaluator(judged, set(measures.values()), relevant_from)
    found = evaluator.evaluate(run)
    if k and np.ma.is_masked(scores):  # a run's report has this too, and trec_eval has not
        measures[f"MRR@{k}"] = "cut"
        for query in found.values():
            query["cut"] = query["recip_rank"] * (query["recip_rank"] >= 1 / k)
    return {
        title: np.mean([query[name.replace(".", "_")] for query in found.values()])
        for title, name in measures.items()
    }


@pytest.mark.parametrize("k", [1, 3, 10, 40, None])
@pytest.mark.parametrize("top", [1, 4])
@pytest.mark.parametrize("name", [int, "d{}".format, lambda n: f"{'aBéя'[n % 4]}-{n}"])
def test_agreement_on_shuffled_rows_with_ties_broken_by_document_id(name, top, k):
    rng = np.random.default_rng(0)
    rows = ragged(top=top)
    order = rng.permutation(len(rows[0]))
    rows = [column[order] for column in rows]
    doc = np.array([name(n) for n in rng.permutation(len(order))])
    ours = ltr.evaluate(*rows, k=k, like="trec_eval", doc=doc).values
    assert ours == pytest.approx(from_trec_eval(*rows, doc, k), abs=1e-6, rel=0)


def test_without_document_ids_they_rise_with_the_rows():
    rows = ragged()
    doc = np.array([f"d{n:06}" for n in range(len(rows[0]))])
    ours = ltr.evaluate(*rows, k=5, like="trec_eval").values
    assert ours == pytest.approx(from_trec_eval(*rows, doc, 5), abs=1e-6, rel=0)


@pytest.mark.parametrize("k", [1, 5, 40, None])
@pytest.mark.parametrize("relevant_from", [1, 3])
def test_judged_documents_that_the_run_never_retrieved(relevant_from, k):
    labels, scores, qid = ragged()
    missed = (np.random.default_rng(0).random(len(qid)) < 0.4) & (np.diff(qid, prepend=-1) == 0)
    rows = labels, np.ma.masked_array(scores, missed), qid
    doc = np.arange(len(qid))
    ours = ltr.evaluate(*rows, k=k, like="trec_eval", doc=doc, relevant_from=relevant_from).values
    assert ours == pytest.approx(from_trec_eval(*rows, doc, k, relevant_from), abs=1e-9)


def test_scores_that_agree_to_seven_digits_tie():
    labels, scores, qid = ragged(ties=False)
    rows, doc = (labels, 10 + 1e-6 * scores, qid), np.arange(len(qid))
    ours = ltr.evaluate(*rows, like="trec_eval", doc=doc).values
    assert ours == pytest.approx(from_trec_eval(*rows, doc, 10), abs=1e-9)


MEASURES = {"NDCG@10": "ndcg_cut_10", "P@10": "P_10", "MAP": "map", "MRR": "recip_rank"}


def nested(rng, queries, draw):
    return {
        str(query): {str(doc): draw() for doc in rng.permutation(120)[: rng.integers(1, 40)]}
        for query in queries
    }


def saved(values, form, path):
    rows = [(query, doc, x) for query, docs in values.items() for doc, x in docs.items()]
    frame = pd.DataFrame(rows, columns=["query-id", "corpus-id", "score"]).sample(
        frac=1, random_state=0
    )
    if form == "numeric frame":
        return frame.astype({"query-id": int, "corpus-id": int})
    if form == "json":
        path.write_text(json.dumps(values))
    elif form == "parquet":
        frame.to_parquet(path)
    else:
        frame.to_csv(path, sep="\t", index=False, header=form == "beir")
    return values if form == "dict" else path


def assert_agrees(found, judged, run, n_queries=None):
    ours = ltr.evaluate(found.labels, found.scores, found.qid, like="trec_eval").values
    theirs = pd.DataFrame(
        pytrec_eval.RelevanceEvaluator(judged, {*MEASURES.values()}).evaluate(run)
    )
    means = theirs.sum(axis=1) / (n_queries or theirs.shape[1])
    assert [ours[name] for name in MEASURES] == pytest.approx(
        [*means[[*MEASURES.values()]]], abs=1e-9
    )


@pytest.mark.parametrize("all_queries", [False, True])
@pytest.mark.parametrize(
    "form", ["dict", "json", "beir", "three columns", "parquet", "numeric frame"]
)
def test_every_form_of_judgements_and_run(tmp_path, form, all_queries):
    rng = np.random.default_rng(0)
    judged = nested(rng, range(30), lambda: int(rng.integers(-1, 4)))
    run = nested(rng, range(5, 35), lambda: int(rng.integers(9)) / 2)
    given = saved(judged, form, tmp_path / "qrels"), saved(run, form, tmp_path / "run")
    found = ltr.read_trec(*given, all_queries=all_queries)
    assert_agrees(found, judged, run, len(judged) if all_queries else None)
    assert found.columns["judged"].tolist() == [
        d in judged[q] for q, d in zip(found.qid, found.doc)
    ]


def test_a_query_for_which_a_dict_holds_nothing_scores_0():
    judged, run = {"1": {"a": 1}, "2": {"a": 1}}, {"1": {"a": 1.0}, "2": {}}
    assert_agrees(ltr.read_trec(judged, run), judged, run)


def test_ranks_beside_a_list_of_what_is_relevant(tmp_path):
    rng = np.random.default_rng(0)
    judged, run = nested(rng, range(30), lambda: 1), nested(rng, range(30), rng.random)
    ranked = {query: sorted(docs, key=docs.get, reverse=True) for query, docs in run.items()}
    ranks = [f"{q}\t{doc}\t{n}\n" for q in ranked for n, doc in enumerate(ranked[q], start=1)]
    (path := tmp_path / "run.tsv").write_text("".join(ranks))
    bought = pd.DataFrame([(q, d) for q in judged for d in judged[q]], columns=["user", "item"])
    assert_agrees(ltr.read_trec(bought, path), judged, run)
