"""What an inspection comes to: its coverage, its defects as reviewed, and its result."""

RULE_VERSION = 3
"""Raise it when a change here gives other answers, and each logbook is worked out again as it opens."""
