"""A line under a slow cell that says how far it has got, and goes when the cell ends."""

import threading
import time
from typing import Any

from IPython import get_ipython
from IPython.display import DisplayHandle

from ltrlab.core.progress import under_way

PATIENCE, REFRESH = 2.0, 0.5  # seconds


class _Ticker(threading.Thread):
    """A thread, so that it also ticks while Numba compiles or another library trains."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.cell_ended = threading.Event()

    def run(self) -> None:
        start = time.monotonic()
        if self.cell_ended.wait(PATIENCE):
            return
        line = DisplayHandle()
        line.display({"text/plain": "Working"}, raw=True)
        while not self.cell_ended.wait(REFRESH):
            parts = [f"Working for {time.monotonic() - start:.0f} s", *under_way.values()]
            line.update({"text/plain": " · ".join(parts)}, raw=True)
        line.update({}, raw=True)


_tickers: list[_Ticker] = []


def report_slow_cells() -> None:
    """From now on, in a notebook that a person is running."""
    shell = get_ipython()
    if hasattr(shell, "kernel"):
        shell.events.register("pre_run_cell", _start)
        shell.events.register("post_run_cell", _stop)


def _start(_: Any) -> None:
    # A front end offers to answer input(). nbclient and nbval, which keep outputs, do not.
    if get_ipython().kernel.get_parent()["content"].get("allow_stdin"):
        under_way.clear()  # an interrupted loop may live on in its traceback
        _tickers.append(_Ticker())
        _tickers[-1].start()


def _stop(_: Any) -> None:
    while _tickers:
        ticker = _tickers.pop()
        ticker.cell_ended.set()
        ticker.join()
