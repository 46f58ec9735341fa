"""Follows marks on one hub from look to look, so that each defect is raised once.

When in doubt a defect is raised again: repeats are merged on the ground, and a swallowed one is gone.
"""

from __future__ import annotations

import math
from collections import Counter, deque
from dataclasses import dataclass, field

import cv2

from edge.imaging.box import Box
from edge.imaging.picture import Picture, Pixels
from edge.vision.finding import Finding, FindingKind, Look
from edge.vision.inspection.cleared import SIGHTINGS_TO_CONFIRM
from edge.vision.inspection.detector import Detector
from edge.vision.inspection.looking import HubInView
from edge.vision.inspection.motion import Snapshot, carried
from edge.vision.inspection.scanner import Mark

RECENT_LOOKS = 5
CLEAR_DOUBT = 0.45
"""Video gives a look-alike many tries, so one sighting must leave at most this share of the doubt allowed,
unless every recent look shows it."""
PLACE_TRUSTED_LOOKS = 60
"""A defect that turns out of sight drifts, and is forgotten after this."""
MOST_TRACKS = 200
REACH_OF_HUB = 0.04
WIDE_REACH_OF_HUB = 0.15
"""For a mark that looks like a lost one, and for cracks, which show in other pieces as the camera moves."""
LIKENESS_PX = 24
SAME_LIKENESS = 0.8


@dataclass(eq=False)
class Track:
    box: Box
    likeness: Pixels
    unseen_looks: int = 1
    raised: bool = False
    seen_clearly: bool = False
    scores: deque[float] = field(default_factory=lambda: deque([0.0], RECENT_LOOKS))
    """Of the latest looks; 0 where it was not convincing."""
    votes: Counter[FindingKind] = field(default_factory=Counter)
    finest: tuple[float, Finding] | None = None


class Tracker:
    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._tracks: list[Track] = []
        self._previous: Snapshot | None = None

    @property
    def undecided(self) -> bool:
        """The last look showed something that would be a finding in a photo, and is not one yet."""
        return any(track.scores[-1] and not track.raised for track in self._tracks)

    @property
    def suspects(self) -> list[Box]:
        """Where further looks might confirm something."""
        return [track.box for track in self._tracks if not track.raised]

    def see(self, seen: HubInView, look: Look, marks: list[Mark]) -> list[Finding]:
        """Take in one look's marks, strongest first, and return the findings that they confirm."""
        picture, hub_px = seen.frame.picture, seen.hub.box.long_side
        self._carry_to(seen, any(map(self._detector.is_convincing, marks)))
        # Every mark that lies on a track comes first, so that only tracks truly lost are sought by likeness.
        strays = []
        for mark in marks:
            if placed := _nearest(self._tracks, mark.box, REACH_OF_HUB * hub_px):
                self._sight(placed, mark, seen, look)
            elif self._detector.is_convincing(mark):
                strays.append(mark)
        for mark in strays:
            claimant = self._raised_track_for(mark, picture, WIDE_REACH_OF_HUB * hub_px)
            if claimant is None:
                claimant = Track(mark.box, _likeness(picture, mark.box))
                self._tracks.append(claimant)
            self._sight(claimant, mark, seen, look)

        findings = [_raise(track) for track in self._tracks if _is_confirmed(track)]
        alive = [
            track
            for track in self._tracks
            if any(track.scores) or (track.raised and track.unseen_looks < PLACE_TRUSTED_LOOKS)
        ]
        self._tracks = sorted(alive, key=lambda track: track.unseen_looks)[:MOST_TRACKS]
        return findings

    def settle(self, looks: int) -> list[Finding]:
        """No look will come in time to confirm the last few, so raise what each would have as a photo."""
        waiting = [track for track in self._tracks if not track.raised]
        return [_raise(track) for track in waiting if any(list(track.scores)[-looks:])]

    def _carry_to(self, seen: HubInView, has_marks: bool) -> None:
        if not (self._tracks or has_marks):
            return
        if self._tracks and self._previous:
            motion = self._previous.motion_to(seen.snapshot)
            for track in self._tracks:
                track.box = carried(track.box, motion)
                track.unseen_looks += 1
                track.scores.append(0.0)
        self._previous = seen.snapshot

    def _raised_track_for(self, mark: Mark, picture: Picture, reach_px: float) -> Track | None:
        near = [
            track
            for track in self._tracks
            if track.raised and track.votes[mark.kind] and _gap_px(track.box, mark.box) < reach_px
        ]
        if not near or mark.kind is FindingKind.CRACK:
            return _nearest(near, mark.box, reach_px)
        surroundings = [_likeness(picture, mark.box, zoom, margin=6) for zoom in (0.75, 1.0, 1.33)]
        matches = {
            track: max(
                cv2.matchTemplate(each, track.likeness, cv2.TM_CCOEFF_NORMED).max() for each in surroundings
            )
            for track in near
            if track.unseen_looks
        }
        alike = [track for track, match in matches.items() if match > SAME_LIKENESS]
        return max(alike, key=matches.__getitem__, default=None)

    def _sight(self, track: Track, mark: Mark, seen: HubInView, look: Look) -> None:
        if track.unseen_looks == 0:
            return  # A weaker piece of the defect that has just been sighted.
        track.box, track.unseen_looks = mark.box, 0
        if not self._detector.is_convincing(mark):
            return
        track.scores[-1] = mark.score
        track.seen_clearly |= 1 - mark.score <= CLEAR_DOUBT * (1 - self._detector.thresholds[mark.kind])
        track.votes[mark.kind] += 1
        track.likeness = _likeness(seen.frame.picture, mark.box)
        if not track.raised and (track.finest is None or seen.detail > track.finest[0]):
            track.finest = seen.detail, seen.finding(mark, look)


def _nearest(tracks: list[Track], box: Box, reach_px: float) -> Track | None:
    near = [track for track in tracks if _gap_px(track.box, box) < reach_px]
    return min(near, key=lambda track: math.dist(track.box.centre, box.centre), default=None)


def _is_confirmed(track: Track) -> bool:
    needed = SIGHTINGS_TO_CONFIRM if track.seen_clearly else RECENT_LOOKS
    return not track.raised and sum(score > 0 for score in track.scores) >= needed


def _raise(track: Track) -> Finding:
    assert track.finest
    finding, track.finest, track.raised = track.finest[1], None, True
    return finding.but(kind=track.votes.most_common(1)[0][0], score=round(max(track.scores), 3))


def _gap_px(first: Box, second: Box) -> int:
    return max(
        first.x - second.right, second.x - first.right, first.y - second.bottom, second.y - first.bottom
    )


def _likeness(picture: Picture, box: Box, zoom: float = 1.0, margin: int = 0) -> Pixels:
    """The mark and a little round it, at a size that does not depend on the camera's distance."""
    side_px = LIKENESS_PX + 2 * margin
    side = max(2, 1.5 * box.long_side * zoom * side_px / LIKENESS_PX)
    region = Box.around(box.centre, side, side).intersect(picture.box)
    return picture.grey(region, (side_px, side_px))
