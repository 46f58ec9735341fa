"""The live page."""

from pathlib import Path

DEFAULT_FOLDER = Path("~/.local/state/hubwatch/ground")
"""Where the station keeps its logbook."""
