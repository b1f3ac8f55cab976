"""A regression tree, and the boosting loop that makes LambdaMART of it."""

import numpy as np

from ltrlab.textbook.basics import Flags, Floats, Ints
from ltrlab.textbook.lambdarank import lambdarank_weights
from ltrlab.textbook.pairwise import pair_gradients, pair_hessians

Leaf = list[tuple[int, float, bool]]  # the way to it: is this feature at most this threshold?
Tree = list[tuple[Leaf, float]]  # each leaf with its value


def newton_step(lambdas: Floats, ws: Floats, l2: float = 0) -> float:
    """v = −Λ / W, the best value for a leaf with these rows. `l2` shrinks it."""
    W = ws.sum() + l2
    return -lambdas.sum() / W if W > 0 else 0.0


def best_split(X: Floats, lambdas: Floats, ws: Floats) -> tuple[float, int, float]:
    """The gain, the feature and the threshold of the best question to ask these rows."""
    best = (0.0, 0, 0.0)
    for feature, x in enumerate(X.T):
        thresholds, place = np.unique(x, return_inverse=True)
        Lambda, W = np.bincount(place, lambdas).cumsum(), np.bincount(place, ws).cumsum()
        for t in np.flatnonzero((W > 0) & (W[-1] > W)):  # both sides must hold something
            left, right = Lambda[t] ** 2 / W[t], (Lambda[-1] - Lambda[t]) ** 2 / (W[-1] - W[t])
            gain = left + right - Lambda[-1] ** 2 / W[-1]
            if gain > best[0]:
                best = (gain, feature, thresholds[t])
    return best


def rows_in(leaf: Leaf, X: Floats) -> Flags:
    """Which rows give the leaf's answer to every question on the way to it."""
    rows = np.ones(len(X), bool)
    for feature, threshold, answer in leaf:
        rows &= (X[:, feature] <= threshold) == answer
    return rows


def grow_tree(X: Floats, lambdas: Floats, ws: Floats, n_leaves: int) -> list[Leaf]:
    """Start from one leaf, and keep splitting the leaf that has most to gain."""
    leaves: list[Leaf] = [[]]
    while len(leaves) < n_leaves:
        members = [rows_in(leaf, X) for leaf in leaves]
        splits = [best_split(X[rows], lambdas[rows], ws[rows]) for rows in members]
        gain, feature, threshold = max(splits)
        if gain == 0:
            break
        parent = leaves.pop(splits.index(max(splits)))
        leaves += [[*parent, (feature, threshold, answer)] for answer in (True, False)]
    return leaves


def predict(trees: list[Tree], X: Floats) -> Floats:
    """The sum, over the trees, of the value of the leaf that each row falls in."""
    scores = np.zeros(len(X))
    for tree in trees:
        for leaf, value in tree:
            scores[rows_in(leaf, X)] += value
    return scores


def lambdamart(
    X: Floats, labels: Floats, qid: Ints, start: Floats, n_trees: int, n_leaves: int, eta: float
) -> list[Tree]:
    """The trees to add to the scores `start` (Burges, 2010)."""
    scores, trees = start, []  # step 1
    for _ in range(n_trees):
        lambdas, ws = np.zeros(len(X)), np.zeros(len(X))
        for slate in (qid == one for one in np.unique(qid)):
            weights = lambdarank_weights(labels[slate], scores[slate])
            lambdas[slate] = pair_gradients(weights, scores[slate])  # step 2
            ws[slate] = pair_hessians(weights, scores[slate])  # step 3
        tree = []
        for leaf in grow_tree(X, lambdas, np.ones(len(X)), n_leaves):  # step 4: least squares
            rows = rows_in(leaf, X)
            tree.append((leaf, eta * newton_step(lambdas[rows], ws[rows])))  # step 5
        trees.append(tree)
        scores = scores + predict([tree], X)  # step 6
    return trees


def joint_leaves(Lambda: Floats, h: Floats, ridge: float) -> Floats:
    """One Newton step for all leaves at once. h[m, n] is the curvature between two leaves."""
    hessian = np.diag(h.sum(axis=1)) - h
    return np.linalg.solve(hessian + ridge * np.eye(len(h)), -Lambda)
