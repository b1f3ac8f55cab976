"""Assignment 2: LambdaMART. A tree is a leaf's value, or (feature, bin, left tree, right tree)."""

from functools import partial
from typing import Any

import numpy as np

from ltrlab import textbook
from ltrlab.chapter.assignments.results import ByResult, NotYet, held_out_ndcg, refuse_one_feature
from ltrlab.chapter.exercises.checker import CORRECT, Answer, Exercise
from ltrlab.chapter.exercises.inputs import each, grades, number, one_of, place, score
from ltrlab.chapter.exercises.inputs import untied_scores as untied
from ltrlab.chapter.films import SLATE_SIZE, load_films, prepared
from ltrlab.textbook import lambdarank_gradients, lambdarank_hessians, newton_step
from ltrlab.textbook.basics import Floats, Ints

MARGIN = 0.01
# In these rows no two different splits tie for the best gain.
BINS = [[0, 2], [1, 0], [2, 3], [3, 1], [1, 3], [2, 0], [0, 1], [3, 2]]
LAMBDAS, WS = [0.5, -0.3, 0.9, -0.8, -0.2, 0.4, 0.1, -0.6], [0.2, 0.1, 0.4, 0.3, 0.5, 0.1, 0.6, 0.2]
ROWS = [(BINS[a:b], LAMBDAS[a:b], WS[a:b]) for a, b in [(0, 4), (2, 7), (1, 7), (0, 8)]]
LABELS = [[0, 2, 1, 0], [3, 0, 0, 1]]


def _bins(X: Floats, edges: Floats) -> Ints:
    return (X[:, None] > edges).sum(axis=1)


def _derivatives(y: Floats, s: Floats) -> Floats:
    return np.array([lambdarank_gradients(y, s), lambdarank_hessians(y, s)])


def _signed_ws(y: Floats, s: Floats) -> tuple[Floats, Floats]:
    weights = textbook.lambdarank_weights(y, s) * textbook.sigmoid(textbook.differences(s))
    return lambdarank_gradients(y, s), -textbook.pair_gradients(weights, s)


def _gains(column: Ints, lambdas: Floats, ws: Floats, l2: float, parent: int = 1) -> Floats:
    def leaf_score(rows: Any) -> float:
        return -lambdas[rows].sum() * newton_step(lambdas[rows], ws[rows], l2)

    sides = [leaf_score(column <= b) + leaf_score(column > b) for b in range(column.max() + 1)]
    return np.array(sides) - parent * leaf_score(column >= 0)


def _split(bins: Ints, *rest: Any) -> tuple[float, int, int]:
    gains = [_gains(column, *rest) for column in bins.T]
    feature = int(np.argmax([each.max() for each in gains]))
    return gains[feature].max(), feature, int(gains[feature].argmax())


def _predict(tree: Any, bins: Ints) -> Floats:
    if not isinstance(tree, tuple):
        return np.full(len(bins), float(tree))
    feature, b, left, right = tree
    return np.where(bins[:, feature] <= b, _predict(left, bins), _predict(right, bins))


def _grow(bins: Ints, lambdas: Floats, ws: Floats, depth: int, l2: float) -> Any:
    gain, feature, b = _split(bins, lambdas, ws, l2)
    if depth <= 0 or gain < 1e-9:
        return newton_step(lambdas, ws, l2)
    sides = bins[:, feature] <= b, bins[:, feature] > b
    return (
        feature,
        b,
        *(_grow(bins[rows], lambdas[rows], ws[rows], depth - 1, l2) for rows in sides),
    )


def _boost(bins: Ints, y: Floats, n_trees: int, depth: int, rate: float, l2: float) -> list[Any]:
    trees: list[Any] = []
    for _ in range(n_trees):
        scores = rate * _total(trees, bins).reshape(y.shape)
        lambdas, ws = np.hstack([_derivatives(*slate) for slate in zip(y, scores)])
        trees.append(_grow(bins, lambdas, ws, depth, l2))
    return trees


