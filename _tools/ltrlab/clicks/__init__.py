"""A click log's pages, its examination curve, and clicks corrected for position."""
