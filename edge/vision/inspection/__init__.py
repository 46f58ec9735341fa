"""Measuring the view of a hub, and finding defects on it."""
