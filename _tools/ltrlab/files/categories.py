"""Categorical columns as 0/1 features, which trees, linear models and networks all take."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ltrlab.core.arrays import Ints

MAX_CATEGORIES = 255


def code_values(
    column: NDArray[Any], known: Sequence[str] | None
) -> tuple[Ints, tuple[str, ...], int]:
    """Each row's place among the values or −1, the values, and how many rows have another.

    Unless they are `known` from the training data, the values are the commonest, sorted.
    """
    codes, distinct = pd.factorize(column)
    names = list(map(_name, distinct))
    if known is None:
        counts: Counter[str] = Counter()
        for name, count in sorted(zip(names, np.bincount(codes[codes >= 0]))):
            counts[name] += count
        known = sorted(name for name, _ in counts.most_common(MAX_CATEGORIES))
    places = np.append(pd.Index(known).get_indexer(names), -1)[codes]
    return places, tuple(known), np.count_nonzero((places < 0) & (codes >= 0))


def _name(value: object) -> str:
    """One spelling for the code 7, which pandas writes as 7.0 in a column with a gap."""
    with suppress(ValueError):
        if str(value).strip("-.0123456789") == "":
            return repr(float(str(value))).removesuffix(".0")
    return str(value)
