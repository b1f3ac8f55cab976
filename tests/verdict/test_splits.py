"""Splits keep each slate whole, and are the size that was asked for."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from samples import learnable_data

import ltr_demo as ltr

DATA = learnable_data(500)


@pytest.mark.parametrize("share", [0.001, 0.1, 0.2, 0.25, 0.3, 1 / 3, 0.6, 0.7, 0.9])
def test_the_share_asked_for_is_held_out_in_whole_slates(share):
    train, test = ltr.split_by_slate(DATA, share)
    assert not set(train.qid) & set(test.qid)
    assert len(train.qid) + len(test.qid) == len(DATA.qid)
    assert abs(len(set(test.qid)) - 500 * share) <= 1


@pytest.mark.parametrize("share", [0.01, 0.5, 0.9])
def test_two_slates_go_one_to_each_side(share):
    two = DATA.take(DATA.qid < 2)
    assert [len(set(side.qid)) for side in ltr.split_by_slate(two, share)] == [1, 1]
    with pytest.raises(ValueError, match="needs 3 slates, and there are only 2"):
        ltr.slate_folds(two, 3)


def test_folds_hold_equally_many_whole_slates():
    folds = pd.Series(ltr.slate_folds(DATA, 4)).groupby(DATA.qid)
    assert (folds.nunique() == 1).all()
    assert np.bincount(folds.first()).tolist() == [125] * 4


def test_folds_follow_the_ids_and_the_seed_and_nothing_else():
    order = np.random.default_rng(0).permutation(len(DATA.qid))
    other = ltr.RankingData(DATA.features[:, :1], 0 * DATA.labels, DATA.qid[order].astype(str))
    assert_array_equal(ltr.slate_folds(other), ltr.slate_folds(DATA)[order])
    assert np.mean(ltr.slate_folds(DATA, random_state=1) != ltr.slate_folds(DATA)) > 0.7


def test_pandas_columns_and_lists_are_split_too():
    columns = pd.DataFrame(DATA.features), pd.Series(DATA.labels), DATA.qid.tolist()
    found, _ = ltr.split_by_slate(ltr.RankingData(*columns, DATA.feature_names))
    expected, _ = ltr.split_by_slate(DATA)
    for column in ("features", "labels", "qid"):
        assert_array_equal(getattr(found, column), getattr(expected, column))
