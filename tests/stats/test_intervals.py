"""A 95% interval should hold the true mean about 95 times in 100."""

from itertools import combinations

import numpy as np
import pandas as pd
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


@pytest.mark.parametrize("shape", SAMPLES)
@pytest.mark.parametrize("n_slates", [12, 100])
def test_the_gaps_among_eight_equal_rankers_all_hold_zero_at_once(shape, n_slates):
    rng, trials = np.random.default_rng(0), 100
    misses = 0
    for _ in range(trials):
        rankers = [SAMPLES[shape](rng, n_slates) for _ in range(8)]
        found = ltr.mean_intervals(dict(enumerate(a - b for a, b in combinations(rankers, 2))))
        misses += not all(interval.is_tie for interval in found.values())
    assert misses <= stats.binom.ppf(0.99, trials, 0.05)


def test_independent_columns_get_sidaks_width_and_copies_cost_nothing():
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 10)))
    mean, _, high = ltr.mean_intervals(values)[0]
    sidak = stats.norm.ppf((1 + 0.95**0.1) / 2)
    assert high - mean == pytest.approx(sidak * values[0].sem(), rel=0.05)
    copies = ltr.mean_intervals(dict.fromkeys("abc", values[0]))
    assert copies["c"] == pytest.approx(ltr.mean_interval(values[0]))


def test_copies_of_a_slate_in_one_cluster_are_no_new_evidence():
    values = np.random.default_rng(0).normal(size=40)
    found = ltr.mean_intervals({"x": values.repeat(9)}, clusters=np.arange(40).repeat(9))
    assert found["x"] == pytest.approx(ltr.mean_interval(values))


def test_weights_move_the_mean_and_a_weight_of_zero_drops_the_slate():
    values = [1.0, 2, 3, 4, 5, 6, 100]
    assert ltr.mean_intervals({"x": values}, weights=[3, 1, 0, 0, 0, 0, 0])["x"].mean == 1.25
    dropped = ltr.mean_intervals({"x": values}, weights=[2] * 6 + [0])["x"]
    assert dropped == pytest.approx(ltr.mean_interval(values[:6]))


def test_more_intervals_need_more_slates():
    assert ltr.mean_intervals(pd.DataFrame(np.ones((10, 28))))[0].is_tie
    assert not ltr.mean_intervals(pd.DataFrame(np.ones((11, 28))))[0].is_tie


def test_a_bound_near_zero_gets_the_decimals_that_show_its_side():
    assert f"{ltr.Interval(0.016, -0.0002, 0.031)}" == "+0.0160 [−0.0002, +0.0310]"
    assert f"{ltr.Interval(0, 0, 0)}" == "+0.000 [+0.000, +0.000]"
