"""Follows marks from one inspected frame to the next, so that each defect is raised once."""

from __future__ import annotations

import math
from collections import Counter, deque
from dataclasses import dataclass, field, replace

import cv2

from edge.imaging.box import Box
from edge.imaging.frame import Frame
from edge.imaging.picture import Picture, Pixels
from edge.vision.finding import Finding, FindingKind
from edge.vision.inspection.detector import Detector
from edge.vision.inspection.evidence import finding_of
from edge.vision.inspection.motion import Snapshot, carried
from edge.vision.inspection.scanner import Mark
from edge.vision.mask import HubMask

SIGHTINGS_TO_CONFIRM = 3
RECENT_LOOKS = 5
CLEAR_DOUBT = 0.45
"""Video gives a look-alike many tries, so one sighting must leave at most this share of the doubt allowed."""
PLACE_TRUSTED_LOOKS = 60
"""A defect that turns out of sight drifts. After this, only its likeness can claim a mark."""
FORGET_AFTER_FRAMES = 900
"""With no hub to inspect for this long, the next one may be another turbine's."""
MOST_TRACKS = 200
REACH_OF_HUB = 0.04
CRACK_REACH_OF_HUB = 0.15
"""A crack shows in pieces, and other pieces as the camera moves."""
ADRIFT_AFTER_FRAMES = 45
ADRIFT_REACH_OF_HUB = 0.35
"""Once the hub has been out of sight, its defects' places are known only this well."""
LIKENESS_PX = 24
SAME_LIKENESS = 0.8


@dataclass(eq=False)
class Track:
    box: Box
    likeness: Pixels
    unseen_looks: int = 1
    raised: bool = False
    seen_clearly: bool = False
    adrift: bool = False
    scores: deque[float] = field(default_factory=lambda: deque([0.0], RECENT_LOOKS))
    """Of the latest looks; 0 where it was not convincing."""
    votes: Counter[FindingKind] = field(default_factory=Counter)
    sharpest: tuple[float, Finding] | None = None


class Tracker:
    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._tracks: list[Track] = []
        self._previous: tuple[int, Snapshot] | None = None

    def look(self, frame: Frame, hub: HubMask, marks: list[Mark], blur_px: float) -> list[Finding]:
        """Take in one frame's marks, strongest first, and return the findings that they confirm."""
        self._carry_to(frame, hub)
        for track in self._tracks:
            track.unseen_looks += 1
            track.scores.append(0.0)
        # Every mark that lies on a track comes first, so that only tracks truly lost are sought by likeness.
        strays = []
        for mark in marks:
            if placed := _nearest(self._tracks, mark.box, REACH_OF_HUB * hub.box.long_side):
                self._sight(placed, mark, frame, hub, blur_px)
            elif self._detector.is_convincing(mark):
                strays.append(mark)
        for mark in strays:
            claimant = self._lost_track_like(mark, frame.picture) or self._raised_track_near(mark, hub)
            if claimant is None:
                claimant = Track(mark.box, _likeness(frame.picture, mark.box))
                self._tracks.append(claimant)
            self._sight(claimant, mark, frame, hub, blur_px)

        findings = [_raise(track) for track in self._tracks if _is_confirmed(track)]
        alive = [track for track in self._tracks if track.raised or any(track.scores)]
        self._tracks = sorted(alive, key=lambda track: track.unseen_looks)[:MOST_TRACKS]
        return findings

    def _carry_to(self, frame: Frame, hub: HubMask) -> None:
        snapshot = Snapshot.of(frame.picture, hub)
        if self._previous is None or frame.index - self._previous[0] > FORGET_AFTER_FRAMES:
            self._tracks = []
        elif self._tracks:
            motion = self._previous[1].motion_to(snapshot)
            for track in self._tracks:
                track.adrift |= frame.index - self._previous[0] > ADRIFT_AFTER_FRAMES
                if track.unseen_looks <= PLACE_TRUSTED_LOOKS:
                    track.box = carried(track.box, motion)
        self._previous = frame.index, snapshot

    def _raised_track_near(self, mark: Mark, hub: HubMask) -> Track | None:
        raised = [track for track in self._tracks if track.raised and track.votes[mark.kind]]
        adrift = [track for track in raised if track.adrift]
        cracks = raised if mark.kind is FindingKind.CRACK else []
        hub_px = hub.box.long_side
        return _nearest(adrift, mark.box, ADRIFT_REACH_OF_HUB * hub_px) or _nearest(
            cracks, mark.box, CRACK_REACH_OF_HUB * hub_px
        )

    def _lost_track_like(self, mark: Mark, picture: Picture) -> Track | None:
        surroundings = [_likeness(picture, mark.box, zoom, margin=6) for zoom in (0.75, 1.0, 1.33)]
        matches = {
            track: max(
                cv2.matchTemplate(each, track.likeness, cv2.TM_CCOEFF_NORMED).max() for each in surroundings
            )
            for track in self._tracks
            if track.raised and track.unseen_looks and track.votes[mark.kind]
        }
        alike = [track for track, match in matches.items() if match > SAME_LIKENESS]
        return max(alike, key=matches.__getitem__, default=None)

    def _sight(self, track: Track, mark: Mark, frame: Frame, hub: HubMask, blur_px: float) -> None:
        if track.unseen_looks == 0:
            return  # A weaker piece of the defect that has just been sighted.
        track.box, track.unseen_looks = mark.box, 0
        if not self._detector.is_convincing(mark):
            return
        track.scores[-1], track.adrift = mark.score, False
        track.seen_clearly |= 1 - mark.score <= CLEAR_DOUBT * (1 - self._detector.thresholds[mark.kind])
        track.votes[mark.kind] += 1
        track.likeness = _likeness(frame.picture, mark.box)
        sharpness = hub.box.long_side / blur_px
        if not track.raised and (track.sharpest is None or sharpness > track.sharpest[0]):
            finding = finding_of(mark, frame.picture, hub)
            stamped = replace(finding, frame=frame.index, track_id=hub.track_id, captured_s=frame.captured_s)
            track.sharpest = sharpness, stamped


def _nearest(tracks: list[Track], box: Box, reach_px: float) -> Track | None:
    near = [
        track
        for track in tracks
        if track.unseen_looks <= PLACE_TRUSTED_LOOKS and _gap_px(track.box, box) < reach_px
    ]
    return min(near, key=lambda track: math.dist(track.box.centre, box.centre), default=None)


def _is_confirmed(track: Track) -> bool:
    sightings = sum(score > 0 for score in track.scores)
    return not track.raised and track.seen_clearly and sightings >= SIGHTINGS_TO_CONFIRM


def _raise(track: Track) -> Finding:
    assert track.sharpest
    finding, track.sharpest, track.raised = track.sharpest[1], None, True
    return replace(finding, kind=track.votes.most_common(1)[0][0], score=round(max(track.scores), 3))


def _gap_px(first: Box, second: Box) -> int:
    return max(
        first.x - second.right, second.x - first.right, first.y - second.bottom, second.y - first.bottom
    )


def _likeness(picture: Picture, box: Box, zoom: float = 1.0, margin: int = 0) -> Pixels:
    """The mark and a little round it, at a size that does not depend on the camera's distance."""
    side_px = LIKENESS_PX + 2 * margin
    side = max(2, 1.5 * box.long_side * zoom * side_px / LIKENESS_PX)
    region = Box.around(box.centre, side, side).intersect(picture.box)
    return cv2.cvtColor(picture.bgr(region, (side_px, side_px)), cv2.COLOR_BGR2GRAY)
