"""What a notebook displays: figures, tables, sentences, source code and sliders.

Every output reads well in JupyterLab and on the site, and holds its numbers in a form that
nbval compares.
"""

import base64
import hashlib
import inspect
import io
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from html import escape
from itertools import groupby
from typing import Any, cast

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.category import StrCategoryLocator
from matplotlib.collections import Collection
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, Patch
from matplotlib.quiver import Quiver
from matplotlib.text import Annotation, Text
from matplotlib.ticker import FixedLocator

from ltrlab.chapter.changed_cells import notice_changed_cells
from ltrlab.chapter.sliders import Panel, slider_figure
from ltrlab.chapter.style import COLOURS, STYLE, rounded
from ltrlab.chapter.waiting import report_slow_cells
from ltrlab.core.progress import progress

__all__ = [
    "COLOURS",
    "Panel",
    "expect",
    "figure",
    "progress",
    "say",
    "setup",
    "slider",
    "source",
    "table",
]

DIGITS = 4
UNMET = "**Your numbers differ from the text.**"


def setup() -> None:
    """Apply the book's figure style, and report on slow or changed cells. Notebooks call it."""
    # Loading the notebook's backend resets some settings, so it has to come first.
    plt.switch_backend(plt.get_backend())
    plt.rcParams.update(STYLE)
    report_slow_cells()
    notice_changed_cells()


def say(text: str) -> None:
    """Show Markdown, such as a sentence that quotes computed numbers."""
    _display({"text/markdown": text})


def expect(holds: Any, claim: str) -> None:
    """Test a conclusion of the prose. If changed inputs undo it, say so and carry on."""
    if not holds:
        say(f"> {UNMET} With the original inputs, {claim}. With these, that does not hold.")


def source(*objects: Any) -> None:
    """Show the highlighted source of functions, methods or classes."""
    code = "\n\n".join(textwrap.dedent(inspect.getsource(each)) for each in objects)
    say(f"````python\n{code}````")


def figure(fig: Figure, alt: str, caption: str) -> None:
    """Show a matplotlib figure once, with alt text, above its Markdown caption."""
    plt.close(fig)
    _require_axis_labels(fig)
    description = f"{alt} [data {_digest(fig)}]"  # nbval skips the picture, but compares this
    png = io.BytesIO()
    fig.savefig(png, format="png", metadata={"Software": None})
    _display(
        {"image/png": base64.b64encode(png.getvalue()).decode(), "text/plain": description},
        {"image/png": {"alt": alt, "width": round(100 * fig.get_figwidth())}},
    )
    _caption(caption)


def slider(
    frame: Callable[[Any], Sequence[Panel]],
    name: str,
    values: Sequence[float] | np.ndarray,
    start: float,
    alt: str,
    caption: str,
) -> None:
    """Show the panels of `frame(value)` under a slider that needs no running kernel."""
    plot = slider_figure(frame, name, list(values), start)
    _display({"application/vnd.plotly.v1+json": plot, "text/plain": alt})
    _caption(caption)


def table(frame: pd.DataFrame | pd.Series, digits: int | Mapping[Any, int] = DIGITS) -> None:
    """Show every row and column, with `digits` decimals: one number, or one for each column."""
    if isinstance(frame, pd.Series):
        frame = frame.to_frame("" if frame.name is None else frame.name)
    decimals = digits if isinstance(digits, Mapping) else dict.fromkeys(frame.columns, digits)
    if unknown := [name for name in decimals if name not in frame.columns]:
        raise ValueError(f"digits names columns that the table lacks: {unknown}")
    cells = pd.DataFrame(index=frame.index, columns=frame.columns, dtype=object)
    sides = []
    for position, (name, column) in enumerate(frame.items()):
        cells.isetitem(position, [_cell(value, decimals.get(name, DIGITS)) for value in column])
        sides.append("left" if all(isinstance(v, str) for v in column.dropna()) else "right")
    has_index = frame.index.name is not None or not frame.index.equals(pd.RangeIndex(len(frame)))
    with pd.option_context("display.max_colwidth", None):
        plain = cells.to_string(index=has_index)
    _display({"text/html": _table_html(cells, sides, has_index), "text/plain": plain})


def _display(data: dict[str, Any], metadata: dict[str, Any] | None = None) -> None:
    display(data, metadata=metadata, raw=True)


def _caption(text: str) -> None:
    say(f'<div class="figure-caption" style="font-size: 0.9em">\n\n{text}\n\n</div>')


