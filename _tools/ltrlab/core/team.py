"""Sharing out a kernel's work without waking a thread, which takes longer than a small job.

Each helper thread watches a seat, a row of integers on which the caller offers it a range of work.
The caller takes back any offer that is still open, so an absent helper never holds it up, and a
helper that is offered nothing soon goes back to sleep.
"""

import ctypes
import os
from functools import cache, partial
from threading import get_ident
from typing import Any

import numpy as np
from llvmlite import ir
from numba import boolean, int64, types
from numba.core import cgutils
from numba.extending import intrinsic

from ltrlab.core import threads
from ltrlab.core.arrays import Ints
from ltrlab.core.threads import kernel, lean_kernel

Team = int  # the address of its seats, of which the first is the caller's
Seat = Any  # a pointer to its integers
ALONE = 0  # no team

# What a seat holds. `WORK` and `GIVE_WAY` are the addresses of C functions.
STATE, WORK, FIRST, STOP, ARGUMENTS, FAILED, GIVE_WAY, ATTENDED = range(8)
TEAM_SIZE, BUSY = 8, 9  # on the caller's seat alone
FREE, OFFERED, TAKEN = range(3)
SEAT_WIDTH = 32  # so that no two seats share a line of the cache
EAGER_LOOKS = 10_000  # at a seat; after so many, a waiting thread gives way to any other
PATIENCE = 400  # times that a helper then gives way before it sleeps, unless the team is busy

_intrinsic: Any = intrinsic  # whose callers leave out the first argument
_INT = ir.IntType(64)
_C_FUNCTION = ir.FunctionType(_INT, [_INT] * 3)


def team_size(nanoseconds: float) -> int:
    """The threads that are worth having for a job that takes about so long on one."""
    least_share = threads.LEAST_SHARE / 4  # as a helper is often awake already
    return max(min(int(nanoseconds / least_share), threads.thread_count()), 1)


def team_for(nanoseconds: float) -> Team:
    """Wake the helpers for such a job. Ask again for each call, as they soon go back to sleep."""
    if (size := team_size(nanoseconds)) == 1:
        return ALONE
    seats, address = _seats(get_ident(), threads.thread_count())
    seats[0, TEAM_SIZE] = size
    for n in range(1, size):
        if not seats[n, ATTENDED]:
            try:
                seats[n, ATTENDED] = True
                threads.in_background(partial(_attend, address, n))
            except KeyboardInterrupt:  # or the seat would stay empty for good
                seats[n, ATTENDED] = False
                raise
    return address


@cache
def _seats(caller: int, n_threads: int) -> tuple[Ints, Team]:
    system = ctypes.CDLL("kernel32" if os.name == "nt" else None)
    give_way = system.SwitchToThread if os.name == "nt" else system.sched_yield
    seats = np.zeros((n_threads, SEAT_WIDTH), np.int64)
    seats[:, GIVE_WAY] = ctypes.cast(give_way, ctypes.c_void_p).value or 0
    # Called only to compile it: a helper might otherwise still be doing so as Python exits.
    _attend(seats.ctypes.data, 0)
    return seats, seats.ctypes.data


if hasattr(os, "register_at_fork"):  # a child inherits the seats, but none of their helpers
    os.register_at_fork(after_in_child=_seats.cache_clear)


@kernel(inline="always")
def shared_out(team: Team, first: int, stop: int) -> bool:
    """Have the team do the work of the kernel that asks, if there is a team.

    That kernel takes these three as its first arguments, has no result, and returns at once on
    True. Each thread calls it again, `ALONE`, on a part of the range. Where the range is cut must
    not change what it writes.
    """
    if team != ALONE:
        work, arguments = _this_call()
        _deal(team, first, stop, work, arguments)
    return team != ALONE


