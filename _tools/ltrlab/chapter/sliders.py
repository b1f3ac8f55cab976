"""Figures that move with a slider, as Plotly JSON with every frame computed in advance."""

import base64
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ltrlab.chapter.style import AXIS, COLOURS, CYCLE, GRID, INK, rounded

Json = dict[str, Any]

# In pixels. The gap between stacked panels holds one's x axis and the next one's title.
PANEL_HEIGHT, STACK_GAP, TOP_MARGIN, BOTTOM_MARGIN, LEGEND_ROW = 230, 85, 50, 140, 22
STACK_HEIGHT = 360  # shared by stacked panels, so that they and the slider fit a phone's screen
HEAT_COLOURS = [[0, "#FFFFFF"], [0.15, "#A6CEE3"], [0.5, "#2B7BBA"], [1, "#08214F"]]


@dataclass(frozen=True)
class Panel:
    """One plot of a slider's frame. Give it one of `lines`, `bars` and `heat`.

    Attributes:
        lines: `(x, y)` for each named series.
        bars: `(categories, heights)` for each named series.
        heat: A matrix. Rows and columns are numbered from 1, from the top left.
        x_range: The x axis's limits. By default they fit every frame, as do `y_range`'s.
    """

    title: str
    x_label: str
    y_label: str
    lines: Mapping[str, tuple[Any, Any]] = field(default_factory=dict)
    bars: Mapping[str, tuple[Any, Any]] = field(default_factory=dict)
    heat: ArrayLike | None = None
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        if bool(self.lines) + bool(self.bars) + (self.heat is not None) != 1:
            raise ValueError("a panel takes exactly one of lines, bars and heat")

    @property
    def series(self) -> Mapping[str, tuple[Any, Any]]:
        return self.lines or self.bars


def slider_figure(
    frame: Callable[[Any], Sequence[Panel]], name: str, values: list[float], start: float
) -> Json:
    """Plotly's description of `frame(value)` for every value, opened at `start`."""
    at_start = np.flatnonzero(np.isclose(values, start))
    if not at_start.size:
        raise ValueError(f"start={start} is not one of the slider's values")
    active = int(at_start[0])
    frames = [frame(value) for value in values]
    panels = frames[active]
    if not 1 <= len(panels) <= 3:
        raise ValueError(f"a frame has one to three panels, not {len(panels)}")
    if len({tuple(tuple(panel.series) for panel in each) for each in frames}) > 1:
        raise ValueError("every frame must have the same panels and series")

    layout: Json = {
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": INK},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "dragmode": False,
        "showlegend": bool(_legend_names(panels)),
        "legend": {"orientation": "h", "x": 0, "y": 0.99, "yref": "container", "yanchor": "top"},
        "sliders": [_slider(name, values, active)],
    }
    for number, history in enumerate(zip(*frames), start=1):
        layout |= _scales(history, number)
    return {
        "data": _traces(panels),
        "layout": _merged(_merged(layout, _frame_layout(panels)), _arrangement(panels, False))
        # The site's script switches to this on a phone.
        | {"meta": {"stacked": _arrangement(panels, True)}},
        "frames": [
            {"name": str(index), "data": _traces(each), "layout": _frame_layout(each)}
            for index, each in enumerate(frames)
        ],
        "config": {"displayModeBar": False},
    }


def _merged(base: Json, extra: Json) -> Json:
    return base | {
        key: _merged(base.get(key, {}), value) if isinstance(value, dict) else value
        for key, value in extra.items()
    }


def _id(kind: str, number: int) -> str:
    """Plotly counts axes as x, x2, x3."""
    return kind if number == 1 else f"{kind}{number}"


def _slider(name: str, values: list[float], active: int) -> Json:
    jump = {"mode": "immediate", "frame": {"duration": 0}, "transition": {"duration": 0}}
    return {
        "active": active,
        "currentvalue": {"prefix": f"{name} = ", "font": {"size": 14}},
        "pad": {"t": 50, "b": 8},
        "bordercolor": AXIS,
        "steps": [
            {"label": f"{rounded(value, 6):g}", "method": "animate", "args": [[str(index)], jump]}
            for index, value in enumerate(values)
        ],
    }


def _digits(values: ArrayLike) -> int:
    """Four decimals, or more where the values are all small."""
    numbers = np.abs(np.asarray(values, dtype=float))
    largest = numbers[np.isfinite(numbers)].max(initial=0)
    return 4 if largest > 0.0314 else 7


def _numbers(values: ArrayLike) -> list[float | None]:
    return [x if np.isfinite(x) else None for x in rounded(values, _digits(values)).tolist()]


def _packed(matrix: ArrayLike) -> Json:
    """Plotly's typed array: as a list, each cell would take a line of the notebook's file."""
    cells = rounded(matrix, _digits(matrix)).astype("<f4")
    cells[np.isnan(cells)] = np.nan  # one bit pattern for every NaN
    shape = ", ".join(map(str, cells.shape))
    return {"dtype": "f4", "shape": shape, "bdata": base64.b64encode(cells.tobytes()).decode()}


def _legend_names(panels: Sequence[Panel]) -> set[str]:
    """A panel's only series needs no legend: its title and axis name it."""
    return {name for panel in panels if len(panel.series) > 1 for name in panel.series}


