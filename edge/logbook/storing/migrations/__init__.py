"""One numbered file for each format: its statements take the stored tables there from the format before.

A migration is plain SQL, so that it outlives today's structs. Derived tables need none.
"""

from edge.logbook.storing.migrations import m003_register, m004_roll, m005_kinds
from edge.logbook.storing.table import Database

MIGRATIONS = {
    3: m003_register.STATEMENTS,
    4: m004_roll.STATEMENTS,
    5: f"{m005_kinds.STATEMENTS}; {m005_kinds.NAMED_FLIGHTS}",
}
"""Format 1 was a list of entries with no tables to alter, and is imported instead."""
FORMAT = max(MIGRATIONS)


def migrate(database: Database, statements: str) -> None:
    """Not `executescript`, which would end the transaction."""
    for statement in statements.split(";"):
        database.execute(statement)
