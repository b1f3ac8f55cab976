"""Reading a LETOR file, beside scikit-learn's reader.

That is not asked for the query ids, which take it time that grows with the square of the rows.
"""

import tempfile
from functools import partial
from pathlib import Path

from sklearn.datasets import load_svmlight_file

import ltr_demo as ltr
from benchmarks import workloads
from benchmarks.measuring import MEGABYTE, heading, speedup, timed

N_VALUES = 3_000_000


def main() -> None:
    heading("Reading a LETOR file that lists every feature")
    with tempfile.TemporaryDirectory() as folder:
        for name, real in workloads.real_sets().items():
            data = workloads.drawn(real, N_VALUES // real.features.shape[1])
            path = workloads.write_letor(data, Path(folder, "train.txt"))
            ours = timed(partial(ltr.read_ranking, path), most_runs=3)
            rival = timed(partial(load_svmlight_file, path), most_runs=3)
            work = f"{name}, {path.stat().st_size / MEGABYTE:.0f} MB"
            speedup(work, ours.seconds, {"scikit-learn": rival.seconds})
