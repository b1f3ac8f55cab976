"""`ltr-demo compare` from start to end, on judged data and on a simulated click log."""

import sys
import tempfile
from pathlib import Path

import pandas as pd

import ltr_demo as ltr
from benchmarks import workloads
from benchmarks.measuring import command_cost, heading

COMMAND = [sys.executable, "-c", "from ltrlab.command.cli import main; main()", "compare"]


def main() -> None:
    heading("ltr-demo compare, as a whole process, once compiled")
    films = ltr.load_movielens()
    log = ltr.clicks.simulate_log(films, 8000)
    table = pd.DataFrame(log.features).add_prefix("x")
    table = table.assign(qid=log.qid, label=log.labels, position=log.position, old=log.production)
    with tempfile.TemporaryDirectory() as folder:
        clicks = Path(folder, "clicks.csv")
        table.to_csv(clicks, index=False)
        jobs = {"a click log of 80,000 rows": [str(clicks), "--baseline", "old"]}
        for name, data in workloads.real_sets().items():
            path = workloads.write_letor(data, Path(folder, f"{name}.txt"))
            jobs[f"{name}, {len(data.labels):,} rows"] = [str(path)]
        for name, arguments in jobs.items():
            seconds = min(command_cost(COMMAND + arguments).seconds for _ in range(2))
            print(f"{name}: {seconds:.1f} s", flush=True)
