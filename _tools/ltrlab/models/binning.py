"""Features cut into at most 256 quantile bins, laid out for building histograms."""

from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltrlab.core.arrays import Floats, Ints
from ltrlab.core.threads import in_parallel, kernel, thread_count

Codes = NDArray[np.uint8]
SAMPLE_ROWS = 30_000  # enough for over a hundred rows a bin
WIDEST_BLOCK = 72  # wider blocks fetch rows more cheaply, but their histograms outgrow the cache
CHUNK = 128


class Binned(NamedTuple):
    """Features come in blocks, each counted by one thread, so that no two share a cell."""

    codes: Codes  # block × row × feature within the block
    columns: Codes  # the same codes as feature × row, for splitting a node
    offsets: Ints  # where each feature's bins begin in a histogram
    thresholds: Floats  # each bin's upper edge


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


@kernel
def _encode(
    first: int, stop: int, features: Floats, order: Ints, edges: Floats, codes: Codes,
    columns: Codes,
) -> None:  # fmt: skip
    """A binary search without branches, for several rows at once to hide its latency."""
    width, n_edges = codes.shape[2], edges.shape[1]
    values, found = np.empty(CHUNK), np.empty(CHUNK, np.uint64)
    for start in range(first, stop, CHUNK):
        rows = order[start:stop][:CHUNK]
        for feature in range(features.shape[1]):
            own_edges = edges[feature]
            for n in range(len(rows)):
                values[n], found[n] = features[np.uint64(rows[n]), feature], 0
            step = np.uint64(n_edges // 2)
            while step:
                for n in range(len(rows)):
                    edge = own_edges[found[n] + step - np.uint64(1)]
                    found[n] += step * np.uint64(values[n] > edge)
                step >>= np.uint64(1)
            in_block = codes[feature // width, start:, feature % width]
            column = columns[feature, start:]
            for n in range(len(rows)):
                in_block[n] = column[n] = found[n]


def bin_features(features: Floats, order: Ints, max_bins: int) -> Binned:
    """Bin the rows of `features`, taken in `order`."""
    n_rows, n_features = features.shape
    sample = features[order[:: ceil(n_rows / SAMPLE_ROWS)]].T.copy()
    sample.sort(axis=1)
    cuts = [cut_points(column, max_bins) for column in sample]
    for feature, own in enumerate(cuts):
        # A rare flag can miss the sample, and would then never be split on.
        if len(own) == 0 and n_rows > SAMPLE_ROWS:
            cuts[feature] = cut_points(np.sort(features[:, feature]), max_bins)
    sizes = np.array([len(own) + 1 for own in cuts])
    edges = np.full((n_features, 1 << int(sizes.max() - 1).bit_length()), np.inf)
    for own_edges, own in zip(edges, cuts):
        own_edges[: len(own)] = own
    threads = thread_count()
    n_blocks = threads * ceil(n_features / (WIDEST_BLOCK * threads))
    width = ceil(n_features / n_blocks)
    codes = np.empty((ceil(n_features / width), n_rows, width), np.uint8)
    columns = np.empty((n_features, n_rows), np.uint8)
    in_parallel(
        _encode, n_rows, features, order, edges, codes, columns, nanoseconds=5 * features.size
    )
    thresholds = edges[np.arange(edges.shape[1]) < sizes[:, None]]
    return Binned(codes, columns, np.r_[0, sizes.cumsum()], thresholds)