def _at_rate(rate: float, *inputs: Any) -> list[Any]:
    bins, y, n_trees, depth, _, l2 = inputs
    return _boost(bins, y, n_trees, depth, rate, l2)


def _total(trees: Any, bins: Ints) -> Floats:
    each = trees if isinstance(trees, list) else [trees]
    return sum((_predict(tree, bins) for tree in each), np.zeros(len(bins)))


class OfIndices(Exercise):
    """Later steps count with the result, which fails if it holds floats."""

    def mark(self, answer: Answer) -> str:
        message = super().mark(answer)
        if message == CORRECT and np.asarray(self.results(answer)[0]).dtype.kind not in "iu":
            return "Not yet. The values are right, but they must be integers: use .astype(int)."
        return message


class OfTrees(Exercise):
    """Trees are compared by their predictions, since one tree can be written in several ways."""

    def results(self, answer: Answer) -> list[Any]:
        return super().results(partial(_predictions, answer))

    def mark(self, answer: Answer) -> str:
        predicting = partial(_predictions, answer)
        vars(predicting)["__code__"] = getattr(answer, "__code__", None)  # to name its lines
        return super().mark(predicting).replace("it returns", "your trees, with no rate, predict")


def _predictions(grow: Answer, bins: Ints, *rest: Any) -> Floats | None:
    trees = grow(bins, *rest)
    return None if trees is None else _total(trees, bins)


def _stops(curve: Floats, patience: int) -> bool:
    return len(curve) - 1 - int(np.argmax(curve)) >= patience


def library_lambdamart() -> dict[str, Floats]:
    """The library's NDCG@10 with the assignment's settings. The seeds only break ties."""
    from ltrlab.losses.lambdarank import LambdaRank
    from ltrlab.models.boosting import BoostedRanker

    train, valid = load_films("train"), load_films("valid")
    edges = np.quantile(np.concatenate(train.X), np.arange(1, 16) / 16, axis=0)
    rows, validation = (
        (_bins(np.concatenate(part.X), edges), part.y.ravel(), part.users.repeat(SLATE_SIZE))
        for part in (train, valid)
    )
    mean_w = np.mean([lambdarank_hessians(y, 0 * y) for y in train.y])  # the library's unit of l2
    ranker = BoostedRanker(LambdaRank(), n_leaves=8, max_depth=3, learning_rate=0.3)
    ranker.set_params(l2=1 / mean_w, n_thresholds=None, patience=15)
    ndcgs = []
    for seed in range(5):
        ranker.set_params(random_state=seed).fit(*rows, validation=validation)
        ndcgs.append(held_out_ndcg(lambda X: ranker.predict(_bins(X, edges))))
    return {"ndcg": np.array(ndcgs)}


def _matches_library(score: Answer) -> str:
    yours, theirs = held_out_ndcg(score), prepared(library_lambdamart)["ndcg"]
    found = f"On the test users your NDCG@10 is {yours:.3f}."
    found += f" The library's five runs give {theirs.min():.3f} to {theirs.max():.3f}."
    if yours < theirs.min() - MARGIN:
        raise NotYet(f"{found}\nDoes `score` bin with `edges`, and add up all the kept trees?")
    refuse_one_feature(score)
    return found


