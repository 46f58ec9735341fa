"""Which sightings are one defect, and what has changed between inspections.

A group is the sightings of one defect in one inspection.
"""

RULE_VERSION = 5
"""Raise it when a change here gives other answers, and each logbook is worked out again as it opens."""
