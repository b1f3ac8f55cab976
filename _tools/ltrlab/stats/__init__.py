"""Intervals on means over slates, and who beats whom."""