def _traces(panels: Sequence[Panel]) -> list[Json]:
    colours = COLOURS | {"ideal": COLOURS["baseline"]}
    names = dict.fromkeys(name for panel in panels for name in panel.series)
    colours |= dict(zip([name for name in names if name not in colours], cycle(CYCLE)))
    unlisted = _legend_names(panels)
    traces = []
    for number, panel in enumerate(panels, start=1):
        axes = {"xaxis": _id("x", number), "yaxis": _id("y", number)}
        if panel.heat is not None:
            heat = {"type": "heatmap", "z": _packed(panel.heat), "x0": 1, "y0": 1}
            hover = {"hovertemplate": "%{y}, %{x}: %{z:.3g}<extra></extra>"}
            traces.append(axes | heat | hover | {"coloraxis": _id("coloraxis", number)})
        for name, (x, y) in panel.series.items():
            trace: Json = {"name": name, "legendgroup": name, "showlegend": name in unlisted}
            unlisted.discard(name)
            trace |= {"y": _numbers(y), "marker": {"color": colours[name]}}
            if panel.bars:
                trace |= {"type": "bar", "x": [str(category) for category in x]}
            else:
                line = {"color": colours[name], "dash": "dash" if name == "ideal" else "solid"}
                mode = "lines+markers" if 0 < len(x) <= 25 and name != "ideal" else "lines"
                trace |= {"type": "scatter", "x": _numbers(x), "mode": mode, "line": line}
            traces.append(axes | trace)
    return traces


def _frame_layout(panels: Sequence[Panel]) -> Json:
    """What moves besides the data: the titles, and the order of the bars."""
    layout: Json = {"annotations": []}
    for number, panel in enumerate(panels, start=1):
        lines = textwrap.wrap(panel.title, 28 if len(panels) == 3 else 40)
        layout["annotations"].append(
            {"text": "<br>".join(lines), "font": {"size": 13}, "align": "left", "showarrow": False}
            | {"xref": f"{_id('x', number)} domain", "x": 0, "xanchor": "left"}
            | {"yref": f"{_id('y', number)} domain", "y": 1.01, "yanchor": "bottom"}
        )
        if panel.bars:
            order = dict.fromkeys(str(each) for x, _ in panel.bars.values() for each in x)
            layout[_id("xaxis", number)] = {"type": "category", "categoryarray": list(order)}
    return layout


def _span(arrays: Sequence[ArrayLike], padding: float) -> list[float | None]:
    values = np.concatenate([np.ravel(array) for array in arrays]).astype(float)
    low, high = values[np.isfinite(values)].min(), values[np.isfinite(values)].max()
    room = padding * (high - low) if high > low else 0.5
    return _numbers([low - room, high + room])


def _scales(history: Sequence[Panel], number: int) -> Json:
    """One panel's axes and colours, wide enough for all its frames so that they hold still."""
    panel = history[0]
    common = {"gridcolor": GRID, "linecolor": AXIS, "zerolinecolor": AXIS, "fixedrange": True}
    x: Json = {"anchor": _id("y", number), "title": {"text": panel.x_label, "standoff": 6}}
    y: Json = {"anchor": _id("x", number), "title": {"text": panel.y_label, "standoff": 4}}
    scales: Json = {}
    series = [pair for each in history for pair in each.series.values()]
    if panel.lines:
        x |= {"range": _span([xs for xs, _ in series], 0.03), "zeroline": False}
        y["range"] = _span([ys for _, ys in series], 0.05)
    elif panel.bars:
        y["range"] = _span([0, *(heights for _, heights in series)], 0.05)
    else:
        matrices = [np.asarray(each.heat) for each in history]
        rows, columns = matrices[0].shape
        x["range"], y["range"] = [0.5, columns + 0.5], [rows + 0.5, 0.5]
        low, high = _span(matrices, 0)
        bar = {"thickness": 10, "outlinewidth": 0, "xpad": 4, "ypad": 0, "tickfont": {"size": 10}}
        colour = {"cmin": low, "cmax": high, "colorscale": HEAT_COLOURS, "colorbar": bar}
        scales[_id("coloraxis", number)] = colour
    for axis, limits in ((x, panel.x_range), (y, panel.y_range)):
        if limits is not None:
            axis["range"] = _numbers(limits)
    return scales | {_id("xaxis", number): common | x, _id("yaxis", number): common | y}


def _arrangement(panels: Sequence[Panel], stacked: bool) -> Json:
    """Where the panels sit: in a row, or one above another."""
    count = len(panels)
    has_heat = any(panel.heat is not None for panel in panels)
    legend_rows = -(-len(_legend_names(panels)) // (2 if stacked else 5))
    top = TOP_MARGIN + LEGEND_ROW * legend_rows
    tall = min(PANEL_HEIGHT, STACK_HEIGHT // count)
    height = count * (tall + STACK_GAP) - STACK_GAP if stacked else PANEL_HEIGHT
    gap = 0.2 if has_heat else 0.11
    width = (1 + gap) / count - gap
    layout: Json = {
        "height": top + height + BOTTOM_MARGIN,
        "margin": {"l": 60, "r": 60 if has_heat else 20, "t": top, "b": BOTTOM_MARGIN},
    }
    for index, panel in enumerate(panels):
        if stacked:
            upper = 1 - index * (tall + STACK_GAP) / height
            across, up = rounded([[0.0, 1.0], [upper - tall / height, upper]]).tolist()
        else:
            left = index * (width + gap)
            across, up = rounded([[left, left + width], [0.0, 1.0]]).tolist()
        layout[_id("xaxis", index + 1)] = {"domain": across}
        layout[_id("yaxis", index + 1)] = {"domain": up}
        if panel.heat is not None:
            bar = {"x": across[1], "y": up[0], "yanchor": "bottom", "len": up[1] - up[0]}
            layout[_id("coloraxis", index + 1)] = {"colorbar": bar}
    return layout
