"""One regression tree, grown best leaf first."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.team import Team, team_for, team_size
from ltrlab.core.threads import kernel, lean_kernel
from ltrlab.models.tree import Tree
from ltrlab.models.trees import counting
from ltrlab.models.trees.binning import Binned, Words, equal_parts
from ltrlab.models.trees.counting import N_SLICES, NODE, Records, RowNumbers
from ltrlab.models.trees.splitting import SPLIT, Rules, choose_split, search

LIGHT_SHARE = 0.02  # of `l2`, is all that a leaf bears once it has paid the penalty


class Limits(NamedTuple):
    """What holds for every tree of a fit.

    A gain penalty is taken off a split's gain, so what pays it must be better by more than chance.
    It is counted in Σg² / Σh, the mean gain of a split on noise. Where a few rows hold most of Σg²,
    as rare clicks do, chance goes further: the unit is then half of what such a row gains as a leaf
    of its own. An infinite penalty forbids.
    """

    n_leaves: int
    max_depth: int
    n_free: int  # thresholds of each feature that pay none, evenly spaced from a random start
    threshold_penalty: float  # for any other threshold
    light_l2_penalty: float  # for a leaf to be let off most of `l2`


class Grown(NamedTuple):
    tree: Tree  # whose values are still zero
    leaf: Ints  # that each row falls in
    l2_share: Floats  # that each node bears


class Room(NamedTuple):
    """The memory that every tree of a fit is grown in."""

    nodes: Records
    spans: Words  # shard × node: where in `rows` the node's rows begin and end
    rows: RowNumbers
    spare_rows: RowNumbers
    cells: Ints  # each row's derivatives, rounded
    own_gains: Floats  # what each row would gain as a leaf of its own, times its g²
    leaf: Ints  # that each row falls in
    totals: Ints  # two for each slice of the rows, from `fill_cells`
    sums: Floats  # two for each slice from `measure`, and then one from `fill_cells`
    block_starts: Ints  # where each block of features begins in a histogram
    counts: Ints  # shard × bin
    histograms: Ints  # one for each leaf
    parts: Ints  # the first feature that each thread searches
    scores: Floats  # of the split at each bin
    found: Records  # part × node


class TreeGrower:
    """Grows trees on one set of binned features, reusing its memory from tree to tree."""

    def __init__(self, binned: Binned, limits: Limits) -> None:
        self.binned, self.limits = binned, limits
        n_rows, n_bins = binned.columns.shape[1], int(binned.offsets[-1])
        n_words = int((binned.row_starts[:, -1] - binned.row_starts[:, 0]).sum())
        n_leaves = min(limits.n_leaves, n_rows, 2 ** min(limits.max_depth, 32))
        n_nodes, self.nanoseconds = 2 * n_leaves - 1, 10 * n_rows + 3 * n_words + n_leaves * n_bins
        n_threads = team_size(self.nanoseconds)
        parts = equal_parts(binned.offsets, n_threads)
        # Every shard fills a histogram of its own, so it must have rows enough to pay for it.
        n_shards = min(max(n_words // n_bins, 1), n_threads)
        self.room = Room(
            nodes=np.zeros(n_nodes, NODE),
            spans=np.empty((n_shards, n_nodes, 2), np.uint64),
            rows=np.empty(n_rows, np.uint32),
            spare_rows=np.empty(n_rows, np.uint32),
            cells=np.empty(n_rows, np.int64),
            own_gains=np.empty(n_rows),
            leaf=np.empty(n_rows, np.int64),
            totals=np.empty((N_SLICES, 2), np.int64),
            sums=np.empty((N_SLICES, 2)),
            block_starts=binned.offsets[binned.blocks],
            counts=np.empty((n_shards, n_bins + 1), np.int64),
            histograms=np.empty((n_leaves, n_bins), np.int64),
            parts=parts,
            scores=np.empty(n_bins),
            found=np.zeros((len(parts) - 1, n_nodes), SPLIT),
        )
        self.room.spans[:, 0] = list(pairwise(np.arange(n_shards + 1) * n_rows // n_shards))

    def grow(
        self, gradient: Floats, hessian: Floats, min_leaf_size: float, l2: float, seed: int
    ) -> Grown:
        """One tree. `min_leaf_size` counts average rows, and `l2` is a sum of the Hessian.

        The rows' leaves are good until the next tree is grown.
        """
        ints = np.zeros((3, len(self.room.nodes)), np.int64)
        floats = np.zeros((4, len(self.room.nodes)))
        n_nodes = _grow(
            team_for(self.nanoseconds), gradient, hessian, float(min_leaf_size), float(l2), seed,
            self.limits, self.binned, self.room, ints, floats,
        )  # fmt: skip
        feature, left, depth = ints[:, :n_nodes].copy()
        threshold, gain, value, l2_share = floats[:, :n_nodes].copy()
        return Grown(Tree(feature, threshold, left, gain, depth, value), self.room.leaf, l2_share)


@kernel(_nrt=False)
def _grow(
    team: Team, gradient: Floats, hessian: Floats, min_leaf_size: float, l2: float, seed: int,
    limits: Limits, binned: Binned, room: Room, ints: Ints, floats: Floats,
) -> int:  # fmt: skip
    """Write a tree's nodes into `ints` and `floats`, and say how many there are."""
    nodes, spans, rows = room.nodes, room.spans, room.rows
    zero: Any = np.int64(0)  # for a literal, Numba would compile each kernel twice
    rules, total, gain_unit = _to_cells(team, gradient, hessian, min_leaf_size, l2, limits, room)
    root = nodes[0]
    root["total"], root["seed"], root["left"], root["histogram"] = total, seed, 0, 0
    counted, sibling, n_nodes = zero, zero, zero + 1
    while True:
        may_split = nodes[counted]["depth"] < limits.max_depth and n_nodes < len(nodes)
        if may_split:
            counting.count(
                team, zero, len(spans), counted, spans, rows, room.cells, room.block_starts,
                binned.words, binned.row_starts, room.counts,
            )  # fmt: skip
            search(
                team, zero, len(room.found), counted, sibling, nodes, rules, room.parts,
                binned.offsets, binned.usual, room.counts, room.histograms, room.scores, room.found,
            )  # fmt: skip
        for n in range(min(counted, sibling), n_nodes):
            choose_split(nodes[n], rules, room.found[: len(room.found) * may_split, n])
        best = _best_leaf(nodes[:n_nodes])
        if best < 0 or n_nodes == len(nodes):
            break
        nodes[best]["left"], n_nodes = n_nodes, n_nodes + 2
        counting.divide(
            team, zero, len(spans), best, nodes, binned.columns, spans, rows, room.spare_rows
        )
        counted, sibling = _start_children(nodes[best], nodes, spans[0])
    counting.mark_leaves(team, zero, len(spans), nodes[:n_nodes], spans, rows, room.leaf)
    _write_out(nodes[:n_nodes], gain_unit, binned.offsets, binned.thresholds, ints, floats)
    return n_nodes


