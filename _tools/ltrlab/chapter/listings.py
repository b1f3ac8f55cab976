"""The library's own plain functions that the pages list, beside the textbook's."""

from ltrlab.models.network import backward, forward

__all__ = ["backward", "forward"]
