"""The hardware and the library versions that a run's figures belong to."""

import os
import platform
import re
from importlib.metadata import packages_distributions, version
from pathlib import Path

LIBRARIES = "numpy numba scipy sklearn lightgbm xgboost catboost pyarrow pytrec_eval implicit"


def describe() -> str:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    installed = packages_distributions()
    names = [installed[module][0] for module in LIBRARIES.split() if module in installed]
    return (
        f"{processor()}, {os.cpu_count()} cores, {memory:.0f} GB, {platform.system()}; "
        f"threads: {os.environ['NUMBA_NUM_THREADS']}; load at the start: {os.getloadavg()[0]:.1f}\n"
        f"Python {platform.python_version()}, "
        + ", ".join(f"{name} {version(name)}" for name in names)
    )


def processor() -> str:
    details = Path("/proc/cpuinfo")
    named = details.exists() and re.search(r"model name\s*: (.*)", details.read_text())
    return f"{named[1]} ({platform.machine()})" if named else platform.machine()