def _cell(value: Any, digits: int) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    if pd.api.types.is_integer(value):
        return f"{value:,}"
    if pd.api.types.is_float(value):
        return f"{rounded(value, digits):,.{digits}f}"
    return str(value)


def _table_html(cells: pd.DataFrame, sides: list[str], has_index: bool) -> str:
    def tag(name: str, content: Any, side: str = "left", span: int = 1) -> str:
        text = "" if content is None else escape(str(content))
        colspan = f' colspan="{span}"' if span > 1 else ""
        return f'<{name}{colspan} style="text-align: {side}">{text}</{name}>'

    levels = range(cells.index.nlevels if has_index else 0)
    head = []
    for level in range(cells.columns.nlevels - 1):
        runs = groupby(cells.columns.get_level_values(level))
        groups = [tag("th", name, "center", len(list(run))) for name, run in runs]
        head.append([tag("th", None) for _ in levels] + groups)
    corner = [tag("th", cells.index.names[level] or cells.columns.name) for level in levels]
    names = cells.columns.get_level_values(-1)
    head.append(corner + [tag("th", name, side) for name, side in zip(names, sides)])
    body = [
        [tag("th", cells.index.get_level_values(level)[row]) for level in levels]
        + [tag("td", text, side) for text, side in zip(texts, sides)]
        for row, texts in enumerate(cells.to_numpy())
    ]
    thead, tbody = ("".join(f"<tr>{''.join(row)}</tr>\n" for row in part) for part in (head, body))
    return (
        '<div class="table-box mathjax_ignore" style="overflow-x: auto"><table>\n'
        f"<thead>\n{thead}</thead>\n<tbody>\n{tbody}</tbody>\n</table></div>"
    )


def _require_axis_labels(fig: Figure) -> None:
    if fig.get_supxlabel() or fig.get_supylabel():
        return
    for number, axes in enumerate(fig.axes, start=1):
        has_scales = axes.axison and axes.get_visible() and axes.get_label() != "<colorbar>"
        if has_scales and not (axes.get_xlabel() or axes.get_ylabel()):
            raise ValueError(f"axes {number} of the figure has no axis label")


def _digest(fig: Figure) -> str:
    """A fingerprint of a figure's words and rounded numbers, whatever its layout."""
    parts: list[Any] = [text.get_text() for text in fig.texts]
    parts += [text.get_text() for legend in fig.legends for text in legend.get_texts()]
    parts += [part for axes in fig.axes for part in _axes_content(axes)]
    digest = hashlib.sha256()
    for part in parts:
        if not isinstance(part, str):
            part = rounded(np.ma.asarray(part, dtype=float).filled(np.nan)).tolist()
        digest.update(repr(part).encode())
    return digest.hexdigest()[:16]


def _axes_content(axes: Axes) -> Iterator[Any]:
    yield from (axes.get_title(side) for side in ("left", "center", "right"))
    for axis in (axes.xaxis, axes.yaxis):
        yield from (axis.get_label_text(), axis.get_scale())
        if isinstance(axis.get_major_locator(), FixedLocator | StrCategoryLocator):
            yield from (label.get_text() for label in axis.get_ticklabels())
    if legend := axes.get_legend():
        yield from (text.get_text() for text in legend.get_texts())
    for artist in (*axes.lines, *axes.patches, *axes.collections, *axes.images, *axes.texts):
        yield from _artist_content(artist)
    for inset in axes.child_axes:
        yield from _axes_content(cast(Axes, inset))


def _artist_content(artist: Artist) -> list[Any]:
    match artist:
        case Line2D():
            return [artist.get_xydata()]
        case FancyArrowPatch():  # its path is in pixels, so take its ends
            return [vars(artist)["_posA_posB"]]
        case Patch():
            return [artist.get_patch_transform().transform(artist.get_path().vertices)]
        case Quiver():
            return [artist.get_offsets(), artist.U, artist.V]
        case Collection():
            shapes = [path.vertices for path in artist.get_paths()]
            return [artist.get_offsets(), artist.get_array(), *shapes]
        case AxesImage():
            return [artist.get_array(), artist.get_extent()]
        case Annotation():
            return [artist.get_text(), *artist.xy, *artist.xyann]
        case Text():
            return [artist.get_text(), artist.get_unitless_position()]
    raise TypeError(f"cannot fingerprint a {type(artist).__name__}")
