"""A 95% interval should hold the true mean about 95 times in 100."""

import numpy as np
import pytest
from scipy import stats

import ltr_demo as ltr

TRIALS = 400
SKEWED_MISSES = {6: 0.12, 20: 0.08, 100: 0.06}  # about Student's: a few values hide a long tail
SAMPLES = {  # each with a true mean of 0
    "normal": lambda rng, n: rng.normal(size=n),
    "mostly equal": lambda rng, n: rng.normal(size=n) * (rng.random(n) < 0.3),
    "skewed": lambda rng, n: rng.exponential(size=n) - 1,
}


@pytest.mark.parametrize("shape", SAMPLES)
@pytest.mark.parametrize("n_slates", [6, 20, 100])
def test_coverage(shape, n_slates):
    rng = np.random.default_rng(0)
    samples = [SAMPLES[shape](rng, n_slates) for _ in range(TRIALS)]
    misses = sum(not ltr.mean_interval(sample).is_tie for sample in samples)
    skewed = shape == "skewed"
    assert misses <= np.sum(stats.ttest_1samp(samples, 0, axis=1).pvalue < 0.05)
    assert misses <= stats.binom.ppf(0.999, TRIALS, SKEWED_MISSES[n_slates] if skewed else 0.05)


def test_on_many_slates_the_interval_is_the_normal_one():
    values = np.random.default_rng(0).normal(3, 2, 2000)
    mean, low, high = ltr.mean_interval(values)
    assert mean == pytest.approx(values.mean())
    assert [mean - low, high - mean] == pytest.approx([1.96 * stats.sem(values)] * 2, rel=0.1)


def test_skipped_slates_and_order_change_nothing():
    values = [0.3, 0.1, 0.4, 0.1, 0.5, 0.9, 0.2]
    assert ltr.mean_interval([np.nan, *values[::-1]]) == ltr.mean_interval(values)


def test_five_slates_are_no_evidence():
    interval = ltr.mean_interval([1, 2, 3, 4, 5, np.nan])
    assert interval.mean == 3
    assert np.isnan([interval.low, interval.high]).all()
    assert interval.is_tie


def test_equal_rankers_tie():
    assert ltr.mean_interval(np.zeros(50)) == (0, 0, 0)
    assert ltr.mean_interval(np.zeros(50)).is_tie


def test_an_interval_formats_with_signs():
    assert f"{ltr.Interval(-1e-9, -0.0126, 0.02)}" == "+0.000 [−0.013, +0.020]"


@pytest.mark.parametrize("values", [[], [np.nan], [1, np.inf], [[1, 2], [3, 4]]])
def test_unusable_values_are_refused(values):
    with pytest.raises(ValueError, match="one finite number a slate"):
        ltr.mean_interval(values)
