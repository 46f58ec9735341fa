"""Format 3: a defect becomes a record with a ref, which its sightings are filed under."""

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
    DROP TABLE occasions;
    DROP TABLE likenesses;

    ALTER TABLE edits ADD COLUMN station TEXT;
    UPDATE edits SET station = (SELECT id FROM station);
    ALTER TABLE verdicts RENAME TO old_verdicts;
    DROP INDEX verdicts_sighting;
    CREATE TABLE verdicts (edit TEXT, sighting TEXT, verdict TEXT, note TEXT, kind TEXT, severity INTEGER,
        record TEXT, is_first INTEGER, action TEXT, component TEXT, place TEXT, change TEXT,
        was_shown TEXT DEFAULT 'false', PRIMARY KEY (edit, sighting));
    CREATE INDEX verdicts_sighting ON verdicts (sighting);
    CREATE TABLE refs (record TEXT, ref TEXT, number INTEGER, turbine TEXT, sighting TEXT, issued INTEGER,
        is_kept TEXT, is_named TEXT, PRIMARY KEY (record, ref));
    CREATE INDEX refs_ref ON refs (ref);
    CREATE INDEX refs_turbine ON refs (turbine);
    CREATE INDEX refs_sighting ON refs (sighting);
    CREATE INDEX refs_issued ON refs (issued);
    CREATE TABLE former_inspections (id TEXT, subject TEXT, from_s REAL, PRIMARY KEY (id));

    -- What the inspector saw as one defect, through all its years, becomes one record.
    INSERT INTO verdicts (edit, sighting, verdict, note, kind, severity, record, is_first, was_shown)
        SELECT edit, sighting, old.verdict, old.note, old.kind, old.severity,
            coalesce(history, "group", sighting), follows = '',
            iif(sighting = json_extract(sightings, '$[0].id'), 'true', 'false')
        FROM old_verdicts old LEFT JOIN defect_sightings USING (sighting) LEFT JOIN defects ON id = defect;
    INSERT OR IGNORE INTO verdicts (edit, sighting, record)
        SELECT edit, other.sighting, record FROM verdicts JOIN defect_sightings own USING (sighting)
        JOIN defects ON history = record JOIN defect_sightings other ON other.defect = defects.id
        JOIN inspections seen ON seen.id = defects.inspection JOIN inspections now ON now.id = own.inspection
        WHERE was_shown = 'true' AND (seen.id = now.id OR seen.started_utc_s < now.started_utc_s);
    DROP TABLE old_verdicts
"""
