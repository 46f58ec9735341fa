"""The pilot's status line: what the view needs, the sides done, the findings, and what has failed."""

from __future__ import annotations

import math
import threading
from collections import Counter, deque
from dataclasses import dataclass, field

from edge.imaging.aims import Aim, aim_of, same_turbine
from edge.link.messages import FindingMessage, HealthMessage, LookMessage, MaskMessage, Message, State
from edge.vision import sides
from edge.vision.finding import ViewFlag
from edge.vision.geometry import Viewpoint
from edge.vision.wording import FLAG_WORDS, KINDS_WORST_FIRST

MOST_BYTES = 254
"""DJI Pilot's floating window takes 255, with the closing zero."""
MASK_HOLDS_S = 2.0
CUT_M = 60
"""No aircraft flies so far in MASK_HOLDS_S, so the video was cut."""
MOST_TURBINES = 50
"""Several batteries' worth. A new hub is compared with each, in about 0.1 ms."""
AWAY = {ViewFlag.NO_HUB, ViewFlag.TOO_SMALL}


@dataclass(eq=False)
class _Turbine:
    aim: Aim | None = None
    """The latest."""
    done: set[str] = field(default_factory=set)
    too_coarse: set[str] = field(default_factory=set)
    findings: Counter[str] = field(default_factory=Counter)


class Guidance:
    """Hears what the daemon publishes, from any thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._mask: MaskMessage | None = None
        self._near: MaskMessage | None = None
        """The last mask of a hub that was near enough to inspect."""
        self._arrivals: deque[tuple[float, _Turbine]] = deque(maxlen=MOST_TURBINES)

    def hear(self, message: Message) -> None:
        with self._lock:
            if isinstance(message, MaskMessage):
                self._mask = message
                if message.hub_box and not AWAY & set(message.flags):
                    self._follow(message)
            elif isinstance(message, FindingMessage):
                self._turbine_at(message.captured_s).findings[message.kind] += 1
            elif isinstance(message, LookMessage) and sides.is_whole(message.look):
                turbine = self._turbine_at(message.captured_s)
                turbine.done.update(sides.sides_earned(message.look))
                is_fine = sides.is_fine_enough(message.look)
                turbine.too_coarse = set() if is_fine else set(sides.sides_in_view(message.look.viewpoint))

    def line(self, health: HealthMessage, faults: list[str], now_s: float) -> str:
        """Plain ASCII. Sides that are done say nothing of whether the hub is sound, so neither does this."""
        with self._lock:
            mask, failure = self._mask, _failure(health)
            if failure or not mask or now_s - mask.sent_s > MASK_HOLDS_S:
                mask, parts = None, [failure or "NO PICTURE", "not inspecting"]
            else:
                parts = [_view_words(mask)]
            if self._arrivals:
                turbine = self._arrivals[-1][1]
                if mask and mask is self._near:
                    parts += _done_words(turbine), _next_words(turbine, mask.viewpoint), _found_words(turbine)
                else:
                    parts += f"last hub: {_done_words(turbine)}", _found_words(turbine)
        line = " | ".join(filter(None, [*faults, *parts]))
        return " ".join(line.split()).encode("ascii", "replace")[:MOST_BYTES].decode()

    def _follow(self, mask: MaskMessage) -> None:
        assert mask.hub_box
        diagonal = math.hypot(mask.width, mask.height)
        share, offset = (
            mask.hub_box.long_side / diagonal,
            (mask.hub_box.centre[0] - mask.width / 2) / diagonal,
        )
        aim = aim_of(mask.pose, share, offset) if mask.pose else None
        turbine = self._known(mask, aim) or _Turbine()
        turbine.aim, self._near = aim or turbine.aim, mask
        if not self._arrivals or turbine is not self._arrivals[-1][1]:
            self._arrivals.append((mask.captured_s, turbine))

    def _known(self, mask: MaskMessage, aim: Aim | None) -> _Turbine | None:
        """The turbine that this hub is on, if we have been there."""
        if not self._near:
            return None
        last, gap_s = self._arrivals[-1][1], mask.captured_s - self._near.captured_s
        if not (aim and last.aim):
            return last if gap_s < sides.OTHER_HUB_AFTER_S else None
        is_unbroken = mask.track_id == self._near.track_id and gap_s < MASK_HOLDS_S
        if is_unbroken and aim.camera.distance_m(last.aim.camera) < CUT_M:
            return last
        for _, turbine in reversed(self._arrivals):
            if turbine.aim and same_turbine(turbine.aim, aim):
                return turbine
        return None

    def _turbine_at(self, captured_s: float) -> _Turbine:
        """Inspection runs behind, so its results may come once the camera has moved on."""
        # A mask's age is rounded, so its time may be a little off its own look's.
        earlier = (turbine for from_s, turbine in reversed(self._arrivals) if from_s <= captured_s + 0.005)
        return next(earlier, _Turbine())


def _failure(health: HealthMessage) -> str:
    if health.state == State.STOPPED:
        return f"HUBWATCH STOPPED: {health.detail[:100]}"
    return "" if health.state == State.RUNNING else State(health.state).name.replace("_", " ")


def _view_words(mask: MaskMessage) -> str:
    if flag := next((flag for flag in FLAG_WORDS if flag in mask.flags), None):
        fault, remedy = FLAG_WORDS[flag]
        return f"{fault}: {remedy[0].lower()}{remedy[1:]}"
    if mask.smallest_defect_px is None:
        return "INSPECTION PAUSED"
    return "Picture rolled: level the camera" if sides.is_rolled(mask.viewpoint) else "View OK"


def _done_words(turbine: _Turbine) -> str:
    done = [side for side in sides.SIDE_YAWS if side in turbine.done]
    return "sides done" if len(done) == len(sides.SIDE_YAWS) else f"{', '.join(done) or 'no side'} done"


def _next_words(turbine: _Turbine, viewpoint: Viewpoint | None) -> str:
    wanted = [side for side in sides.SIDE_YAWS if side not in turbine.done]
    if not wanted:
        return ""
    if not (viewpoint := sides.sure(viewpoint)):
        return f"next: {wanted[0]}"
    # Not the shortest way round, which could lead behind the nacelle.
    turn, side = min(
        ((sides.SIDE_YAWS[side] - viewpoint.yaw, side) for side in wanted), key=lambda x: abs(x[0])
    )
    if side in sides.sides_in_view(viewpoint):
        return f"{'zoom in' if side in turbine.too_coarse else 'hold'} on the {side}"
    if abs(viewpoint.pitch) > sides.STEEPEST_PITCH:
        return "fly lower" if viewpoint.pitch > 0 else "fly higher"
    way = "left" if turn > 0 else "right"
    return f"fly {way}" if way == side else f"fly {way} to the {side}"


def _found_words(turbine: _Turbine) -> str:
    count = turbine.findings.total()
    worst = next(
        (f" ({kind.replace('_', ' ')})" for kind in KINDS_WORST_FIRST if kind in turbine.findings), ""
    )
    return f"{count} finding{'' if count == 1 else 's'}{worst}"
