"""The few kinds of picture that recur through the book."""

from collections.abc import Mapping, Sequence
from io import BytesIO

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from ltrlab.chapter.style import COLOURS, INK, STYLE


def colour(name: str, otherwise: str = "baseline") -> str:
    """The colour of the first loss that `name` mentions."""
    words = name.replace("/", " ").replace(",", " ").split()
    return next((COLOURS[word] for word in words if word in COLOURS), COLOURS[otherwise])


def forest(ax: Axes, gaps: pd.DataFrame | Mapping[str, Sequence[float]], label: str) -> None:
    """A dot and its interval for each row, from columns gap, low and high, or from `Interval`s."""
    rows = (
        gaps[["gap", "low", "high"]].T.to_dict("list") if isinstance(gaps, pd.DataFrame) else gaps
    )
    for place, (name, (gap, low, high)) in enumerate(rows.items()):
        shade = colour(name, otherwise="first")
        ax.plot([low, high], [place, place], color=shade)
        ax.plot(gap, place, "o", color=shade, markersize=7)
    ax.axvline(0, color=INK, linewidth=1)
    ax.set_yticks(range(len(rows)), list(rows), parse_math=False)
    ax.set(xlabel=label, ylim=(len(rows) - 0.5, -0.5))
    ax.xaxis.set_major_locator(MaxNLocator(5))
    ax.grid(axis="y", visible=False)


def forest_file(table: pd.DataFrame, label: str, kind: str) -> bytes:
    """A comparison's forest plot, as the contents of a "png", "svg" or "pdf" file."""
    with rc_context(STYLE):
        fig, contents = Figure(), BytesIO()
        forest(fig.subplots(), table, label)
        fig.savefig(contents, format=kind)
    return contents.getvalue()


def band(ax: Axes, runs: Sequence[pd.Series], label: str, shade: str, style: str = "-") -> None:
    """The mean of several runs, in a band from the lowest to the highest."""
    table = pd.concat(runs, axis=1)
    ax.plot(table.index, table.mean(axis=1), style, color=shade, label=label)
    ax.fill_between(
        table.index, table.min(axis=1), table.max(axis=1), color=shade, alpha=0.15, lw=0
    )


def ranked_arrows(ax: Axes, labels: ArrayLike, arrows: ArrayLike, shade: str) -> None:
    """A ranked slate from left to right, relevant items filled, and an arrow on each."""
    grades, lengths = np.asarray(labels), np.asarray(arrows)
    ranks = np.arange(1, len(grades) + 1)
    shades = [shade if grade > 0 else COLOURS["baseline"] for grade in grades]
    ax.quiver(
        ranks,
        0 * ranks,
        0 * ranks,
        lengths,
        color=shades,
        angles="xy",
        scale_units="xy",
        scale=1,
        width=0.009,
    )
    faces = [shade if grade > 0 else "white" for grade in grades]
    ax.scatter(ranks, np.zeros(len(ranks)), s=45, c=faces, edgecolors=shades, zorder=3)
    for rank, length in zip(ranks[grades > 0], lengths[grades > 0]):
        ax.text(rank, length, f"{length:.2f}", ha="center", va="bottom")
    ax.set(xlabel="rank", ylim=(1.3 * lengths.min(), 1.2 * lengths.max()))
    ax.set_xticks(ranks[:: max(1, len(ranks) // 5)])


def grid(ax: Axes, cells: pd.DataFrame, digits: int = 2) -> None:
    """A small table as a heat map, with each number written in its cell."""
    values = cells.to_numpy(float)
    ax.imshow(values, cmap="Blues", vmin=0, aspect="auto")
    for (row, column), value in np.ndenumerate(values):
        if not np.isnan(value):
            ink = "white" if value > 0.6 * np.nanmax(values) else INK
            ax.text(column, row, f"{value:.{digits}f}", ha="center", va="center", color=ink, size=9)
    ax.set_xticks(range(values.shape[1]), list(cells.columns))
    ax.set_yticks(range(values.shape[0]), list(cells.index))
    ax.set(xlabel=cells.columns.name, ylabel=cells.index.name)
    ax.grid(visible=False)


def stump(ax: Axes, question: str, leaves: Sequence[str], shade: str) -> None:
    """A tree of one split: its question, and its leaves for yes and for no."""
    box = {"boxstyle": "round,pad=0.5", "facecolor": "white", "edgecolor": shade, "linewidth": 1.5}
    for side, answer, leaf in zip((-1, 1), ("yes", "no"), leaves):
        ax.plot([0, side], [1, 0], color=COLOURS["baseline"], linewidth=1)
        ax.text(0.7 * side, 0.55, answer, ha="center")
        ax.text(side, 0, leaf, ha="center", va="center", bbox=box)
    ax.text(0, 1, question, ha="center", va="center", bbox=box)
    ax.set(xlim=(-2, 2), ylim=(-0.4, 1.3))
    ax.axis("off")


def reliability(ax: Axes, tables: Mapping[str, pd.DataFrame]) -> None:
    """Observed against predicted rates, with the diagonal of perfect calibration."""
    for name, bins in tables.items():
        shade = COLOURS.get(name)
        ax.plot(bins["predicted"], bins["observed"], "o-", color=shade, label=name, markersize=4)
    ax.axline((0, 0), slope=1, color=COLOURS["baseline"], linestyle="--", linewidth=1)
    ax.set(xlabel="predicted probability", ylabel="observed rate")
    ax.legend()
