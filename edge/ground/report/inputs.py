"""Finds and reads whatever a report can be made from."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from edge.batch.results import RESULTS_FILE
from edge.errors import HubwatchError
from edge.flight.record.reader import find_segments, read_record
from edge.ground.logbook import FILE_NAME, Logbook
from edge.ground.report.flights import Flights
from edge.ground.report.segmented import segmented_turbines
from edge.ground.report.turbine import Turbine
from edge.link.messages import BadMessage, FindingMessage, NewerFormat
from edge.link.shelf import list_shelved, read_finding

log = logging.getLogger(__name__)


def read_turbines(inputs: list[Path]) -> list[Turbine]:
    """Each input is searched at any depth. A file that is named twice is read once."""
    logbooks: dict[Path, None] = {}
    segments: dict[Path, None] = {}
    journals: dict[Path, None] = {}
    results: dict[Path, None] = {}
    for given in inputs:
        if not (path := given.resolve()).exists():
            raise HubwatchError(
                f"{given} does not exist. Give a folder of flight records, or of edge segment."
            )
        found = [
            (logbooks, _named(path, FILE_NAME)),
            (segments, find_segments(path)),
            (journals, [one for one in _named(path, "findings") if one.is_dir()]),
            (results, [one.parent for one in _named(path, RESULTS_FILE)]),
        ]
        if not any(paths for _, paths in found):
            raise HubwatchError(f"{given} holds no flight record, logbook or results of edge segment.")
        for kind, paths in found:
            kind |= dict.fromkeys(paths)

    with ExitStack() as stack:
        flights = Flights([stack.enter_context(closing(Logbook(path))) for path in logbooks])
    for segment in segments:
        for message in read_record(segment):
            flights.add(message)
    for journal in journals:
        for finding in _journal_findings(journal):
            flights.add(finding)
    turbines = flights.turbines()
    for folder in results:
        # As much of its path as tells it from the others: WTG1/out and WTG2/out.
        name = folder.relative_to(os.path.commonpath([one.parent for one in results]))
        turbines += segmented_turbines(folder, os.fsencode(name).decode(errors="replace"))
    return turbines


def _named(path: Path, name: str) -> list[Path]:
    return [path] if path.name == name else sorted(path.rglob(name))


def _journal_findings(folder: Path) -> Iterator[FindingMessage]:
    """The aircraft's journal outlasts its record, and has the last second before a power cut."""
    for shelved in list_shelved(folder):
        try:
            yield read_finding(shelved.path)
        except NewerFormat:
            raise
        except BadMessage as error:
            log.warning("passing over %s: %s", shelved.path, error)
