"""Scoring rankings that already exist."""

from ltrlab.metrics.report import evaluate

__all__ = ["evaluate"]
