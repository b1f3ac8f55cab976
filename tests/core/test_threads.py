"""Kernels on plain threads: shared work, other threads, forks, quotas and read-only folders."""

import builtins
import ctypes
import io
import os
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ltr_demo as ltr
from ltrlab.core import threads
from ltrlab.core.team import shared_out, team_for

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's processes")


@pytest.fixture
def use_threads(monkeypatch):
    """Set the number of threads, or None to leave it open, and share out even the smallest job."""

    def use(count):
        monkeypatch.setenv("NUMBA_NUM_THREADS", "" if count is None else str(count))
        threads.processors.cache_clear()
        threads._queue.cache_clear()

    # Numba reads the variable too, and must not see it change.
    monkeypatch.setattr("numba.core.config.reload_config", lambda: None)
    monkeypatch.setattr(threads, "LEAST_SHARE", 1)
    yield use
    threads.processors.cache_clear()
    threads._queue.cache_clear()


def python(program, **settings):
    run = subprocess.run(
        [sys.executable, "-c", program],
        env=os.environ | settings,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert run.returncode == 0, run.stderr
    return run.stdout.split()


def ranges(n_items, nanoseconds):
    seen = []
    threads.in_parallel(lambda *ends: seen.append(ends), n_items, nanoseconds=nanoseconds)
    return sorted(seen)


def test_the_ranges_cover_each_item_once(use_threads):
    use_threads(3)
    assert ranges(10, 1e9) == [(0, 3), (3, 6), (6, 10)]
    assert ranges(2, 1e9) == [(0, 1), (1, 2)]
    assert ranges(0, 1e9) == [(0, 0)]


def test_a_small_job_is_not_shared(use_threads):
    use_threads(3)
    assert ranges(10, 1.9 * threads.LEAST_SHARE) == [(0, 10)]


def test_calls_do_run_at_once(use_threads):
    use_threads(3)
    meeting = threading.Barrier(3, timeout=60)
    assert sorted(threads.run_together([meeting.wait] * 3)) == [0, 1, 2]


def test_a_workers_error_reaches_the_caller_and_the_worker_lives_on(use_threads):
    use_threads(2)
    meeting = threading.Barrier(2, timeout=60)

    def fail():
        meeting.wait()
        raise ValueError("from the worker")

    with pytest.raises(ValueError, match="from the worker"):
        threads.run_together([meeting.wait, fail])
    assert sorted(threads.run_together([meeting.wait] * 2)) == [0, 1]


def test_a_job_may_share_out_work_of_its_own(use_threads):
    use_threads(2)
    assert threads.run_together([lambda: ranges(2, 1e9)] * 4) == [[(0, 1), (1, 2)]] * 4


@pytest.mark.parametrize("asked", ["0", "two", "-1"])
def test_a_bad_thread_count_is_refused(use_threads, asked):
    use_threads(asked)
    with pytest.raises(ValueError, match="NUMBA_NUM_THREADS"):
        threads.thread_count()


@linux_only
@pytest.mark.parametrize(("allowed", "quota", "expected"), [(64, 1, 1), (64, 3, 3), (2, 3, 2)])
def test_the_count_obeys_affinity_and_a_containers_quota(
    use_threads, monkeypatch, allowed, quota, expected
):
    limit, real_open, real_exists = "/sys/fs/cgroup/cpu.max", open, os.path.exists

    def fake_open(path, *args, **options):
        if path == limit:
            return io.StringIO(f"{quota * 100_000} 100000")
        return real_open(path, *args, **options)

    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(allowed)))
    monkeypatch.setattr(os.path, "exists", lambda path: path == limit or real_exists(path))
    monkeypatch.setattr(builtins, "open", fake_open)
    use_threads(None)
    assert threads.thread_count() == expected
    use_threads(5)
    assert threads.thread_count() == 5


@numba.njit(nogil=True)
def add_to_each(team, first, stop, amount, totals, room):
    if shared_out(team, first, stop):
        return
    for n in range(first, stop):
        totals[n] += amount * np.ones(room[n])[0]


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_team_does_each_item_once(use_threads, count):
    use_threads(count)
    found, expected = np.zeros((2, 12))
    for first, stop in np.sort(np.random.default_rng(0).integers(13, size=(5000, 2))):
        add_to_each(team_for(1e5), first, stop, 0.5, found, np.ones(12, int))
        expected[first:stop] += 0.5
    assert_array_equal(found, expected)


@pytest.mark.parametrize("greedy", [0, 1])
def test_a_team_reports_running_out_of_memory_and_works_on(use_threads, greedy):
    use_threads(2)
    room, totals = np.ones(2, int), np.zeros(2)
    with pytest.raises(MemoryError):
        add_to_each(team_for(1e5), 0, 2, 0.0, totals, room + 2**58 * (np.arange(2) == greedy))
    add_to_each(team_for(1e5), 0, 2, 1.0, totals, room)
    assert totals.tolist() == [1, 1]


