"""From rows to a verdict: the audit, splits, training, `evaluate` and `compare`."""
