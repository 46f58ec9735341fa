"""The page: live for the pilot, and at the desk for the inspector."""

from edge.folders import ground_folder

DEFAULT_FOLDER = ground_folder()
"""Where the station keeps its logbook."""
