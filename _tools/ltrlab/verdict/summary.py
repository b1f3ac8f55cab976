"""What a data set holds, to read before trusting anything trained on it."""

from dataclasses import dataclass

import numpy as np

from ltrlab.core.checks import check_column
from ltrlab.core.dataset import RankingData
from ltrlab.core.slates import group
from ltrlab.core.words import in_ranges, printable

MOST_LABELS_LISTED = 12


@dataclass(frozen=True)
class Summary:
    """Counts that show whether a file was read as its owner meant. `print` it.

    Attributes:
        label_counts: rows by label, or by range of labels if there are many.
        nothing_to_learn: how many slates have all their labels equal.
        nothing_relevant: how many of those have only zeros, and so no NDCG.
    """

    rows: int
    slates: int
    features: int
    label_counts: dict[str, int]
    nothing_to_learn: int
    nothing_relevant: int
    notes: tuple[str, ...]
    feature_names: tuple[str, ...]

    def __str__(self) -> str:
        counts = ", ".join(f"{label}: {rows:,}" for label, rows in self.label_counts.items())
        lines = [
            f"{self.rows:,} rows, {self.slates:,} slates, {self.features:,} features",
            f"features: {in_ranges(self.feature_names)}",
            f"rows by label: {counts}",
            f"slates with nothing to learn from (all labels equal): {self.nothing_to_learn:,}",
            f"slates left out of the metrics (all labels 0): {self.nothing_relevant:,}",
        ]
        return "\n".join(lines + [f"note: {printable(note)}" for note in self.notes])


class LeakageWarning(UserWarning):
    """Test slates may have been trained on."""


def shared_ids_note(test: RankingData, train: RankingData) -> str | None:
    shared = set(test.qid.tolist()) & set(train.qid.tolist())
    if not shared:
        return None
    return (
        f"{len(shared):,} of the test slates' ids, such as {min(map(str, shared))!r}, are in the "
        "training data too; if they name the same requests, that is leakage"
    )


def describe(data: RankingData, train: RankingData | None = None) -> Summary:
    """Count rows, slates and labels, and name the features.

    For a test set, pass `train` to be told of shared slate ids.

    Example:
        >>> describe(RankingData(np.eye(3), np.array([1, 0, 0]), np.array([7, 7, 8]))).slates
        2
    """
    labels = check_column("labels", data.labels, len(data.features), signed=False)
    slates, notes = group(data.qid, len(labels)), data.notes
    values, rows = np.unique(labels, return_counts=True)
    if len(values) <= MOST_LABELS_LISTED:
        counts = {f"{value:.12g}": int(count) for value, count in zip(values, rows)}
    else:
        rows, edges = np.histogram(labels, bins=5)
        counts = {f"{low:g} to {high:g}": int(n) for low, high, n in zip(edges, edges[1:], rows)}
    if train is not None and (note := shared_ids_note(data, train)):
        notes += (note,)
    grouped = slates.gather(labels)
    flat, empty = int((~slates.varies(grouped)).sum()), int((slates.sum(grouped) == 0).sum())
    names = data.feature_names
    return Summary(len(labels), len(slates), len(names), counts, flat, empty, notes, names)
