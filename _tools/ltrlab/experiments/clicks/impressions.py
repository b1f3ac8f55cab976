"""A click log's columns, checked and in the order shown, and what they show with no model."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import lambertw

from ltrlab.core.arrays import Floats, Ids, Ints
from ltrlab.core.checks import check_column, refuse_rows
from ltrlab.core.slates import Slates, group

DEEPEST = 100_000  # position
MOST_ROWS = 500_000  # in a fit that holds some sixty numbers for each


def check_clicks(clicks: ArrayLike) -> Floats:
    column = check_column("clicks", clicks)
    advice = "a click log's labels must be 0 or 1; map the event that counts to 1"
    refuse_rows("clicks", column, (column != 0) & (column != 1), advice)
    return column


def check_positions(position: ArrayLike, n_rows: int | None = None) -> Ints:
    column = check_column("position", position, n_rows)
    bad = (column < 0) | (column > DEEPEST) | (column % 1 != 0)
    advice = (
        f"a position is the place at which the item was shown, a whole number from 0 or 1 to "
        f"{DEEPEST:,}; drop the rows that were not shown"
    )
    refuse_rows("position", column, bad, advice)
    return column.astype(np.int64)


@dataclass(frozen=True)
class Impressions:
    """Rows of a log, request by request and from the top down.

    Attributes:
        rows: where each one stands in the caller's columns.
        clicks: 1 or 0.
        ranks: the place at which each was shown, from 1.
        slates: the requests.
        depth: the lowest rank of the whole log.
        top: the position that the log gives to rank 1.
    """

    rows: Ints
    clicks: Floats
    ranks: Ints
    slates: Slates
    depth: int
    top: int

    @classmethod
    def of(cls, clicks: ArrayLike, position: ArrayLike, qid: Ids | Slates) -> Self:
        clicked = check_clicks(clicks)
        places, slates = check_positions(position, len(clicked)), group(qid, len(clicked))
        top = min(int(places.min()), 1)
        ranks, rows = places - top + 1, slates.gather(np.arange(len(clicked)))
        rows = rows[np.lexsort((ranks[rows], slates.repeat(np.arange(len(slates)))))]
        together = Slates(slates.ids, slates.starts)
        return cls(rows, clicked[rows], ranks[rows], together, int(ranks.max()), top)

    def where(self, requests: NDArray[np.bool_]) -> Self:
        """The requests picked by one flag each."""
        kept, starts = self.slates.repeat(requests), np.r_[0, self.slates.sizes[requests].cumsum()]
        slates = Slates(self.slates.ids[requests], starts)
        rows, clicks, ranks = self.rows[kept], self.clicks[kept], self.ranks[kept]
        return replace(self, rows=rows, clicks=clicks, ranks=ranks, slates=slates)

    def sample(self, rng: np.random.Generator) -> Self:
        """Random requests that come to about `MOST_ROWS` rows, or all if there are fewer."""
        turns = rng.permutation(len(self.slates))
        return self.where(turns < len(turns) * MOST_ROWS / len(self.rows))

    def request_mean(self, values: Floats) -> Floats:
        """For each row, the mean over its request."""
        return self.slates.repeat(self.slates.sum(values) / self.slates.sizes)

    def request_spread(self, values: Floats) -> Floats:
        """For each row, the standard deviation over its request."""
        return np.sqrt(self.request_mean((values - self.request_mean(values)) ** 2))

    def page_shape(self) -> list[Floats]:
        """Each row's page, by length and depth: only some kinds of request reach the low ranks."""
        lengths = self.slates.repeat(self.slates.sizes)
        return [np.log(lengths), self.request_mean(np.log(self.ranks)).round(9)]

    def neighbours(self) -> Ints:
        """The rows that have a lower one after them on the same page."""
        return np.flatnonzero((np.diff(self.slates.ranks) > 0) & (np.diff(self.ranks) > 0))

    def falls(self, scores: Floats) -> Floats:
        """How far the scores fall from each of the `neighbours` to the next row."""
        return -np.diff(scores[self.rows])[self.neighbours()]

    def is_ordered_by(self, scores: Floats) -> bool:
        """Whether the scores give the order shown, but for a few swaps and some ties."""
        falls = self.falls(scores)
        return bool(len(falls) and np.mean(falls < 0) <= 0.05 and np.mean(falls == 0) <= 0.3)

    def leans_on(self, scores: Floats) -> bool:
        """Whether the order shown follows the scores, either way, more than a random one would."""
        signs = np.sign(self.falls(scores))
        return abs(signs.sum()) > 4 * np.sqrt(len(signs)) + 0.02 * len(signs)

    def restates_rank(self, scores: Floats) -> bool:
        """Whether the scores fall by the same steps on every page, as 1 / position does."""
        upper, falls = self.neighbours(), pd.Series(self.falls(scores)).abs()
        lengths = self.slates.repeat(self.slates.sizes)
        usual = falls.groupby([self.ranks[upper], self.ranks[upper + 1], lengths[upper]])
        # Real scores' steps stray by about their own size.
        return (falls - usual.transform("median")).abs().sum() < 0.2 * falls.sum()

    def is_rescaled(self, scores: Floats) -> bool:
        """Whether the scores were stretched to one range, or to one spread, on every page."""
        shown, firsts = scores[self.rows], self.slates.starts[:-1]
        ranges = shown[firsts] - shown[self.slates.starts[1:] - 1]
        for widths in (ranges, self.request_spread(shown)[firsts]):
            usual = pd.Series(widths).groupby(self.slates.sizes).transform("median")
            if np.abs(widths - usual).sum() < 0.02 * widths.sum():
                return True
        return False

    def clicks_below_clicks(self, chances: Floats) -> tuple[float, float]:
        """The clicks that lie below another, and how many `chances` alone would put there."""
        earlier = self.clicks.cumsum() - self.clicks
        below = earlier > self.slates.repeat(earlier[self.slates.starts[:-1]])
        expected = chances[below].sum()
        per_request = self.slates.sum(self.clicks)
        if per_request.min() > 0:
            # Requests with no click were dropped, which inflates `chances`: undo it as for Poisson
            # counts, though not so far that one click on every page would pass.
            mean = max(per_request.mean(), 1.1)
            expected *= 1 + lambertw(-mean * np.exp(-mean)).real / mean
        return self.clicks[below].sum(), expected
