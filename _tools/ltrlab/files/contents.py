"""What is asked of a file in any form, and what comes back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from ltrlab.core.arrays import Floats
from ltrlab.core.dataset import RankingData


@dataclass(frozen=True)
class Wanted:
    """Columns by their use. With `features` None, the file decides which are features.

    Unless `strict`, a column that cannot be a feature is left out with no error and no note.
    """

    qid: str | None
    label: str | None
    carried: Sequence[str]
    features: Sequence[str] | None
    ignored: Sequence[str] = ()
    like: RankingData | None = None
    scores: Sequence[str] = ()
    doc: str | None = None
    strict: bool = True


@dataclass(frozen=True)
class Contents:
    labels: Floats
    qid: NDArray[Any]
    features: Floats
    names: list[str]
    columns: dict[str, NDArray[Any]]
    notes: list[str]
    scores: dict[str, Floats] = field(default_factory=dict)
    doc: NDArray[Any] | None = None
