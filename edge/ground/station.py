"""A live flight's state, which the link's thread and the page's requests share."""

from __future__ import annotations

import threading
import time
from collections import deque
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from edge.ground.live import Banner, Live, LivePicture
from edge.ground.readiness import Check, aircraft_checks, figures, findings_check, video_check
from edge.link.messages import FindingMessage, HealthMessage, MaskMessage, Message
from edge.logbook.book import Logbook
from edge.logbook.entries import Inspection
from edge.logbook.locating.farm import Farm
from edge.logbook.locating.namings import NAMING_LAPSES_S
from edge.logbook.storing.schema import Edit

RECENT_FINDINGS = 100
WHOLE_FARM_M = 5000
"""An aircraft that takes off this near a known turbine is bound for it, or for its neighbours."""


class LinkStatus(NamedTuple):
    """As the Subscriber tells it."""

    problem: str | None = None
    can_fetch: bool = True
    other_aircraft: tuple[str, ...] = ()


class Flying(NamedTuple):
    """What the page's lists depend on, beside the logbook."""

    inspection: Inspection | None = None
    is_heard: bool = False
    recent_findings: tuple[str, ...] = ()


class FlightState(msgspec.Struct, kw_only=True):
    banner: Banner
    notice: str | None = None
    checks: list[Check] = []
    figures: list[tuple[str, str]]
    picture: LivePicture | None
    findings_heard: int
    """The page chimes when it rises."""


class Station:
    def __init__(self, logbook: Logbook) -> None:
        self.link = LinkStatus()
        self.record_problem: str | None = None
        self.ending: Banner | None = None
        """Set when the feed is over for good."""
        self.when_landed: Banner | None = None
        """Shown in place of an alarm where the feed is meant to end."""
        self.logbook = logbook
        self._live = Live()
        self._newest: MaskMessage | HealthMessage | None = None
        self._recent_findings: deque[str] = deque(maxlen=RECENT_FINDINGS)
        self._findings_heard = 0
        self._known = -1, Farm([])
        """The named turbines, as of this revision of the logbook."""
        self._lock = threading.RLock()

    def hear(self, message: Message, age_s: float | None) -> None:
        with self._lock:
            self.logbook.hear(message, None if age_s is None else time.time() - age_s)
            if isinstance(message, FindingMessage):
                self._recent_findings.append(message.id)
                self._findings_heard += 1
            else:
                self._live.hear(message, age_s, time.monotonic())
            if isinstance(message, MaskMessage | HealthMessage):
                self._newest = message

    @property
    def all_saved(self) -> bool:
        return self.logbook.problem is None

    def start_inspection(self, name: str) -> Edit | None:
        """An empty name ends it: what follows is nobody's until it is named."""
        with self._lock:
            edit, self._newest = self.logbook.start_inspection(name, time.time()), None
            return edit

    def flying(self) -> Flying:
        """What was last heard comes first, since telemetry moves on from an inspection that was left open."""
        with self._lock:
            now_s, newest, flown = time.monotonic(), self._newest, None
            if newest and now_s - (self._live.heard_s or 0) < NAMING_LAPSES_S:
                flown = self.logbook.inspection_at(newest.boot, newest.sent_s)
            is_heard = not (self.ending or self._live.link_fault(now_s, None))
            return Flying(
                flown or self.logbook.open_inspection(time.time()), is_heard, tuple(self._recent_findings)
            )

    def state(self) -> FlightState:
        with self._lock:
            now_s, live, link, inspection = time.monotonic(), self._live, self.link, self.flying().inspection
            ending = self.ending or (self.when_landed if live.has_ended else None)
            link_fault = ending or live.link_fault(now_s, link.problem)
            fault = link_fault or live.video_fault(now_s)
            health = None if link_fault else live.health(now_s)
            banner = fault or live.view_banner(
                self.logbook.requirements(), self.logbook.hub_diameter_m(inspection)
            )
            if link.problem and not link_fault:
                banner = _with_link_problem(banner, link)
            problem = self.logbook.problem or self.record_problem
            link_words = "Down" if link_fault else "A second aircraft calls" if link.other_aircraft else "Up"
            checks = [
                Check("Link", link_words == "Up", link_words),
                findings_check(health, link.can_fetch and (not link.problem or bool(link.other_aircraft))),
                video_check(live, fault, now_s),
                *aircraft_checks(health),
                Check("Logbook", not problem, problem or "Saved"),
                self._turbine_check(inspection),
            ]
            return FlightState(
                banner=banner,
                notice=link.problem if link.problem != banner.detail else None,
                checks=[] if banner.level == "done" else checks,
                figures=figures(health),
                picture=live.last_picture() if banner.level == "done" else live.picture(now_s),
                findings_heard=self._findings_heard,
            )

    def _turbine_check(self, inspection: Inspection | None) -> Check:
        if inspection and inspection.named:
            return Check("Turbine", True, inspection.name)
        pose = self._live.mask.message.pose if self._live.mask else None
        # A hub that has been reached and is still unnamed is not on the list.
        is_on_the_way = not (inspection and inspection.hub_px)
        if pose and pose.position and is_on_the_way and self._farm().near([pose.position], WHOLE_FARM_M):
            return Check("Turbine", True, "By telemetry")
        return Check("Turbine", False, "Name it")

    def _farm(self) -> Farm:
        if self._known[0] != self.logbook.revision:
            self._known = self.logbook.revision, Farm([one for one in self.logbook.turbines() if one.named])
        return self._known[1]


def _with_link_problem(banner: Banner, link: LinkStatus) -> Banner:
    """For a link that still carries masks or health."""
    if not (link.other_aircraft and link.can_fetch):
        return Banner("alarm", "FINDINGS CANNOT ARRIVE", link.problem or "")
    return (
        replace(banner, level="advice", title="Second aircraft calling") if banner.level == "good" else banner
    )
