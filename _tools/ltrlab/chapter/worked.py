"""The chapter's worked examples, each a small function of its inputs."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit as sigmoid
from scipy.special import logit

from ltrlab.core.arrays import Floats
from ltrlab.core.dataset import RankingData
from ltrlab.core.slates import group
from ltrlab.losses.base import Loss
from ltrlab.losses.confusion import confidence
from ltrlab.losses.lambdarank import LambdaRank
from ltrlab.losses.listwise import Softmax, softmax
from ltrlab.losses.pointwise import cross_entropy
from ltrlab.losses.ranknet import BPR, RankNet
from ltrlab.losses.yetirank import YetiRank
from ltrlab.metrics.calibration import log_loss
from ltrlab.metrics.gains import discount
from ltrlab.metrics.ranking import ndcg
from ltrlab.metrics.report import LIBRARIES, evaluate
from ltrlab.models.boosting import BoostedRanker
from ltrlab.models.linear import LinearRanker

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


def pushes(labels: ArrayLike, scores: ArrayLike, losses: Mapping[str, Loss]) -> pd.DataFrame:
    """−∂L/∂s: how hard each loss pushes each item up."""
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
    costs = {f"loss if y = {y}": cross_entropy(np.full(len(s), y, float), s) for y in (1, 0)}
    return pd.DataFrame({"σ": sigmoid(s), **costs}, pd.Index(np.asarray(logits), name="logit"))


def stretched(true_p: ArrayLike, prices: ArrayLike, scale: float) -> pd.DataFrame:
    """True probabilities beside a model that multiplies their logits by `scale`."""
    p, price = np.asarray(true_p, dtype=float), np.asarray(prices)
    model = sigmoid(scale * logit(p))
    columns = {"true p": p, "model p": model, "price": price}
    worth = {"true p × price": p * price, "model p × price": model * price}
    return pd.DataFrame(columns | worth, item_names(len(p)))


def cost_of_stretching(items: pd.DataFrame) -> pd.DataFrame:
    """What each column of `stretched` puts in the top slot, earns there, and loses in log loss."""
    rows = {}
    for name in ("true p", "model p"):
        top = items[f"{name} × price"].idxmax()
        rows[name] = {
            "top slot": top,
            "it earns": items.loc[top, "true p × price"],
            "NDCG": ndcg(items["true p"], items[name], gain="linear"),
            "expected log loss": log_loss(items["true p"], items[name]),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def bpr_weights(margins: Sequence[float]) -> pd.Series:
    """The size of BPR's gradient on a pair at each margin."""
    weights = [-BPR().gradients([1, 0], [margin, 0])[0][0] for margin in margins]
    return pd.Series(weights, pd.Index(margins, name="Δ"), name="weight")


def relevant_at(ranks: Sequence[int], size: int) -> Floats:
    """The labels of a ranked slate whose relevant items stand at `ranks`."""
    return np.isin(np.arange(1, size + 1), ranks).astype(float)


def wrong_pairs_and_ndcg(orders: Sequence[Sequence[int]], size: int) -> pd.DataFrame:
    """Two verdicts on each placing of the relevant items."""
    rows = {}
    for ranks in orders:
        labels, scores = relevant_at(ranks, size), -np.arange(size)
        better, worse, _ = RankNet().pairs(labels, scores)
        verdicts = {"wrong pairs": int((better > worse).sum()), "NDCG": ndcg(labels, scores)}
        rows[" and ".join(map(str, ranks))] = verdicts
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("relevant at ranks")


def arrows(ranks: Sequence[int], size: int, top_score: float) -> pd.DataFrame:
    """RankNet's and LambdaRank's push at each rank, with scores evenly spaced down to 0."""
    losses = {"RankNet": RankNet(), "LambdaRank": LambdaRank()}
    table = pushes(relevant_at(ranks, size), np.linspace(top_score, 0, size), losses)
    return table.set_axis(pd.RangeIndex(1, size + 1, name="rank"))


