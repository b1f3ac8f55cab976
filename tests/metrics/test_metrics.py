"""The metrics against arithmetic, and against the textbook applied to every order of ties."""

from functools import partial
from math import log2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from samples import METRICS, by_slate, each, ragged, scored_rows

import ltr_demo as ltr
from ltrlab import textbook
from ltrlab.metrics import tied_cascade, totals

METRICS = METRICS | {"precision": ltr.precision, "recall": ltr.recall}
DEFINITIONS = {
    "dcg": textbook.dcg,
    "ndcg": textbook.ndcg,
    "precision": textbook.precision,
    "recall": textbook.recall,
    "auc": lambda y, s, k: textbook.auc(y, -textbook.ranks(s)),
    "ap": textbook.average_precision,
    "mrr": textbook.reciprocal_rank,
    "err": lambda y, s, k: textbook.err(textbook.satisfaction(y, 4), s, k),
    "pfound": lambda y, s, k: textbook.pfound(textbook.satisfaction(y, 4), s, k),
}


def cut_off(name, k):
    return {} if name == "auc" else {"k": k}


@pytest.mark.parametrize(
    ("metric", "options", "expected"),
    [
        (ltr.dcg, {}, 3 / log2(3) + 1 / log2(5) + 7 / log2(6)),
        (ltr.dcg, {"gain": "linear", "k": 4}, 2 / log2(3) + 1 / log2(5)),
        (ltr.ndcg, {"k": 2}, 3 / log2(3) / (7 + 3 / log2(3))),
        (ltr.ndcg, {"k": 2, "gain": "linear"}, 2 / log2(3) / (3 + 2 / log2(3))),
        (ltr.dcg, {"discount": "letor"}, 3 + 1 / 2 + 7 / log2(5)),
        (ltr.ndcg, {"k": 2, "discount": "letor"}, 3 / (7 + 3)),
        (ltr.ndcg, {"k": 5, "short": "zero", "discount": "letor"}, (3.5 + 7 / log2(5)) / 10.63093),
        (ltr.ndcg, {"k": 6, "short": "zero"}, 0),
        (ltr.precision, {"k": 4}, 2 / 4),
        (ltr.precision, {"k": 10}, 3 / 10),
        (ltr.precision, {"relevant_from": 2}, 2 / 5),
        (ltr.recall, {"k": 4}, 2 / 3),
        (ltr.recall, {"k": 4, "relevant_from": 2}, 1 / 2),
        (ltr.auc, {}, 1 / 6),
        (ltr.auc, {"relevant_from": 2}, 2 / 6),
        (ltr.average_precision, {"relevant_from": 2}, (1 / 2 + 2 / 5) / 2),
        (ltr.mrr, {"relevant_from": 3}, 1 / 5),
        (ltr.average_precision, {}, (1 / 2 + 2 / 4 + 3 / 5) / 3),
        (ltr.average_precision, {"k": 2}, 1 / 2 / 2),
        (ltr.average_precision, {"k": 2, "divisor": "relevant"}, 1 / 2 / 3),
        (ltr.mrr, {}, 1 / 2),
        (ltr.mrr, {"k": 1}, 0),
        (ltr.err, {"k": 4}, 3 / 16 / 2 + 13 / 16 * 1 / 16 / 4),
        (ltr.err, {"k": 4, "max_grade": 3}, 3 / 8 / 2 + 5 / 8 * 1 / 8 / 4),
        (ltr.pfound, {"k": 4, "max_grade": 3, "decay": 0.5}, 3 / 8 / 2 + 5 / 8 * 1 / 8 / 8),
    ],
)
def test_values_worked_by_hand(metric, options, expected):
    assert metric([0, 2, 0, 1, 3], [5, 4, 3, 2, 1], **options) == approx(expected)


def test_pfound_reads_labels_as_chances():
    assert ltr.pfound([0.5, 0.5, 0], [3, 2, 1]) == approx(0.5 + 0.85 * 0.5 * 0.5)


def test_fewer_wrong_pairs_can_mean_a_lower_ndcg():
    ranks = np.arange(1, 17)
    first, second = np.isin(ranks, [1, 15]), np.isin(ranks, [4, 10])
    assert [ltr.auc(y, -ranks) for y in (first, second)] == approx([1 - 13 / 28, 1 - 11 / 28])
    assert [ltr.ndcg(y, -ranks) for y in (first, second)] == approx([0.7664, 0.4413], abs=5e-5)


