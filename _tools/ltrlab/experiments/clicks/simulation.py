"""Where a `SimulatedLog` pickled by release 0.2.0 looks for its class."""

from ltrlab.chapter.clicks.simulation import SimulatedLog as SimulatedLog
