"""Format 5: an input says which kinds of defect it was searched for, and nothing is special about 0.1."""

STATEMENTS = """
    ALTER TABLE inputs ADD COLUMN kinds TEXT DEFAULT '[]';
    ALTER TABLE visits RENAME TO namings;
    ALTER TABLE visit_starts RENAME TO naming_starts;
    ALTER TABLE naming_starts RENAME COLUMN visit TO naming;

    -- The looks that stood in for those of 0.1 named no track. They are made again.
    DELETE FROM looks WHERE input IN (SELECT id FROM inputs WHERE has_no_looks = 'true')
"""
NAMED_FLIGHTS = """
    INSERT INTO edits (id, utc_s, words, turns, station)
        SELECT id || '-' || revision, revision, 'Named a turbine ' || name, 0, station
        FROM namings WHERE id LIKE 'flight-%' AND name != '';
    INSERT INTO moves (edit, subject, from_s, to_s, how, name, beside_s)
        SELECT id || '-' || revision, id, -1e12, 1e12, 'rename', name, 0
        FROM namings WHERE id LIKE 'flight-%' AND name != '';
    DELETE FROM namings WHERE id LIKE 'flight-%'
"""
"""0.1 named the rest of a flight by a row with the flight's id. That is a rename, older than any edit."""
