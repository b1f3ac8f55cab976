"""Three tests of the columns, which stop a verdict until the user says what a column is.

A column may give the label away, be an order, or run backwards. Nothing is changed on a guess.
"""

from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from ltrlab.core.arrays import Floats, Ints, Mask
from ltrlab.core.dataset import LabelledRows, names_like
from ltrlab.core.orders import is_order
from ltrlab.core.words import in_words
from ltrlab.stats.intervals import mean_intervals
from ltrlab.verdict.measures import Measure, Rankings
from ltrlab.verdict.roles import Roles

MOST_ROWS = 200_000  # that are looked at
MOST_THRESHOLDS = 8  # of the labels
LEAK_RATIO = 30  # how many times more often a cut holds above a label threshold than below it
LEAK_PRECISION = 0.8  # the share of the cut's rows that are above it
FEWEST_MATCHED = 20  # rows on each side

QUESTIONS = {
    "leak": "The label is given away by {}. Leave out what is known only after the ranking is "
    "shown (--ignore), and keep what is known before (--keep).",
    "order": "Each slate's rows are numbered by {}. If that is where they were shown, correct for "
    "it (--position), and leave out any copy (--ignore); if it is known before ranking, --keep it.",
    "position": "The labels fall as {} rises, but it repeats within slates. A position needs one "
    "row for each item shown: check that clicks are not extra rows, that the id is the request's "
    "and not the query's, and that it is no flag such as above the fold. Or --ignore or --keep it.",
    "rank": "The scores in {} look like ranks. Say that the lowest is the top (--lowest-first), "
    "or that the highest is (--keep).",
    "backwards": "The scores in {} do clearly worse than a random order. Say that the lowest is "
    "the top, as for a rank or a distance (--lowest-first), or that the highest is (--keep).",
    "places": "The labels look like finishing places. Say which end is good: --best lowest if the "
    "lowest is the winner, or else --best highest.",
}
IN_PYTHON = "In Python: position=, keep=, lowest_first=, data.without and data.with_best."


