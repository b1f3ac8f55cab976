"""Who beats whom: the risk that each gap is given, and the least width of its interval."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ltr_demo import mean_interval, mean_intervals
from ltrlab.stats.standings import Standings

QUALITY = pd.DataFrame(np.random.default_rng(0).random((200, 3)), columns=["old", "a", "b"])


def standings(**options):
    return Standings(measure="NDCG", quality=QUALITY, baseline="old", **options)


def width(interval):
    return interval.high - interval.low


def test_no_interval_is_narrower_than_students():
    for values in np.random.default_rng(0).random((30, 40)):
        low, high = stats.ttest_1samp(values, 0).confidence_interval()
        assert width(mean_interval(values)) >= high - low - 1e-12


def test_a_named_baseline_gets_four_points_of_the_five_and_the_rest_one():
    found = standings(challenged=True)
    main = mean_intervals({name: QUALITY[name] - QUALITY.old for name in "ab"}, level=0.96)
    rest = mean_intervals({"a": QUALITY.a - QUALITY.b}, level=0.99)
    assert found.gap("a", "old") == pytest.approx(main["a"])
    assert found.gap("a", "b") == pytest.approx(rest["a"])


def test_cross_validation_widens_an_interval_by_a_fifth():
    wide, plain = (standings(cross_validated=flag).gap("a", "b") for flag in (True, False))
    assert width(wide) == pytest.approx(1.2 * width(plain))


def test_a_gap_turned_round_is_its_mirror_image():
    mean, low, high = standings().gap("a", "b")
    assert standings().gap("b", "a") == (-mean, -high, -low)
