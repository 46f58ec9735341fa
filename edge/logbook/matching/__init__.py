"""Which sightings are one defect, and what has changed between inspections."""

RULE_VERSION = 4
"""Raise it when a change here gives other answers, and each logbook is worked out again as it opens."""
