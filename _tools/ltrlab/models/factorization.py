"""Matrix factorisation trained with BPR on sampled pairs (Rendle et al., 2009)."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from ltrlab.core.arrays import Floats, Ids, Ints, Seed
from ltrlab.core.checks import check_ids, check_same_order
from ltrlab.core.options import check_count, check_number
from ltrlab.core.progress import progress
from ltrlab.core.threads import kernel
from ltrlab.models.estimator import Estimator

Factors = NDArray[np.float32]
BATCH = 256
DRAWS = 16_384  # pairs sampled at a time, few enough to stay in the cache


@kernel(inline="always")
def _margin(user: Factors, liked: Factors, other: Factors) -> float:
    """user · (liked − other), summed in four fixed lanes: quick, and the same on any processor."""
    a = b = c = d = np.float32(0)
    for f in range(len(user) // 4):
        a += user[4 * f] * (liked[4 * f] - other[4 * f])
        b += user[4 * f + 1] * (liked[4 * f + 1] - other[4 * f + 1])
        c += user[4 * f + 2] * (liked[4 * f + 2] - other[4 * f + 2])
        d += user[4 * f + 3] * (liked[4 * f + 3] - other[4 * f + 3])
    for f in range(len(user) // 4 * 4, len(user)):
        a += user[f] * (liked[f] - other[f])
    return float((a + b) + (c + d))


@kernel
def bpr_steps(users: Factors, items: Factors, triples: Ints, rate: float, l2: float) -> None:
    """One gradient step for each (user, chosen item, other item)."""
    keep = np.float32(1 - rate * l2)
    for u, i, j in triples:
        user, liked, other = users[u], items[i], items[j]
        step = np.float32(rate / (1 + np.exp(_margin(user, liked, other))))  # rate × σ(−Δ)
        for f in range(len(user)):
            p, q_i, q_j = user[f], liked[f], other[f]
            user[f] = keep * p + step * (q_i - q_j)
            liked[f] = keep * q_i + step * p
            other[f] = keep * q_j - step * p


@kernel
def _touched_before(item_of: Ints, first: Ints, size: Ints, n: Ints) -> Ints:
    """How many of `item_of[first : first + size]` come before the n-th item that is not there.

    Many binary searches advance together, without branches, to hide their latency.
    """
    before, widest = np.zeros_like(n), 1
    for count in size:
        while 2 * widest <= count:
            widest *= 2
    for start in range(0, len(n), BATCH):
        step = widest
        while step:
            for d in range(np.uint64(start), np.uint64(min(start + BATCH, len(n)))):
                last = min(before[d] + step, size[d]) - 1
                untouched = item_of[np.uint64(first[d] + last)] - last
                before[d] += (last + 1 - before[d]) * (untouched <= n[d])
            step //= 2
    return before


def _sample_triples(
    user_of: Ints, item_of: Ints, starts: Ints, n_items: int, draws: Floats
) -> Ints:
    """Uniform interactions, each with a uniform item that its user has not touched."""
    rows = (draws[:, 0] * len(user_of)).astype(np.int64)
    user = user_of[rows]
    first = starts[user]
    size = starts[user + 1] - first
    n = (draws[:, 1] * (n_items - size)).astype(np.int64)
    other = n + _touched_before(item_of, first, size, n)
    return np.stack([user, item_of[rows], other], axis=1).compress(size < n_items, axis=0)


class BPRFactorization(Estimator):
    """s(user, item) = the dot product of their factors, learnt from implicit feedback.

    Args:
        n_factors: the length of each vector.
        n_epochs: each epoch draws as many pairs as there are interactions.
        learning_rate: the size of a gradient step.
        l2: the strength of the Gaussian prior on the factors.
        random_state: seeds the first factors and the sampling.

    Example:
        >>> model = BPRFactorization().fit(["ann", "bob"], ["jaws", "up"])
        >>> seen, unseen = model.predict(["ann", "ann"], ["jaws", "up"])
        >>> bool(seen > unseen)
        True
    """

    def __init__(
        self,
        *,
        n_factors: int = 64,
        n_epochs: int = 100,
        learning_rate: float = 0.05,
        l2: float = 0.02,
        random_state: Seed = 0,
    ) -> None:
        self.n_factors = n_factors
        self.n_epochs = n_epochs
        self.learning_rate = learning_rate
        self.l2 = l2
        self.random_state = random_state

    def fit(self, users: Ids, items: Ids) -> Self:
        """Fit to interactions: `users[n]` chose `items[n]`. A repeated one counts once."""
        check_count("n_factors", self.n_factors)
        check_count("n_epochs", self.n_epochs)
        check_number("learning_rate", self.learning_rate)
        check_number("l2", self.l2, zero=True)
        user_ids, item_ids = _check_interactions(users, items)
        user_of, self.users_ = pd.factorize(user_ids, sort=True)
        item_of, self.items_ = pd.factorize(item_ids, sort=True)
        n_users, n_items = len(self.users_), len(self.items_)
        cells = np.sort(user_of * n_items + item_of)  # np.unique hashes, which is slower
        user_of, item_of = np.divmod(cells[np.diff(cells, prepend=-1) > 0], n_items)
        if len(user_of) == n_users * n_items:
            raise ValueError("there is nothing to learn: no user has an item that they left alone")
        starts = np.searchsorted(user_of, np.arange(n_users + 1))
        rng = np.random.default_rng(self.random_state)
        self.user_factors_, self.item_factors_ = (
            rng.uniform(-0.02, 0.02, (count, self.n_factors)).astype(np.float32)
            for count in (n_users, n_items)
        )
        settings = float(self.learning_rate), float(self.l2)
        for _ in progress(range(self.n_epochs), "epochs"):
            for done in range(0, len(user_of), DRAWS):
                draws = rng.random((min(DRAWS, len(user_of) - done), 2))
                triples = _sample_triples(user_of, item_of, starts, n_items, draws)
                bpr_steps(self.user_factors_, self.item_factors_, triples, *settings)
        if not np.isfinite(self.item_factors_).all():
            raise ValueError(f"the factors diverged; lower learning_rate={self.learning_rate}")
        return self

    def predict(self, users: Ids, items: Ids) -> Floats:
        """One score a (user, item) pair. One that `fit` never saw scores the prior's mean, 0."""
        check_is_fitted(self)
        user_ids, item_ids = _check_interactions(users, items)
        u = pd.Index(self.users_, tupleize_cols=False).get_indexer(user_ids)
        i = pd.Index(self.items_, tupleize_cols=False).get_indexer(item_ids)
        known = (u >= 0) & (i >= 0)
        if not known.any():
            raise ValueError("no pair has a user and an item that fit saw; are the ids alike?")
        return np.where(known, _pair_scores(self.user_factors_, self.item_factors_, u, i), 0)


@kernel
def _pair_scores(users: Factors, items: Factors, user_of: Ints, item_of: Ints) -> Floats:
    scores, nothing = np.empty(len(user_of)), np.zeros(users.shape[1], np.float32)
    for row in range(len(scores)):
        scores[row] = _margin(users[user_of[row]], items[item_of[row]], nothing)
    return scores


def _check_interactions(users: Any, items: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    check_same_order(users=users, items=items)
    return check_ids(users, len(users), "users"), check_ids(items, len(users), "items")
