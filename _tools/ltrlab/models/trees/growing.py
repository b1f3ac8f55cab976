"""One regression tree, grown best leaf first.

Threads need work in large pieces, so the leaves that look sure to be split are *opened* together:
their rows are divided, and their children searched. Splits are still *kept* one at a time, best
first, so a wrong guess costs time and changes no tree.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.threads import LEAST_SHARE, in_parallel, lean_kernel, thread_count
from ltrlab.models.tree import Tree
from ltrlab.models.trees import counting
from ltrlab.models.trees.binning import Binned, Codes, Words, equal_parts
from ltrlab.models.trees.counting import NODE, ROOT, Records, RowNumbers
from ltrlab.models.trees.splitting import RULES, SPLIT, leaf_scores, search

LIGHT_SHARE = 0.02  # of `l2`, is all that a leaf bears once it has paid the penalty
MOST_AT_ONCE = 32  # nodes opened
N_PROBES = 16  # rows of a node that are asked which child is the smaller
PROGRESS = np.dtype([
    ("n_nodes", int), ("n_searched", int), ("n_kept", int), ("most_kept", int),
    ("least_gain", float),  # of the splits kept so far
    ("sure_gain", float),  # the same of the last tree: a split that gains more will be kept too
], align=True)  # fmt: skip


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


class TreeGrower:
    """Grows trees on one set of binned features, reusing its memory from tree to tree."""

    def __init__(self, binned: Binned, limits: Limits) -> None:
        self.binned, self.limits = binned, limits
        (n_features, n_rows), n_bins = binned.columns.shape, int(binned.offsets[-1])
        n_words = int((binned.row_starts[:, -1] - binned.row_starts[:, 0]).sum())
        # Nanoseconds to count a row, and to search a node.
        self.row_cost, self.node_cost = 2 + 1.3 * n_words / n_rows, n_bins + 20 * n_features
        # Every shard fills histograms of its own, so it must have rows enough to pay for them.
        n_shards = int(n_rows * self.row_cost / (LEAST_SHARE / 2 + n_bins))
        n_shards = min(max(n_shards, 1), thread_count())
        self.parts = equal_parts(binned.offsets, thread_count())
        n_leaves = min(limits.n_leaves, n_rows, 2 ** min(limits.max_depth, 32))
        most_opened = 2 * n_leaves  # the splits kept, and as many wrong guesses

        self.rules, self.progress = np.zeros(1, RULES), np.zeros(1, PROGRESS)
        self.progress["most_kept"] = 2 * n_leaves - 1
        self.nodes = np.zeros(2 * most_opened + 2, NODE)
        self.nodes[["depth", "left", "counted"]][0] = -1, ROOT, ROOT
        self.kept, self.opened = np.full(len(self.nodes), ROOT), np.empty(MOST_AT_ONCE, np.int64)
        self.found = np.zeros((len(self.parts) - 1, len(self.nodes)), SPLIT)
        self.scores = np.empty(n_bins)
        self.histograms = np.empty((most_opened + 1, n_bins), np.int64)
        self.counts = np.empty((n_shards, MOST_AT_ONCE, n_bins + 1), np.int64)
        self.rows, self.spare = np.empty((2, n_rows), np.uint32)
        self.alone = np.empty(n_rows)
        self.spans = np.empty((n_shards, len(self.nodes), 2), np.uint64)
        self.spans[:, ROOT] = list(pairwise(np.arange(n_shards + 1) * n_rows // n_shards))
        self.for_counting = (
            self.spans, self.rows, np.empty(n_rows, np.int64), binned.offsets[binned.blocks],
            binned.words, binned.row_starts, self.counts,
        )  # fmt: skip

    def grow(
        self, gradient: Floats, hessian: Floats, min_leaf_size: float, l2: float, seed: int
    ) -> Grown:
        """One tree. `min_leaf_size` counts average rows, and `l2` is a sum of the Hessian."""
        n_shards, n_rows, total_hessian = len(self.spans), len(self.rows), hessian.sum()
        g_unit, h_unit = _unit(np.abs(gradient).sum()), _unit(total_hessian)
        mean_hessian, totals = total_hessian / n_rows, np.empty((n_shards, 2), np.int64)
        in_parallel(
            counting.count_root, n_shards, gradient, hessian, 1 / g_unit, 1 / h_unit,
            max(2 * mean_hessian / h_unit, 1.0), self.alone, totals, *self.for_counting,
            nanoseconds=n_rows * self.row_cost,
        )  # fmt: skip
        total, squares = totals.sum(axis=0).tolist()
        noise = max(max(squares, 1) / max(total % 2**32, 1), self.alone.sum() / max(squares, 1) / 2)
        _, max_depth, n_free, threshold_penalty, light_l2_penalty = self.limits
        light_l2 = l2 * LIGHT_SHARE if light_l2_penalty < math.inf else l2
        self.rules[0] = (
            max_depth, n_free, threshold_penalty * noise, l2 / h_unit, light_l2 / h_unit,
            light_l2_penalty * noise, max(min_leaf_size * mean_hessian / h_unit, 1),
        )  # fmt: skip
        _plant(self.nodes, self.progress, total, seed)
        kept = self._split_best_first()

        feature, left, depth = np.zeros((3, len(kept)), np.int64)
        threshold, gain, value, l2_share = np.zeros((4, len(kept)))
        _write_out(
            self.nodes, self.rules, kept, self.binned.offsets, self.binned.thresholds, feature,
            threshold, left, gain, depth, l2_share,
        )  # fmt: skip
        gain *= g_unit * (g_unit / h_unit)
        leaf = np.empty(n_rows, np.int64)
        in_parallel(
            counting.mark_leaves, n_shards, kept, left, self.spans, self.rows, leaf,
            nanoseconds=n_rows,
        )  # fmt: skip
        return Grown(Tree(feature, threshold, left, gain, depth, value), leaf, l2_share)

    def _split_best_first(self) -> Ints:
        """The nodes of the tree, in the order of keeping."""
        nodes, rules, found, binned = self.nodes, self.rules, self.found, self.binned
        opened, n_to_search = np.zeros(1, np.int64), 1
        while True:
            in_parallel(
                search, len(found), opened, nodes, rules, self.parts, binned.offsets, binned.usual,
                self.counts, self.histograms, self.scores, found,
                nanoseconds=n_to_search * self.node_cost,
            )  # fmt: skip
            if not (best := _keep(nodes, rules, self.progress, found, self.kept)):
                return self.kept[: self.progress["n_kept"][0]]
            n_opened, n_to_divide, n_to_count, n_to_search = _open(
                best, nodes, rules, self.progress, binned.columns, self.spans[0], self.rows,
                self.opened,
            )  # fmt: skip
            opened = self.opened[:n_opened]
            in_parallel(
                counting.count_children, len(self.spans), opened, nodes, self.limits.max_depth,
                binned.columns, self.spare, *self.for_counting,
                nanoseconds=len(self.spans) * (n_to_divide + n_to_count * self.row_cost),
            )  # fmt: skip


def _unit(total: float) -> float:
    """A power of two in which `total` counts under 2³⁰, so that no sum of cells overflows."""
    return 2.0 ** (max(math.frexp(total)[1], -900) - 30)


@lean_kernel
def _plant(nodes: Records, all_progress: Records, total: int, seed: int) -> None:
    root, progress = nodes[ROOT], all_progress[0]
    root["total"], root["seed"], root["left"], root["kept_left"] = total, seed, 0, 0
    progress["n_searched"], progress["n_nodes"], progress["n_kept"] = ROOT, ROOT + 1, 1
    progress["sure_gain"], progress["least_gain"] = progress["least_gain"], np.inf


@lean_kernel
def _keep(
    nodes: Records, all_rules: Records, all_progress: Records, found: Records, kept: Ints
) -> int:
    """Keep splits, best first. Return the best that is not yet open, or 0 if the tree is whole."""
    rules, progress = all_rules[0], all_progress[0]
    for n in range(progress["n_searched"], progress["n_nodes"]):
        node = nodes[n]
        full, light = leaf_scores(
            node["total"], rules["l2"], rules["light_l2"], rules["light_l2_penalty"]
        )
        score = before = full if full > light else light
        for part in range(len(found) * (node["depth"] < rules["max_depth"])):
            split = found[part, n]
            if split["score"] > score:
                score, node["feature"] = split["score"], split["feature"]
                node["last_left_bin"] = split["last_left_bin"]
                node["left_total"] = split["left_total"]
        node["gain"] = score - before
    progress["n_searched"] = progress["n_nodes"]
    for n_kept in range(progress["n_kept"], progress["most_kept"], 2):
        best, best_gain = 0, 0.0
        for place in range(n_kept):
            node = nodes[kept[place]]
            if not node["kept_left"] and node["gain"] > best_gain:
                best, best_gain = kept[place], node["gain"]
        node = nodes[best]
        if not (best and node["left"]):
            return best
        node["kept_left"], progress["n_kept"] = n_kept, n_kept + 2
        kept[n_kept], kept[n_kept + 1] = node["left"], node["left"] + 1
        if best_gain < progress["least_gain"]:
            progress["least_gain"] = best_gain
    return 0


@lean_kernel
def _open(
    best: int, nodes: Records, all_rules: Records, all_progress: Records, columns: Codes,
    spans: Words, rows: RowNumbers, opened: Ints,
) -> tuple[int, int, int, int]:  # fmt: skip
    """Give children to `best` and to the nodes that look sure, and list them in `opened`.

    Returns their number, the first shard's rows to divide and to count, and the nodes to search.
    """
    progress = all_progress[0]
    n_opened = n_to_divide = n_to_count = n_to_search = 0
    for n in range(ROOT, progress["n_searched"]):
        node, left = nodes[n], progress["n_nodes"]
        room = left < progress["most_kept"] and n_opened + 1 < len(opened)
        if n != best and (node["left"] or not room or not node["gain"] > progress["sure_gain"]):
            continue
        own, n_right = rows[spans[n, 0] : spans[n, 1]], 0
        size = len(own)
        for probe in range(N_PROBES * (size > 0)):
            row = own[probe * size // N_PROBES]
            n_right += columns[node["feature"], row] > node["last_left_bin"]
        node["left"], node["counted"] = left, left + (2 * n_right < N_PROBES)
        for side in range(2):
            child = nodes[left + side]
            child["total"] = node["total"] - node["left_total"] if side else node["left_total"]
            child["histogram"] = left // 2 if left + side == node["counted"] else node["histogram"]
            child["depth"], child["left"], child["kept_left"] = node["depth"] + 1, 0, 0
            child["seed"] = node["seed"] * 6364136223846793005 + 1 + side  # Knuth's multiplier
        opened[n_opened], progress["n_nodes"] = n, left + 2
        n_opened, n_to_divide = n_opened + 1, n_to_divide + size
        if node["depth"] + 1 < all_rules[0]["max_depth"]:
            n_to_count, n_to_search = n_to_count + size // 3, n_to_search + 2
    return n_opened, n_to_divide, n_to_count, n_to_search


@lean_kernel
def _write_out(
    nodes: Records, all_rules: Records, kept: Ints, offsets: Ints, thresholds: Floats,
    feature: Ints, threshold: Floats, left: Ints, gain: Floats, depth: Ints, l2_share: Floats,
) -> None:  # fmt: skip
    rules = all_rules[0]
    for n in range(len(kept)):
        node = nodes[kept[n]]
        full, light = leaf_scores(
            node["total"], rules["l2"], rules["light_l2"], rules["light_l2_penalty"]
        )
        depth[n], l2_share[n] = node["depth"], LIGHT_SHARE if light > full else 1.0
        if node["kept_left"]:
            feature[n], left[n], gain[n] = node["feature"], node["kept_left"], node["gain"]
            threshold[n] = thresholds[offsets[node["feature"]] + node["last_left_bin"]]
        else:
            left[n], threshold[n] = n, np.inf