def audit(
    rows: LabelledRows,
    measure: Measure,
    roles: Roles,
    columns: Mapping[str, Floats],
    scores: Rankings,
    *,
    trained_on: bool,
) -> None:
    """Raise one error that lists every doubtful column, if there is any.

    `columns` are those with no role. Only if they are `trained_on` can a leak turn the verdict.
    """
    slates, answered = measure.slates, [*roles.keep, *roles.lowest_first]
    sampled = np.random.default_rng(0).random(len(slates)) < MOST_ROWS / slates.n_rows
    sampled[0] = True
    at, sample = (
        slates.gather(np.arange(slates.n_rows))[slates.repeat(sampled)],
        slates.take(sampled),
    )
    slate, labels = sample.slate_of_row, rows.labels[at]
    columns = {name: held for name, held in columns.items() if not names_like(name, answered)}
    scores = {name: held for name, held in scores.items() if not names_like(name, answered)}
    found: dict[str, list[str]] = {question: [] for question in QUESTIONS}

    for name, values in columns.items():
        if is_order(values[at], slate):
            found["order"].append(name)
        elif names_like(name, ["position"]) and _falls(labels, values[at], slate):
            found["position"].append(name)
    if trained_on:
        # Only within a slate whose labels differ is there anything to give away.
        mixed, remaining = at[sample.repeat(sample.varies(labels))], iter(columns)
        while len(mixed) and (names := list(islice(remaining, 1 + 10**6 // len(mixed)))):
            values = np.array([columns[name][mixed] for name in names])
            found["leak"] += np.compress(gives_away(values, rows.labels[mixed]), names).tolist()
    for name, ranking in scores.items():
        # Published runs often count down from 100, so the first test is not for them.
        if not np.ma.isMaskedArray(ranking) and is_order(np.asarray(ranking)[at], slate):
            found["rank"].append(name)
    found["backwards"] = _backwards(
        measure, {n: s for n, s in scores.items() if n not in found["rank"]}
    )
    if rows.stated_best is None and _are_places(labels, slate):
        # Read the wrong way round, they would make every good score look backwards.
        found["places"], found["backwards"] = ["the labels"], []

    asked = [
        QUESTIONS[q].format(in_words([*map(repr, names)], cut=False))
        for q, names in found.items()
        if names
    ]
    if asked:
        raise ValueError(" ".join([*asked, IN_PYTHON]))


def gives_away(values: Floats, labels: Floats) -> Mask:
    """For each row of `values`, a feature: whether some cut of it picks out the high labels.

    Example:
        >>> bought = np.arange(1000) < 25
        >>> gives_away(np.array([9.5 * bought, np.arange(1000) % 7]), 1.0 * bought).tolist()
        [True, False]
    """
    from scipy.special import betaincinv

    order = np.argsort(values, axis=1)  # with the missing ones last
    rising, n_known = np.take_along_axis(values, order, 1), np.sum(~np.isnan(values), axis=1)
    feature, last = np.nonzero((rising[:, :-1] != rising[:, 1:]) & ~np.isnan(rising[:, :-1]))
    levels, leaks = np.unique(labels)[1:], np.zeros(len(values), bool)
    for threshold in levels[:: -(-len(levels) // MOST_THRESHOLDS)]:
        above = labels >= threshold
        running, odds = np.cumsum(above[order], axis=1), LEAK_RATIO * above.sum() / np.sum(~above)
        # In a small set no bound gets that high, but a cut that matches the label is proof enough.
        exact = above.sum() if min(above.sum(), np.sum(~above)) >= FEWEST_MATCHED else -1
        below_cut, known = running[feature, last], running[feature, n_known[feature] - 1]
        for hits, size in (
            (below_cut, last + 1),
            (known - below_cut, n_known[feature] - last - 1),
            (above.sum() - below_cut, len(labels) - last - 1),  # higher, or missing
        ):
            # A cut's odds of being above are the ratio of its two rates, times all rows' odds.
            likely = np.flatnonzero(hits > max(LEAK_PRECISION, odds / (1 + odds)) * size)
            shape = hits[likely], size[likely] - hits[likely] + 1  # of Clopper and Pearson's bound
            sure = betaincinv(*shape, 0.001) > odds / (1 + odds)
            leaks[feature[(hits == size) & (hits == exact)]] = True
            leaks[feature[likely[sure & (betaincinv(*shape, 0.01) > LEAK_PRECISION)]]] = True
    return leaks


def _are_places(labels: Floats, slate: Ints) -> bool:
    """Whether three or more labels are an order, perhaps beside one value for all the unplaced."""
    values, counts = np.unique(labels, return_counts=True)
    placed = np.where(labels == values[counts.argmax()], np.nan, labels)
    return (len(values) > 2 and is_order(labels, slate)) or (
        len(values) > 3 and is_order(placed, slate)
    )


def _falls(labels: Floats, values: Floats, slate: Ints) -> bool:
    """Whether the labels fall within slates as the values rise, by over four standard errors."""
    table = pd.DataFrame({"label": labels, "value": values})
    terms = (table - table.groupby(slate).transform("mean")).prod(axis=1, skipna=False)
    totals = terms.groupby(slate).sum()
    return bool(totals.sum() < -4 * np.linalg.norm(totals))


def _backwards(measure: Measure, scores: Rankings) -> list[str]:
    """The scores whose 99% interval lies below that of tying the same rows."""
    gaps: dict[str, Any] = {}
    for name, ranking in scores.items():
        both = ranking, 0 * np.asanyarray(ranking)
        ours, tied = (measure.report(one, only_first=True).per_slate.iloc[:, 0] for one in both)
        gaps |= {name: ours - tied} if ours.mean() < tied.mean() else {}
    found: dict = mean_intervals(gaps, level=0.99, weights=measure.slate_weights) if gaps else {}
    return [name for name, gap in found.items() if gap.high < 0]
