"""The ranked places of many slates at once, in NumPy.

Rows with equal scores form a block, and each total here is its exact mean over all the orders that
the blocks allow.
"""

from functools import cached_property

import numpy as np

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.options import check_choice, check_count
from ltrlab.core.slates import Slates, tables
from ltrlab.metrics.rows import ScoredRows
from ltrlab.metrics.tied_cascade import stops_in_ties

TIES = ("average", "first", "last", "worst")
UNRANKED = 2**62
DEEP = 3  # a slate this many times deeper than the cut-off is thinned out before it is sorted


def top_ranks(slates: Slates, k: int | None) -> Ints:
    """1, 2, … down to the cut-off, or to the end of the longest slate."""
    if k is not None:
        check_count("k", k)
    longest = int(slates.sizes.max())
    return np.arange(1, min(k or longest, longest) + 1)


def ranked(rows: ScoredRows, depth: int, ties: str) -> "Ranked":
    """The rows ranked down to `depth` or further. A report's metrics share one sort."""
    check_choice("ties", ties, TIES)
    if ties not in rows.ranked or rows.ranked[ties].depth < depth:
        rows.ranked[ties] = Ranked(rows, depth, ties)
    return rows.ranked[ties]


class Ranked:
    """The top `depth` places of each slate or more, with every row that ties with them.

    Unless `every_row`, most rows with the label 0 are then dropped, as they earn nothing.

    Attributes:
        slates: where each slate lies among the places.
        order: the row at each place.
        blocks: where each block of tied places lies.
        ranks: each place's rank; `UNRANKED` for a row that was not retrieved.
    """

    def __init__(self, rows: ScoredRows, depth: int, ties: str, *, every_row: bool = False) -> None:
        check_choice("ties", ties, TIES)
        slates, order = _contenders(rows, depth)
        scores, firsts = rows.scores[order], slates.starts[:-1]
        for at in tables(firsts, slates.sizes):
            best_first = np.argsort(-scores[at], axis=1) + at[:, :1]
            order[at], scores[at] = order[best_first], scores[best_first]
        opens = np.append(True, scores[1:] != scores[:-1])  # whether a place opens a block
        opens[firsts] = True
        tied = ~(opens & np.append(opens[1:], True))
        order[tied] = _break_ties(order[tied], opens[tied].cumsum(), rows.labels, ties)
        if ties != "average":
            opens |= scores > -np.inf
        matters = tied | (rows.labels[order] > 0) | every_row
        matters[firsts] = True
        kept = np.flatnonzero(matters)
        self.depth, self.order = depth, order[kept]
        self.slates = Slates(slates.ids, np.searchsorted(kept, slates.starts))
        self.ranks = np.where(
            scores[kept] > -np.inf, kept - self.slates.repeat(firsts) + 1, UNRANKED
        )
        block_starts = np.flatnonzero(opens[kept])
        self.blocks = Slates(block_starts, np.append(block_starts, len(kept)))

    def discounted(self, credit: Floats, discounts: Floats) -> Floats:
        """Σ credit × discount down each slate. Tied rows share their credit equally."""
        return self._total(self._shared(credit[self.order]), discounts)

    def precisions(self, relevant: Floats, credit: Floats, discounts: Floats) -> Floats:
        """Σ credit × the hits so far × discount (ties as in McSherry and Najork, 2008)."""
        blocks = self.blocks
        hits = blocks.sum(relevant[self.order])
        other_hit = (hits - 1) / np.maximum(blocks.sizes - 1, 1)
        so_far = blocks.repeat(self._above(hits)) + (blocks.ranks - 1) * blocks.repeat(other_hit)
        return self._total(self._shared(credit[self.order]) * (so_far + 1), discounts)

    def right_pairs(self, good: Floats, bad: Floats) -> Floats:
        """Σ good × bad over the pairs that have the good row above; a tie counts a half."""
        goods, bads = self.blocks.sum(good[self.order]), self.blocks.sum(bad[self.order])
        return np.add.reduceat(bads * (self._above(goods) + goods / 2), self._first_blocks)

    def cascade(self, chances: Floats, discounts: Floats) -> Floats:
        """Σ discount × the chance that a user reading downwards is first satisfied there."""
        stops = chances[self.order]
        arrives = np.ones(len(stops))
        for at in tables(self.slates.starts[:-1], self.slates.sizes):
            arrives[at[:, 1:]] = np.cumprod(1 - stops[at[:, :-1]], axis=1)
        blocks, firsts = self.blocks, self.blocks.starts[:-1]
        reached = (arrives[firsts] > 0) & (self.ranks[firsts] <= len(discounts))
        telling = reached & (blocks.sizes > 1) & (blocks.sum(stops) > 0)
        if telling.any():
            tied = blocks.repeat(telling)
            stops[tied] = stops_in_ties(stops[tied], blocks.sizes[telling], len(discounts))
            arrives = blocks.repeat(arrives[firsts])
        return self._total(arrives * stops, discounts)

    def _shared(self, values: Floats) -> Floats:
        if len(self.blocks) == len(values):
            return values
        return self.blocks.repeat(self.blocks.sum(values) / self.blocks.sizes)

    def _total(self, values: Floats, discounts: Floats) -> Floats:
        terms = values * np.r_[0, discounts, 0].take(self.ranks, mode="clip")
        # Added one by one, so that places past the cut-off cannot move the last bit.
        return np.bincount(self.slates.slate_of_row, terms).astype(float, copy=False)

    @cached_property
    def _first_blocks(self) -> Ints:
        return np.searchsorted(self.blocks.starts, self.slates.starts[:-1])

    def _above(self, per_block: Floats) -> Floats:
        """For each block, the sum over the blocks above it in its slate."""
        running = np.append(0, per_block.cumsum()[:-1])
        counts = np.diff(self._first_blocks, append=len(running))
        return running - np.repeat(running[self._first_blocks], counts)


def _contenders(rows: ScoredRows, depth: int) -> tuple[Slates, Ints]:
    """The rows that might reach the top `depth`, and where each slate lies among them."""
    slates = rows.slates
    deep = slates.sizes > DEEP * depth
    if not deep.any():
        return slates, np.arange(slates.n_rows)
    contends = np.ones(slates.n_rows, bool)
    for at in tables(slates.starts[:-1][deep], slates.sizes[deep]):
        scores = rows.scores[at]
        contends[at] = scores >= np.partition(scores, -depth, axis=1)[:, -depth, None]
    kept = np.flatnonzero(contends)
    return Slates(slates.ids, np.searchsorted(kept, slates.starts)), kept


def _break_ties(tied: Ints, block: Ints, labels: Floats, ties: str) -> Ints:
    """Tied rows in the order that `ties` asks for; the quick sort left them in none."""
    n_rows, sign = len(labels), -1 if ties == "last" else 1
    tied = sign * (np.sort(block * n_rows + sign * tied) - block * n_rows)
    return tied[np.lexsort((labels[tied], block))] if ties == "worst" else tied
