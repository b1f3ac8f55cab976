"""The compiled loops of ListMLE and ApproxNDCG."""

import numpy as np

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.team import Team, shared_out
from ltrlab.core.threads import kernel
from ltrlab.losses.kernel_parts import shares


@kernel
def fill_list_mle(
    team: Team,
    first: int,
    last: int,
    starts: Ints,
    order: Ints,
    scores: Floats,
    terms: Floats,
    gradient: Floats,
    hessian: Floats,
) -> None:
    """Fill in the loss of each row's pick, and each row's derivatives."""
    if shared_out(team, first, last):
        return
    for slate in range(first, last):
        start, stop = starts[slate], starts[slate + 1]
        top, total = scores[order[stop - 1]], 0.0  # the items left have Σ e^s = total × e^top
        for place in range(stop - 1, start - 1, -1):
            row = order[place]
            odds = 1.0
            if scores[row] > top:
                top, total = scores[row], total * np.exp(top - scores[row])
            else:
                odds = np.exp(scores[row] - top)
            rest, total = total, total + odds
            terms[row] = np.log(total) + (top - scores[row])
            gradient[row], hessian[row] = odds / total, rest / total  # kept here for the next loop
        # Summed over the picks so far: what is left now, as a share of what was left then.
        left, squares = 1.0, 1.0
        for place in range(start, stop):
            row = order[place]
            share, rest = gradient[row], hessian[row]
            curve = share * left - share * share * squares
            gradient[row], hessian[row] = share * left - 1, curve if curve > 0 else 0.0
            left, squares = 1 + left * rest, 1 + squares * rest * rest


@kernel
def fill_approx_ndcg(
    team: Team,
    first: int,
    last: int,
    starts: Ints,
    gains: Floats,
    odds: Floats,
    scaled: Floats,
    terms: Floats,
    gradient: Floats,
) -> None:
    """Fill in each row's −G D(soft rank), and add up the gradient in `scaled`, which is s / T."""
    if shared_out(team, first, last):
        return
    slopes = np.empty(len(gains))
    for slate in range(first, last):
        start, stop = starts[slate], starts[slate + 1]
        for i in range(start, stop):
            if gains[i] == 0:
                continue
            rank, slope = 0.5, 0.0
            for j in range(np.uint64(start), np.uint64(stop)):
                ahead, behind = shares(odds[i], odds[j], scaled[i] - scaled[j])
                slopes[j] = ahead * behind
                rank, slope = rank + behind, slope + ahead * behind
            discount = np.log(2.0) / np.log(1 + rank)
            per_rank = gains[i] * discount * discount / ((1 + rank) * np.log(2.0))
            for j in range(np.uint64(start), np.uint64(stop)):
                gradient[j] += per_rank * slopes[j]
            gradient[i] -= per_rank * slope
            terms[i] = -gains[i] * discount
