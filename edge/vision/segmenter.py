"""Find, then follow: search the reduced picture, then outline each candidate in a window of its own."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping, Sequence
from itertools import product

import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.picture import Picture
from edge.runtime.runner import Logits, Runner
from edge.vision.geometry import EXTRAS
from edge.vision.mask import HUB_LEVEL, HubMask, Parts
from edge.vision.patches import LEVELS_PER_LOGIT, Heatmap, Patch, confidence_of, draw_in_window, mean_heatmap
from edge.vision.windows import follow_window, tile_windows, track_window, whole_window

CANDIDATE_LEVEL = HUB_LEVEL - LEVELS_PER_LOGIT
"""The search may be generous, because the close look has the last word."""
ACCEPT_SCORE = 0.88
LEAST_VIEWPOINT_CONFIDENCE = 0.7
ACCEPT_UNORIENTED_SCORE = 0.95
"""Stricter, for a hub that does not show which way it faces. A piece of a nacelle seldom does."""
WORTH_PHOTO_LOOKS = 0.7
STEP_BACK = 1.5
MAX_CANDIDATES = 12
MAX_LOOKS = 4
SETTLED_IOU = 0.8
SAME_HUB_OVERLAP = 0.5
MIN_HUB_PER_PICTURE = (0.012, 0.02)
MIN_HUB_PX = 13
"""Within those shares. A smaller speck cannot be told from a hub."""
PHOTO_LOOKS = ((1.0, False), (1.0, True), (0.8, False), (1.25, True))
"""The window's scale, and whether it is mirrored. A photo has time for their mean, which errs less."""