def swaps(upper_ranks: Sequence[int], size: int) -> pd.DataFrame:
    """What NDCG loses when a slate's one relevant item drops a rank."""
    rows = {}
    for rank in upper_ranks:
        before, after = (ndcg(relevant_at([r], size), -np.arange(size)) for r in (rank, rank + 1))
        rows[f"{rank}↔{rank + 1}"] = before, after, before - after
    table = pd.DataFrame(rows, ["NDCG before", "NDCG after", "change"])
    return table.rename_axis(columns="swap")


def textbook_lambdamart(n_trees: int, n_leaves: int, learning_rate: float) -> BoostedRanker:
    """LambdaMART as Burges (2010) states it, with none of our safeguards."""
    return BoostedRanker(
        LambdaRank(), n_trees=n_trees, n_leaves=n_leaves, learning_rate=learning_rate,
        split_gain="least_squares", l2=0, min_leaf_size=0, max_depth=None, n_thresholds=None,
    )  # fmt: skip


def follow_slate(
    feature: ArrayLike, labels: ArrayLike, scores: ArrayLike, n_trees: int, learning_rate: float
) -> list[pd.DataFrame]:
    """One table a tree, as two-leaf trees on one feature carry a slate on from `scores`."""
    x, current = np.asarray(feature, dtype=float)[:, None], np.asarray(scores, dtype=float)
    ranker = textbook_lambdamart(n_trees, 2, learning_rate)
    ranker.fit(x, labels, qid=None, base_model=FixedScores(current))
    tables = []
    for tree, after in zip(ranker.trees_, ranker.staged_predict(x)):
        gradient, hessian = LambdaRank().gradients(labels, current)
        side = np.where(x[:, 0] > tree.threshold[0], ">", "≤")
        columns = {"x": feature, "label": labels, "score": current, "λ": gradient, "w": hessian}
        step = {
            "leaf": [f"x {sign} {tree.threshold[0]:g}" for sign in side],
            "leaf value": (after - current) / learning_rate,
            "new score": after,
        }
        tables.append(pd.DataFrame(columns | step, item_names(len(x))))
        current = after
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
    scores = np.linspace(width, 0, size)
    better, worse, weight = YetiRank(permutations=permutations).pairs(scores, scores, rng=seed)
    weights = np.zeros((size, size))
    weights[better, worse] = weight
    return weights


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
    columns = {name: [confidence(m)[pair] for pair in grades] for name, m in matrices.items()}
    return pd.DataFrame(columns, [f"c{pair}" for pair in grades])


def shares(scores: Sequence[float], newcomer: float) -> pd.DataFrame:
    """A slate's softmax, before and after one more item joins it."""
    names = item_names(len(scores) + 1)
    before, after = softmax(np.array(scores, float)), softmax(np.array([*scores, newcomer], float))
    rows = {f"{len(scores)} items": [*before, np.nan], f"with {names[-1]} at {newcomer:g}": after}
    return pd.DataFrame.from_dict(rows, orient="index", columns=names)


def choice_errors(choices: RankingData, fit: pd.Series) -> pd.Series:
    """The standard errors of `conditional_logit`, from the log-likelihood's curvature."""
    names = list(choices.feature_names)
    slates = group(choices.qid, len(choices.labels))
    x = slates.gather(choices.features)
    scores = x @ fit[names].to_numpy()
    share = np.concatenate([softmax(scores[at]) for at in slates])[:, None]
    centred = x - np.repeat(slates.sum(share * x), slates.sizes, axis=0)
    return pd.Series(np.sqrt(np.diag(np.linalg.inv(centred.T @ (share * centred)))), names)


def conditional_logit(choices: RankingData) -> pd.Series:
    """The coefficients and log-likelihood of an unpenalised linear scorer under softmax."""
    model = LinearRanker(Softmax(), l2=0).fit(choices.features, choices.labels, choices.qid)
    loss = Softmax().value(choices.labels, model.predict(choices.features), choices.qid)
    return pd.Series([*model.coef_, -loss], [*choices.feature_names, "log-likelihood"], name="fit")
