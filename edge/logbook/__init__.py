"""Turbines, inspections, defects and verdicts, in SQLite. `book.Logbook` is the way in.

It holds facts, which are imported, and the inspector's edits. All else is worked out from those two, so the
order of imports makes no difference.
"""
