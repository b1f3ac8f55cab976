"""The sort within slates is the textbook's, compiled or not."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from ltrlab import textbook
from ltrlab.core.ordering import best_first
from ltrlab.core.slates import Slates
from ltrlab.core.sort_kernels import sort_slates
from ltrlab.core.team import ALONE

SIZES = st.integers(1, 40) | st.sampled_from([159, 160, 161, 320, 321, 1300])


@given(st.lists(SIZES, min_size=1, max_size=5), st.sampled_from([1, 3, 10**9]), st.integers(0, 99))
def test_each_slate_is_sorted_as_the_textbook_sorts_it(sizes, n_levels, seed):
    starts = np.cumsum([0, *sizes])
    scores = np.random.default_rng(seed).integers(n_levels, size=starts[-1]) - n_levels / 2
    slates = Slates(np.arange(len(sizes)), starts)
    expected = np.concatenate([at.start + textbook.best_first(scores[at]) for at in slates])
    assert_array_equal(best_first(scores, starts), expected)
    compiled = np.empty_like(expected)
    for slate in range(len(sizes)):
        sort_slates(ALONE, slate, slate + 1, scores, starts, compiled)
    assert_array_equal(compiled, expected)
