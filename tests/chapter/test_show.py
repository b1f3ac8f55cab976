import json

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numba import njit

from ltrlab.chapter import show
from ltrlab.chapter.sliders import Panel, slider_figure
from ltrlab.chapter.style import COLOURS, rounded


@pytest.fixture
def shown(monkeypatch):
    """The MIME bundles that have been displayed."""
    bundles = []
    monkeypatch.setattr(show, "display", lambda data, **_: bundles.append(data))
    plt.switch_backend("agg")
    with plt.rc_context():
        show.setup()
        yield bundles


DRAWINGS = {
    "line": lambda axes, v: axes.plot([0, 1], [v, 1]),
    "bar": lambda axes, v: axes.bar(["a", "b"], [v, 1]),
    "category": lambda axes, v: axes.barh([f"{v:.2f}", "b"], [2, 1]),
    "tick label": lambda axes, v: axes.set_xticks([0], [f"{v:.2f}"]),
    "scatter": lambda axes, v: axes.scatter([0, 1], [v, 1]),
    "scatter colour": lambda axes, v: axes.scatter([0, 1], [0, 1], c=[v, 1]),
    "band": lambda axes, v: axes.fill_between([0, 1], [v, 0], [1, 1]),
    "error bar": lambda axes, v: axes.errorbar([0], [0], xerr=[v]),
    "hlines": lambda axes, v: axes.hlines([v], 0, 1),
    "axhline": lambda axes, v: axes.axhline(v),
    "stairs": lambda axes, v: axes.stairs([v, 1]),
    "image": lambda axes, v: plt.colorbar(axes.imshow([[v, 1], [0, np.nan]])),
    "mesh": lambda axes, v: axes.pcolormesh([[v, 1], [0, 1]]),
    "quiver": lambda axes, v: axes.quiver([0], [0], [1], [v]),
    "arrow": lambda axes, v: axes.arrow(0, 0, 1, v),
    "annotation": lambda axes, v: axes.annotate("", (0, v), (1, 1), arrowprops={}),
    "text": lambda axes, v: axes.text(0, v, "here"),
    "title": lambda axes, v: axes.set_title(f"{v:.2f}"),
}


@pytest.mark.parametrize("draw", DRAWINGS.values(), ids=DRAWINGS)
def test_a_figures_text_follows_its_data_but_not_the_last_bit(shown, draw):
    for value in (0.03125 - 1e-15, 0.03125 + 1e-15, 0.04):
        fig, axes = plt.subplots(figsize=(2, 2), subplot_kw={"xlabel": "x"})
        draw(axes, value)
        show.figure(fig, "alt", "caption")
    below, above, other = (bundle["text/plain"] for bundle in shown[::2])
    assert below == above != other
    assert not plt.get_fignums()


def test_a_figure_needs_an_axis_label(shown):
    with pytest.raises(ValueError, match="no axis label"):
        show.figure(plt.subplots()[0], "alt", "caption")


def test_rounding_sends_halves_away_from_zero_and_drops_the_sign_of_zero():
    assert str(rounded([0.03125, -0.03125, -1e-9]).tolist()) == "[0.0313, -0.0313, 0.0]"


def test_a_table_formats_each_kind_of_value(shown):
    frame = pd.DataFrame({"name": ["<b>", "c"], "rows": [12345, 6], "gap": [-1e-9, np.nan]})
    show.table(frame, digits={"gap": 3})
    words = ["name", "rows", "gap", "<b>", "12,345", "0.000", "c", "6", "–"]
    assert shown[0]["text/plain"].split() == words
    assert "&lt;b&gt;" in shown[0]["text/html"]


def test_a_table_hides_no_row_or_column(shown):
    show.table(pd.DataFrame(np.arange(3000).reshape(100, 30)))
    assert shown[0]["text/html"].count("<td") == 3000
    assert len(shown[0]["text/plain"].split()) == 3000 + 30


def test_a_series_keeps_its_index(shown):
    show.table(pd.Series({"NDCG": 0.5}), digits=2)
    assert shown[0]["text/plain"].split() == ["NDCG", "0.50"]


def test_a_table_groups_nested_columns(shown):
    show.table(pd.DataFrame({("test", "AP"): [0.1], ("test", "AUC"): [0.2]}))
    assert 'colspan="2"' in shown[0]["text/html"]


def test_digits_for_a_missing_column_are_refused(shown):
    with pytest.raises(ValueError, match="gaps"):
        show.table(pd.DataFrame({"gap": [0.1]}), digits={"gaps": 2})


def test_source_is_dedented_and_sees_through_numba(shown):
    @njit
    def double(x):
        return 2 * x

    show.source(double)
    assert "\n@njit\ndef double(x):\n    return 2 * x\n" in shown[0]["text/markdown"]


def panels(value):
    lines = {"BPR": ([0, 1], [0, value]), "ideal": ([0, 1], [0, np.nan]), "ours": ([0], [0])}
    return [
        Panel(f"At {value:.1f}", "x", "y", lines=lines),
        Panel("Bars", "x", "y", bars={"share": (["a", "b"], [value, 1])}, y_range=(0, 5)),
        Panel("Heat", "x", "y", heat=value * np.eye(3)),
    ]


def test_a_sliders_scales_fit_every_frame():
    layout = slider_figure(panels, "t", [1, 2, 4], start=2)["layout"]
    assert layout["yaxis"]["range"] == [-0.2, 4.2]
    assert layout["yaxis2"]["range"] == [0, 5]
    assert layout["coloraxis3"]["cmax"] == 4
    assert layout["annotations"][0]["text"] == "At 2.0"


def test_a_sliders_series_are_coloured_by_name():
    lines = [trace["line"] for trace in slider_figure(panels, "t", [1], start=1)["data"][:3]]
    assert [line["color"] for line in lines] == [COLOURS[n] for n in ("BPR", "baseline", "first")]
    assert [line["dash"] for line in lines] == ["solid", "dash", "solid"]


def test_a_slider_is_strict_json_that_ignores_the_last_bit():
    below, above = (
        json.dumps(slider_figure(panels, "t", [0.03125 + error, 1], start=1), allow_nan=False)
        for error in (-1e-15, 1e-15)
    )
    assert below == above


def test_bad_sliders_are_refused():
    with pytest.raises(ValueError, match="not one of"):
        slider_figure(panels, "t", [1, 2], start=3)
    with pytest.raises(ValueError, match="same panels"):
        slider_figure(lambda value: panels(value)[:value], "t", [1, 2], start=1)
    with pytest.raises(ValueError, match="exactly one"):
        Panel("title", "x", "y")
