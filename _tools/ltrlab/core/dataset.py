"""The one shape in which ranking data is passed around."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ltrlab.core.checks import check_ids
from ltrlab.core.features import feature_matrix


@dataclass(frozen=True)
class RankingData:
    """Rows of candidate items: their features, their labels and the slate each belongs to.

    Attributes:
        features: one row an item and one column a feature; NaN marks a missing value.
        labels: each row's relevance, 0 or more.
        qid: each row's slate id.
        feature_names: one name a column of `features`; unless told, a frame's own, or x0, x1, …
        notes: what a reader decided about the file and the user should know.
    """

    features: NDArray[np.float64]
    labels: NDArray[np.float64]
    qid: NDArray[Any]
    feature_names: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # `take` picks rows from arrays only, so a list or a frame would pass through a split whole.
        features, labels = feature_matrix(self.features), np.asarray(self.labels, float)
        if labels.shape != features.shape[:1]:
            raise ValueError(
                f"features has shape {features.shape} and labels {labels.shape}; give one row of "
                "features and one label an item"
            )
        own = tuple(name for name in getattr(self.features, "columns", ()) if isinstance(name, str))
        width = features.shape[1]
        names = tuple(self.feature_names) or own or tuple(f"x{n}" for n in range(width))
        if own and names != own:
            raise ValueError("feature_names differs from the frame's columns; leave it out")
        if len(names) != width:
            raise ValueError(f"there are {len(names)} feature_names for {width} columns")
        object.__setattr__(self, "features", features)
        object.__setattr__(self, "labels", labels)
        object.__setattr__(self, "qid", check_ids(self.qid, len(labels)))
        object.__setattr__(self, "feature_names", names)

    def take(self, rows: ArrayLike) -> Self:
        """The rows picked by a mask or by their numbers."""
        picked = np.asarray(rows)
        columns: dict[str, Any] = {
            name: held[picked] for name, held in vars(self).items() if isinstance(held, np.ndarray)
        }
        return replace(self, **columns)

    def feature(self, name: str) -> NDArray[np.float64]:
        """One column of the features."""
        if name not in self.feature_names:
            raise ValueError(f"no feature is named {name!r}; there are {self.feature_names}")
        return self.features[:, self.feature_names.index(name)]
