"""The compiled loops over every pair of unequal labels."""

from typing import NamedTuple

import numpy as np

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.team import Team, shared_out
from ltrlab.core.threads import inner_kernel, kernel
from ltrlab.losses.kernel_parts import FAINT, helper, index, plain_shares, shares
from ltrlab.losses.pair_rules import Graded, Rules, Weighting
from ltrlab.losses.pairs import Pairs

EQUAL, NDCG, AP, ERR, LAMBDALOSS = map(int, Weighting)
LONG = 16  # pairs; from here on, working out several at once repays a second loop


class Slate(NamedTuple):
    """Room for one slate's items, in the order of `Graded`."""

    score: Floats
    odds: Floats
    worth: Floats  # of its rank: a swap changes the metric by the difference of two, or nearly
    rank: Ints  # from 0
    partners: Ints  # all the items, and then those within the truncation
    leaders_before: Ints  # how many earlier items are within the truncation


@inner_kernel
def make_room(n: int) -> Slate:
    floats, ints = np.empty((3, n)), np.empty((3, 2 * n + 1), np.int64)
    return Slate(floats[0], floats[1], floats[2], ints[0], ints[1], ints[2])


@helper
def arrange(
    start: int, stop: int, graded: Graded, rules: Rules, scores: Floats, order: Ints, room: Slate
) -> bool:
    """Fill `room` with one slate. Say whether to divide by gaps: not if the scores are equal."""
    n, top = stop - start, scores[index(order[index(start)])]
    hits, above, arrives = 0.0, 0.0, 1.0
    for place in range(n):
        row = index(order[index(start + place)])
        i = index(graded.item_of_row[row])
        room.score[i], room.rank[i] = scores[row], place
        room.odds[i] = np.exp(rules.shape * (scores[row] - top))
        gain, worth = graded.gain[index(start) + i], graded.discount[index(place)]
        if rules.weighting == AP:  # a hit has its precision, and adds 1 / r to each hit below
            hits, above = hits + gain, above + gain / (place + 1)
            worth = hits / (place + 1) - above
        elif rules.weighting == ERR:  # the ERR of the ranks above, and of a sure stop here
            worth = above + arrives / (place + 1)
            above, arrives = above + arrives * gain / (place + 1), arrives * (1 - gain)
        room.worth[i] = worth
    leaders = 0
    for item in range(n):
        room.partners[index(item)] = room.partners[index(n + leaders)] = item
        room.leaders_before[index(item)] = leaders
        leaders += room.rank[index(item)] < rules.truncation
    room.leaders_before[index(n)] = leaders
    return rules.divide_by_gap & (scores[index(order[index(stop - 1)])] < top)


@helper
def worse_than(i: int, start: int, n: int, graded: Graded, rules: Rules, room: Slate) -> range:
    """Where in `room.partners` to find the items that item i should outscore."""
    first, stop = graded.first_worse[index(start) + i], n
    if room.rank[i] >= rules.truncation:
        first, stop = n + room.leaders_before[index(first)], n + room.leaders_before[index(n)]
    return range(index(first), index(stop))


@helper
def pair_weight(
    i: int, j: int, start: int, graded: Graded, rules: Rules, by_gap: bool, room: Slate
) -> float:
    """The weight of item i over the worse item j."""
    weight = graded.weight[index(start) + i]
    if rules.weighting != EQUAL:
        gain_i, gain_j = graded.gain[index(start) + i], graded.gain[index(start) + j]
        change = room.worth[i] - room.worth[j]
        if rules.weighting != NDCG:
            rank_i, rank_j = room.rank[i], room.rank[j]
            if rules.weighting == AP:
                change += (rank_i > rank_j) * (1 / (rank_i + 1) - 1 / (rank_j + 1))
            elif rules.weighting == ERR:
                change /= 1 - (gain_i if rank_i < rank_j else gain_j)
            else:
                apart = abs(rank_i - rank_j)
                step = graded.discount[index(apart - 1)] - graded.discount[index(apart)]
                change = rules.mu * step + abs(change) if rules.mu else step
        weight *= (gain_i - gain_j) * abs(change)
    return weight / (0.01 + abs(room.score[i] - room.score[j])) if by_gap else weight


