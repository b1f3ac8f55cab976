"""Categorical columns as 0/1 features, which trees, linear models and networks all take."""

import re
from collections import Counter
from collections.abc import Sequence
from math import isfinite
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ltrlab.core.arrays import Ints
from ltrlab.files.cells import LONG_INTEGER, parse_numbers

MAX_CATEGORIES = 255


def code_values(
    column: NDArray[Any], known: Sequence[str] | None
) -> tuple[Ints, tuple[str, ...], int]:
    """Each row's place among the values or −1, the values, and how many rows have another.

    Unless they are `known` from the training data, the values are the commonest, sorted.
    """
    codes, distinct = pd.factorize(column)
    names = _spellings(distinct)
    if known is None:
        counts: Counter[str] = Counter()
        for name, count in sorted(zip(names, np.bincount(codes[codes >= 0]))):
            counts[name] += count
        known = sorted(name for name, _ in counts.most_common(MAX_CATEGORIES))
    places = np.append(pd.Index(known).get_indexer(names), -1)[codes]
    return places, tuple(known), int(np.sum((places < 0) & (codes >= 0)))


def _spellings(values: NDArray[Any]) -> list[str]:
    """One name for 7 and 7.0, as pandas writes it beside a gap, and for é however it is encoded."""
    texts = [normalize("NFKC", str(value)) for value in values]
    numbers = parse_numbers(pa.array(texts, pa.string())).tolist()
    return [
        repr(x).removesuffix(".0") if isfinite(x) and not re.match(LONG_INTEGER, text) else text
        for text, x in zip(texts, numbers)
    ]