@pytest.mark.parametrize("name", METRICS)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 2)), max_size=4), st.data())
def test_ties_give_the_mean_over_every_order(name, rows, data):
    score, k = st.integers(0, 2), data.draw(st.integers(1, 7))
    rows = [(0, data.draw(score)), *rows, (data.draw(st.integers(1, 4)), data.draw(score))]
    expected = textbook.mean_over_ties(partial(DEFINITIONS[name], k=k), *np.array(rows, float).T)
    assert METRICS[name](*zip(*rows), **cut_off(name, k)) == approx(expected, abs=1e-12)


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.parametrize("ties", ["first", "last", "worst"])
@pytest.mark.parametrize("k", [3, 20, 200])
def test_other_tie_rules_pick_one_order(name, ties, k):
    labels, scores, qid = ragged(sizes=(10, 90))
    expected = []
    for y, s in by_slate(qid, labels, scores):
        rows = np.arange(len(y))
        order = np.argsort({"first": rows, "last": -rows, "worst": y}[ties], kind="stable")
        expected.append(DEFINITIONS[name](y[order], s[order], k) if y.any() else np.nan)
    found = METRICS[name](labels, scores, qid, ties=ties, per_slate=True, **cut_off(name, k))
    assert found.tolist() == approx(expected, abs=1e-12, nan_ok=True)


@pytest.mark.parametrize("name", ["dcg", "ndcg", "precision", "recall"])
@given(st.integers(0, 999), st.integers(1, 8) | st.integers(9, 50), st.booleans(), st.booleans())
def test_the_compiled_count_gives_what_the_sort_and_the_textbook_do(name, seed, k, ties, whole):
    labels, scores, qid = ragged(8, ties=ties, seed=seed)
    labels = labels if whole else labels * np.cos(scores) ** 2
    metric = partial(METRICS[name], labels, scores, qid, k=k, empty="zero", per_slate=True)
    by_sorting = metric().tolist()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(totals, "MANY_ROWS", 0)
        by_counting = metric().tolist()
    assert by_counting == approx(by_sorting, abs=1e-12)
    if not ties:
        slates = by_slate(qid, labels, scores)
        expected = [DEFINITIONS[name](y, s, k) if y.any() else 0 for y, s in slates]
        assert by_counting == approx(expected, abs=1e-12)


@pytest.mark.parametrize("gain", ["exponential", "linear"])
def test_many_rows_with_high_grades_get_the_same_ndcg_as_few(gain):
    labels, scores, qid = ragged(1500, top=60)
    many, few = (
        ltr.ndcg(labels[at], scores[at], qid[at], k=5, gain=gain, empty="zero", per_slate=True)
        for at in (qid >= 0, qid < 100)
    )
    assert many.tolist()[:100] == approx(few.tolist(), abs=1e-12)
    with pytest.raises(ValueError, match="use linear gain"):
        ltr.ndcg(100 * labels, scores, qid)


@pytest.mark.parametrize("n_slates", [30, 3000])
def test_a_perfect_order_has_an_ndcg_of_exactly_one(n_slates):
    labels, scores, qid = ragged(n_slates)
    found = ltr.ndcg(labels / 3, labels + scores / 100, qid, k=10, empty="one", per_slate=True)
    assert set(found) == {1}


def test_one_hit_in_a_huge_tie_is_equally_likely_at_every_rank():
    ranks = np.arange(1, 50_001)
    labels, scores = ranks == 7, np.zeros(len(ranks))
    assert ltr.mrr(labels, scores) == approx(np.mean(1 / ranks))
    assert ltr.average_precision(labels, scores) == approx(np.mean(1 / ranks))
    assert ltr.ndcg(labels, scores) == approx(np.mean(1 / np.log2(1 + ranks)))


def test_the_compiled_cascade_gives_what_python_does(monkeypatch):
    interpreted = ltr.err(*ragged(), per_slate=True)
    monkeypatch.setattr(tied_cascade, "MANY_STEPS", 0)
    assert ltr.err(*ragged(), per_slate=True).equals(interpreted)


def test_a_huge_tie_of_equal_grades_loses_nothing_to_the_early_stop():
    expected = DEFINITIONS["err"](np.ones(5000), np.zeros(5000), 5000)
    assert ltr.err(np.ones(5000), np.zeros(5000)) == approx(expected, abs=1e-12)


@each("metric", METRICS)
@given(scored_rows())
def test_only_the_order_of_the_scores_counts(metric, rows):
    labels, scores, qid = rows
    assert metric(labels, np.exp(scores) + qid, qid) == metric(labels, scores, qid)


@each("metric", METRICS)
@given(scored_rows())
def test_no_order_beats_the_labels_or_loses_to_their_reverse(metric, rows):
    labels, scores, qid = rows
    worst, found, best = (metric(labels, s, qid) for s in (-labels, scores, labels))
    assert 0 <= worst <= found + 1e-12 <= best + 2e-12


@each("metric", METRICS)
def test_per_slate_values_are_indexed_by_id(metric):
    values = metric([1, 0, 0, 0, 0, 1], [2, 1, 2, 1, 2, 1], list("zzmmaa"), per_slate=True)
    assert values.index.tolist() == ["z", "m", "a"]
    assert values["z"] == metric([1, 0], [2, 1])
    assert values["a"] == metric([0, 1], [2, 1])
    assert np.isnan(values["m"])
