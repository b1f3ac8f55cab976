"""LightGBM loads our trees, gives the same scores, and can explain them."""

import lightgbm
import numpy as np
import pytest
from numpy.testing import assert_allclose
from samples import LOSSES, each, learnable

import ltr_demo as ltr


def with_gaps(seed):
    features, labels, qid = learnable(60, seed)
    features[(labels > 1) & (qid % 2 == 0), 2] = np.nan  # so that being missing is split on
    features[::7, 0], features[::5, 1] = np.nan, 0
    return ltr.RankingData(features, labels, qid, ("price, in €", "brand=acme", "age"))


TRAIN, NEW = with_gaps(0), with_gaps(1)


@each("loss", LOSSES)
def test_scores_and_explanations_agree_for_every_loss(loss):
    ours = ltr.BoostedRanker(loss, n_trees=8, l2=1).fit(TRAIN)
    theirs = lightgbm.Booster(model_str=ours.to_lightgbm())
    assert_allclose(theirs.predict(NEW.features), ours.predict(NEW), atol=1e-12)
    shares = theirs.predict(NEW.features, pred_contrib=True)
    assert_allclose(shares.sum(axis=1), ours.predict(NEW), atol=1e-9)
    assert_allclose(shares[:, -1], ours.predict(TRAIN).mean(), atol=1e-9)


def test_names_counts_and_gains_come_along():
    ours = ltr.BoostedRanker(n_trees=200, patience=3).fit(TRAIN, validation=NEW)
    theirs = lightgbm.Booster(model_str=ours.to_lightgbm())
    trees = theirs.dump_model()["tree_info"]
    assert theirs.feature_name() == ["price__in_€", "brand=acme", "age"]
    assert [tree["tree_structure"]["internal_count"] for tree in trees] == [len(TRAIN.qid)] * len(
        ours.trees_
    )
    gains = theirs.feature_importance("gain")
    assert_allclose(gains / gains.sum(), ours.feature_importances_, rtol=1e-5)


def test_a_model_with_no_split_keeps_its_level():
    with pytest.warns(UserWarning, match="no split"):
        ours = ltr.BoostedRanker(ltr.SquaredError(), n_trees=2).fit([[0], [0]], [1, 2], None)
    assert lightgbm.Booster(model_str=ours.to_lightgbm()).predict([[5]]) == pytest.approx(1.5)


def test_what_lightgbm_cannot_hold_is_refused():
    trees = ltr.BoostedRanker(n_trees=2)
    with pytest.raises(ValueError, match="cannot hold the base_model"):
        trees.fit(TRAIN, base_model=ltr.FeatureRanker(1).fit(NEW)).to_lightgbm()
    twins = ltr.RankingData(TRAIN.features, TRAIN.labels, TRAIN.qid, ("a b", "a_b", "c"))
    with pytest.raises(ValueError, match="two features would be named 'a_b'"):
        trees.fit(twins).to_lightgbm()