@lean_kernel
def _deal(team: Team, first: int, stop: int, work: int, arguments: int) -> None:
    size, failed = min(_seat(team, 0)[TEAM_SIZE], stop - first), 0
    _seat(team, 0)[BUSY] = True
    for n in range(size):
        seat = _seat(team, n)
        seat[WORK], seat[ARGUMENTS] = work, arguments
        seat[FIRST] = first + (stop - first) * n // size
        seat[STOP] = first + (stop - first) * (n + 1) // size
        _change(seat, FREE, OFFERED)
    for n in range(size):
        _take(_seat(team, n))
    for n in range(size):
        seat, looks = _seat(team, n), 0
        while not _change(seat, FREE, FREE):  # which only reads it
            looks = _wait(seat, looks)
        failed |= seat[FAILED]
    _seat(team, 0)[BUSY] = False
    if failed:  # a kernel checks no index, so only an allocation can fail
        raise MemoryError


@kernel
def _attend(team: Team, n: int) -> None:
    seat, looks = _seat(team, n), 0
    while looks < EAGER_LOOKS + PATIENCE:
        looks = 0 if _take(seat) else _wait(seat, looks)
        if looks > EAGER_LOOKS and _seat(team, 0)[BUSY]:
            looks = EAGER_LOOKS
    seat[ATTENDED] = False


@lean_kernel
def _take(seat: Seat) -> bool:
    """Do the work on a seat, if any is on offer."""
    taken = _change(seat, OFFERED, TAKEN)
    if taken:
        seat[FAILED] = _call(seat[WORK], seat[FIRST], seat[STOP], seat[ARGUMENTS])
        _change(seat, TAKEN, FREE)
    return taken


@kernel(inline="always")
def _wait(seat: Seat, looks: int) -> int:
    if looks >= EAGER_LOOKS:
        _call(seat[GIVE_WAY], 0, 0, 0)
    return looks + 1


@_intrinsic
def _this_call(_: Any) -> Any:
    """The addresses of a C function that repeats the present call, and of its stored arguments."""

    def generate(context: Any, builder: Any, signature: Any, _: Any) -> Any:
        caller = builder.function
        caller.attributes.add("noinline")  # a second copy would only be slow to compile
        given = context.call_conv.get_arguments(caller)
        stored = cgutils.alloca_once_value(builder, cgutils.make_anonymous_struct(builder, given))
        repeat = ir.Function(builder.module, _C_FUNCTION, f"{caller.name}.repeat")
        repeat.linkage = "internal"
        inside, (first, stop, address) = ir.IRBuilder(repeat.append_basic_block()), repeat.args
        fetched = inside.load(inside.inttoptr(address, stored.type))
        rest = [inside.extract_value(fetched, n) for n in range(3, len(given))]
        outputs = [inside.alloca(output.type.pointee) for output in caller.args[: -len(given)]]
        status = inside.call(caller, [*outputs, _INT(ALONE), first, stop, *rest])
        inside.ret(inside.sext(status, _INT))
        addresses = [builder.ptrtoint(pointer, _INT) for pointer in (repeat, stored)]
        return context.make_tuple(builder, signature.return_type, addresses)

    return types.UniTuple(int64, 2)(), generate


@_intrinsic
def _call(_: Any, address: Any, first: Any, stop: Any, arguments: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.call(builder.inttoptr(values[0], _C_FUNCTION.as_pointer()), values[1:])

    return int64(int64, int64, int64, int64), generate


@_intrinsic
def _seat(_: Any, team: Any, n: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        seats = builder.inttoptr(values[0], _INT.as_pointer())
        return builder.gep(seats, [builder.mul(values[1], _INT(SEAT_WIDTH))])

    return types.CPointer(int64)(int64, int64), generate


@_intrinsic
def _change(_: Any, seat: Any, old: Any, new: Any) -> Any:
    """Change a seat's state if it is `old`, in one step that also publishes all earlier writes."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.extract_value(builder.cmpxchg(*values, "seq_cst", "seq_cst"), 1)

    return boolean(seat, int64, int64), generate
