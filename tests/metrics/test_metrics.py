"""The metrics against arithmetic, and against their definitions applied to every order of ties."""

from itertools import permutations
from math import log2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from samples import METRICS, each, ragged, scored_rows

import ltr_demo as ltr


def plain_dcg(ranked, k):
    return sum((2**y - 1) / log2(1 + r) for r, y in enumerate(ranked[:k], 1))


def plain_auc(ranked, k):
    hits = [y > 0 for y in ranked]
    return np.mean([a for i, a in enumerate(hits) for b in hits[i:] if a != b])


def plain_ap(ranked, k):
    ranks = [r for r, y in enumerate(ranked, 1) if y > 0]
    return sum(n / r for n, r in enumerate(ranks, 1) if r <= k) / min(len(ranks), k)


def plain_cascade(chances, worth):
    total, looking = 0, 1
    for rank, chance in enumerate(chances, 1):
        total, looking = total + looking * chance * worth(rank), looking * (1 - chance)
    return total


def chances(ranked):
    return [(2**y - 1) / 16 for y in ranked]


DEFINITIONS = {
    "dcg": plain_dcg,
    "ndcg": lambda ranked, k: plain_dcg(ranked, k) / plain_dcg(sorted(ranked)[::-1], k),
    "auc": plain_auc,
    "ap": plain_ap,
    "mrr": lambda ranked, k: plain_cascade([y > 0 for y in ranked[:k]], lambda r: 1 / r),
    "err": lambda ranked, k: plain_cascade(chances(ranked[:k]), lambda r: 1 / r),
    "pfound": lambda ranked, k: plain_cascade(chances(ranked[:k]), lambda r: 0.85 ** (r - 1)),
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
        (ltr.auc, {}, 1 / 6),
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
    orders = [sorted(order, key=lambda row: -row[1]) for order in permutations(rows)]
    expected = np.mean([DEFINITIONS[name]([y for y, _ in order], k) for order in orders])
    assert METRICS[name](*zip(*rows), **cut_off(name, k)) == approx(expected, abs=1e-12)


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.parametrize("ties", ["first", "last", "worst"])
@pytest.mark.parametrize("size", [30, 1500])  # short and long slates are sorted differently
def test_other_tie_rules_pick_one_order(name, ties, size):
    labels, scores, _ = ragged(1, (size, size))
    rows = np.arange(size)
    order = np.lexsort(({"first": rows, "last": -rows, "worst": labels}[ties], -scores))
    expected = DEFINITIONS[name](labels[order].tolist(), 20)
    assert METRICS[name](labels, scores, ties=ties, **cut_off(name, 20)) == approx(expected)


def test_one_hit_in_a_huge_tie_is_equally_likely_at_every_rank():
    ranks = np.arange(1, 50_001)
    labels, scores = ranks == 7, np.zeros(len(ranks))
    assert ltr.mrr(labels, scores) == approx(np.mean(1 / ranks))
    assert ltr.average_precision(labels, scores) == approx(np.mean(1 / ranks))
    assert ltr.ndcg(labels, scores) == approx(np.mean(1 / np.log2(1 + ranks)))


def test_a_huge_tie_of_equal_grades_loses_nothing_to_the_early_stop():
    expected = DEFINITIONS["err"]([1] * 5000, 5000)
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
