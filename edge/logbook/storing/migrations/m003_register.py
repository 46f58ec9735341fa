"""Format 3: a defect becomes a record with a ref, which its sightings are filed under."""

from edge.logbook.storing.table import Database

STATEMENTS = """
    ALTER TABLE frames RENAME COLUMN ticks TO bits;
    ALTER TABLE ticks RENAME TO claims;
    DROP INDEX ticks_subject;
    CREATE INDEX claims_subject ON claims (subject);
    ALTER TABLE claims ADD COLUMN about TEXT DEFAULT '';
    ALTER TABLE moves ADD COLUMN utc_s REAL;
    ALTER TABLE inputs ADD COLUMN camera_clock_s REAL;
    ALTER TABLE inputs ADD COLUMN is_zone_guessed TEXT DEFAULT 'false';
    ALTER TABLE inputs ADD COLUMN given INTEGER;
    UPDATE inputs SET given = rowid;
    CREATE INDEX inputs_given ON inputs (given);
    UPDATE settings SET value = replace(value, '"smallest_defect_share":null', '"smallest_defect_share":0.06')
        WHERE name = 'requirements';
    DROP TABLE occasions
"""


def upgrade(database: Database) -> None:
    for statement in STATEMENTS.split(";"):
        database.execute(statement)
