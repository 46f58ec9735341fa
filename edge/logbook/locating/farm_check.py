"""Checks the farm's list against the pictures' own positions, which show swapped columns and lost signs."""

from __future__ import annotations

import logging
import time

import msgspec

from edge.logbook.entries import Turbine
from edge.logbook.locating.farm import Farm
from edge.logbook.storing.schema import POSES, SETTINGS, Setting
from edge.logbook.storing.store import LogbookStore

log = logging.getLogger(__name__)


def check_farm_list(store: LogbookStore) -> None:
    """Once some picture has gone to a listed turbine, only a new list is checked again."""
    database = store.database
    is_borne_out = "SELECT 1 FROM stretches WHERE location LIKE '%\"listed\"%'"
    if not (store.everything or (store.stale_from_s and not database.execute(is_borne_out).fetchone())):
        return
    if not (listed := store.setting("farm", list[Turbine], [])):
        return
    stale = [("",)] if store.everything else [("WHERE input = ?", one) for one in store.stale_from_s]
    cameras = [
        row.pose.position for query in stale for row in POSES.rows(database, *query) if row.pose.position
    ]
    mistake = Farm(listed).mistake(cameras)
    if (store.everything or mistake is not None) and (mistake or "") != store.setting(
        "farm_mistake", str, ""
    ):
        SETTINGS.put(
            database, Setting("farm_mistake", msgspec.json.encode(mistake or "").decode(), time.time())
        )
        store.everything = True
        if mistake:
            log.warning("The pictures' positions show that the farm's list has %s. It is read so.", mistake)
