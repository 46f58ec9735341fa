"""Turbines from a folder that `edge segment` wrote."""

from __future__ import annotations

import logging
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from edge.batch.results import Result, read_results
from edge.ground.report.timeline import Timeline
from edge.ground.report.turbine import NOT_RECORDED, Flagged, HubPicture, HubView, Turbine, Unit, outcome
from edge.ground.svg import svg_path
from edge.imaging.pose import Position
from edge.link.outline import trace_outline
from edge.vision.finding import ViewFlag
from edge.vision.mask import HubMask

log = logging.getLogger(__name__)

SAME_TURBINE_M = 150
"""Wider than an orbit of one turbine, and less than the way to the next."""


def segmented_turbines(folder: Path, name: str) -> list[Turbine]:
    """Pictures are grouped by where they were taken; without that, by video, and photos all together."""
    results = list(read_results(folder))
    places: list[Position] = []
    for result in results:
        # A video sees hubs from afar all the way between turbines.
        is_at_hub = result.hub_box and (result.frame is None or ViewFlag.TOO_SMALL not in result.flags)
        if is_at_hub and result.position and not _nearest(places, result.position):
            places.append(result.position)

    groups: defaultdict[tuple[Unit, Position | str], list[Result]] = defaultdict(list)
    for result in results:
        unit: Unit = "photos" if result.frame is None else "frames" if result.time_s is None else "seconds"
        place = result.position and _nearest(places, result.position)
        groups[unit, place or ("" if unit == "photos" else result.source)].append(result)

    turbines = []
    for (unit, _), group in groups.items():
        is_transit = places and all(result.position and not result.hub_box for result in group)
        if not is_transit:
            turbines.append(_turbine(folder, Turbine(f"{name}, from {group[0].name}", unit), group))
    if len(turbines) == 1:
        turbines[0].name = name
    return turbines


def _nearest(places: list[Position], position: Position) -> Position | None:
    place = min(places, key=position.distance_m, default=None)
    return place if place and place.distance_m(position) <= SAME_TURBINE_M else None


def _turbine(folder: Path, turbine: Turbine, results: list[Result]) -> Turbine:
    timelines: defaultdict[str, Timeline] = defaultdict(Timeline)
    pictured: list[tuple[HubView, Result]] = []
    for result in results:
        name = outcome([flag.value for flag in result.flags], result.smallest_defect_px)
        if result.time_s is None:
            turbine.outcomes[name] += 1
        else:
            timelines[result.source].add(result.time_s, name)
        turbine.findings += _findings(folder, result)
        if result.hub_box:
            turbine.see(view := HubView(result.hub_box.long_side, result.flags, result.smallest_defect_px))
            if result.view:
                pictured.append((view, result))
    for timeline in timelines.values():
        for _, length_s, name in timeline.spans():
            if name != NOT_RECORDED:  # No frame is skipped, so a hole is time spent elsewhere.
                turbine.outcomes[name] += length_s
    if pictured:
        view, best = max(pictured, key=lambda pair: pair[0].merit)
        turbine.position, turbine.best_picture = best.position, _picture(folder, view, best)
    return turbine


def _findings(folder: Path, result: Result) -> list[Flagged]:
    return [
        Flagged(
            Path(finding.evidence).stem,
            finding.kind.value,
            finding.score,
            finding.box,
            finding.relative_size,
            _read(folder, finding.evidence),
            source=result.source,
            frame=result.frame,
            video_time_s=result.time_s,
            position=result.position,
        )
        for finding in result.findings
    ]


def _picture(folder: Path, view: HubView, result: Result) -> HubPicture | None:
    if not (result.view and result.hub_box and (jpeg := _read(folder, result.view))):
        return None
    png, box, path = _read(folder, result.mask), result.hub_box, ""
    mask = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE) if png else None
    if mask is not None and mask.shape == (result.height, result.width):
        path = svg_path(trace_outline(HubMask(box, mask[box.slices], score=1.0)), box)
    return HubPicture(view, jpeg, result.width, result.height, path, result.name)


def _read(folder: Path, name: str) -> bytes:
    """A report gets sent on, so no file from outside the folder may get into it."""
    path = (folder / name).resolve()
    if path.is_relative_to(folder.resolve()) and path.is_file():
        return path.read_bytes()
    log.warning("%s is not in %s, so the report lacks it", name, folder)
    return b""
