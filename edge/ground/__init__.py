"""The page: live for the pilot, and at the desk for the inspector."""

from pathlib import Path

DEFAULT_FOLDER = Path("~/.local/state/hubwatch/ground")
"""Where the station keeps its logbook."""
