"""The best split of a node, from the histograms of its rows."""

from typing import NamedTuple

import numpy as np

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.team import Team, shared_out
from ltrlab.core.threads import inner_kernel, lean_kernel
from ltrlab.models.trees.counting import Records

SPLIT = np.dtype([
    ("score", float), ("feature", int), ("last_left_bin", int), ("left_total", int)
], align=True)  # fmt: skip


class Rules(NamedTuple):
    """What a split must obey and pay, in the cells' units."""

    n_free: int  # thresholds of each feature that pay no penalty
    threshold_penalty: float  # what the others pay
    l2: float
    light_l2: float  # the penalty on a leaf that pays `light_l2_penalty`
    light_l2_penalty: float
    min_leaf: float


@inner_kernel
def _unpack(cell: int) -> tuple[float, float]:
    """The gradient squared, and the Hessian."""
    gradient = float(np.int32(cell >> 32))
    return gradient * gradient, float(np.int32(cell))


@inner_kernel
def _leaf_scores(
    cell: int, l2: float, light_l2: float, light_l2_penalty: float
) -> tuple[float, float]:
    """Λ² / (W + l2), twice what a Newton step takes off the loss, under each of the penalties."""
    square, hessian = _unpack(cell)
    return square / (hessian + l2), square / (hessian + light_l2) - light_l2_penalty


@inner_kernel
def _accumulate(offsets: Ints, usual: Ints, total: int, sums: Ints) -> None:
    """Make each bin the sum of those up to it, working towards the usual bin from both ends."""
    for feature in range(len(usual)):
        running = 0
        for at in range(np.uint64(offsets[feature]), np.uint64(usual[feature])):
            running += sums[at]
            sums[at] = running
        running, last = total, np.uint64(offsets[feature + 1] - 1)
        for back in range(np.uint64(offsets[feature + 1] - usual[feature])):
            sums[last - back], running = running, running - sums[last - back]


@inner_kernel
def _split_score(
    left: int, total: int, l2: float, light_l2: float, light_l2_penalty: float, min_leaf: float
) -> float:
    a, b = _leaf_scores(left, l2, light_l2, light_l2_penalty)
    c, d = _leaf_scores(total - left, l2, light_l2, light_l2_penalty)
    allowed = (_unpack(left)[1] >= min_leaf) & (_unpack(total - left)[1] >= min_leaf)
    return (a if a > b else b) + (c if c > d else d) if allowed else 0.0


@inner_kernel
def _random_below(limit: int, seed: int, feature: int) -> np.int64:
    """SplitMix64 (Steele, Lea and Flood, 2014), so that any thread draws the same number."""
    bits = np.uint64(seed + feature * 0x1E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits >> np.uint64(32)) * limit >> 32


@inner_kernel
def _may_reach(score: float, sums: Ints, bins: range, total: int, light_l2: float) -> bool:
    """Whether any of the splits could have this score, by a bound that needs no division."""
    bar, n_reaching = score * (1 - 1e-9), 0
    for at in bins:
        square, hessian = _unpack(sums[at])
        other_square, other_hessian = _unpack(total - sums[at])
        a, b = hessian + light_l2, other_hessian + light_l2
        n_reaching += square * b + other_square * a > bar * a * b
    return n_reaching > 0


@inner_kernel
def _best_split(
    sums: Ints, offsets: Ints, first_feature: int, node: np.void, rules: Rules, scores: Floats,
    split: np.void,
) -> None:  # fmt: skip
    """The best in a run of features. Of equals the first wins, however the runs are cut."""
    total, penalty, min_leaf = node["total"], rules.threshold_penalty, rules.min_leaf
    l2, light_l2, light_l2_penalty = rules.l2, rules.light_l2, rules.light_l2_penalty
    best, best_feature, best_at = 0.0, 0, offsets[0]
    # The free thresholds come first, as they set a bar that spares most of the other work.
    for feature in range(len(offsets) - 1):
        start, stop = offsets[feature], offsets[feature + 1] - 1
        spacing = -((start - stop) // rules.n_free) or 1
        at = start + _random_below(spacing, node["seed"], first_feature + feature)
        while at < stop:
            score = _split_score(sums[at], total, l2, light_l2, light_l2_penalty, min_leaf)
            if score > best:
                best, best_feature, best_at = score, feature, at
            at += spacing
    for feature in range((len(offsets) - 1) * (penalty < np.inf)):
        start, stop = offsets[feature], offsets[feature + 1] - 1
        bins = range(np.uint64(start), np.uint64(stop))
        if _may_reach(best + penalty, sums, bins, total, light_l2):
            for at in bins:  # in a loop of its own, which is vectorised
                scores[at] = (
                    _split_score(sums[at], total, l2, light_l2, light_l2_penalty, min_leaf)
                    - penalty
                )
            for rival in range(start, stop):
                score = scores[np.uint64(rival)]
                if score >= best and (score > best or rival < best_at):
                    best, best_feature, best_at = score, feature, rival
    split["score"], split["feature"] = best, first_feature + best_feature
    split["last_left_bin"], split["left_total"] = best_at - offsets[best_feature], sums[best_at]


@lean_kernel
def search(
    team: Team, first: int, stop: int, counted: int, sibling: int, nodes: Records, rules: Rules,
    parts: Ints, offsets: Ints, usual: Ints, counts: Ints, histograms: Ints, scores: Floats,
    found: Records,
) -> None:  # fmt: skip
    """The best split, in each part of the features, of two siblings. The root is its own sibling.

    One was counted, shard by shard. The other is what then remains of their parent.
    """
    if shared_out(team, first, stop):
        return
    sums, remains = histograms[nodes[counted]["histogram"]], histograms[nodes[sibling]["histogram"]]
    for part in range(first, stop):
        low, high = parts[part], parts[part + 1]
        own = offsets[low : high + 1]
        bins = range(np.uint64(offsets[low]), np.uint64(offsets[high]))
        for at in bins:
            sums[at] = counts[0, at]
        for shard in range(1, len(counts)):
            for at in bins:
                sums[at] += counts[shard, at]
        _accumulate(own, usual[low:high], nodes[counted]["total"], sums)
        if sibling != counted:
            for at in bins:
                remains[at] -= sums[at]
        for n in range(min(counted, sibling), max(counted, sibling) + 1):
            histogram = histograms[nodes[n]["histogram"]]
            _best_split(histogram, own, low, nodes[n], rules, scores, found[part, n])


@lean_kernel
def choose_split(node: np.void, rules: Rules, found: Records) -> None:
    """Give a node the best of the splits that were found for it. If none gains, its gain is 0."""
    full, light = _leaf_scores(node["total"], rules.l2, rules.light_l2, rules.light_l2_penalty)
    score = before = full if full > light else light
    for part in range(len(found)):
        split = found[part]
        if split["score"] > score:
            score, node["feature"] = split["score"], split["feature"]
            node["last_left_bin"], node["left_total"] = split["last_left_bin"], split["left_total"]
    node["gain"], node["light"] = score - before, light > full
