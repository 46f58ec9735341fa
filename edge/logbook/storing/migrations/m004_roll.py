"""Format 4: a look knows its camera's roll. Older ones take it from the pose that was kept beside them."""

STATEMENTS = """
    UPDATE looks SET look = json_set(look, '$.viewpoint.roll', (
        SELECT CASE WHEN abs(roll) > 180 THEN roll - 360 * roll / abs(roll) ELSE roll END FROM (
            SELECT json_extract(pose, '$.gimbal_roll') AS roll FROM poses
            WHERE poses.input = looks.input AND poses.at_s = CAST(looks.at_s AS INTEGER)
            UNION ALL SELECT json_extract(pose, '$.gimbal_roll') FROM pictures
            WHERE pictures.input = looks.input AND pictures.at_s = looks.at_s)))
    WHERE json_extract(look, '$.viewpoint') IS NOT NULL AND json_extract(look, '$.viewpoint.roll') IS NULL
"""
