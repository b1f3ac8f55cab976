"""YetiRank's compiled loop: shake a slate, sort it, and pair the neighbours."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import void
from numba.extending import intrinsic
from numpy.typing import NDArray

from ltrlab import textbook
from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.team import Team, shared_out
from ltrlab.core.threads import kernel
from ltrlab.losses import noise
from ltrlab.losses.kernel_parts import helper, index, shares

LANES = 10  # re-sorts that are made side by side; item i's keys begin at i × LANES

uniform, logistic_noise = helper(noise.uniform), helper(textbook.logistic_noise)


@kernel
def add_neighbours(
    team: Team,
    first: int,
    last: int,
    starts: Ints,
    stops: Ints,
    labels: Floats,
    weights: Floats,
    scores: Floats,
    seeds: NDArray[np.uint64],
    n_resorts: int,
    scale: float,
    worth: Floats,
    confidence: Floats | None,
    by_difference: bool,
    gradient: Floats,
    hessian: Floats,
) -> None:
    """Add to each row the derivatives of its pairs, over all the re-sorts."""
    if shared_out(team, first, last):
        return
    odds, keys = np.empty(len(worth) + 1), np.empty((len(worth) + 1) * LANES, np.int64)
    for slate in range(first, last):
        start, n = index(starts[slate]), stops[slate] - starts[slate]
        top = bottom = scores[start]
        for row in range(start, start + index(n)):
            top = scores[row] if scores[row] > top else top
            bottom = scores[row] if scores[row] < bottom else bottom
        for i in range(index(n)):
            odds[i] = np.exp(scores[start + i] - top)
        mask = 1  # the low bits of a key hold its item's number
        while mask < n - 1:
            mask = 2 * mask + 1
        for done in range(0, n_resorts, LANES):
            for i in range(index(n)):
                score, seed = scores[start + i], seeds[start + i]
                if top - bottom < 600 * scale:  # e^(s / scale) u / (1 − u) sorts alike, with no log
                    boost = odds[i] if scale == 1 else np.exp((score - top) / scale)
                    for lane in range(LANES):
                        u = uniform(seed, index(done + lane))
                        put_key(keys, i, lane, boost * u / (1 - u), mask)
                else:
                    for lane in range(LANES):
                        u = uniform(seed, index(done + lane))
                        shake = scale * logistic_noise(u) if scale else 0.0
                        put_key(keys, i, lane, score + shake, mask)
            sort_lanes(keys, n, mask)
            for resort in range(LANES if done + LANES < n_resorts else n_resorts - done):
                i, slope_i, curve_i = index(keys[index(resort)] & mask), 0.0, 0.0
                for place in range(n - 1):
                    j = index(keys[index((place + 1) * LANES + resort)] & mask)
                    upper, lower = start + i, start + j
                    if confidence is None:
                        gap = labels[upper] - labels[lower]
                        gap = gap if by_difference else 1.0 * (gap > 0) - (gap < 0)
                        keep, swap = (abs(gap) + gap) / 2, (abs(gap) - gap) / 2
                    else:
                        a, b = index(labels[upper]), index(labels[lower])
                        keep, swap = confidence[a, b], confidence[b, a]
                    keep *= worth[index(place)] * weights[upper]
                    swap *= worth[index(place)] * weights[lower]
                    ahead, behind = shares(odds[i], odds[j], scores[upper] - scores[lower])
                    slope, curve = keep * behind - swap * ahead, (keep + swap) * ahead * behind
                    gradient[upper] += slope_i - slope
                    hessian[upper] += curve_i + curve
                    i, slope_i, curve_i = j, slope, curve
                gradient[start + i] += slope_i
                hessian[start + i] += curve_i


@helper
def put_key(keys: Ints, item: int, lane: int, value: float, mask: int) -> None:
    """Store an integer that is lower for a higher value, and then for an earlier item."""
    bits = np.float64(value).view(np.int64)
    falling = ~bits ^ ((bits >> 63) & 0x7FFFFFFFFFFFFFFF)
    keys[item * index(LANES) + index(lane)] = falling & ~mask | np.int64(item)


@helper
def sort_lanes(keys: Ints, n: int, mask: int) -> None:
    """Sort each lane of n items by Batcher's merge exchange (Knuth's Algorithm 5.2.2M).

    Which places it compares never depends on the keys, so all lanes take each step together.
    """
    p = half = (mask + 1) >> 1
    while p > 0:
        q, r, d = half, 0, p
        while d > 0:
            i = r
            while i < n - d:
                exchange(keys, i * LANES, (i + d) * LANES)  # type: ignore[call-arg]
                i += 1
                i += (i & p) ^ r  # on to the next i with i & p == r
            q, r, d = q >> 1, p, q - p
        p >>= 1


@intrinsic
def exchange(_: Any, keys: Any, low: Any, high: Any) -> Any:
    """In each lane, put the lesser of two keys at `low` and the greater at `high`.

    Numba does not vectorise so short a loop, so this asks LLVM for the vectors outright.
    """

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        data = context.make_array(keys)(context, builder, arguments[0]).data
        lanes = ir.VectorType(ir.IntType(64), LANES)
        places = [
            builder.bitcast(builder.gep(data, [at]), lanes.as_pointer()) for at in arguments[1:]
        ]
        a, b = (builder.load(place, align=8) for place in places)
        in_order = builder.icmp_signed("<", a, b)
        builder.store(builder.select(in_order, a, b), places[0], align=8)
        builder.store(builder.select(in_order, b, a), places[1], align=8)

    return void(keys, low, high), generate
