"""`make test-portable` proves nothing unless its environment variables take effect."""

import subprocess

from numba.core.registry import cpu_target
from numpy.lib.introspect import opt_func_info
from threadpoolctl import threadpool_info

from ltrlab.core.threads import thread_count


def test_numpy_runs_only_its_baseline_loops():
    loops = {loop["current"] for types in opt_func_info().values() for loop in types.values()}
    assert loops == {"baseline(X86_V2)"}


def test_numba_compiles_for_a_generic_processor():
    _, processor, features = cpu_target.target_context.codegen().magic_tuple()
    assert (processor, features) == ("generic", "")


def test_glibc_sees_no_avx2_or_fma():
    report = subprocess.check_output(["/lib64/ld-linux-x86-64.so.2", "--help"], text=True)
    assert "x86-64-v3" in [line.strip() for line in report.splitlines()]  # not "(supported)"


def test_every_thread_pool_has_one_thread():
    assert {thread_count(), *(pool["num_threads"] for pool in threadpool_info())} == {1}
