"""The frames of a live stream that wait for the decoder.

A thread takes them off the socket as they come, so that each is stamped with its true time of arrival,
and the sender never sees a slow reader. Skipping a frame spoils the picture until the next keyframe or
the next sweep of refresh, so a short backlog is worked off, and only a long one is shed.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing

from edge.video.h264.splitter import DEFAULT_FPS, CodedFrame
from edge.video.reading import POLL_S, Decoded, NoPicture

JUMP_AFTER_S = 0.2
"""A keyframe that is waiting costs nothing to jump to."""
SHED_AFTER_S = 0.8
SHED_HEALING_AFTER_S = 5.0
"""Shedding starts the healing again, so that is put off for longer."""
_SLACK_S = 0.3
_BURST_S = 1.0

Item = CodedFrame | Decoded | NoPicture
Items = Generator[Item, None, None]


class Backlog:
    def __init__(self, items: Items, is_healing: Callable[[], bool]) -> None:
        self._items, self._is_healing = items, is_healing
        self._waiting: deque[Item] = deque()
        self._changed = threading.Condition()
        self._ended, self._stopping = False, threading.Event()
        self._failure: Exception | None = None
        self._least_wait_s = 0.0
        """Since the picture was last damaged."""

    def __iter__(self) -> Items:
        """Raises whatever ended the reading, after the items that came before."""
        reader = threading.Thread(target=self._read, name="video input", daemon=True)
        reader.start()
        try:
            while item := self._take():
                yield item
        finally:
            self._stopping.set()
            reader.join()  # It must let go of the port before that is opened again.
        if self._failure:
            raise self._failure

    def _read(self) -> None:
        put_s = due_s = -math.inf
        try:
            with closing(self._items):
                for item in self._items:
                    now_s = time.monotonic()
                    if self._stopping.is_set():
                        return
                    if not isinstance(item, NoPicture) or now_s - put_s > POLL_S / 2:
                        put_s = now_s
                        with self._changed:
                            self._waiting.append(item)
                            self._changed.notify()
                    if isinstance(item, CodedFrame):
                        # A file poured into a pipe is held to twice its rate, or nearly all would be shed.
                        step_s = 0.5 / max(DEFAULT_FPS, item.sequence.fps or 0)
                        if (due_s := max(due_s + step_s, now_s - _BURST_S)) > now_s:
                            self._stopping.wait(due_s - now_s)
        except Exception as error:
            self._failure = error
        finally:
            with self._changed:
                self._ended = True
                self._changed.notify()

    def _take(self) -> Item | None:
        with self._changed:
            while not (self._waiting or self._ended):
                self._changed.wait()
            if self._waiting and isinstance(oldest := self._waiting[0], CodedFrame):
                self._shed_if_late(time.monotonic() - oldest.arrived_s)
            return self._waiting.popleft() if self._waiting else None

    def _shed_if_late(self, wait_s: float) -> None:
        # Healing costs twice the work. What piled up meanwhile is kept for as long as it does not grow.
        is_healing = self._is_healing()
        self._least_wait_s = wait_s if is_healing else min(wait_s, self._least_wait_s)
        if wait_s <= JUMP_AFTER_S:
            return
        limit_s = SHED_HEALING_AFTER_S if is_healing else max(SHED_AFTER_S, self._least_wait_s + _SLACK_S)
        frames = [item for item in self._waiting if isinstance(item, CodedFrame)]
        keyframes = [frame for frame in frames if frame.head.is_keyframe and not frame.partial]
        if not keyframes and wait_s <= limit_s:
            return
        kept = (keyframes or frames)[-1]
        while self._waiting[0] is not kept:
            if isinstance(self._waiting.popleft(), CodedFrame):
                kept.shed_before += 1
                kept.follows_gap = not kept.head.is_keyframe
