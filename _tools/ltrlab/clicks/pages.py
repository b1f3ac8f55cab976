"""A click log's columns, checked and in the order shown, and what they show with no model."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ltrlab.core.arrays import Floats, Ids, Ints, Mask
from ltrlab.core.checks import check_column, refuse_rows
from ltrlab.core.slates import Slates, group, unsort

DEEPEST = 100_000  # position
FEWEST_CLICKS = 20  # from which anything is concluded


def check_positions(position: ArrayLike, n_rows: int | None = None) -> Ints:
    column = check_column("position", position, n_rows)
    bad = (column < 0) | (column > DEEPEST) | (column % 1 != 0)
    advice = (
        f"a position is the place at which the item was shown, a whole number from 0 or 1 to "
        f"{DEEPEST:,}; drop the rows that were not shown"
    )
    refuse_rows("position", column, bad, advice)
    return column.astype(np.int64)


def check_shuffled(shuffled: ArrayLike | None, slates: Slates) -> Mask:
    """One flag a request."""
    if shuffled is None:
        return np.zeros(len(slates), bool)
    column = check_column("shuffled", shuffled, slates.n_rows)
    advice = "it must be 1 on every row of a request that was in a random order, and 0 elsewhere"
    refuse_rows("shuffled", column, (column != 0) & (column != 1), advice)
    if (mixed := slates.varies(slates.gather(column))).any():
        raise ValueError(f"shuffled varies within request {slates.ids[mixed][0]}: {advice}")
    return slates.sum(slates.gather(column)) > 0


@dataclass(frozen=True)
class Pages:
    """Rows of a log, request by request and from the top down.

    Attributes:
        rows: where each one stands in the caller's columns.
        clicks: 1 if its label is above 0, or else 0.
        positions: where each was shown, from 1.
        slates: the requests.
        depth: the lowest position of the whole log.
        top: what the log calls the first position.
    """

    rows: Ints
    clicks: Floats
    positions: Ints
    slates: Slates
    depth: int
    top: int

    @classmethod
    def of(cls, clicks: ArrayLike, position: ArrayLike, qid: Ids | Slates) -> Self:
        clicked = np.sign(check_column("clicks", clicks, signed=False))
        logged, slates = check_positions(position, len(clicked)), group(qid, len(clicked))
        rows = slates.gather(np.arange(len(clicked)))
        rows = rows[np.argsort(slates.slate_of_row * (DEEPEST + 1) + logged[rows], kind="stable")]
        _check_numbering(logged[rows], slates)
        top = min(int(logged.min()), 1)
        positions, together = logged[rows] - top + 1, Slates(slates.ids, slates.starts)
        return cls(rows, clicked[rows], positions, together, int(positions.max()), top)

    def take(self, requests: Mask) -> Self:
        """The requests picked by one flag each."""
        kept, slates = self.slates.repeat(requests), self.slates.take(requests)
        rows, clicks, positions = self.rows[kept], self.clicks[kept], self.positions[kept]
        return replace(self, rows=rows, clicks=clicks, positions=positions, slates=slates)

    def page_mean(self, values: Floats) -> Floats:
        """For each row, the mean over its page."""
        return self.slates.repeat(self.slates.mean(values))

    def page_spread(self, values: Floats) -> Floats:
        """For each row, the standard deviation over its page."""
        return np.sqrt(self.page_mean((values - self.page_mean(values)) ** 2))

    def click_rates(self) -> Floats:
        """The share of rows that were clicked at each position; NaN where there are none."""
        shown = np.bincount(self.positions - 1, minlength=self.depth)
        clicked = np.bincount(self.positions - 1, self.clicks, self.depth)
        return clicked / np.where(shown > 0, shown, np.nan)

    def bounding_curves(self, shuffled: Mask) -> Floats:
        """Three values of θ for each of the caller's rows, which together bound the true one.

        Position may explain none of the fall in clicks down the page, or all of it. Where rows are
        logged as the user scrolls, "all of it" has to be taken among pages of the same length.
        """
        ordered = self.slates.repeat(~shuffled)
        rates, lengths = self.take(~shuffled).click_rates(), self.slates.repeat(self.slates.sizes)
        top_rate, curves = np.r_[rates[rates > 0], 1][0], [np.ones(len(self.rows))]
        for cells in (self.positions, self.positions + self.depth * lengths):
            cell = np.unique(cells * ordered, return_inverse=True)[1]
            rate = (np.bincount(cell, self.clicks) / np.bincount(cell))[cell]
            curves.append(unsort(np.where(rate > 0, rate / top_rate, 1), self.rows))
        return np.column_stack(curves)

    def is_ordered_by(self, scores: Floats) -> bool:
        """Whether the scores give the order shown, but for a few swaps and some ties."""
        falls = -np.diff(scores[self.rows])[self.slates.ranks[1:] > 1]
        return bool(len(falls) and np.mean(falls < 0) <= 0.05 and np.mean(falls == 0) <= 0.3)

    def is_cut_at_clicks(self) -> bool:
        """Whether nearly every clicked page ends at a click, as if the rows below were dropped."""
        clicked = (self.slates.sum(self.clicks) > 0) & (self.slates.sizes > 1)
        endings = self.clicks[self.slates.starts[1:] - 1][clicked]
        return bool(len(endings) >= FEWEST_CLICKS and endings.mean() > 0.9)

    def check_random(self, name: str, scores: Floats) -> None:
        """Refuse pages on which high scores stand high, far beyond chance.

        A log that keeps only the pages with a click leans that way too, but not among the rows that
        were not clicked.
        """
        values, kinds = scores[self.rows], (self.clicks >= 0, self.clicks == 0)
        if all(_falls(values[rows], self.slates.slate_of_row[rows]) for rows in kinds):
            raise ValueError(
                f"the requests flagged as shuffled are not in a random order: it follows {name!r}. "
                "Flag only those whose whole page was shuffled, and give scores that owe nothing "
                "to the position"
            )


def _falls(values: Floats, page: Ints) -> bool:
    """Whether the values are clearly correlated with their order, from high to low within pages."""
    if not len(values):
        return False
    pages = group(page, len(page))
    x, y = (each - pages.repeat(pages.mean(each)) for each in (values, -1.0 * pages.ranks))
    varied = pages.varies(values)
    correlations = pages.sum(x * y)[varied] / np.sqrt(pages.sum(x * x) * pages.sum(y * y))[varied]
    freedom = pages.sizes[varied] - 1  # under shuffling, 1 over a correlation's variance
    return bool(correlations @ freedom > 4 * np.sqrt(freedom.sum()) + 0.01 * freedom.sum())


def _check_numbering(logged: Ints, slates: Slates) -> None:
    """`logged` runs page by page, from the top down."""
    if (twice := (np.diff(logged, prepend=-1) == 0) & (slates.ranks > 1)).any():
        raise ValueError(
            f"request {slates.repeat(slates.ids)[twice.argmax()]} has position "
            f"{logged[twice.argmax()]} twice. A log needs one row for each item shown: check that "
            "clicks are not extra rows, that the id is the request's and not the query's, and "
            "that the column is the position itself, not a flag such as above the fold"
        )
    zeros, ones = np.sum(logged == 0), np.sum(logged == 1)
    if zeros and zeros + 3 * np.sqrt(zeros) < 0.9 * ones:
        raise ValueError(
            f"request {slates.repeat(slates.ids)[logged.argmin()]} counts positions from 0, but "
            f"only {zeros:,} of {len(slates):,} requests do. Number all pages alike; if they are, "
            "and the top position is seldom logged, add 1 to every position"
        )
