"""A simulated TREC run of a million lines, from the files to the metrics, beside pytrec_eval."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytrec_eval

import ltr_demo as ltr
from benchmarks.measuring import heading, speedup, timed
from ltrlab.verdict.evaluation import evaluate

N_QUERIES, DEPTH, JUDGED = 1000, 1000, 100
MEASURES = {
    "NDCG@10": "ndcg_cut_10", "AP@10": "map_cut_10", "MAP": "map", "MRR": "recip_rank",
    "P@10": "P_10", "Recall@10": "recall_10",
}  # fmt: skip


def write_files(qrels: Path, run: Path, n_queries: int = N_QUERIES) -> None:
    """Some scores tie, some labels are negative, and a tenth of the judged are not retrieved."""
    rng = np.random.default_rng(0)
    with qrels.open("w") as judged, run.open("w") as retrieved:
        for query in range(n_queries):
            docs = rng.choice(8_000_000, DEPTH + JUDGED, replace=False)
            for rank, score in enumerate(-np.sort(rng.normal(size=DEPTH))):
                retrieved.write(f"{query} Q0 D{docs[rank]} {rank + 1} {score:.4f} bm25\n")
            for doc in rng.choice(docs, JUDGED, replace=False):
                judged.write(f"{query} 0 D{doc} {rng.integers(-1, 4)}\n")


def ours(qrels: Path, run: Path) -> dict[str, float]:
    found = ltr.read_trec(qrels, run)
    return evaluate(found.labels, found.scores, found.qid, like="trec_eval").values


def theirs(qrels: Path, run: Path) -> dict[str, dict[str, float]]:
    with qrels.open() as judged, run.open() as retrieved:
        judge = pytrec_eval.RelevanceEvaluator(pytrec_eval.parse_qrel(judged), MEASURES.values())
        return judge.evaluate(pytrec_eval.parse_run(retrieved))


def main() -> None:
    heading("Six metrics of a simulated TREC run, from the files")
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "qrels"), Path(folder, "run")
        write_files(*files)
        own, peer = timed(partial(ours, *files)), timed(partial(theirs, *files))
    means = pd.DataFrame(peer.result).mean(axis=1)
    np.testing.assert_allclose([own.result[name] for name in MEASURES], means[[*MEASURES.values()]])
    speedup(f"{N_QUERIES * DEPTH:,} lines", own.seconds, {"pytrec_eval": peer.seconds})
