"""The network's backward pass, and what a hidden layer and several heads can learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import central_difference, learnable
from scipy.special import expit

import ltr_demo as ltr
from ltrlab.models.network import Layers, backward, forward


def test_the_backward_pass_matches_finite_differences():
    rng = np.random.default_rng(0)
    features, labels, qid = learnable(3)
    layers = Layers(*(rng.normal(size=shape) for shape in [(3, 5), 5, (5, 2), 2]))
    losses = ltr.RankNet(), ltr.BCE(max_grade=4)

    def value(flat):
        _, scores = forward(layers.refill(flat), features)
        return sum(loss.value(labels, head, qid) for loss, head in zip(losses, scores.T))

    hidden, scores = forward(layers, features)
    lambdas = np.array([loss.gradients(labels, s, qid)[0] for loss, s in zip(losses, scores.T)])
    expected = central_difference(value, layers.flatten(), step=1e-4)  # scores have 9 decimals
    assert_allclose(backward(layers, features, hidden, lambdas.T).flatten(), expected, atol=1e-4)


def test_a_network_learns_an_interaction_that_a_line_cannot():
    (train, _, qid), (test, _, _) = learnable(100), learnable(100, seed=1)
    line, network = (
        ranker.fit(train, train[:, 0] * train[:, 1] > 0, qid).predict(test)
        for ranker in (ltr.LinearRanker(), ltr.NetworkRanker())
    )
    truth = test[:, 0] * test[:, 1] > 0
    assert ltr.auc(truth, line) < 0.6 < 0.95 < ltr.auc(truth, network)


def test_each_head_recovers_its_own_probabilities():
    features, _, qid = learnable(600)
    truth = expit(np.c_[features[:, 0], -1.5 * features[:, 1] - 2])
    events = np.random.default_rng(1).random(truth.shape) < truth
    model = ltr.MultiHeadRanker([ltr.BCE(), ltr.BCE()]).fit(features, events, qid)
    predicted = expit(model.predict(features))
    assert np.abs(predicted - truth).mean(axis=0).max() < 0.03
    assert_allclose(predicted.mean(axis=0), events.mean(axis=0), atol=0.005)


def test_one_head_is_the_plain_network():
    features, labels, qid = learnable()
    heads = ltr.MultiHeadRanker([ltr.Softmax()]).fit(features, labels[:, None], qid)
    plain = ltr.NetworkRanker(ltr.Softmax()).fit(features, labels, qid)
    assert_array_equal(heads.predict(features)[:, 0], plain.predict(features))


def test_each_head_needs_a_column_of_labels():
    with pytest.raises(ValueError, match="one column for each of the 2 losses"):
        ltr.MultiHeadRanker([ltr.BCE(), ltr.BCE()]).fit(*learnable())


def test_every_head_needs_a_loss():
    features, labels, qid = learnable()
    with pytest.raises(ValueError, match="is not a loss"):
        ltr.MultiHeadRanker([ltr.Softmax(), "bce"]).fit(features, np.c_[labels, labels], qid)
