"""The numbers behind the front page's figure: a linear ranker trained with each of four losses."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

import ltr_demo as ltr
from ltrlab import textbook
from ltrlab.models.optimisers import adam
from ltrlab.textbook.basics import Floats

Gradients = Callable[[Floats, Floats], Floats]

LOSSES: dict[str, Gradients] = {
    "BCE": textbook.bce_gradients,
    "BPR": lambda labels, scores: textbook.pair_gradients(textbook.preferences(labels), scores),
    "LambdaRank": textbook.lambdarank_gradients,
    "Softmax": textbook.softmax_gradients,
}
STEPS, BATCH, RATE = 200, 32, 0.07
# Most of the reordering comes early, so later steps are shown more sparsely.
SHOWN_STEPS = [*range(20), *range(20, 50, 3), *range(50, STEPS + 1, 10)]
TOP = 10


def record(seed: int = 0) -> dict[str, Any]:
    """One held-out user's films, and for each loss what the figure shows at each step."""
    data = ltr.load_movielens()
    users = np.unique(data.qid)
    standard = (data.features - data.features.mean(axis=0)) / data.features.std(axis=0)
    with_intercept = np.column_stack([standard, np.ones(len(standard))])
    # Every slate has the same length, so the arrays can have one row a user.
    X, liked, films = (
        rows.reshape(len(users), -1, *rows.shape[1:])
        for rows in (with_intercept, data.liked, data.film)
    )
    held_out = users % 5 == 0
    shown = np.argmax(liked[held_out].sum(axis=1) >= TOP)  # chosen before any training
    titles = ltr.movielens_ratings().groupby("film")["title"].first()
    paths = {
        name: train(each, X[~held_out], liked[~held_out], seed) for name, each in LOSSES.items()
    }
    return {
        "steps": SHOWN_STEPS,
        "user": int(users[held_out][shown]),
        "n_training": int(np.sum(~held_out)),
        "n_held_out": int(np.sum(held_out)),
        "titles": [_article_first(title) for title in titles[films[held_out][shown]]],
        "liked": liked[held_out][shown].astype(int).tolist(),
        "frames": {
            name: [
                frame(liked[held_out], X[held_out] @ path[step], int(shown)) for step in SHOWN_STEPS
            ]
            for name, path in paths.items()
        },
    }


def train(gradients: Gradients, X: Floats, labels: Floats, seed: int) -> list[Floats]:
    """The weights before each step, and after the last. Adam's steps ignore a loss's scale."""
    rng, path = np.random.default_rng(seed), []

    def batch_gradient(weights: Floats) -> Floats:
        path.append(weights.copy())
        batch = rng.choice(len(X), BATCH, replace=False)
        return np.mean([gradients(labels[i], X[i] @ weights) @ X[i] for i in batch], axis=0)

    last = adam(batch_gradient, 0.5 * rng.standard_normal((X.shape[-1],)), STEPS, RATE)
    return [*path, last]


def frame(labels: Floats, scores: Floats, shown: int) -> dict[str, Any]:
    """The shown user's order, and the measures over all these users."""
    chances, order = textbook.sigmoid(scores), textbook.best_first(scores[shown])
    predicted, observed, _ = textbook.reliability(labels.ravel(), chances.ravel())
    numbers = {
        "order": order,
        "chances": chances[shown][order[:TOP]],
        "user_ndcg": textbook.ndcg(labels[shown], scores[shown], TOP),
        "ndcg": np.mean([textbook.ndcg(y, s, TOP) for y, s in zip(labels, scores) if y.any()]),
        "error": textbook.calibration_error(labels.ravel(), chances.ravel()),
        "predicted": predicted,
        "observed": observed,
    }
    return {name: np.round(values, 3).tolist() for name, values in numbers.items()}


def _article_first(title: str) -> str:
    """MovieLens writes "Matrix, The", and puts other names in brackets."""
    return re.sub(r"^(.+), (The|An?)$", r"\2 \1", title.split(" (")[0])
