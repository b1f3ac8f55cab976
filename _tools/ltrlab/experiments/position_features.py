"""Features that are the logged position, which predicts clicks and is unknown when ranking."""

import re

import numpy as np

from ltrlab.core.arrays import Floats
from ltrlab.core.dataset import RankingData, names_like
from ltrlab.core.slates import Slates, group
from ltrlab.experiments.roles import Roles, numbers
from ltrlab.experiments.standings import in_words

# A rank by something else, such as price_rank, is an honest feature.
_NAME = re.compile(
    r"(.*[ _.-])?(pos|slot)|.*position"
    r"|((display(ed)?|shown|log(ged)?|result|serp|page|list|impression)[ _.-]?)?rank(ing)?",
    re.IGNORECASE,
)
FEWEST_SLATES = 3  # a slate or two may count 1, 2, 3 by chance
MOST_SLATES = 2000  # that are looked at
NEARLY_ALL = 0.9


def refuse_position_features(data: RankingData, roles: Roles) -> None:
    """Stop, and name every feature that is the logged position and is not kept."""
    found = position_features(data, roles.baseline)
    if not (unkept := [repr(name) for name in found if not names_like(name, roles.keep)]):
        return
    names = in_words(unkept)
    if data.positions is not None:
        raise ValueError(
            f"the position is repeated in {names}, and will not be known when ranking. Leave the "
            "copy out (--ignore, or data.without in Python), or train on it all the same (--keep)"
        )
    raise ValueError(
        f"the place where each row was shown seems to be in {names}; training on it favours the "
        "logged order. Correct for it (--position, with labels of 0 or 1), leave it out (--ignore, "
        "or data.without in Python), or keep it if it is known before ranking (--keep)"
    )


def position_features(data: RankingData, baseline: str | None) -> list[str]:
    """Copies of the data's positions; or with none, counts that a name or the baseline betrays."""
    slates = group(data.qid, len(data.labels))
    picked = (slates.sizes > 1) & ((slates.sizes > 1).cumsum() <= MOST_SLATES)
    if picked.sum() < FEWEST_SLATES:
        return []
    rows = data.take(slates.gather(np.arange(slates.n_rows))[slates.repeat(picked)])
    slates, columns = group(rows.qid, len(rows.labels)), zip(rows.feature_names, rows.features.T)
    if rows.positions is not None:
        return [name for name, values in columns if _copies(values, rows.positions)]
    scores = None if baseline is None else numbers(rows, baseline)
    return [
        name
        for name, values in columns
        if _counts(values, slates) and (_NAME.fullmatch(name) or _follows(values, scores, slates))
    ]


def _copies(values: Floats, positions: Floats) -> bool:
    """Whether the values are the positions, counted from 0 or from 1."""
    same = max(np.mean(values == positions + shift) for shift in (-1, 0, 1))
    return bool(same >= NEARLY_ALL and np.ptp(positions) > 0)


def _counts(values: Floats, slates: Slates) -> bool:
    """Whether most slates count from 0 or 1, with no repeat but perhaps with gaps."""
    if np.mean(values == values.round()) < NEARLY_ALL:
        return False
    rising = values[np.lexsort((values, slates.slate_of_row))]
    repeats = slates.sum((slates.ranks > 1) & (rising == np.roll(rising, 1)))
    return bool(np.mean(np.isin(rising[slates.starts[:-1]], (0, 1)) & (repeats == 0)) > 2 / 3)


def _follows(values: Floats, scores: Floats | None, slates: Slates) -> bool:
    """Whether the scores fall as the values rise, but for a few swaps and some ties."""
    if scores is None:
        return False
    steps = np.diff(scores[np.lexsort((values, slates.slate_of_row))])[slates.ranks[1:] > 1]
    return bool(np.mean(steps <= 0) >= NEARLY_ALL and np.mean(steps < 0) > 1 / 2)
