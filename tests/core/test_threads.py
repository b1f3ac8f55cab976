"""Kernels on plain threads: shared work, other threads, forks, quotas and read-only folders."""

import builtins
import io
import os
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ltr_demo as ltr
from ltrlab.core import threads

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
print(*newton_leaves(np.array([0, 0]), np.array([1.0, 2.0]), np.ones(2), 1.0))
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