@kernel(inline="always")
def _to_cells(
    team: Team, gradient: Floats, hessian: Floats, min_leaf_size: float, l2: float, limits: Limits,
    room: Room,
) -> tuple[Rules, int, float]:  # fmt: skip
    """Fill the cells. Give the rules in their units, their sum, and the unit of a gain."""
    first, stop = np.int64(0), len(room.sums)
    counting.measure(team, first, stop, gradient, hessian, room.sums)
    total_g = total_h = own_gains = 0.0
    for n in range(stop):
        total_g, total_h = total_g + room.sums[n, 0], total_h + room.sums[n, 1]
    g_unit, h_unit = _unit(total_g), _unit(total_h)
    row_hessian = total_h / len(gradient) / h_unit
    counting.fill_cells(
        team, first, stop, gradient, hessian, 1 / g_unit, 1 / h_unit, max(2 * row_hessian, 1.0),
        room.rows, room.cells, room.own_gains, room.totals, room.sums,
    )  # fmt: skip
    total = squares = 0
    for n in range(stop):
        total, squares = total + room.totals[n, 0], squares + room.totals[n, 1]
        own_gains += room.sums[n, 0]
    noise = max(max(squares, 1) / max(total & 0xFFFFFFFF, 1), own_gains / max(squares, 1) / 2)
    light_l2 = l2 * LIGHT_SHARE if limits.light_l2_penalty < math.inf else l2
    rules = Rules(
        limits.n_free, limits.threshold_penalty * noise, l2 / h_unit, light_l2 / h_unit,
        limits.light_l2_penalty * noise, max(min_leaf_size * row_hessian, 1.0),
    )  # fmt: skip
    return rules, total, g_unit * (g_unit / h_unit)


@lean_kernel
def _unit(total: float) -> float:
    """A power of two in which `total` counts under 2³⁰, so that no sum of cells overflows."""
    return math.ldexp(1.0, max(math.frexp(total)[1], -900) - 30)


@lean_kernel
def _best_leaf(nodes: Records) -> int:
    """The leaf whose split gains most, or −1 if none gains."""
    best, best_gain = -1, 0.0
    for n in range(len(nodes)):
        if not nodes[n]["left"] and nodes[n]["gain"] > best_gain:
            best, best_gain = n, nodes[n]["gain"]
    return best


@lean_kernel
def _start_children(node: np.void, nodes: Records, span: Words) -> tuple[int, int]:
    """Give the child to count, which has fewer of the first shard's rows, and then the other."""
    left = node["left"]
    fewer_right = span[left + 1, 1] - span[left + 1, 0] < span[left, 1] - span[left, 0]
    for side in range(2):
        child = nodes[left + side]
        child["total"] = node["total"] - node["left_total"] if side else node["left_total"]
        child["histogram"] = (left + 1) // 2 if side == fewer_right else node["histogram"]
        child["depth"], child["left"] = node["depth"] + 1, 0
        child["seed"] = node["seed"] * 6364136223846793005 + 1 + side  # Knuth's multiplier
    return left + fewer_right, left + 1 - fewer_right


@lean_kernel
def _write_out(
    nodes: Records, gain_unit: float, offsets: Ints, thresholds: Floats, ints: Ints, floats: Floats
) -> None:
    """The rows of `ints` and `floats` are in the order in which `grow` unpacks them."""
    feature, left, depth = ints[0], ints[1], ints[2]
    threshold, gain, l2_share = floats[0], floats[1], floats[3]
    for n in range(len(nodes)):
        node = nodes[n]
        depth[n], l2_share[n] = node["depth"], LIGHT_SHARE if node["light"] else 1.0
        if node["left"]:
            feature[n], left[n], gain[n] = node["feature"], node["left"], node["gain"] * gain_unit
            threshold[n] = thresholds[offsets[node["feature"]] + node["last_left_bin"]]
        else:
            left[n], threshold[n] = n, np.inf
