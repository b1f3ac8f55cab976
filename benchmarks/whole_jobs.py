"""`ltr-demo compare` from start to end, on judged data and on a simulated click log."""

import sys
import tempfile
from pathlib import Path

import ltr_demo as ltr
from benchmarks import workloads
from benchmarks.measuring import command_cost, heading

COMMAND = [sys.executable, "-c", "from ltrlab.command.cli import main; main()", "compare"]
ROLES = ["--qid", "request", "--label", "clicked", "--baseline", "production_score"]


def main() -> None:
    heading("ltr-demo compare, as a whole process, once compiled")
    log = ltr.clicks.simulate_log(ltr.load_movielens(), 8000)
    with tempfile.TemporaryDirectory() as folder:
        clicks = Path(folder, "clicks.csv")
        log.to_frame().to_csv(clicks, index=False)
        jobs = {"a click log of 80,000 rows": [str(clicks), *ROLES]}
        for name, data in workloads.real_sets().items():
            path = workloads.write_letor(data, Path(folder, f"{name}.txt"))
            jobs[f"{name}, {len(data.labels):,} rows"] = [str(path)]
        for name, arguments in jobs.items():
            seconds = min(command_cost(COMMAND + arguments).seconds for _ in range(2))
            print(f"{name}: {seconds:.1f} s", flush=True)
