"""The Cracker purchases, the simulated slates, and the container that holds them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ltr_demo as ltr


def test_each_cracker_purchase_is_one_choice_among_four():
    data = ltr.load_cracker()
    assert_array_equal(np.bincount(data.qid), [4] * 3292)
    assert_array_equal(np.bincount(data.qid, data.labels), [1] * 3292)


def test_simulated_slates_have_the_shape_and_grades_asked_for():
    data = ltr.simulate_ranking(200, 10, 7, grade_shares=(6, 3, 1))
    sizes = np.bincount(data.qid)
    assert (len(sizes), sizes.min(), sizes.max(), data.features.shape[1]) == (200, 5, 15, 7)
    assert_allclose(np.bincount(data.labels.astype(int)) / sizes.sum(), [0.6, 0.3, 0.1], atol=1e-3)


def test_noise_changes_the_labels_only_and_makes_them_harder():
    clean, noisy = (ltr.simulate_ranking(noise=noise) for noise in (0, 5))
    assert_array_equal(clean.features, noisy.features)
    easy, hard = (ltr.auc(data.labels, data.feature("x0")) for data in (clean, noisy))
    assert easy > hard + 0.05


@pytest.mark.parametrize("shares", [(), (0, 0), (0.7, -0.2, 0.5)])
def test_impossible_grade_shares_are_refused(shares):
    with pytest.raises(ValueError, match="grade_shares"):
        ltr.simulate_ranking(grade_shares=shares)


@pytest.mark.parametrize(
    ("labels", "qid", "message"), [([1], [7, 7], "one label an item"), ([1, 0], [2], "group sizes")]
)
def test_columns_of_other_lengths_are_refused(labels, qid, message):
    with pytest.raises(ValueError, match=message):
        ltr.RankingData([[0], [1]], labels, qid, ("x",))


def test_an_unknown_feature_is_refused_with_the_known_ones():
    with pytest.raises(ValueError, match=r"no feature is named 'y'.*x0"):
        ltr.simulate_ranking(2).feature("y")


def test_a_frame_brings_its_names_and_its_missing_values():
    frame = pd.DataFrame({"age": pd.array([3, None], dtype="Int64"), "new": [True, False]})
    data = ltr.RankingData(frame, [1, 0], [7, 7])
    assert data.feature_names == ("age", "new")
    np.testing.assert_array_equal(data.features, [[3, 1], [np.nan, 0]])
    for names in [("new", "age"), ("age",)]:
        with pytest.raises(ValueError, match="feature_names"):
            ltr.RankingData(frame, [1, 0], [7, 7], names)