STEPS: dict[str, Exercise | ByResult] = {
    "to_bins": OfIndices(
        [([[0.5], [1.0], [7.0]], [[1.0], [2.0]]), ([[0, 9], [3, 5]], [[1, 4], [2, 5], [2, 8]])],
        _bins,
        {
            "A value that equals an edge goes in the lower bin.": lambda X, e: _bins(X + 1e-9, e),
            "The lowest bin is 0.": lambda X, edges: _bins(X, edges) + 1,
            "Keep a row for each film and a column for each feature.": lambda X, e: _bins(X, e).T,
            "Count the edges below the value, not above it.": lambda X, e: _bins(-X, -e),
        },
    ),
    "lambdas_and_ws": Exercise(
        [],
        _derivatives,
        {
            "λ is the gradient, so a film that should rise has a negative one.": lambda y, s: (
                _derivatives(y, s) * [[-1], [1]]
            ),
            "Your λ is right. A pair adds the same w to both of its films.": _signed_ws,
            "Return λ first, and then w.": lambda y, s: _derivatives(y, s)[::-1],
            "ρ is σ(sⱼ − sᵢ), not σ(sᵢ − sⱼ).": lambda y, s: (
                textbook.pair_gradients(textbook.lambdarank_weights(y, s), -s),
                lambdarank_hessians(y, s),
            ),
        },
        inputs=[grades, untied],
    ),
    "split_gains": Exercise(
        [],
        _gains,
        {
            "Subtract the leaf score of the whole node.": partial(_gains, parent=0),
            "Add l2 to every W.": lambda column, g, w, l2: _gains(column, g, w, 0),
            "Include the last bin, whose gain is 0.": lambda *inputs: _gains(*inputs)[:-1],
            "Leave out the factor ½.": lambda *inputs: _gains(*inputs) / 2,
        },
        inputs=[each(one_of(0, 1, 2, 3)), each(score), each(number(0.1, 1)), one_of(0.5, 1.0)],
    ),
    "best_split": Exercise(
        [(*rows, l2) for rows in ROWS for l2 in (1.0, 0.1)],
        _split,
        {
            "Return the gain, the feature and the bin, in that order.": lambda *inputs: np.roll(
                _split(*inputs), -1
            ),
            "Pass on the l2 that you were given.": lambda *inputs: _split(*inputs[:3], 1.0),
            "Try every feature.": lambda bins, *rest: _split(bins[:, :1], *rest),
        },
    ),
    "predict_tree": Exercise(
        [(tree, BINS[:4]) for tree in [0.5, (1, 1, -1.0, 2.0), (0, 1, (1, 0, 1.0, 2.0), 3.0)]]
        + [((1, 0, 4.0, (0, 2, (1, 1, 1.0, 2.0), 3.0)), BINS)],
        _predict,
        {"A row in the split's own bin goes left.": lambda tree, bins: _predict(tree, bins + 1)},
    ),
    "grow_tree": OfTrees(
        [(*rows, depth, l2) for rows in ROWS for depth, l2 in [(0, 1.0), (1, 1.0), (2, 0.1)]]
        + [([[1, 1], [1, 1]], [0.5, -0.3], [0.2, 0.1], 2, 1.0)],  # no split helps
        _grow,
        {
            "A leaf steps against the gradient.": lambda bins, g, *rest: _grow(bins, -g, *rest),
            "A depth of 0 is a single leaf.": lambda b, g, w, d, l2: _grow(b, g, w, d + 1, l2),
            "A depth of 1 has one split.": lambda b, g, w, d, l2: _grow(b, g, w, d - 1, l2),
            "Subtract 1 from the depth of each subtree.": lambda b, g, w, d, l2: _grow(
                b, g, w, 9 * d, l2
            ),
        },
    ),
    "boost": OfTrees(
        [(BINS, LABELS, *rest) for rest in [(1, 1, 0.5, 1), (2, 1, 0.5, 1), (3, 2, 0.3, 0.1)]],
        _boost,
        {
            "Add each tree to the scores, and work out λ and w again.": partial(_at_rate, 0),
            "Multiply each tree's predictions by the rate.": partial(_at_rate, 1),
            "Work out λ and w for each user's slate alone.": lambda b, y, *rest: _boost(
                b, y.reshape(1, -1), *rest
            ),
        },
    ),
    "should_stop": Exercise(
        [([0.3], 1), ([0.3, 0.3], 1)],
        _stops,
        {
            "That stops one tree too early.": lambda curve, patience: _stops(curve, patience - 1),
            "That stops one tree too late.": lambda curve, patience: _stops(curve, patience + 1),
            "A higher NDCG is better.": lambda curve, patience: _stops(-curve, patience),
            "Equalling the best is no improvement.": lambda curve, patience: _stops(
                curve + 1e-9 * np.arange(len(curve)), patience
            ),
        },
        inputs=[each(number(0.1, 0.5)), place(1)],
    ),
    "match_library": ByResult(_matches_library),
}
