"""One regression tree, grown best leaf first.

Threads need work in large pieces, so the leaves that look sure to be split are *opened* together:
their rows are divided, and their children searched. Splits are still *kept* one at a time, best
first, so a wrong guess costs time and changes no tree.
"""

import math
from typing import NamedTuple

import numpy as np

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.threads import in_parallel, kernel
from ltrlab.models.binning import Binned, Codes
from ltrlab.models.splitting import (
    NODE,
    RULES,
    SPLIT,
    Records,
    Rows,
    leaf_merits,
    pack,
    search_blocks,
)

LIGHT_SHARE = 0.02  # of `l2`, is all that a leaf bears once it has paid the toll
PROGRESS = np.dtype([
    ("n_nodes", int), ("n_searched", int), ("n_kept", int), ("most_kept", int),
    ("least_gain", float),  # of the splits kept so far
    ("sure_gain", float),  # the same of the last tree: a split that gains more will be kept too
], align=True)  # fmt: skip


class Tree(NamedTuple):
    """A row goes to `left[node]`, or one node further if its feature exceeds the threshold.

    A leaf is its own left child, with an infinite threshold.
    """

    feature: Ints
    threshold: Floats
    left: Ints
    gain: Floats
    depth: Ints
    value: Floats


class Limits(NamedTuple):
    """What holds for every tree of a fit.

    A toll is taken off a split's gain. It is counted in Σg² / Σh, the gain that a split on noise
    has on average, so what pays it must be better by more than chance. An infinite toll forbids.
    """

    n_leaves: int
    max_depth: int
    n_free: int  # thresholds of each feature that pay no toll, evenly spaced from a random start
    threshold_toll: float  # for any other threshold
    l2_toll: float  # for a leaf to be let off most of `l2`


class Grown(NamedTuple):
    tree: Tree  # whose values are still zero
    leaf: Ints  # that each row falls in
    l2_share: Floats  # that each node bears


