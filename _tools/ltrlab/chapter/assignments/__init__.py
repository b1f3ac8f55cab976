"""How the steps of the three assignments are marked. NumPy alone."""

from ltrlab.chapter.assignments import lambdamart, pipeline, ranker

STEPS = {**ranker.STEPS, **lambdamart.STEPS, **pipeline.STEPS}
