"""What `plot` draws, read back from its SVG."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ltr_demo import plot
from ltrlab.chapter import plotting
from ltrlab.chapter.plotting import HEIGHT, LEFT, RIGHT


def drawn(*arguments, **options):
    shown = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(plotting, "display", lambda svg, alt: shown.append(svg))
        plot(*arguments, **options)
    return ElementTree.fromstring(shown[0])


def texts(svg):
    return [text.text for text in svg.findall("{*}text") if text.text]


def points(svg):
    """The moves of the first line, after its sample in the legend."""
    path = svg.find("{*}path[@fill='none']").get("d").split("h26")[1]
    return [(move, float(x), float(y)) for move, x, y in re.findall(r"([ML])(\S+) ([\d.]+)", path)]


def test_a_line_stands_where_the_axes_say():
    svg = drawn({"loss": [10, 0, 5]}, x=[0, 1, 5], xlabel="step")
    top = 36
    assert points(svg) == [
        ("M", LEFT, top),
        ("L", pytest.approx(LEFT + (RIGHT - LEFT) / 5), top + HEIGHT),
        ("L", RIGHT, top + HEIGHT / 2),
    ]
    assert texts(svg) == [*map(str, [0, 2, 4, 6, 8, 10, 0, 1, 2, 3, 4, 5]), "loss", "step"]
    assert svg.get("aria-label") == "loss: from 10 to 5"


def test_bars_start_at_zero_and_keep_their_proportions():
    svg = drawn({"up": 3, "down": -1})
    bars = [bar.get("d") for bar in svg.findall("{*}path[@stroke-width='10']")]
    assert bars == ["M93.0 28H354.0", "M93.0 64H6.0"]
    assert texts(svg) == ["up", "3", "down", "-1"]


def test_a_missing_value_leaves_a_gap_and_is_mentioned():
    svg = drawn({"loss": [1, 2, np.nan, 3, np.inf]})
    assert [move for move, _, _ in points(svg)] == ["M", "L", "M"]
    assert "loss (NaN or ∞ left out)" in texts(svg)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(width=32), min_size=1, max_size=6))
def test_any_numbers_stay_inside_the_axes(values):
    svg = drawn({"y": values})
    assert len(points(svg)) == np.isfinite(values).sum()
    assert all(LEFT <= x <= RIGHT and 36 <= y <= 36 + HEIGHT for _, x, y in points(svg))


def test_a_name_stays_text():
    name = '<script>"&'
    assert name in texts(drawn({name: [1, 2]})) and name in texts(drawn({name: 1}))


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([[1, 2]], "names with their numbers"),
        ([{"a": None}], "names with their numbers"),
        ([{"a": [1, 2]}, [1, 2, 3]], "one number for each x"),
        ([{"a": [[1, 2]]}], "one number for each x"),
        ([{"a": np.zeros(10**6)}], "at most 6 lines of 10,000"),
        ([dict.fromkeys(range(99), 1)], "at most 50 bars"),
    ],
)
def test_bad_input_is_named(arguments, said):
    with pytest.raises((TypeError, ValueError), match=said):
        drawn(*arguments)
