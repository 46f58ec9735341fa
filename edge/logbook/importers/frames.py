"""Gathers frames, poses and looks second by second, for flights and videos alike."""

from __future__ import annotations

import math
from collections import defaultdict

from msgspec.structs import replace

from edge.imaging.box import Box
from edge.imaging.pose import Pose
from edge.logbook.importers.plausible import plausible
from edge.logbook.locating.gimbal import gimbal_of
from edge.logbook.locating.timeline import WHOLE
from edge.logbook.storing.schema import (
    BITS_A_SECOND,
    FRAMES,
    LOOKS,
    POSES,
    CameraPose,
    FrameBits,
    StoredLook,
)
from edge.logbook.storing.store import LogbookStore
from edge.vision.finding import Look
from edge.vision.sides import sides_in_view


class FrameBuffer:
    def __init__(self, input_id: str) -> None:
        self._input = input_id
        self._bits: defaultdict[tuple[int, str, int], int] = defaultdict(int)
        self._poses: dict[int, CameraPose] = {}
        self._looks: list[StoredLook] = []

    def add_frame(self, at_s: float, outcome: str, track_id: int | None = None) -> None:
        second, bit = divmod(math.floor(at_s * BITS_A_SECOND + 0.01), BITS_A_SECOND)
        self._bits[second, outcome, (track_id or 0) % 2**53] |= 1 << bit

    def add_pose(self, at_s: float, pose: Pose | None, hub_box: Box | None, width: int, height: int) -> None:
        self._add_pose(CameraPose.of(self._input, at_s, plausible(pose), hub_box, (width, height)))

    def _add_pose(self, row: CameraPose | None) -> None:
        if row:
            self._poses[row.at_s] = POSES.settle(self._poses.get(row.at_s, row), row)

    def add_fetched(self, at_s: float, look: Look | None, pose: Pose | None, track_id: int) -> None:
        """After an outage, a look or a finding is all that tells of its second: a hub, and a pose."""
        self._bits[math.floor(at_s), WHOLE, track_id % 2**53] |= 0
        self._add_pose(CameraPose.of_look(self._input, at_s, plausible(pose), plausible(look)))

    def add_look(self, at_s: float, look: Look, pose: Pose | None) -> None:
        if not plausible(look):
            return
        if look.viewpoint and look.viewpoint.roll is None:  # Earlier releases left it to the pose.
            look = replace(look, viewpoint=replace(look.viewpoint, roll=pose and pose.roll))
        kind = look.track_id, int(look.conclusive), *look.flags, *sides_in_view(look.viewpoint)
        slot = " ".join(map(str, (math.floor(at_s), *kind)))
        self._looks.append(StoredLook(self._input, at_s, slot, look, gimbal_of(plausible(pose))))

    def write(self, store: LogbookStore) -> None:
        for key, bits in self._bits.items():
            store.add(FRAMES, FrameBits(self._input, *key, bits), from_s=key[0])
        for pose in self._poses.values():
            store.add(POSES, pose, from_s=pose.at_s)
        for look in self._looks:
            store.add(LOOKS, look, from_s=look.at_s - 1)