@helper
def add_pairs(
    i: int,
    start: int,
    n: int,
    graded: Graded,
    rules: Rules,
    by_gap: bool,
    room: Slate,
    terms: Floats,
    sums: Floats,
) -> float:
    """Add to `sums` both derivatives, in aΔ, of the pairs that i should win; return their slope."""
    slope_i, curve_i = 0.0, 0.0
    worse = worse_than(i, start, n, graded, rules, room)
    usual = rules.weighting <= NDCG and not rules.hinge and room.odds[i] > FAINT
    if usual and worse.start + LONG <= n:
        # The same sums as below. With no other case, look-up or running total, the loop vectorises.
        plain = Rules(EQUAL if rules.weighting == EQUAL else NDCG, 1.0, 0, False, False, False, 0.0)
        for j in worse:
            weight = pair_weight(i, j, start, graded, plain, by_gap, room)
            right, wrong = plain_shares(room.odds[i], room.odds[j])
            terms[0, j], terms[1, j] = weight * wrong, weight * wrong * right
        for j in worse:
            slope, curve = terms[0, j], terms[1, j]
            slope_i, curve_i = slope_i + slope, curve_i + curve
            sums[j, 0], sums[j, 1] = sums[j, 0] + slope, sums[j, 1] + curve
    else:
        for at in worse:
            j = index(room.partners[at])
            weight = pair_weight(i, j, start, graded, rules, by_gap, room)
            margin = room.score[i] - room.score[j]
            if rules.hinge:
                slope, curve = weight * (margin < 1), weight
            else:
                right, wrong = shares(room.odds[i], room.odds[j], rules.shape * margin)
                slope, curve = weight * wrong, weight * wrong * right
            slope_i, curve_i = slope_i + slope, curve_i + curve
            sums[j, 0], sums[j, 1] = sums[j, 0] + slope, sums[j, 1] + curve
    sums[i, 0], sums[i, 1] = sums[i, 0] - slope_i, sums[i, 1] + curve_i
    return slope_i


@kernel
def fill_derivatives(
    team: Team,
    first: int,
    last: int,
    graded: Graded,
    rules: Rules,
    scores: Floats,
    order: Ints,
    gradient: Floats,
    hessian: Floats,
    factors: Floats,
) -> None:
    """Fill in each row's gradient and Hessian, and the factor by which each slate's are damped."""
    if shared_out(team, first, last):
        return
    room, a = make_room(len(graded.discount)), rules.shape
    sums, terms = np.empty((len(graded.discount), 2)), np.empty((2, len(graded.discount)))
    for slate in range(first, last):
        start, stop = graded.starts[slate], graded.stops[slate]
        n, total = stop - start, 0.0
        by_gap = arrange(start, stop, graded, rules, scores, order, room)
        for i in range(index(n)):
            sums[i, 0] = sums[i, 1] = 0.0
        for i in range(index(n)):
            if graded.first_worse[index(start) + i] == n:  # nor has any later item a worse one
                break
            total += 2 * a * add_pairs(i, start, n, graded, rules, by_gap, room, terms, sums)
        factor = np.log1p(total) / np.log(2.0) / total if rules.damp and total > 1e-300 else 1.0
        for row in range(index(start), index(stop)):
            i = index(graded.item_of_row[row])
            gradient[row], hessian[row] = factor * a * sums[i, 0], factor * a * a * sums[i, 1]
        factors[slate] = factor


@kernel
def fill_values(
    team: Team, first: int, last: int, graded: Graded, rules: Rules, scores: Floats, order: Ints,
    values: Floats,
) -> None:  # fmt: skip
    """Fill in each slate's loss. While the weight stays the same, pairs share one logarithm."""
    if shared_out(team, first, last):
        return
    room = make_room(len(graded.discount))
    for slate in range(first, last):
        start, stop = graded.starts[slate], graded.stops[slate]
        by_gap = arrange(start, stop, graded, rules, scores, order, room)
        total, shared, growth = 0.0, 0.0, 0.0  # growth is the product of 1 + e^−|Δ|, minus 1
        for i in range(index(stop - start)):
            for at in worse_than(i, start, stop - start, graded, rules, room):
                j = index(room.partners[at])
                weight = pair_weight(i, j, start, graded, rules, by_gap, room)
                margin = rules.shape * (room.score[i] - room.score[j])
                if rules.hinge:
                    total += weight * max(1 - margin, 0.0)
                    continue
                if weight != shared or growth > 1e300:
                    total, shared, growth = total + shared * np.log1p(growth), weight, 0.0
                low, high = min(room.odds[i], room.odds[j]), max(room.odds[i], room.odds[j])
                ratio = low / high if high > FAINT else np.exp(-abs(margin))
                growth = growth * (1 + ratio) + ratio
                total += weight * max(-margin, 0.0)
        values[slate] = total + shared * np.log1p(growth)


@kernel
def list_pairs(
    first: int, item: int, graded: Graded, rules: Rules, scores: Floats, order: Ints, out: Pairs
) -> tuple[int, int, int]:
    """List pairs from a slate's item on. Give the slate and item to go on from, and the count."""
    room, count = make_room(len(graded.discount)), 0
    for slate in range(first, len(graded.starts)):
        start, stop = graded.starts[slate], graded.stops[slate]
        by_gap = arrange(start, stop, graded, rules, scores, order, room)
        for i in range(index(item), index(stop - start)):
            if count + stop - start > len(out.weight):
                return slate, int(np.int64(i)), count
            for at in worse_than(i, start, stop - start, graded, rules, room):
                j = index(room.partners[at])
                out.better[count] = order[start + room.rank[i]]
                out.worse[count] = order[start + room.rank[j]]
                out.weight[count] = pair_weight(i, j, start, graded, rules, by_gap, room)
                count += 1
        item = 0
    return len(graded.starts), 0, count