class Segmenter:
    """Runs the passes "find" and "follow", or a user's own network as the one pass "whole".

    A network that also has the pass "track" reads the last mask there, and gives EXTRAS after its classes.
    """

    def __init__(self, runners: Mapping[str, Runner], hub_class: int = 1) -> None:
        self._runners = runners
        self._hub_class = hub_class
        self.follows = "follow" in runners
        self.tracks = "track" in runners
        self.network_s = 0.0
        """The time spent in the networks so far."""

    def hubs(self, picture: Picture) -> list[HubMask]:
        """Every hub in a photo, largest first."""
        if not self.follows:
            heatmap = self._look("whole", picture, picture.box)
            patches = sorted(heatmap.patches(), key=lambda patch: -patch.box.area)[:MAX_CANDIDATES]
            return [hub for patch in patches if (hub := heatmap.outline([patch]))]
        for search in self._search_photo, self._search_from_afar:
            settled = self._settle_each(picture, search(picture), MAX_CANDIDATES, WORTH_PHOTO_LOOKS)
            outlines = (self._outline_carefully(picture, hub.box) for hub in settled)
            if hubs := _accepted(filter(None, outlines)):
                break
        return hubs

    def parts(self, picture: Picture, classes: Sequence[str]) -> Parts | None:
        """Each class in the whole picture, from one search. None if the hub is the network's only class."""
        if len(classes) <= 2 or not self.follows:
            return None
        window = whole_window(picture.box, self._input_size("find"))
        logits = self._infer("find", picture, window)[: len(classes)]
        return {
            name: mask
            for index, name in enumerate(classes[1:], 1)
            if (mask := Heatmap(confidence_of(logits, index), window, picture.box).outline_all())
        }

    def search(self, picture: Picture) -> list[Patch]:
        return self._candidates("find", picture, whole_window(picture.box, self._input_size("find")))

    def search_coarse(self, picture: Picture) -> list[Patch]:
        """The whole picture as one window, for a hub too large for `search` to take in."""
        return self._candidates("follow", picture, whole_window(picture.box, self._input_size("follow")))

    def confirm(self, picture: Picture, candidates: list[Patch], most: int) -> list[HubMask]:
        """The candidates that are hubs on a close look, each hub once, largest first."""
        return _accepted(self._settle_each(picture, candidates, most, ACCEPT_SCORE))

    def vetted(self, picture: Picture, hubs: list[HubMask]) -> list[HubMask]:
        """One that the frame cuts off must pass as in a photo. One look may take a collar for a hub."""
        outlines = (
            self._outline_carefully(picture, hub.box) if hub.is_cut_off(picture.box) else hub for hub in hubs
        )
        return _accepted(filter(None, outlines))

    def outline(self, picture: Picture, expected: Box) -> HubMask | None:
        """One close look at the hub expected in a box. A neighbour in the window is left out."""
        return _hub_in(self._look("follow", picture, follow_window(expected, picture.box)), expected)

    def track(self, picture: Picture, last: HubMask) -> HubMask | None:
        """The hub in the next frame. In a close-up of bare paint, only `last` can tell that it is hub."""
        if not self.tracks:
            return self.outline(picture, last.box)
        window = track_window(last.box, picture.box)
        self._runners["track"].picture[..., 3] = draw_in_window(last, window, self._input_size("track"))
        return _hub_in(self._look("track", picture, window), last.box)

    def sureness(self, picture: Picture, hub: HubMask, quarter_turns: Sequence[int]) -> list[float]:
        """The hub's mean logit, with the picture turned anticlockwise by each of these, and mirrored too."""
        runner, window = self._runners["follow"], follow_window(hub.box, picture.box)
        picture.cut(window, pixels := np.empty_like(runner.picture[..., :3]))
        means = []
        for turns, step in product(quarter_turns, (1, -1)):
            runner.picture[..., :3] = np.rot90(pixels, turns)[:, ::step]
            logits = runner.infer()
            levels = confidence_of(logits[:-EXTRAS] if self.tracks else logits, self._hub_class)
            cells = np.rot90(draw_in_window(hub, window, levels.shape[::-1]), turns)[:, ::step]
            means.append(cv2.mean(levels, np.ascontiguousarray(cells))[0] / LEVELS_PER_LOGIT)
        return [(one + mirrored) / 2 for one, mirrored in zip(means[::2], means[1::2], strict=True)]

    def _search_photo(self, picture: Picture) -> list[Patch]:
        tiles = tile_windows(picture.box, self._input_size("find"))
        fine = [patch for tile in tiles for patch in self._candidates("find", picture, tile)]
        return self.search_coarse(picture) + fine

    def _search_from_afar(self, picture: Picture) -> list[Patch]:
        """A second chance, at other scales, for a hub whose size falls between the two searches."""
        candidates = []
        for name in "find", "follow":
            window = whole_window(picture.box, self._input_size(name))
            wider = Box.around(window.centre, STEP_BACK * window.width, STEP_BACK * window.height)
            candidates += self._look(name, picture, wider).patches(CANDIDATE_LEVEL - LEVELS_PER_LOGIT)
        return candidates

    def _outline_carefully(self, picture: Picture, expected: Box) -> HubMask | None:
        window = follow_window(expected, picture.box)
        heatmaps = [
            self._look("follow", picture, Box.around(window.centre, *(scale * window.width,) * 2), mirrored)
            for scale, mirrored in PHOTO_LOOKS
        ]
        return _hub_in(mean_heatmap(heatmaps), expected)

    def _settle_each(
        self, picture: Picture, candidates: list[Patch], most: int, least_score: float
    ) -> list[HubMask]:
        hubs: list[HubMask] = []
        for candidate in sorted(candidates, key=lambda patch: -patch.score)[:most]:
            if any(candidate.box.iou(hub.box) > SAME_HUB_OVERLAP for hub in hubs):
                continue
            hub = self._settle(picture, candidate.box)
            if hub and hub.score >= least_score and all(hub.box.iou(one.box) < SETTLED_IOU for one in hubs):
                hubs.append(hub)
        return hubs

    def _settle(self, picture: Picture, expected: Box) -> HubMask | None:
        """Look again until the window fits the hub that it shows."""
        for _ in range(MAX_LOOKS):
            hub = self.outline(picture, expected)
            if hub is None or hub.box.iou(expected) > SETTLED_IOU:
                break
            expected = hub.box
        return hub

    def _candidates(self, name: str, picture: Picture, window: Box) -> list[Patch]:
        return self._look(name, picture, window).patches(CANDIDATE_LEVEL)

    def _input_size(self, name: str) -> tuple[int, int]:
        height, width = self._runners[name].picture.shape[:2]
        return width, height

    def _look(self, name: str, picture: Picture, window: Box, mirrored: bool = False) -> Heatmap:
        logits, extras = self._infer(name, picture, window, mirrored), None
        if self.tracks:
            logits, extras = logits[:-EXTRAS], None if name == "find" else logits[-EXTRAS:].copy()
        heatmap = Heatmap(confidence_of(logits, self._hub_class), window, picture.box, extras)
        return heatmap.mirrored() if mirrored else heatmap

    def _infer(self, name: str, picture: Picture, window: Box, mirrored: bool = False) -> Logits:
        runner = self._runners[name]
        picture.cut(window, runner.picture[..., :3])
        if mirrored:
            cv2.flip(runner.picture, 1, dst=runner.picture)
        started = time.perf_counter()
        logits = runner.infer()
        self.network_s += time.perf_counter() - started
        return logits


def _accepted(hubs: Iterable[HubMask]) -> list[HubMask]:
    """Of those that are sure enough, the surest outline of each hub, largest first."""
    kept: list[HubMask] = []
    # Grey sky can score as high as a hub that overfills the frame, but does not face any way.
    for hub in sorted(hubs, key=lambda hub: (_is_oriented(hub), hub.score), reverse=True):
        is_sure = hub.score >= (ACCEPT_SCORE if _is_oriented(hub) else ACCEPT_UNORIENTED_SCORE)
        if is_sure and all(hub.box.overlap(other.box) < SAME_HUB_OVERLAP for other in kept):
            kept.append(hub)
    return sorted(kept, key=lambda hub: -hub.box.area)


def _is_oriented(hub: HubMask) -> bool:
    return not hub.viewpoint or hub.viewpoint.confidence >= LEAST_VIEWPOINT_CONFIDENCE


def _hub_in(heatmap: Heatmap, expected: Box) -> HubMask | None:
    patches = heatmap.patches()
    main = max(patches, key=lambda patch: patch.box.iou(expected), default=None)
    if main is None or not main.box.overlap(expected):
        return None
    # A blade in front may cut one hub into pieces.
    hub = heatmap.outline(
        [patch for patch in patches if patch is main or patch.box.overlap(expected) > SAME_HUB_OVERLAP]
    )
    least_px, most_px = (share * heatmap.bounds.long_side for share in MIN_HUB_PER_PICTURE)
    return hub if hub and hub.box.long_side >= max(least_px, min(MIN_HUB_PX, most_px)) else None
