"""NDCG@10 on a million rows, beside scikit-learn, ranx and pytrec_eval.

Our time includes checking and grouping the rows, and averaging ties. Each peer is handed its own
input format, built beforehand.
"""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pytrec_eval
import ranx
from sklearn.metrics import ndcg_score

import ltr_demo as ltr
from benchmarks import workloads
from benchmarks.measuring import duration, heading, speedup, timed
from ltrlab.core.arrays import Floats

N_ROWS = 1_000_000


def main() -> None:
    heading(f"NDCG@10, {N_ROWS:,} simulated rows")
    data = workloads.simulated(workloads.Shape(N_ROWS + N_ROWS // 20, 1, 100))
    labels, scores = data.labels[:N_ROWS], workloads.random_scores(data)[:N_ROWS]
    others = {name: best_time(call) for name, call in dictionary_peers(labels, scores).items()}
    note = ", ".join(f"{name} {duration(seconds)}" for name, seconds in others.items())
    rivals = {"scikit-learn": scikit_learn(labels, scores, 100), **others}
    speedup("slates of 100", ours(labels, scores, 100), rivals, 3, note)
    for work, size, values in [
        ("slates of 10", 10, scores),
        ("slates of 10,000", 10_000, scores),
        ("slates of 100, scores tied", 100, scores.round()),
    ]:
        rival = {"scikit-learn": scikit_learn(labels, values, size)}
        speedup(work, ours(labels, values, size), rival)


def best_time(call: Callable[[], object]) -> float:
    call()  # ranx and we compile on first use
    return timed(call).seconds


def ours(labels: Floats, scores: Floats, size: int) -> float:
    return best_time(partial(ltr.ndcg, labels, scores, np.arange(N_ROWS) // size, k=10))


def scikit_learn(labels: Floats, scores: Floats, size: int) -> float:
    gains, table = (2**labels - 1).reshape(-1, size), scores.reshape(-1, size)
    return best_time(partial(ndcg_score, gains, table, k=10, ignore_ties=True))


def dictionary_peers(labels: Floats, scores: Floats) -> dict[str, Callable[[], object]]:
    warnings.filterwarnings("ignore", "unsafe cast")  # from ranx's compilation
    names = [f"d{n}" for n in range(100)]
    judged: Any
    judged, scored = (
        {f"q{n}": dict(zip(names, row)) for n, row in enumerate(column.reshape(-1, 100).tolist())}
        for column in ((2**labels - 1).astype(int), scores)
    )
    trec = pytrec_eval.RelevanceEvaluator(judged, {"ndcg_cut.10"})
    return {
        "ranx": partial(ranx.evaluate, ranx.Qrels(judged), ranx.Run(scored), "ndcg@10"),
        "pytrec_eval": partial(trec.evaluate, scored),
    }
