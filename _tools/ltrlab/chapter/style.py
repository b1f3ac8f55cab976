"""How the book looks: its colours, its figure style, and how it rounds what it shows."""

from typing import Any

import numpy as np
from matplotlib.rcsetup import cycler
from numpy.typing import ArrayLike, NDArray

# From Okabe and Ito's and Paul Tol's palettes, which colour-blind readers can tell apart.
COLOURS = {
    "SquaredError": "#56B4E9",
    "BCE": "#0072B2",
    "BPR": "#E69F00",
    "RankNet": "#CC79A7",
    "LambdaRank": "#D55E00",
    "YetiRank": "#009E73",
    "Softmax": "#332288",
    "Hinge": "#117733",
    "ListMLE": "#882255",
    "ApproxNDCG": "#44AA99",
    "LambdaLoss": "#661100",
    "XGBoost": "#555555",
    "CatBoost": "#555555",
    "baseline": "#8A8A8A",
    "first": "#004488",
    "second": "#DDAA33",
    "third": "#BB5566",
}
CYCLE = [COLOURS["first"], COLOURS["second"], COLOURS["third"], "#44AA99", "#88CCEE", "#AA4499"]
INK = "#24292F"
AXIS = "#8C959F"
GRID = "#E8EAED"

STYLE: dict[Any, Any] = {
    "figure.figsize": (7, 3.4),
    "figure.dpi": 100,
    "figure.facecolor": "white",
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
    "figure.titlesize": 11,
    "figure.labelsize": 10,
    "savefig.dpi": 160,
    "savefig.facecolor": "white",
    "font.size": 10,
    "text.color": INK,
    "axes.prop_cycle": cycler(color=CYCLE),
    "axes.facecolor": "white",
    "axes.edgecolor": AXIS,
    "axes.labelcolor": INK,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": GRID,
    "xtick.color": AXIS,
    "ytick.color": AXIS,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
    "lines.linewidth": 2,
    "lines.markersize": 5,
    "legend.frameon": False,
    "legend.fontsize": 9,
}

# Worked examples land on halves such as 0.03125, where the last bit would pick the side.
_JUST_OVER_HALF = 0.5 + np.pi * 1e-6


def rounded(values: ArrayLike, digits: int = 4) -> NDArray[np.float64]:
    """Round the same way on every machine: halves go away from zero, and zero has no sign."""
    numbers = np.asarray(values, dtype=np.float64)
    units = np.floor(np.abs(numbers) * 10.0**digits + _JUST_OVER_HALF)
    return np.sign(numbers) * units / 10.0**digits + 0.0