class TreeGrower:
    """Grows trees on one set of binned features, reusing its memory from tree to tree."""

    def __init__(self, binned: Binned, limits: Limits) -> None:
        self.binned, self.limits = binned, limits
        n_blocks, n_rows = len(binned.row_starts), binned.columns.shape[1]
        self.words_a_row = float(np.ptp(binned.row_starts[:, [0, -1]], axis=1).sum() / n_rows)
        n_leaves = min(limits.n_leaves, n_rows, 2 ** min(limits.max_depth, 32))
        most_opened = 2 * n_leaves  # the splits kept, and as many wrong guesses
        self.rules, self.progress = np.zeros(1, RULES), np.zeros(1, PROGRESS)
        self.progress["most_kept"] = 2 * n_leaves - 1
        self.cells = np.empty(n_rows, np.int64)
        self.rows, self.spare = np.empty((2, n_rows), np.uint32)
        self.histograms = np.empty((most_opened + 1, binned.offsets[-1]), np.int64)
        self.merits = np.empty((n_blocks, 256))
        self.nodes = np.zeros(2 * most_opened + 1, NODE)
        self.found = np.zeros((n_blocks, len(self.nodes)), SPLIT)
        self.opened, self.kept = np.zeros((2, len(self.nodes)), np.int64)

    def grow(
        self, gradient: Floats, hessian: Floats, min_leaf_size: float, l2: float, seed: int
    ) -> Grown:
        """One tree. `min_leaf_size` counts average rows, and `l2` is a sum of the Hessian."""
        total_hessian = hessian.sum()
        g_unit, h_unit = _unit(np.abs(gradient).sum()), _unit(total_hessian)
        min_leaf = min_leaf_size * (total_hessian / len(hessian))
        total, squares = pack(gradient, hessian, 1 / g_unit, 1 / h_unit, self.cells)
        noise = max(squares, 1) / max(total % 2**32, 1)
        _, max_depth, n_free, threshold_toll, l2_toll = self.limits
        light_l2 = l2 * LIGHT_SHARE if l2_toll < math.inf else l2
        self.rules[0] = (
            max_depth, n_free, threshold_toll * noise, l2 / h_unit, light_l2 / h_unit,
            l2_toll * noise, max(min_leaf / h_unit, 1),
        )  # fmt: skip
        _plant(self.nodes, self.progress, self.rows, total, seed)
        kept = self._split_best_first()
        feature, left, depth = np.zeros((3, len(kept)), np.int64)
        threshold, gain, value, l2_share = np.zeros((4, len(kept)))
        leaf = np.empty_like(self.cells)
        _harvest(
            self.nodes, self.rules, kept, self.rows, self.binned.offsets, self.binned.thresholds,
            feature, threshold, left, gain, depth, l2_share, leaf,
        )  # fmt: skip
        gain *= g_unit * (g_unit / h_unit)
        return Grown(Tree(feature, threshold, left, gain, depth, value), leaf, l2_share)

    def _split_best_first(self) -> Ints:
        """The nodes of the tree, in the order of keeping."""
        columns, offsets, _, usual, blocks, words, row_starts = self.binned
        nodes, rows, rules, found = self.nodes, self.rows, self.rules, self.found
        count_cost = 1.5 * (self.words_a_row + len(found))
        search_cost = int(offsets[-1]) + 20 * len(columns)
        first, stop, n_to_count, n_to_search = 0, 1, len(rows), 1
        while True:
            in_parallel(
                search_blocks, len(found), first, stop, nodes, rules, offsets, usual, blocks, words,
                row_starts, rows, self.cells, self.histograms, self.merits, found,
                nanoseconds=n_to_count * count_cost + n_to_search * search_cost,
            )  # fmt: skip
            n_opened, n_moved, n_to_count, n_to_search = _choose(
                nodes, rules, self.progress, found, self.kept, self.opened
            )
            if not n_opened:
                return self.kept[: self.progress["n_kept"][0]]
            first, stop = stop, stop + 2 * n_opened
            in_parallel(
                _divide, n_opened, self.opened, nodes, columns, rows, self.spare,
                nanoseconds=n_moved,
            )  # fmt: skip


def _unit(total: float) -> float:
    """A power of two in which `total` counts under 2³⁰, so that no sum of cells overflows."""
    return 2.0 ** (max(math.frexp(total)[1], -900) - 30)


@kernel
def _plant(nodes: Records, all_progress: Records, rows: Rows, total: int, seed: int) -> None:
    for row in range(len(rows)):
        rows[row] = row
    root, progress = nodes[0], all_progress[0]
    root["stop"], root["total"], root["seed"] = len(rows), total, seed
    root["left"] = root["kept_left"] = progress["n_searched"] = 0
    progress["n_nodes"] = progress["n_kept"] = 1
    progress["sure_gain"], progress["least_gain"] = progress["least_gain"], np.inf


