"""The engine that grows one tree: bins, histograms, splits and leaves."""
