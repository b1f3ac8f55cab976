"""Click logs: simulating them, correcting them for position, and the shop's feedback loop."""

from ltrlab.chapter.clicks.shop import (
    EXAMINATION,
    ClickLog,
    Greedy,
    Shop,
    Thompson,
    estimate_appeal,
    first_page,
    make_shop,
    propensity_weights,
    run_loop,
    top_items,
)
from ltrlab.chapter.clicks.simulation import SimulatedLog, production_scores, simulate_log
from ltrlab.clicks.covariates import fit_curve, predict_clicks
from ltrlab.clicks.estimation import estimate_examination
from ltrlab.clicks.examination import Examination

__all__ = [
    "EXAMINATION", "ClickLog", "Examination", "Greedy", "Shop", "SimulatedLog", "Thompson",
    "estimate_appeal", "estimate_examination", "first_page", "fit_curve", "make_shop",
    "predict_clicks", "production_scores", "propensity_weights", "run_loop", "simulate_log",
    "top_items",
]  # fmt: skip
