"""Compiled kernels, and the threads that share their work.

Kernels release the interpreter's lock and run on plain threads, which sleep when idle. Numba's own
`parallel=True` is slower to compile, and survives neither a fork nor, on some machines, calls from
two threads. The losses and the tree grower, which are called often, use the quicker `team.py`.
"""

import os
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from contextvars import ContextVar
from functools import cache, partial
from itertools import pairwise
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any

from ltrlab.core.progress import progress

LEAST_SHARE = 60_000  # nanoseconds of work; waking a thread for less costs more than it saves

_sharing = ContextVar("sharing", default=False)  # whether other jobs have the other threads


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile a function on its first call: `@kernel`, or `@kernel(inline="always")`.

    Division by zero gives inf or NaN, as in NumPy. The options are those of `numba.njit`.
    """
    if function is None:
        return partial(kernel, **options)
    from numba import njit

    usual: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled = njit(**usual | options)(function)
    with suppress(RuntimeError):  # no folder can be written, so each process compiles for itself
        compiled.enable_caching()
    return compiled


def inner_kernel(function: Callable[..., Any]) -> Any:
    """A kernel that only other kernels call, which takes about half as long to compile."""
    return kernel(function, no_cpython_wrapper=True)


def lean_kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """An inner kernel that allocates nothing, and so need not count references to its arrays.

    Threads that slice the same array would otherwise queue at its counter.
    """
    return kernel(function, no_cpython_wrapper=True, _nrt=False, **options)


def thread_count() -> int:
    """The threads that a job may use."""
    return 1 if _sharing.get() else processors()


@cache
def processors() -> int:
    """NUMBA_NUM_THREADS, or else the processors that affinity and a container's quota allow."""
    asked = os.environ.get("NUMBA_NUM_THREADS")
    if not asked:
        from joblib import cpu_count

        return int(cpu_count())
    if not asked.strip().isdecimal() or int(asked) < 1:
        raise ValueError(f"NUMBA_NUM_THREADS={asked!r} must be a whole number, 1 or more")
    return int(asked)


def in_parallel(work: Callable[..., Any], n_items: int, *args: Any, nanoseconds: float) -> None:
    """Call `work(first, stop, *args)` on ranges that cover `range(n_items)`, a thread to each.

    `nanoseconds` is roughly what the whole job takes on one thread; a small job stays on the
    caller's. The result must not depend on where the ranges are cut.
    """
    n_shares = min(n_items, int(nanoseconds // LEAST_SHARE))
    if n_shares < 2 or thread_count() == 1:
        work(0, n_items, *args)
        return
    n_shares = min(n_shares, thread_count())
    cuts = [n_items * share // n_shares for share in range(n_shares + 1)]
    run_together([partial(work, first, stop, *args) for first, stop in pairwise(cuts)])


def run_together(calls: Sequence[Callable[[], Any]]) -> list[Any]:
    """The results of `calls`, made on as many threads as are free, the caller's among them."""
    jobs = [_Job(call) for call in calls]
    if thread_count() > 1:
        for job in jobs[1:]:
            _queue().put(job)
    # The caller takes whatever no worker has begun, so a busy pool never holds it up.
    try:
        for job in jobs:
            job.run()
    finally:  # after Ctrl-C, the workers begin nothing more
        for job in jobs:
            job.waiting.clear()
    return [job.result() for job in jobs]


def in_background(call: Callable[[], Any]) -> None:
    """Have a worker make the call, once one is free."""
    _queue().put(_Job(call))


def side_by_side(calls: Sequence[Callable[[], Any]], what: str) -> list[Any]:
    """`run_together` for long jobs, such as fits. Each keeps to one thread, and so never waits."""
    steps, lock = progress(calls, what), Lock()

    def alone(call: Callable[[], Any]) -> Any:
        with lock:
            next(steps)
        token = _sharing.set(True)
        try:
            return call()
        finally:
            _sharing.reset(token)

    with closing(steps):
        return run_together([partial(alone, call) for call in calls])


class _Job:
    """A call that is made once, by the first thread to reach it."""

    def __init__(self, call: Callable[[], Any]) -> None:
        self.waiting = [call]
        self.value: Any = None
        self.error: Exception | None = None
        self.unfinished = Lock()
        self.unfinished.acquire()

    def run(self) -> None:
        try:
            call = self.waiting.pop()
        except IndexError:
            return
        try:
            self.value = call()
        except Exception as error:
            self.error = error
        finally:
            self.unfinished.release()

    def result(self) -> Any:
        with self.unfinished:
            if self.error is not None:
                raise self.error
            return self.value


@cache
def _queue() -> SimpleQueue[_Job]:
    """Start the workers. (`ThreadPoolExecutor` refuses work once the main thread has ended.)"""
    jobs: SimpleQueue[_Job] = SimpleQueue()

    def serve() -> None:
        while True:
            jobs.get().run()

    for _ in range(thread_count() - 1):
        Thread(target=serve, name="ltrlab", daemon=True).start()
    return jobs


if hasattr(os, "register_at_fork"):  # a child inherits the queue, but none of its workers
    os.register_at_fork(after_in_child=_queue.cache_clear)
