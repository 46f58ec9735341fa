"""One numbered file for each format: its `upgrade` takes the stored tables there from the format before.

A migration is plain SQL, so that it outlives today's structs. Derived tables need none.
"""

from edge.logbook.storing.migrations import m003_register, m004_roll

MIGRATIONS = {3: m003_register.upgrade, 4: m004_roll.upgrade}
"""Format 1 was a list of entries with no tables to alter, and is imported instead."""
FORMAT = max(MIGRATIONS)
