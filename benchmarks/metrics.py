"""NDCG@10 on a million rows, beside scikit-learn.

Our time includes checking and grouping the rows, and averaging ties. scikit-learn is handed a ready
matrix of gains, and `ignore_ties=True`.
"""

from functools import partial

import numpy as np
from sklearn.metrics import ndcg_score

import ltr_demo as ltr
from benchmarks import workloads
from benchmarks.measuring import heading, speedup, timed

N_ROWS = 1_000_000


def main() -> None:
    heading(f"NDCG@10 of the default ranker on {N_ROWS:,} rows of MovieLens, cut into equal slates")
    train, test = workloads.drawn_split(workloads.real_sets()["MovieLens"], 10_000)
    ranker, data = workloads.boost(train, workloads.CATBOOST_LOSS), workloads.drawn(test, N_ROWS)
    labels, scores = data.labels, ranker.predict(data.features)
    for size in (10, 100, 1000):
        ours = partial(ltr.ndcg, labels, scores, np.arange(N_ROWS) // size, k=10)
        ours()  # compiles
        gains, table = (2**labels - 1).reshape(-1, size), scores.reshape(-1, size)
        theirs = timed(partial(ndcg_score, gains, table, k=10, ignore_ties=True))
        speedup(f"slates of {size:,}", timed(ours).seconds, {"scikit-learn": theirs.seconds})
