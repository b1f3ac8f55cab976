"""The slates, metrics, losses and rankers that several test files share."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest
from hypothesis import strategies as st

import ltr_demo as ltr

CONFUSION = [
    [0.75, 0.22, 0.03, 0.0, 0.0],
    [0.3, 0.5, 0.15, 0.05, 0.0],
    [0.1, 0.1, 0.7, 0.1, 0.0],
    [0.0, 0.1, 0.4, 0.4, 0.1],
    [0.0, 0.0, 0.1, 0.1, 0.8],
]


# These two follow CONTRIBUTING's recipe to the letter, so the shared tests check the recipe.
@dataclass(frozen=True)
class PseudoHuber(ltr.Loss):
    def slate_value(self, labels, scores, *, weights=1):
        return np.sum(weights * (np.hypot(1, scores - labels) - 1))

    def slate_gradients(self, labels, scores, *, weights=1):
        root = np.hypot(1, scores - labels)
        return weights * (scores - labels) / root, weights / root**3


@dataclass(frozen=True)
class ByGradeGap(ltr.PairLoss):
    def pair_weights(self, labels, scores):
        return np.maximum(ltr.textbook.differences(labels), 0)


# Everything in these tables takes the grades 0 to 4.
METRICS = {
    "dcg": ltr.dcg,
    "ndcg": ltr.ndcg,
    "auc": ltr.auc,
    "ap": ltr.average_precision,
    "mrr": ltr.mrr,
    "err": ltr.err,
    "pfound": partial(ltr.pfound, max_grade=4),
}
PAIR_LOSSES = {
    "BPR": ltr.BPR(),
    "RankNet": ltr.RankNet(),
    "RankNet steep": ltr.RankNet(shape=2.5),
    "RankNet truncated": ltr.RankNet(truncation=2),
    "RankNet by gap": ltr.RankNet(normalize="gap"),
    "RankNet by slate": ltr.RankNet(normalize="slate"),
    "LambdaRank": ltr.LambdaRank(),
    "LambdaRank linear": ltr.LambdaRank(gain="linear", shape=0.5),
    "LambdaRank AP": ltr.LambdaRank(metric="ap"),
    "LambdaRank ERR": ltr.LambdaRank(metric="err"),
    "LambdaRank normalised": ltr.LambdaRank(truncation=3, normalize=True),
    "YetiRank": ltr.YetiRank(),
    "YetiRank decay": ltr.YetiRank(decay=0.85, permutations=3),
    "YetiRank noiseless": ltr.YetiRank(noise=0),
    "YetiRank confusion": ltr.YetiRank(confusion=CONFUSION),
    "YetiRank loud and long": ltr.YetiRank(noise=2.5, permutations=13),
    "LambdaLoss": ltr.LambdaLoss(),
    "LambdaLoss++": ltr.LambdaLoss(mu=10),
    "by the recipe, on pairs": ByGradeGap(),
}
LOSSES = {
    "SquaredError": ltr.SquaredError(),
    "BCE": ltr.BCE(max_grade=4),
    "Softmax": ltr.Softmax(),
    "ListCE": ltr.ListCE(),
    "Hinge": ltr.Hinge(),
    "ListMLE": ltr.ListMLE(),
    "ApproxNDCG": ltr.ApproxNDCG(),
    "ApproxNDCG cold": ltr.ApproxNDCG(temperature=0.3),
    "BCE + ListCE": ltr.BCE(max_grade=4) + ltr.ListCE(),
    "scaled sum": 2 * (ltr.BCE(max_grade=4) + ltr.RankNet() * 0.25),
    "by the recipe": PseudoHuber(),
    **PAIR_LOSSES,
}
STAND_IN_HESSIANS = (ltr.Hinge, ltr.ApproxNDCG)
LEARNERS = {
    "linear": ltr.LinearRanker,
    "network": partial(ltr.NetworkRanker, n_steps=30, l2=1),
    "trees": partial(ltr.BoostedRanker, n_trees=15, learning_rate=0.2, l2=1),
}
RANKERS = {**LEARNERS, "feature": ltr.FeatureRanker, "random": ltr.RandomRanker}

# One tree with no penalty, randomness or depth limit, whatever the defaults are.
PLAIN_TREE = {
    "n_trees": 1, "learning_rate": 1, "max_depth": None, "min_leaf_size": 0, "l2": 0,
    "n_thresholds": None, "max_bins": 255, "split_gain": "newton", "leaves": "newton",
}  # fmt: skip


def each(argument, table):
    """Run a test once for each entry of a table."""
    return pytest.mark.parametrize(argument, table.values(), ids=table.keys())


def noiseless(losses):
    """The losses that give the same gradient whatever the seed."""
    rows = ragged(1, (12, 12))
    return {
        name: loss
        for name, loss in losses.items()
        if np.array_equal(loss.gradients(*rows, rng=0), loss.gradients(*rows, rng=1))
    }


def ragged(n_slates=30, sizes=(1, 45), top=4, ties=True, seed=0):
    """Labels, scores and ids of uneven slates. Every fifth slate has nothing relevant."""
    rng = np.random.default_rng(seed)
    qid = np.repeat(np.arange(n_slates), rng.integers(sizes[0], sizes[1] + 1, n_slates))
    labels = rng.integers(1, top + 1, len(qid)) * (rng.random(len(qid)) < 0.5) * (qid % 5 != 4)
    scores = rng.normal(size=len(qid))
    # Either way the scores are exact in single precision, to which some libraries round them.
    scores = np.round(2 * scores) / 2 if ties else scores.astype(np.float32).astype(float)
    return labels.astype(float), scores, qid


def learnable(n_slates=40, seed=0):
    """Features, labels and ids, where the grade follows x₀ − x₁ and x₂ is noise."""
    rng = np.random.default_rng(seed)
    qid = np.repeat(np.arange(n_slates), rng.integers(4, 12, n_slates))
    features = rng.normal(size=(len(qid), 3))
    utility = features[:, 0] - features[:, 1] + 0.5 * rng.normal(size=len(qid))
    return features, np.digitize(utility, [0, 0.8, 1.6, 2.4]).astype(float), qid


def learnable_data(n_slates=40, seed=0):
    return ltr.RankingData(*learnable(n_slates, seed), ("good", "bad", "noise"))


def by_slate(qid, *columns):
    return [tuple(column[qid == one] for column in columns) for one in np.unique(qid)]


@st.composite
def scored_rows(draw):
    """Labels, scores and ids of interleaved slates with ties. Slate 0 has a 0 and a 1."""
    row = st.tuples(st.integers(0, 4), st.integers(-8, 8), st.integers(0, 3))
    rows = [(0, draw(st.integers(-8, 8)), 0), (1, 0, 0), *draw(st.lists(row, max_size=20))]
    labels, scores, qid = np.array(rows).T
    return labels.astype(float), scores / 2, qid


def central_difference(function, point, step=1e-5):
    """The derivative of a function in each coordinate of a point."""
    nudges = step * np.eye(len(point))
    return np.array([function(point + d) - function(point - d) for d in nudges]) / (2 * step)
