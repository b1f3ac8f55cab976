"""The chapter's worked examples, each a small function of its inputs."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ltrlab import textbook
from ltrlab.core.arrays import Floats
from ltrlab.core.dataset import RankingData
from ltrlab.core.slates import group
from ltrlab.losses.base import Loss
from ltrlab.textbook import discount, ndcg, sigmoid, softmax
from ltrlab.verdict.evaluation import evaluate

LIBRARIES = ("lightgbm", "xgboost", "catboost", "sklearn", "trec_eval")

# Tables 2 and 1 of Gulin, Kuralenok and Pavlov (2011): p(true grade | recorded grade).
YAHOO_CONFUSION = (
    (0.869, 0.103, 0.020, 0.001, 0.007),
    (0.016, 0.878, 0.100, 0.005, 0.002),
    (0.003, 0.098, 0.850, 0.046, 0.004),
    (0.000, 0.010, 0.094, 0.896, 0.000),
    (0.000, 0.000, 0.019, 0.016, 0.965),
)
EDITORS_CONFUSION = (
    (0.75, 0.22, 0.02, 0.00, 0.00),
    (0.34, 0.54, 0.11, 0.01, 0.00),
    (0.07, 0.13, 0.73, 0.06, 0.01),
    (0.04, 0.04, 0.52, 0.32, 0.08),
    (0.03, 0.02, 0.05, 0.08, 0.83),
)


def item_names(count: int) -> pd.Index:
    """A, B, C, …, or numbers from 1 once the alphabet runs out."""
    names = ascii_uppercase[:count] if count <= 26 else range(1, count + 1)
    return pd.Index(list(names), name="item")


def negative_gradients(
    labels: ArrayLike, scores: ArrayLike, losses: Mapping[str, Loss]
) -> pd.DataFrame:
    """−∂L/∂s for each item under each loss."""
    columns = {name: -loss.gradients(labels, scores, rng=0)[0] for name, loss in losses.items()}
    return pd.DataFrame(columns, item_names(np.size(labels)))


def discounts(ranks: ArrayLike, decay: float) -> pd.DataFrame:
    """NDCG's and pFound's worth of each rank."""
    at = np.asarray(ranks)
    columns = {"D(r)": discount(at), "decay^(r−1)": decay ** (at - 1.0)}
    return pd.DataFrame(columns, pd.Index(at, name="rank"))


def top_share(top: int, length: int, decay: float) -> pd.Series:
    """The share of each discount's total that the top ranks hold."""
    worth = discounts(np.arange(1, length + 1), decay)
    return (worth.head(top).sum() / worth.sum()).rename(f"share of the top {top} of {length}")


def ndcg_by_library(labels: ArrayLike, scores: ArrayLike, qid: ArrayLike, k: int) -> pd.Series:
    """One input's NDCG under our conventions and each library's."""
    reports = {
        like or "ours": evaluate(labels, scores, qid, k=k, like=like) for like in [None, *LIBRARIES]
    }
    return pd.Series({name: r.values[f"NDCG@{k}"] for name, r in reports.items()}, name=f"NDCG@{k}")


def bce_costs(logits: ArrayLike) -> pd.DataFrame:
    """What each logit costs if the label turns out 1, and if 0."""
    s = np.asarray(logits, dtype=float)
    costs = {f"loss if y = {y}": -textbook.log_sigmoid(sign * s) for y, sign in [(1, 1), (0, -1)]}
    return pd.DataFrame({"σ": sigmoid(s), **costs}, pd.Index(np.asarray(logits), name="logit"))


def stretched(true_p: ArrayLike, prices: ArrayLike, scale: float) -> pd.DataFrame:
    """True probabilities beside a model that multiplies their logits by `scale`."""
    p, price = np.asarray(true_p, dtype=float), np.asarray(prices)
    model = sigmoid(scale * np.log(p / (1 - p)))
    columns = {"true p": p, "model p": model, "price": price}
    worth = {"true p × price": p * price, "model p × price": model * price}
    return pd.DataFrame(columns | worth, item_names(len(p)))


