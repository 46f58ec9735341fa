"""Which turbine the operator said was being flown when a frame was captured.

A naming's start is marked on the aircraft's own monotonic clock, once for each flight that it touches. So it
matters neither when a finding arrives, nor what either end's wall clock does afterwards.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping

from edge.logbook.locating.timeline import WHOLE
from edge.logbook.storing.schema import (
    CLOCKS,
    EVER_S,
    MOVES,
    NAMINGS,
    STARTS,
    FlightClock,
    Input,
    Naming,
    NamingStart,
    not_undone,
)
from edge.logbook.storing.store import LogbookStore
from edge.logbook.storing.table import Database

NAMING_LAPSES_S = 4 * 3600
"""Or tomorrow's first flight would go to the turbine that was left open tonight."""
CLOCK_STEP_S = 0.5

NamingSteps = list[tuple[float, Naming | None]]
"""From each moment on, the naming."""


def flight_id(boot: str) -> str:
    return f"flight-{boot}"


def _next_number(database: Database) -> int:
    query = "SELECT max(number) FROM (SELECT number FROM namings UNION ALL SELECT number FROM clocks)"
    return (database.execute(query).fetchone()[0] or 0) + 1


def naming_id(edit_id: str) -> str:
    return f"visit-{edit_id}"


def add_naming(store: LogbookStore, edit_id: str, name: str, start: float | Mapping[str, float]) -> None:
    """`start` is the station's time, or in a replay the moment on each flight's own clock.

    Live, the last flight heard of each aircraft may be running out of earshot, so it is marked too.
    """
    database, utc_s = store.database, None if isinstance(start, Mapping) else start
    if not isinstance(start, Mapping):
        clocks = CLOCKS.rows(database, "WHERE station = ? ORDER BY number", store.station)
        start = {one.input: start - one.zero_utc_s for one in {one.aircraft: one for one in clocks}.values()}
    NAMINGS.put(database, Naming(naming_id(edit_id), store.station, name, utc_s, _next_number(database)))
    for flight, at_s in start.items():
        store.add(STARTS, NamingStart(flight, at_s, naming_id(edit_id)))
    store.regroup = True


def hear_clock(store: LogbookStore, station: str, flight: str, aircraft: str, zero_utc_s: float) -> None:
    """What a live message teaches: where a new flight lies among the namings, or that a clock stepped."""
    database = store.database
    known = CLOCKS.get(database, flight, station)
    if known and abs(zero_utc_s - known.zero_utc_s) <= CLOCK_STEP_S:
        return
    store.add(CLOCKS, FlightClock(flight, station, aircraft, zero_utc_s, _next_number(database)))
    if not known:
        recent = "WHERE station = ? AND started_utc_s > ?"
        for naming in NAMINGS.select(database, recent, station, zero_utc_s - NAMING_LAPSES_S):
            store.add(STARTS, NamingStart(flight, (naming.started_utc_s or 0) - zero_utc_s, naming.id))


class Namings:
    """Those that are neither deleted nor undone."""

    def __init__(self, database: Database) -> None:
        self._database = database
        deleted = {move.subject for move in MOVES.rows(database, not_undone("moves", "how = 'delete'"))}
        undone = (
            "SELECT namings.id FROM namings JOIN edits ON edits.id = substr(namings.id, 7) WHERE turns % 2"
        )
        deleted.update(one for (one,) in database.execute(undone))
        self.by_id = {
            one.id: one for one in NAMINGS.rows(database, "ORDER BY number, id") if one.id not in deleted
        }

    def open_now(self, station: str, utc_s: float) -> Naming | None:
        """The last one started, even if the station's clock has since been put back."""
        for naming in reversed(self.by_id.values()):
            if naming.station == station and naming.started_utc_s is not None:
                return naming if naming.name and utc_s - naming.started_utc_s < NAMING_LAPSES_S else None
        return None

    def zero_utc_s(self, source: Input) -> float | None:
        """A station's clock is trusted before the aircraft's."""
        clocks = CLOCKS.select(self._database, "WHERE input = ? ORDER BY station", source.id)
        return clocks[0].zero_utc_s if clocks else source.zero_utc_s

    def steps(self, flight: Input) -> NamingSteps:
        """What no naming covers is never given to a turbine by guessing."""
        by_station: defaultdict[str, list[tuple[float, Naming]]] = defaultdict(list)
        for start in STARTS.rows(self._database, "WHERE input = ?", flight.id):
            if naming := self.by_id.get(start.naming):
                by_station[naming.station].append((start.at_s, naming))
        was_heard = bool(CLOCKS.select(self._database, "WHERE input = ?", flight.id))
        by_utc = {} if was_heard else self._starts_by_utc(flight)
        claims = [_lapsing(starts) for _, starts in sorted(by_station.items())]
        guesses = [_lapsing(starts) for starts in by_utc.values()]

        steps: NamingSteps = []
        for at_s in sorted({-EVER_S, *(at_s for one in claims + guesses for at_s, _ in one)}):
            claimed, guessed = _open_at(claims, at_s), _open_at(guesses, at_s)
            naming = next(iter(claimed or (guessed if len(guessed) == 1 else [])), None)
            naming = naming if naming and naming.name else None
            if not steps or steps[-1][1] != naming:
                steps.append((at_s, naming))
        return steps

    def was_flown_before(self, flight: Input, naming: Naming) -> bool:
        """Whether an earlier flight inspected a hub during the naming. On its clock, the start is later."""
        query = """SELECT 1 FROM naming_starts own JOIN naming_starts other USING (naming)
            JOIN frames ON frames.input = other.input AND frames.at_s >= other.at_s
            WHERE own.input = ? AND naming = ? AND other.at_s > own.at_s AND outcome = ?"""
        return bool(self._database.execute(query, [flight.id, naming.id, WHOLE]).fetchone())

    def _starts_by_utc(self, flight: Input) -> dict[str, list[tuple[float, Naming]]]:
        """For a flight that nobody heard: the namings of stations that know its aircraft, or else of all."""
        starts: defaultdict[str, list[tuple[float, Naming]]] = defaultdict(list)
        if flight.zero_utc_s is not None:
            stations = {
                clock.station for clock in CLOCKS.rows(self._database, "WHERE aircraft = ?", flight.name)
            }
            for naming in self.by_id.values():
                if naming.started_utc_s is not None and (not stations or naming.station in stations):
                    at_s = naming.started_utc_s - flight.zero_utc_s
                    if flight.first_s - NAMING_LAPSES_S < at_s <= flight.last_s:
                        starts[naming.station].append((at_s, naming))
        return starts


def _lapsing(starts: list[tuple[float, Naming]]) -> NamingSteps:
    steps: NamingSteps = [(-EVER_S, None)]
    for at_s, naming in sorted(starts, key=lambda start: (start[0], start[1].number)):
        if steps[-1][0] >= at_s:
            steps.pop()
        steps += [(at_s, naming), (at_s + NAMING_LAPSES_S, None)]
    return steps


def _open_at(stations: list[NamingSteps], at_s: float) -> list[Naming]:
    namings = (steps[bisect_right(steps, at_s, key=lambda step: step[0]) - 1][1] for steps in stations)
    return [naming for naming in namings if naming and naming.name]
