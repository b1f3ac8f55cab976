"""Waiting for a new process with an empty compilation cache, as on every Binder launch."""

import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import workloads
from benchmarks.measuring import Cost, command_cost, duration, heading, line

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
LTR_DEMO = [sys.executable, "-m", "ltr_demo"]
EXECUTE = str(Path(sys.executable).with_name("jupyter-execute"))  # leaves the file as it is
YARDSTICK = "import pandas, sklearn.ensemble"
FIRST_NDCG = "import ltr_demo as ltr; ltr.ndcg([2, 0, 1], [0.3, 0.2, 0.1], ['a', 'a', 'a'])"
FIRST_FIT = """
import sys, numpy as np, ltr_demo as ltr
rows = np.load(sys.argv[1])
ltr.BoostedRanker().fit(rows["features"], rows["labels"], rows["qid"])
"""


def main() -> None:
    unit = min(command_cost([sys.executable, "-c", YARDSTICK]).seconds for _ in range(3))
    heading(f'First use, and then a second run. A unit is "{YARDSTICK}": {duration(unit)}')
    data = workloads.drawn(workloads.real_sets()["MovieLens"], 10_000)
    with tempfile.TemporaryDirectory() as folder:
        scored, rows = f"{folder}/scored.csv", f"{folder}/rows.npz"
        table = {"qid": data.qid, "label": data.labels, "score": data.features[:, 0]}
        pd.DataFrame(table).head(1000).to_csv(scored, index=False)
        np.savez(rows, features=data.features, labels=data.labels, qid=data.qid)
        for work, command in {
            "ltr-demo, the worked tables": LTR_DEMO,
            "ltr-demo evaluate, 1,000 rows": [*LTR_DEMO, "evaluate", scored],
            "import and ndcg on three rows": [sys.executable, "-c", FIRST_NDCG],
            "import and fit on 10,000 rows": [sys.executable, "-c", FIRST_FIT, rows],
        }.items():
            first, second = from_cold(command, runs=2)
            line(work, in_units(first, unit), f"then {duration(second.seconds)}")
    for path in NOTEBOOKS[:6]:
        line(path.stem, in_units(*from_cold([EXECUTE, str(path)]), unit))


def notebooks() -> None:
    heading("Each notebook on one processor, with nothing compiled")
    one_thread = ["NUMBA_NUM_THREADS=1", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1"]
    pinned = ["env", *one_thread, "taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    for path in NOTEBOOKS:
        (cost,) = from_cold([*pinned, EXECUTE, str(path)])
        line(path.stem, f"{cost.seconds:5.0f} s", f"{cost.megabytes:5.0f} MB")


def from_cold(command: Sequence[str], runs: int = 1) -> list[Cost]:
    with tempfile.TemporaryDirectory() as cache:
        return [command_cost(command, {"NUMBA_CACHE_DIR": cache}) for _ in range(runs)]


def in_units(cost: Cost, unit: float) -> str:
    return f"{cost.seconds / unit:5.1f} units  {duration(cost.seconds):>8}"
