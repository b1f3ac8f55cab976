"""Features cut into at most 256 quantile bins, laid out for building histograms."""

from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.threads import in_parallel, kernel

Codes = NDArray[np.uint8]
Words = NDArray[np.uint64]
SAMPLE_ROWS = 30_000  # enough for over a hundred rows a bin
BLOCK_BINS = 2**14  # a larger histogram outgrows the cache
CHUNK = 128  # rows encoded together
STRIP = 8  # features fetched together: one line of the cache


class Binned(NamedTuple):
    """Each value's bin, once by feature for dividing rows, and once by row for counting them.

    A row lists only the bins in which it differs from the usual, so sparse features cost little.
    Four bins make a word, each as its place in the histogram of a block of features.
    """

    columns: Codes  # feature × row
    offsets: Ints  # where each feature's bins begin in a histogram
    thresholds: Floats  # each bin's upper edge
    usual: Ints  # where each feature's commonest bin is in a histogram
    blocks: Ints  # each block's first feature, and where the last one ends
    words: Words
    row_starts: Words  # block × row: where its words begin


def cut_points(ordered: Floats, max_bins: int) -> Floats:
    """Thresholds between the distinct values of one sorted column; NaN counts as lowest."""
    present = ordered[: np.searchsorted(ordered, np.nan)]
    rises = np.flatnonzero(present[1:] > present[:-1])
    has_missing = 0 < len(present) < len(ordered)
    room = max_bins - 1 - has_missing
    if len(rises) > room:
        # A value that fills many rows, such as zero, is given one bin's share and no more.
        run_lengths = np.minimum(np.diff(rises, prepend=-1), len(present) // max_bins + 1)
        filled = run_lengths.cumsum() * room // run_lengths.sum()
        rises = rises[np.diff(filled, prepend=0) > 0]
    low, high = present[rises], present[rises + 1]
    middle = low / 2 + high / 2
    cuts = np.where(middle < high, middle, low)
    return np.r_[-np.inf, cuts] if has_missing else cuts


def bin_features(features: Floats, order: Ints, max_bins: int) -> Binned:
    """Bin the rows of `features`, taken in `order`."""
    n_rows, n_features = features.shape
    sample = np.sort(order[:: ceil(n_rows / SAMPLE_ROWS)])
    edges, sizes = np.full((n_features, 256), np.inf), np.empty(n_features, np.int64)
    in_parallel(
        _find_edges, n_features, features, sample, max_bins, edges, sizes,
        nanoseconds=5 * len(sample) * n_features,
    )  # fmt: skip
    columns = np.empty((n_features, n_rows), np.uint8)
    in_parallel(
        _encode, n_rows, features, order, edges, sizes, columns, nanoseconds=5 * columns.size
    )
    offsets = np.r_[0, sizes.cumsum()]
    # The rows come shuffled, so the first few are a fair sample.
    usual = offsets[:-1] + [np.bincount(column[:1000]).argmax() for column in columns]
    blocks = equal_parts(offsets, ceil(offsets[-1] / BLOCK_BINS))
    room = -(-np.diff(blocks) // 4) * n_rows + 1
    words = np.empty(room.sum(), np.uint64)
    row_starts = np.empty((len(room), n_rows + 1), np.uint64)
    row_starts[:, 0] = room.cumsum() - room
    in_parallel(
        _list_bins, len(room), columns, offsets, usual, blocks, words.view(np.uint16), row_starts,
        nanoseconds=columns.size,
    )  # fmt: skip
    thresholds = edges[np.arange(256) < sizes[:, None]]
    return Binned(columns, offsets, thresholds, usual, blocks, words, row_starts)


def _find_edges(
    first: int, stop: int, features: Floats, sample: Ints, max_bins: int, edges: Floats, sizes: Ints
) -> None:
    for start in range(first, stop, STRIP):
        strip = features[sample, start : min(start + STRIP, stop)].T.copy()
        strip.sort(axis=1)
        for feature, ordered in enumerate(strip, start):
            cuts = cut_points(ordered, max_bins)
            # A rare flag can miss the sample, and would then never be split on.
            if len(cuts) == 0 and len(sample) < len(features):
                cuts = cut_points(np.sort(features[:, feature]), max_bins)
            edges[feature, : len(cuts)], sizes[feature] = cuts, len(cuts) + 1


def equal_parts(offsets: Ints, n_parts: int) -> Ints:
    """Cut the features into runs of about as many bins: each run's first, and the last's end."""
    return np.unique(np.searchsorted(offsets, np.linspace(0, offsets[-1], n_parts + 1)))


@kernel
def _encode(
    first: int, stop: int, features: Floats, order: Ints, edges: Floats, sizes: Ints, columns: Codes
) -> None:
    """A binary search without branches, for several rows at once to hide its latency."""
    values, found = np.empty(CHUNK), np.empty(CHUNK, np.uint64)
    for start in range(first, stop, CHUNK):
        rows = order[start:stop][:CHUNK]
        for feature in range(len(columns)):
            own_edges, column = edges[feature], columns[feature, start:]
            for n in range(len(rows)):
                values[n], found[n] = features[np.uint64(rows[n]), feature], 0
            for power in range(7, -1, -1):
                step = np.uint64(1 << power)
                for n in range(len(rows) * (1 << power < sizes[feature])):
                    edge = own_edges[found[n] + step - np.uint64(1)]
                    found[n] += step * np.uint64(values[n] > edge)
            for n in range(len(rows)):
                column[n] = found[n]


@kernel
def _list_bins(
    first: int, stop: int, columns: Codes, offsets: Ints, usual: Ints, blocks: Ints,
    bins: NDArray[np.uint16], row_starts: Words,
) -> None:  # fmt: skip
    """A row's last word is filled up with usual bins, whose counts are never read."""
    for block in range(first, stop):
        low, high = blocks[block], blocks[block + 1]
        base, at = offsets[low], row_starts[block, 0] * np.uint64(4)
        for row in range(columns.shape[1]):
            for feature in range(np.uint64(low), np.uint64(high)):
                place = offsets[feature] + columns[feature, row]
                bins[at] = place - base
                at += np.uint64(place != usual[feature])
            filler = low
            while at % np.uint64(4):
                bins[at] = usual[filler] - base
                at, filler = at + np.uint64(1), filler + (filler + 1 < high)
            row_starts[block, row + 1] = at // np.uint64(4)
