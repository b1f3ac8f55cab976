"""Lines and bars as SVG, with NumPy alone, so that the page and a notebook draw the same."""

import sys
from collections.abc import Iterator, Mapping
from html import escape

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ltrlab.textbook.basics import Floats

WIDTH, LEFT, RIGHT, HEIGHT, ROW = 360, 46, 342, 160, 18  # a phone shows it at about this size
COLOURS = ["#2F86D6", "#D9700A", "#169B72", "#C4559B", "#8A8A8A", "#9070E0"]  # on white or black
DASHES = ["none", "7 3", "2 3", "9 3 2 3", "4 4", "12 3"]
MOST_POINTS, MOST_BARS = 10_000, 50


def plot(
    series: Mapping[str, ArrayLike], x: ArrayLike | None = None, xlabel: str = "", ylabel: str = ""
) -> None:
    """Draw a line for each name's values, or a bar for each if every name has one number.

    `x` holds the lines' horizontal values, and defaults to 0, 1, 2 and so on.
    """
    if not isinstance(series, Mapping) or not series or any(v is None for v in series.values()):
        raise TypeError('plot takes names with their numbers, as in plot({"loss": [3, 2, 1]})')
    values = {str(name): np.asarray(each, dtype=float) for name, each in series.items()}
    if all(each.ndim == 0 for each in values.values()):
        shapes, bottom = list(_bars(values)), 2 * ROW * len(values)
        words = [f"{name} is {_short(value)}" for name, value in values.items()]
    else:
        top = ROW * (len(values) + 1 + bool(ylabel))
        shapes, bottom = list(_lines(values, x, ylabel, top)), top + HEIGHT + ROW
        words = [f"{name}: from {_short(y[0])} to {_short(y[-1])}" for name, y in values.items()]
    alt = "; ".join(words)
    display(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 26}" width="450" '
        f'role="img" aria-label="{escape(alt)}" font-family="sans-serif" font-size="13" '
        'style="background: var(--plot-paper, white); fill: var(--plot-ink, #24292F)">'
        f"{''.join(shapes)}{_text((LEFT + RIGHT) / 2, bottom + ROW, xlabel, 'middle')}</svg>",
        alt,
    )


def display(svg: str, alt: str) -> None:
    """Draw in a notebook, and describe in a plain program. The page replaces this."""
    if "ipykernel" in sys.modules:
        from IPython.display import display

        display({"image/svg+xml": svg, "text/plain": alt}, raw=True)
    else:
        print(alt)


def _lines(values: dict[str, Floats], x: ArrayLike | None, ylabel: str, top: int) -> Iterator[str]:
    xs = np.arange(max(y.size for y in values.values())) if x is None else np.asarray(x, float)
    if len(values) > len(COLOURS) or xs.size > MOST_POINTS:
        raise ValueError(f"plot draws at most {len(COLOURS)} lines of {MOST_POINTS:,} points")
    for name, y in values.items():
        if y.ndim != 1 or not y.size or (x is not None and y.shape != xs.shape):
            raise ValueError(f"{name!r} must be a list with one number for each x")
    across, up = _ticks(xs), _ticks(np.concatenate(list(values.values())))
    yield _text(4, top - 12, ylabel)
    for tick, level in zip(up, np.linspace(top + HEIGHT, top, len(up))):
        yield f'<path d="M{LEFT} {level:.1f}H{RIGHT}" stroke="#8885"/>'
        yield _text(LEFT - 6, level + 4, f"{tick:g}", "end")
    for tick, place in zip(across, np.linspace(LEFT, RIGHT, len(across))):
        yield _text(place, top + HEIGHT + ROW, f"{tick:g}", "middle")
    for row, (name, y) in enumerate(values.items()):
        pen = f'stroke="{COLOURS[row]}" stroke-dasharray="{DASHES[row]}" stroke-width="2"'
        places = np.interp(xs, across[[0, -1]], [LEFT, RIGHT])
        levels = np.interp(y, up[[0, -1]], [top + HEIGHT, top])
        drawn = np.isfinite(y + xs[: len(y)])
        moves = np.where(np.r_[False, drawn[:-1]], "L", "M")  # a missing value leaves a gap
        path = [f"{moves[i]}{places[i]:.1f} {levels[i]:.1f}" for i in np.flatnonzero(drawn)]
        yield f'<path d="M{LEFT} {ROW * row + 10}h26{"".join(path)}" fill="none" {pen}/>'
        yield _text(
            LEFT + 32, ROW * row + 14, name + ("" if drawn.all() else " (NaN or ∞ left out)")
        )


def _bars(values: dict[str, Floats]) -> Iterator[str]:
    if len(values) > MOST_BARS:
        raise ValueError(f"plot draws at most {MOST_BARS} bars")
    lengths = np.nan_to_num([0, *values.values()], posinf=0, neginf=0)
    zero, *ends = 6 + (WIDTH - 12) * (lengths - lengths.min()) / (np.ptp(lengths) or 1)
    pen = f'stroke="{COLOURS[0]}" stroke-width="10"'
    for row, (name, end) in enumerate(zip(values, ends)):
        top = 2 * ROW * row
        yield _text(6, top + ROW, name) + _text(WIDTH - 6, top + ROW, _short(values[name]), "end")
        yield f'<path d="M{zero:.1f} {top + 28}H{end:.1f}" {pen}/>'
        yield f'<path d="M{zero:.1f} {top + 21}v14" stroke="#888"/>'


def _ticks(values: NDArray) -> Floats:
    """Up to seven round numbers, evenly spaced, that enclose the values."""
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if finite.size else (0, 1)
    span = high - low if high - low > 1e-9 * abs(high) else abs(high) or 1
    steps = 10 ** np.floor(np.log10(span / 5)) * np.array([1, 2, 5, 10])
    step = steps[np.argmax(steps >= span / 5 * (1 - 1e-9))]
    first, last = np.floor(low / step + 1e-9), np.ceil(high / step - 1e-9)
    return step * np.arange(first, max(last, first + 1) + 1) + 0.0


def _short(value: Floats) -> str:
    """Three digits, and no rounding error that would differ from one machine to the next."""
    return f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{np.round(value, 12) + 0:.3g}"


def _text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'