def cost_of_stretching(items: pd.DataFrame) -> pd.DataFrame:
    """What each column of `stretched` puts in the top slot, earns there, and loses in log loss."""
    rows = {}
    for name in ("true p", "model p"):
        top = items[f"{name} × price"].idxmax()
        truth, said = items["true p"].to_numpy(), items[name].to_numpy()
        rows[name] = {
            "top slot": top,
            "it earns": items.loc[top, "true p × price"],
            "NDCG": ndcg(truth, said),
            "expected log loss": textbook.log_loss(truth, said),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def bpr_weights(margins: Sequence[float]) -> pd.Series:
    """The size of BPR's gradient on a pair at each margin."""
    weights = sigmoid(-np.array(margins, float))
    return pd.Series(weights, pd.Index(margins, name="Δ"), name="weight")


def relevant_at(ranks: Sequence[int], size: int) -> Floats:
    """The labels of a ranked slate whose relevant items stand at `ranks`."""
    return np.isin(np.arange(1, size + 1), ranks).astype(float)


def wrong_pairs_and_ndcg(orders: Sequence[Sequence[int]], size: int) -> pd.DataFrame:
    """Two verdicts on each placing of the relevant items."""
    rows = {}
    for ranks in orders:
        labels, scores = relevant_at(ranks, size), -np.arange(float(size))
        wrong = np.tril(textbook.preferences(labels))  # the better item stands lower
        verdicts = {"wrong pairs": int(wrong.sum()), "NDCG": ndcg(labels, scores)}
        rows[" and ".join(map(str, ranks))] = verdicts
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("relevant at ranks")


def arrows(ranks: Sequence[int], size: int, top_score: float) -> pd.DataFrame:
    """RankNet's and LambdaRank's −λ at each rank, with scores evenly spaced down to 0."""
    labels, scores = relevant_at(ranks, size), np.linspace(top_score, 0, size)
    lambdas = {
        "RankNet": textbook.pair_gradients(textbook.preferences(labels), scores),
        "LambdaRank": textbook.lambdarank_gradients(labels, scores),
    }
    return -pd.DataFrame(lambdas, pd.RangeIndex(1, size + 1, name="rank"))


def swaps(upper_ranks: Sequence[int], size: int) -> pd.DataFrame:
    """What NDCG loses when a slate's one relevant item drops a rank."""
    rows = {}
    for rank in upper_ranks:
        before, after = (
            ndcg(relevant_at([r], size), -np.arange(float(size))) for r in (rank, rank + 1)
        )
        rows[f"{rank}↔{rank + 1}"] = before, after, before - after
    table = pd.DataFrame(rows, ["NDCG before", "NDCG after", "change"])
    return table.rename_axis(columns="swap")


def follow_slate(
    feature: ArrayLike, labels: ArrayLike, scores: ArrayLike, n_trees: int, learning_rate: float
) -> list[pd.DataFrame]:
    """One table a tree, as two-leaf trees on one feature carry a slate on from `scores`."""
    x, y, current = (np.asarray(column, dtype=float) for column in (feature, labels, scores))
    X, tables = x[:, None], []
    for tree in textbook.lambdamart(
        X, y, np.zeros(len(x), int), current, n_trees, 2, learning_rate
    ):
        names = np.empty(len(x), object)
        for leaf, _ in tree:
            asked = "".join(f"x {'≤' if yes else '>'} {threshold:g}" for _, threshold, yes in leaf)
            names[textbook.rows_in(leaf, X)] = asked or "any x"
        step = textbook.predict([tree], X)
        columns = {
            "x": feature,
            "label": labels,
            "score": current,
            "λ": textbook.lambdarank_gradients(y, current),
            "w": textbook.lambdarank_hessians(y, current),
            "leaf": names,
            "leaf value": step / learning_rate,
            "new score": current + step,
        }
        tables.append(pd.DataFrame(columns, item_names(len(x))))
        current = current + step
    return tables


class FixedScores:
    """A base model for one set of rows, whose scores are simply given."""

    def __init__(self, scores: ArrayLike) -> None:
        self.scores = np.asarray(scores, dtype=float)

    def predict(self, features: ArrayLike) -> Floats:
        return self.scores


def pair_counts(sizes: Sequence[int], permutations: int) -> pd.DataFrame:
    """All pairs, against the most that YetiRank's re-sorts can touch."""
    n = np.array(sizes)
    every = n * (n - 1) // 2
    touched = np.minimum(permutations * (n - 1), every)
    columns = {"all pairs": every, "touched, at most": touched, "share": touched / every}
    return pd.DataFrame(columns, pd.Index(n, name="items"))


def meeting_weights(width: float, size: int, permutations: int, seed: int) -> Floats:
    """YetiRank's N for evenly spaced scores: entry [i, j] is for the items ranked i above j."""
    noise = textbook.logistic_noise(np.random.default_rng(seed).random((permutations, size)))
    return np.triu(textbook.neighbour_weights(np.linspace(width, 0, size), noise))


def pair_spread(widths: Sequence[float], size: int, permutations: int, draws: int) -> pd.DataFrame:
    """How many pairs get weight and how far apart they rank: mean and SD over draws."""
    rows = []
    for width in widths:
        for seed in range(draws):
            upper, lower = meeting_weights(width, size, permutations, seed).nonzero()
            rows.append((width, len(upper), np.mean(lower - upper)))
    table = pd.DataFrame(rows, columns=["width", "pairs with weight", "rank distance"])
    return table.groupby("width").agg(["mean", "std"]).rename(columns={"std": "SD"})


def confidences(
    matrices: Mapping[str, ArrayLike], grades: Sequence[tuple[int, int]]
) -> pd.DataFrame:
    """c for some pairs of recorded grades, under each confusion matrix."""
    c = {name: textbook.confidence(np.array(matrix)) for name, matrix in matrices.items()}
    columns = {name: [c[name][pair] for pair in grades] for name in c}
    return pd.DataFrame(columns, [f"c{pair}" for pair in grades])


def shares(scores: Sequence[float], newcomer: float) -> pd.DataFrame:
    """A slate's softmax, before and after one more item joins it."""
    names = item_names(len(scores) + 1)
    before, after = softmax(np.array(scores, float)), softmax(np.array([*scores, newcomer], float))
    rows = {f"{len(scores)} items": [*before, np.nan], f"with {names[-1]} at {newcomer:g}": after}
    return pd.DataFrame.from_dict(rows, orient="index", columns=names)


def conditional_logit(choices: RankingData) -> pd.DataFrame:
    """The linear scorer with the least softmax loss, by Newton's method, with standard errors."""
    slates = group(choices.qid, len(choices.labels))
    X, y = slates.gather(choices.features), slates.gather(choices.labels)
    theta, step = np.zeros(X.shape[1]), np.ones(1)
    while np.abs(step).max() > 1e-6:
        log_share = np.concatenate([textbook.log_softmax(X[at] @ theta) for at in slates])
        share = np.exp(log_share)
        centred = X - np.repeat(slates.sum(share[:, None] * X), slates.sizes, axis=0)
        covariance = np.linalg.inv(centred.T * share @ centred)  # the inverse of the Hessian
        step = covariance @ (X.T @ (y - share))
        theta = theta + step
    columns = {
        "fit": [*theta, y @ log_share],
        "standard error": [*np.diag(covariance) ** 0.5, np.nan],
    }
    return pd.DataFrame(columns, [*choices.feature_names, "log-likelihood"])
