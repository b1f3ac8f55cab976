"""NDCG@10 on a million rows, beside scikit-learn.

Our time includes checking and grouping the rows, and averaging ties. scikit-learn is handed a ready
matrix of gains for each size of slate, and `ignore_ties=True`.
"""

from functools import partial

import numpy as np
from sklearn.metrics import ndcg_score

import ltr_demo as ltr
from benchmarks import workloads
from benchmarks.measuring import heading, speedup, timed
from ltrlab.core.arrays import Floats, Ints

N_ROWS = 1_000_000


def main() -> None:
    heading(f"NDCG@10 of the default ranker's scores, on held-out slates drawn to {N_ROWS:,} rows")
    for name, real in workloads.real_sets().items():
        train, test = workloads.drawn_split(real, 10_000)
        scores = workloads.boost(train, workloads.CATBOOST_LOSS).predict(test.features)
        data = workloads.drawn(ltr.RankingData(scores[:, None], test.labels, test.qid), N_ROWS)
        compare(name, data.labels, data.features[:, 0].copy(), data.qid)


def compare(name: str, labels: Floats, scores: Floats, qid: Ints) -> None:
    ours = partial(ltr.ndcg, labels, scores, qid, k=10)
    ours()  # compiles
    sizes = np.bincount(qid)[qid]
    tables = [
        ((2**labels - 1)[sizes == size].reshape(-1, size), scores[sizes == size].reshape(-1, size))
        for size in np.unique(sizes[sizes > 1])
    ]
    theirs = timed(lambda: [ndcg_score(*table, k=10, ignore_ties=True) for table in tables])
    work = f"{name}, slates of about {len(qid) / (qid[-1] + 1):.0f}"
    speedup(work, timed(ours).seconds, {"scikit-learn": theirs.seconds})