@kernel
def _choose(
    nodes: Records, all_rules: Records, all_progress: Records, found: Records, kept: Ints,
    opened: Ints,
) -> tuple[int, int, int, int]:  # fmt: skip
    """Keep splits, best first, until the best is not yet open. Then list it in `opened`, with
    others that look sure. Returns their number, and the rows to move, rows to count and nodes to
    search that they will cost.
    """
    rules, progress = all_rules[0], all_progress[0]
    for n in range(progress["n_searched"], progress["n_nodes"]):
        node = nodes[n]
        full, light = leaf_merits(node["total"], rules["l2"], rules["light_l2"], rules["l2_toll"])
        merit = before = full if full > light else light
        for block in range(len(found) * (node["depth"] < rules["max_depth"])):
            split = found[block, n]
            if split["merit"] > merit:
                merit, node["feature"] = split["merit"], split["feature"]
                node["last_left_bin"] = split["last_left_bin"]
                node["left_total"] = split["left_total"]
        node["gain"] = merit - before
    progress["n_searched"] = progress["n_nodes"]
    while True:
        best, best_gain, n_kept = -1, 0.0, progress["n_kept"]
        for place in range(n_kept):
            node = nodes[kept[place]]
            if not node["kept_left"] and node["gain"] > best_gain:
                best, best_gain = kept[place], node["gain"]
        if best < 0 or n_kept == progress["most_kept"]:
            return 0, 0, 0, 0
        node = nodes[best]
        if not node["left"]:
            break
        node["kept_left"], progress["n_kept"] = n_kept, n_kept + 2
        kept[n_kept], kept[n_kept + 1] = node["left"], node["left"] + 1
        if best_gain < progress["least_gain"]:
            progress["least_gain"] = best_gain
    n_opened = n_moved = n_to_count = n_to_search = 0
    for n in range(progress["n_searched"]):
        node = nodes[n]
        sure = node["gain"] > progress["sure_gain"] and progress["n_nodes"] < progress["most_kept"]
        if n == best or (sure and not node["left"]):
            node["left"], opened[n_opened] = progress["n_nodes"], n
            progress["n_nodes"] += 2
            size = node["stop"] - node["start"]
            n_opened, n_moved = n_opened + 1, n_moved + size
            if node["depth"] + 1 < rules["max_depth"]:
                n_to_count, n_to_search = n_to_count + size // 3, n_to_search + 2
    return n_opened, n_moved, n_to_count, n_to_search


@kernel
def _divide(
    first: int, stop: int, opened: Ints, nodes: Records, columns: Codes, rows: Rows, spare: Rows
) -> None:
    """Share each opened node's rows between its children, keeping their order."""
    one = np.uint64(1)
    for n in range(first, stop):
        node = nodes[opened[n]]
        column, last_left_bin = columns[node["feature"]], node["last_left_bin"]
        middle = end = start = np.uint64(node["start"])
        for place in range(start, np.uint64(node["stop"])):
            row = rows[place]
            goes_right = np.uint64(column[row] > last_left_bin)
            rows[middle] = spare[end] = row
            middle, end = middle + one - goes_right, end + goes_right
        for place in range(end - start):
            rows[middle + place] = spare[start + place]
        for side in range(2):
            child = nodes[node["left"] + side]
            child["start"] = middle if side else start
            child["stop"] = np.uint64(node["stop"]) if side else middle
            child["total"] = node["total"] - node["left_total"] if side else node["left_total"]
            is_smaller = side == (end - start < middle - start)
            child["histogram"] = (node["left"] + 1) // 2 if is_smaller else node["histogram"]
            child["depth"], child["left"], child["kept_left"] = node["depth"] + 1, 0, 0
            child["seed"] = node["seed"] * 6364136223846793005 + 1 + side


@kernel
def _harvest(
    nodes: Records, all_rules: Records, kept: Ints, rows: Rows, offsets: Ints, thresholds: Floats,
    feature: Ints, threshold: Floats, left: Ints, gain: Floats, depth: Ints, l2_share: Floats,
    leaf: Ints,
) -> None:  # fmt: skip
    """Write the kept nodes out as a tree, and each row's leaf."""
    rules = all_rules[0]
    for n in range(len(kept)):
        node = nodes[kept[n]]
        full, light = leaf_merits(node["total"], rules["l2"], rules["light_l2"], rules["l2_toll"])
        depth[n], l2_share[n] = node["depth"], LIGHT_SHARE if light > full else 1.0
        if node["kept_left"]:
            feature[n], left[n], gain[n] = node["feature"], node["kept_left"], node["gain"]
            threshold[n] = thresholds[offsets[node["feature"]] + node["last_left_bin"]]
        else:
            left[n], threshold[n] = n, np.inf
            for place in range(np.uint64(node["start"]), np.uint64(node["stop"])):
                leaf[rows[place]] = n
