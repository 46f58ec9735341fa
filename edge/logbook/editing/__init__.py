"""All that an inspector can change. Each method makes one Edit, which `undo` takes back."""

from edge.logbook.editing.defects import DefectEdits, NoteConflict
from edge.logbook.editing.inspections import InspectionEdits, WouldMerge

__all__ = ["Editor", "NoteConflict", "WouldMerge"]


class Editor(DefectEdits, InspectionEdits):
    """Each edit is on the disk on return, or refused with no effect."""
