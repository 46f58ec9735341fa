"""Which turbine, and which of its inspections, each picture belongs to."""

RULE_VERSION = 3
"""Raise it when a change here gives other answers, and each logbook is worked out again as it opens."""
