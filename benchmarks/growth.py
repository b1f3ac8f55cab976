"""How time and memory grow with ten times the rows."""

import tempfile
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

import ltr_demo as ltr
from benchmarks import trec, workloads
from benchmarks.measuring import MEGABYTE, Cost, duration, heading, line, timed
from benchmarks.workloads import CATBOOST_LOSS, LIGHTGBM_LOSS
from ltrlab.chapter import clicks

N_ROWS = 50_000
LOSSES = ltr.LambdaRank, ltr.LambdaLoss, ltr.Hinge, ltr.ListMLE, ltr.ApproxNDCG


def main() -> None:
    heading(
        f"From {N_ROWS:,} rows of MovieLens to ten times as many. Memory is the peak that a call "
        "allocates, apart from pyarrow's buffers"
    )
    workloads.compile_boosting()
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        few, many = calls(N_ROWS, Path(small)), calls(10 * N_ROWS, Path(large))
        for work in few:
            few[work]()  # compiles
            report(work, cost(few[work]), cost(many[work]))


def calls(n_rows: int, folder: Path) -> dict[str, Callable[[], object]]:
    films = workloads.real_sets()["MovieLens"]
    data, ranker = workloads.drawn(films, n_rows), workloads.boost(films, LIGHTGBM_LOSS)
    columns = data.labels, ranker.predict(data.features), data.qid
    letor, table = workloads.write_letor(data, folder / "train.txt"), folder / "train.csv"
    pd.DataFrame(data.features).round(6).assign(qid=data.qid, label=data.labels).to_csv(
        table, index=False
    )
    run = folder / "qrels", folder / "run"
    trec.write_files(*run, n_queries=n_rows // trec.DEPTH)
    log = clicks.simulate_log(films, n_rows // 10)
    factorization = ltr.BPRFactorization(n_epochs=5)
    return {
        "LambdaMART's fit": partial(workloads.boost, data, LIGHTGBM_LOSS),
        "YetiRank's fit": partial(workloads.boost, data, CATBOOST_LOSS),
        "predict": partial(ranker.predict, data.features),
        "NDCG@10": partial(ltr.ndcg, *columns, k=10),
        **{f"{loss.__name__}'s gradients": partial(loss().gradients, *columns) for loss in LOSSES},
        "reading a LETOR file": partial(ltr.read_ranking, letor),
        "reading a table": partial(ltr.read_ranking, table),
        "reading a simulated TREC run": partial(ltr.read_trec, *run),
        "examination, from simulated clicks": partial(
            clicks.estimate_examination, log.labels, log.position, log.qid,
            scores=log.production, features=log.features,
        ),
        "BPR, simulated interactions": partial(factorization.fit, *workloads.interactions(n_rows)),
    }  # fmt: skip


def cost(call: Callable[[], object]) -> Cost:
    seconds = timed(call, most_runs=3).seconds
    tracemalloc.start()  # in a run of its own, as tracing slows the call
    call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return Cost(seconds, peak / MEGABYTE)


def report(work: str, few: Cost, many: Cost) -> None:
    time, memory = many.seconds / few.seconds, many.megabytes / few.megabytes
    line(
        work,
        f"time {time:4.1f}x  memory {memory:4.1f}x",
        f"{duration(few.seconds):>9} to {duration(many.seconds):>9}",
        f"{few.megabytes:6.1f} to {many.megabytes:6.1f} MB",
    )
