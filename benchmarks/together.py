"""Two fits at once, each free to use every thread, beside one alone."""

import multiprocessing
import time
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from threading import Barrier

import ltr_demo as ltr
from benchmarks import workloads
from benchmarks.measuring import duration, heading, line

N_ROWS, N_FITS = 50_000, 3


def main() -> None:
    heading(f"Two default fits at once, on {N_ROWS:,} rows of MovieLens")
    workloads.compile_boosting()
    data = workloads.drawn(workloads.real_sets()["MovieLens"], N_ROWS)
    alone = mean_fit(data, Barrier(1))
    spawn = multiprocessing.get_context("spawn")
    with spawn.Manager() as manager, ProcessPoolExecutor(2, spawn) as processes:
        report("two processes", alone, processes, data, manager.Barrier(2))
    with ThreadPoolExecutor(2) as threads:
        report("two Python threads", alone, threads, data, Barrier(2))


def mean_fit(data: ltr.RankingData, start_line: Barrier) -> float:
    fit = partial(ltr.BoostedRanker().fit, data.features, data.labels, data.qid)
    fit()  # loads the kernels
    start_line.wait()
    start = time.perf_counter()
    for _ in range(N_FITS):
        fit()
    return (time.perf_counter() - start) / N_FITS


def report(
    work: str, alone: float, pool: Executor, data: ltr.RankingData, start_line: Barrier
) -> None:
    each = max(pool.map(mean_fit, [data] * 2, [start_line] * 2))
    line(work, f"{each / alone:5.1f} times as long: {duration(each)}, against {duration(alone)}")
