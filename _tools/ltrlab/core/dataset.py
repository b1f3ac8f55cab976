"""The shapes in which ranking data is passed around."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pandas.api.extensions import ExtensionArray

from ltrlab.core.checks import check_ids, check_same_order
from ltrlab.core.features import feature_matrix
from ltrlab.core.options import check_choice
from ltrlab.core.orders import grades_from_places, is_order
from ltrlab.core.slates import Slates

Best = Literal["lowest", "highest"]


class LabelledRows:
    """What rows with features and rows with scores have in common."""

    labels: NDArray[np.float64]
    qid: NDArray[Any]
    columns: Mapping[str, NDArray[Any]]
    weights: NDArray[np.float64] | None
    positions: NDArray[np.float64] | None
    stated_best: Best | None

    def column(self, name: str) -> NDArray[Any]:
        """A column by its name in any letter case, whether it is carried, a feature or a score."""
        found = self.all_columns()
        return found[find_name(name, found)]

    def has_column(self, name: str) -> bool:
        """Whether `column` finds this name."""
        return bool(names_like(name, self.all_columns()))

    def has_position_column(self, slates: Slates) -> bool:
        """Whether the labels are 0 or 1, beside a column named "position" that is an order."""
        if not (self.has_column("position") and np.isin(self.labels, (0, 1)).all()):
            return False
        column = slates.gather(self.column("position"))
        return column.dtype.kind in "iuf" and is_order(column.astype(float), slates.slate_of_row)

    def with_best(self, best: Best) -> Self:
        """The rows, given which end of the labels is good: "lowest" or "highest".

        With "lowest", places 1 to 4 become grades 4 to 1, and later places 0.
        """
        check_choice("best", best, ("lowest", "highest"))
        if self.stated_best == best:
            return self
        if self.stated_best == "lowest":
            raise ValueError(
                "best is 'highest', but these labels were read with 'lowest'; give one"
            )
        labels = grades_from_places(self.labels, self.qid) if best == "lowest" else self.labels
        return replace(self, labels=labels, stated_best=best)  # type: ignore[type-var]

    def all_columns(self) -> dict[str, NDArray[Any]]:
        """Every column that `column` finds, by name."""
        raise NotImplementedError


@dataclass(frozen=True)
class RankingData(LabelledRows):
    """Rows of candidate items: their features, their labels and the slate each belongs to.

    Attributes:
        features: one row an item and one column a feature; NaN marks a missing value.
        labels: each row's relevance, 0 or more.
        qid: each row's slate id.
        feature_names: one name a column of `features`; by default a frame's own, or x0, x1, …
        notes: what a reader decided about the file and the user should know.
        columns: other columns by name, such as a user's id, carried along and not trained on.
        weights: each row's weight, or None.
        positions: where each row was shown, or None.
        categories: each categorical column's values. A value is a 0/1 feature, as "brand=acme".
        stated_best: what `with_best` was told, or None. The labels are grades either way.

    Example:
        >>> data = RankingData([[0.5], [2.0]], [1, 0], [7, 7], columns={"user": ["ann", "bo"]})
        >>> data.take([1]).column("user").tolist(), data.column("x0").tolist()
        (['bo'], [0.5, 2.0])
    """

    features: NDArray[np.float64]
    labels: NDArray[np.float64]
    qid: NDArray[Any]
    feature_names: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    _: KW_ONLY
    columns: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    weights: NDArray[np.float64] | None = None
    positions: NDArray[np.float64] | None = None
    categories: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    stated_best: Best | None = None

    def __post_init__(self) -> None:
        given = vars(self) | {f"columns[{name!r}]": held for name, held in self.columns.items()}
        if indexed := {name: held for name, held in given.items() if hasattr(held, "iloc")}:
            check_same_order(**indexed)
        # `take` picks rows from arrays only, so a list or a frame would pass through a split whole.
        features, labels = feature_matrix(self.features), np.asarray(self.labels, float)
        if labels.shape != features.shape[:1]:
            raise ValueError(
                f"features has shape {features.shape} and labels {labels.shape}; give one row of "
                "features and one label an item"
            )
        own = tuple(name for name in getattr(self.features, "columns", ()) if isinstance(name, str))
        width = features.shape[1]
        names = tuple(self.feature_names) or own or tuple(default_names(width))
        if own and names != own:
            raise ValueError("feature_names differs from the frame's columns; leave it out")
        if len(names) != width:
            raise ValueError(f"there are {len(names)} feature_names for {width} columns")
        object.__setattr__(self, "features", features)
        object.__setattr__(self, "labels", labels)
        object.__setattr__(self, "qid", check_ids(self.qid, len(labels)))
        object.__setattr__(self, "feature_names", names)
        columns = {name: self._one_a_row(name, held) for name, held in self.columns.items()}
        object.__setattr__(self, "columns", columns)
        for name in ("weights", "positions"):
            if (held := getattr(self, name)) is not None:
                object.__setattr__(self, name, self._one_a_row(name, np.asarray(held, float)))

    def take(self, rows: ArrayLike) -> Self:
        """The rows picked by a mask or by their numbers."""
        picked = np.asarray(rows)
        arrays: dict[str, Any] = {
            name: held[picked] for name, held in vars(self).items() if isinstance(held, np.ndarray)
        }
        return replace(
            self, **arrays, columns={n: held[picked] for n, held in self.columns.items()}
        )

    def feature(self, name: str) -> NDArray[np.float64]:
        """One column of the features."""
        if name not in self.feature_names:
            raise ValueError(f"no feature is named {name!r}; there are {self.feature_names}")
        return self.features[:, self.feature_names.index(name)]

    def without(self, names: str | Iterable[str]) -> Self:
        """The rows with this column, or these columns, carried and no longer features."""
        carried, categories, dropped = dict(self.columns), dict(self.categories), set()
        for typed in as_names(names):
            name = find_name(typed, [*self.feature_names, *self.columns, *self.categories])
            dropped.update(flag_names(name, categories.pop(name, ())))
            if name in self.feature_names:
                dropped.add(name)
                carried.setdefault(name, self.feature(name).copy())
        if not dropped:
            return self
        kept = [at for at, name in enumerate(self.feature_names) if name not in dropped]
        if not kept:
            raise ValueError(f"there are no features but {sorted(dropped)}; add one to learn from")
        return replace(
            self,
            features=self.features.take(kept, axis=1),
            feature_names=tuple(self.feature_names[at] for at in kept),
            columns=carried,
            categories=categories,
        )

    def all_columns(self) -> dict[str, NDArray[Any]]:
        return dict(zip(self.feature_names, self.features.T)) | dict(self.columns)

    def _one_a_row(self, name: str, values: ArrayLike) -> NDArray[Any]:
        column = np.asarray(values)
        if column.shape != self.labels.shape:
            raise ValueError(
                f"{name} has shape {column.shape} for {len(self.labels):,} rows; give one a row"
            )
        return column


@dataclass(frozen=True)
class ScoredData(LabelledRows):
    """Rows that one or more rankers have scored.

    Attributes:
        labels: each row's relevance, 0 or more.
        runs: each ranker's scores, by the name of its column or file. Higher ranks first. The
            score of a document that a run did not retrieve is masked.
        qid: each row's slate id, a string.
        doc: each row's document id, a string, or None if the file has none.
        notes: what the reader decided about the file and the user should know.
        columns, weights, positions, stated_best: as in `RankingData`.
    """

    labels: NDArray[np.float64]
    runs: Mapping[str, NDArray[np.float64]]
    qid: NDArray[np.object_]
    doc: NDArray[np.object_] | ExtensionArray | None = None
    notes: tuple[str, ...] = ()
    _: KW_ONLY
    columns: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    weights: NDArray[np.float64] | None = None
    positions: NDArray[np.float64] | None = None
    stated_best: Best | None = None

    @property
    def scores(self) -> NDArray[np.float64]:
        """The first run's scores."""
        return next(iter(self.runs.values()))

    def all_columns(self) -> dict[str, NDArray[Any]]:
        return {**self.runs, **self.columns}


def names_like(name: str, names: Iterable[str]) -> list[str]:
    """Those of `names` that differ from `name` in letter case at most."""
    return [other for other in names if other.casefold() == name.strip().casefold()]


def find_name(name: str, names: Iterable[str]) -> str:
    """The one of `names` that is meant: `name` itself, or its only spelling in another case."""
    known = list(dict.fromkeys(names))
    matches = [name] if name in known else names_like(name, known)
    if len(matches) > 1:
        raise ValueError(f"{name!r} could mean any of {matches}; give the exact name")
    if not matches:
        raise ValueError(
            f"no column is named {name!r} among {known}; to carry one that is not a feature, name "
            "it in the reader's columns option"
        )
    return matches[0]


def as_names(given: str | Iterable[str | int]) -> list[str]:
    """One name or several, as a list."""
    return [given] if isinstance(given, str) else list(map(str, given))


def default_names(n_features: int) -> list[str]:
    return [f"x{n}" for n in range(n_features)]


def flag_names(category: str, values: Iterable[str]) -> list[str]:
    """The names of the 0/1 features that stand for a categorical column."""
    return [f"{category}={value}" for value in values]
