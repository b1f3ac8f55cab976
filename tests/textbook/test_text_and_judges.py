"""The formulas of sections 17 and 18, against hand-worked values and other libraries."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kendalltau
from sklearn.metrics import cohen_kappa_score

from ltr_demo import textbook


def test_bm25_by_hand():
    idf = textbook.inverse_document_frequency(np.array([1, 9]), 9)
    assert idf == pytest.approx(np.log([20 / 3, 20 / 19]))
    scores = textbook.bm25(np.array([[1, 0], [2, 0]]), np.array([1, 2]), idf, k1=1, b=0.5)
    assert scores == pytest.approx(idf[0] * np.array([1, 4 / 3.5]))


def test_the_two_losses_by_hand():
    assert textbook.info_nce(np.eye(3), np.eye(3), T=0.5) == pytest.approx(np.log(1 + 2 / np.e**2))
    assert textbook.margin_mse(np.array([3.0, 1, 0]), np.array([11.0, 10, 10])) == pytest.approx(2)


def test_agreement_is_scikit_learns_and_scipys():
    rng = np.random.default_rng(0)
    a, b = np.sort(rng.integers(4, size=(2, 200)), axis=0)
    counts = pd.crosstab(a, b).to_numpy()
    assert textbook.cohen_kappa(counts) == pytest.approx(cohen_kappa_score(a, b))
    x, y = rng.normal(size=(2, 13))
    assert textbook.kendall_tau(x, y) == pytest.approx(kendalltau(x, y).statistic)


@pytest.mark.parametrize("correlation", [0, 0.9])
def test_ppi_covers_the_truth_and_gains_only_from_a_judge_who_knows_something(correlation):
    rng, found = np.random.default_rng(0), []
    for _ in range(1000):
        human, noise = rng.normal(size=(2, 1100))
        model = 5 + correlation * human + np.sqrt(1 - correlation**2) * noise
        given = human[:100], model[:100], model[100:]
        found.append(textbook.ppi_mean(*given, textbook.ppi_weight(*given)))
    means, errors = np.transpose(found)
    assert np.mean(abs(means) < 1.96 * errors) == pytest.approx(0.95, abs=0.02)
    assert errors.mean() == pytest.approx(0.1 * np.sqrt(1 - correlation**2 / 1.1), rel=0.05)
