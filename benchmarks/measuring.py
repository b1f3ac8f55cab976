"""Timing calls and commands, and printing the figures."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

Result = TypeVar("Result")
PATIENCE = 1.5  # seconds after which a call is not repeated
MEGABYTE = 2**20

# A child inherits its parent's peak memory, so a small process stands in between.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Timed(NamedTuple, Generic[Result]):
    seconds: float
    result: Result


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def timed(call: Callable[[], Result], most_runs: int = 9) -> Timed[Result]:
    """The best wall time of up to `most_runs` calls. Slow calls get fewer."""
    times: list[float] = []
    while len(times) < most_runs and sum(times) < PATIENCE:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return Timed(min(times), result)


def command_cost(command: Sequence[str], settings: Mapping[str, str] | None = None) -> Cost:
    """A command's wall time, and the peak resident memory of its largest process."""
    with tempfile.TemporaryFile("w+") as log:
        run = subprocess.run(
            [sys.executable, "-c", LAUNCHER, *command],
            env={**os.environ, **(settings or {})},
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
        )
        if run.returncode:
            log.seek(0)
            raise RuntimeError(f"{' '.join(command)} failed:\n{log.read()[-3000:]}")
    seconds, peak = map(float, run.stdout.split())
    return Cost(seconds, peak * (1 if sys.platform == "darwin" else 1024) / MEGABYTE)


def duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.0f} µs"
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


def heading(text: str) -> None:
    print(f"\n{text}", flush=True)


def line(work: str, *figures: str) -> None:
    print(f"  {work:<40}{'  '.join(figures)}".rstrip(), flush=True)


def speedup(work: str, ours: float, peers: Mapping[str, float], note: str = "") -> None:
    """Print how many times faster we are than the fastest of the peers."""
    times = (f"{name} {duration(seconds):>8}" for name, seconds in {"ours": ours, **peers}.items())
    line(work, f"{min(peers.values()) / ours:5.1f}x", *times, note)
