"""Turbines, inspections, defects and verdicts, in SQLite. `book.Logbook` is the way in.

It holds evidence, which imports only add to; the register, which only an inspector changes; and proposals,
which are worked out from the two.
"""