@linux_only
def test_helpers_take_part_and_then_go_back_to_sleep(use_threads):
    use_threads(3)
    system = ctypes.CDLL(None)
    sleep = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)(("usleep", system))
    thread = ctypes.CFUNCTYPE(ctypes.c_long)(("pthread_self", system))

    @numba.njit(nogil=True)
    def sign(team, first, stop, signatures):
        if not shared_out(team, first, stop):
            signatures[first:stop] = thread()
            sleep(100_000)

    signatures, seen = np.zeros(3, int), set()
    for _ in range(100):  # on a busy machine, a helper may come too late
        sign(team_for(1e6), 0, 3, signatures)
        if len(seen := set(signatures)) == 3:
            break
    assert len(seen) == 3
    meeting = threading.Barrier(3, timeout=60)  # which needs both workers to have left their seats
    assert sorted(threads.run_together([meeting.wait] * 3)) == [0, 1, 2]


def fitted_scores(loss=None):
    data = ltr.simulate_ranking(60, 10, 7)
    features = np.c_[data.features, data.features[:, :2]]  # twins tie, across blocks too
    ranker = ltr.BoostedRanker(loss, n_trees=8).fit(features, data.labels, data.qid)
    return ranker.predict(np.random.default_rng(0).normal(size=(200, 9)))


@pytest.mark.parametrize("name", ltr.every_loss(4))
def test_any_number_of_threads_gives_the_same_model(use_threads, name):
    found = []
    for count in (1, 2, 5):
        use_threads(count)
        found.append(fitted_scores(ltr.every_loss(4)[name]))
    assert_array_equal(found[1:], [found[0]] * 2)


def test_several_python_threads_can_fit_at_once(use_threads):
    use_threads(2)
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(fitted_scores, [None] * 8)), [fitted_scores()] * 8)


WORK = """
import multiprocessing, threading
import ltr_demo as ltr

data = ltr.simulate_ranking(3000, 20, 4)

def work(_):
    ranker = ltr.BoostedRanker(n_trees=2).fit(data.features, data.labels, data.qid)
    quality = ranker.score(data.features, data.labels, data.qid)
    return quality, sum(thread.name == "ltrlab" for thread in threading.enumerate())

def outlive():
    threading.main_thread().join()
    print(work(0) == first)

first = work(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(first[1], pool.map(work, range(2)) == [first] * 2)
threading.Thread(target=outlive).start()
"""


@linux_only
def test_forked_children_and_a_thread_that_outlives_the_main_one_have_workers():
    assert python(WORK, NUMBA_NUM_THREADS="2") == ["1", "True", "True"]


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    # Root may write anywhere, so plain files stand where the caches' folders would be made.
    tools = Path(ltr.__file__).parent
    shutil.copytree(tools / "ltrlab", tmp_path / "ltrlab", ignore=lambda *_: ["__pycache__"])
    shutil.copy(tools / "ltr_demo.py", tmp_path)
    for package in tmp_path.rglob("__init__.py"):
        package.with_name("__pycache__").touch()
    blocked = str(tmp_path / "ltr_demo.py")
    program = """
import numpy as np, ltr_demo as ltr
from ltrlab.models.trees.leaves import newton_leaves
ltr.BoostedRanker()
print(ltr.__file__)
print(*newton_leaves(np.array([0, 0]), np.array([1.0, 2.0]), np.ones(2), np.ones(1)))
"""
    settings = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], blocked)
    assert python(program, PYTHONPATH=str(tmp_path), **settings) == [blocked, "-1.0"]
    assert not list(tmp_path.rglob("*.nbi"))


def test_no_module_goes_round_the_kernel_decorator():
    sources = (Path(ltr.__file__).parent / "ltrlab").rglob("*.py")
    compiling = [path.name for path in sources if "njit" in path.read_text(encoding="utf-8")]
    assert compiling == ["threads.py"]


def test_jobs_side_by_side_keep_their_order_and_one_thread_each(use_threads):
    use_threads("3")
    calls = [lambda n=n: (n, threads.thread_count()) for n in range(7)]
    assert threads.side_by_side(calls, "jobs") == [(n, 1) for n in range(7)]
    assert threads.thread_count() == 3


def test_no_job_begins_after_an_interruption(use_threads):
    use_threads("2")
    interrupted, begun = threading.Event(), []

    def interrupt():
        raise KeyboardInterrupt

    def wait():
        begun.append(1)
        interrupted.wait()

    with pytest.raises(KeyboardInterrupt):
        threads.run_together([interrupt, *[wait] * 5])
    interrupted.set()
    time.sleep(0.05)
    assert len(begun) <= 1
