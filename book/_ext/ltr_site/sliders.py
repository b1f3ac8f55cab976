"""A notebook's slider as HTML: Plotly's own cannot be reached by keyboard."""

import json
from html import escape
from typing import Any

PLOTLY = "application/vnd.plotly.v1+json"
AXIS_ROOM = 50  # pixels of the bottom margin that are not for Plotly's slider


def slider_html(data: dict[str, Any]) -> str:
    """A box that sliders.js draws in, a range input, and every frame of the figure."""
    figure = data[PLOTLY]
    layout = figure["layout"]
    (slider,) = layout.pop("sliders")
    for arrangement in (layout, layout["meta"]["stacked"]):
        arrangement["height"] -= arrangement["margin"]["b"] - AXIS_ROOM
        arrangement["margin"]["b"] = AXIS_ROOM
    values = [step["label"] for step in slider["steps"]]
    name = slider["currentvalue"]["prefix"].removesuffix(" = ")
    content = {"layout": layout, "frames": figure["frames"], "values": values}
    text = json.dumps(content, separators=(",", ":")).replace("<", r"\u003c")
    return (
        '<div class="slider">'
        f'<div class="slider-figure" role="img" aria-label="{escape("".join(data["text/plain"]))}">'
        f'</div><label>{escape(name)} <span aria-hidden="true"></span>'
        f'<input type="range" min="0" max="{len(values) - 1}" value="{slider["active"]}"></label>'
        f'<script type="application/json">{text}</script></div>'
    )
