"""BPR factorisation: its step, its sampling of negatives, and what it learns."""

import pickle
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from samples import central_difference
from sklearn.base import clone

import ltr_demo as ltr
from ltrlab.models.factorization import _sample_triples, bpr_steps

# Two camps of users, each of which chooses most of its own half of the items.
USERS, ITEMS = np.indices((40, 30)).reshape(2, -1)
OWN_CAMP = USERS % 2 == ITEMS % 2
CHOSEN = OWN_CAMP & (np.random.default_rng(0).random(len(USERS)) < 0.7)


def fitted(users=USERS[CHOSEN], items=ITEMS[CHOSEN], **options):
    return ltr.BPRFactorization(**{"n_factors": 6, "n_epochs": 40, **options}).fit(users, items)


@pytest.mark.parametrize("n_factors", [3, 8, 11])
def test_a_step_descends_the_penalised_loss(n_factors):
    def loss(flat):
        user, liked, other = flat.reshape(3, -1)
        return np.logaddexp(0, -user @ (liked - other)) + 0.2 * flat @ flat / 2

    factors = np.random.default_rng(0).normal(0, 0.5, (3, n_factors)).astype(np.float32)
    start = factors.ravel().astype(float)
    bpr_steps(factors[:1], factors[1:], np.array([[0, 0, 1]]), 0.1, 0.2)
    assert_allclose(factors.ravel(), start - 0.1 * central_difference(loss, start), atol=1e-6)


@given(st.lists(st.sets(st.integers(0, 5), min_size=1), min_size=1, max_size=3))
def test_negatives_are_uniform_over_the_items_that_a_user_left_alone(histories):
    rows = [(user, item) for user, own in enumerate(histories) for item in sorted(own)]
    user_of, item_of = np.array(rows).T.copy()
    starts = np.cumsum([0, *map(len, histories)])
    # An even grid in place of random draws; 60 divides by any number of negatives.
    draws = np.array(list(product(*((np.arange(n) + 0.5) / n for n in (len(rows), 60)))))
    triples = _sample_triples(user_of, item_of, starts, 6, draws)
    assert Counter(map(tuple, triples.tolist())) == {
        (user, item, other): 60 // (6 - len(histories[user]))
        for user, item in rows
        for other in set(range(6)) - histories[user]
    }


def test_unchosen_items_of_a_users_camp_rank_above_the_others():
    scores = fitted().predict(USERS[~CHOSEN], ITEMS[~CHOSEN])
    assert ltr.auc(OWN_CAMP[~CHOSEN], scores, USERS[~CHOSEN]) > 0.95


def test_a_score_is_the_dot_product_of_the_factors():
    model = fitted()
    expected = model.user_factors_ @ model.item_factors_.T
    assert_allclose(model.predict(USERS, ITEMS), expected.ravel(), atol=1e-5)


def test_order_repeats_cloning_and_pickling_change_nothing():
    model = fitted()
    again = clone(model).fit(np.tile(USERS[CHOSEN], 2)[::-1], np.tile(ITEMS[CHOSEN], 2)[::-1])
    restored = pickle.loads(pickle.dumps(again))
    assert_array_equal(restored.predict(USERS, ITEMS), model.predict(USERS, ITEMS))


def test_a_stranger_scores_zero_and_only_strangers_are_an_error():
    model = fitted()
    assert (model.predict([0, 99, 0], [0, 0, 99]) == 0).tolist() == [False, True, True]
    with pytest.raises(ValueError, match="are the ids alike"):
        model.predict(["0"], ["0"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"users": [1, 2], "items": [5, 5]}, "nothing to learn"),
        ({"users": [1, 2], "items": [5]}, "items has 1 values for 2 rows"),
        ({"users": [1, None], "items": [5, 6]}, r"users\[1\]"),
        ({"learning_rate": 500}, "diverged"),
        ({"n_factors": 0}, "n_factors=0"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(ValueError, match=message):
        fitted(**arguments)
