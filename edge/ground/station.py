"""The station's state, which the feed's thread and the page's requests share."""

from __future__ import annotations

import secrets
import threading
import time
from typing import Any

import msgspec

from edge.errors import HubwatchError
from edge.ground.listing import list_visits
from edge.ground.live import Banner, Live, view_banner
from edge.ground.readiness import Check, aircraft_checks, figures
from edge.link.messages import FindingMessage, HealthMessage, MaskMessage, Message
from edge.logbook.book import Logbook
from edge.logbook.entries import Inspection, Verdict


class Station:
    def __init__(self, logbook: Logbook, replay: bool = False) -> None:
        self.link_problem: str | None = None
        self.record_problem: str | None = None
        self.ending: Banner | None = None
        """Set when the feed is over for good."""
        self.watched = threading.Event()
        self._logbook, self._replay = logbook, replay
        self._live = Live()
        self._newest: MaskMessage | HealthMessage | None = None
        self._lock = threading.Lock()
        self._run_id = secrets.token_hex(4)

    def hear(self, message: Message, age_s: float | None) -> None:
        with self._lock:
            is_live = age_s is not None and not self._replay
            self._logbook.hear(message, time.time() - (age_s or 0) if is_live else None)
            if not isinstance(message, FindingMessage):
                self._live.hear(message, age_s, time.monotonic())
            if isinstance(message, MaskMessage | HealthMessage):
                self._newest = message

    @property
    def all_saved(self) -> bool:
        return self._logbook.problem is None

    def start_visit(self, name: str) -> None:
        """An empty name ends the visit: what follows is nobody's until it is named."""
        with self._lock:
            if not self._replay:
                self._logbook.start_visit(name, time.time())
            elif self._newest and not self.ending:
                self._logbook.start_visit_at(name, self._newest.boot, self._newest.sent_s)
            else:
                raise HubwatchError("Nothing is being replayed. Rename a visit instead.")

    def rename_visit(self, visit_id: str, name: str) -> None:
        self._logbook.edit.rename(visit_id, name)

    def review(self, finding_id: str, verdict: Verdict | None, note: str) -> None:
        """With no verdict, only the note changes."""
        if not (defect := self._logbook.defect(finding_id)):
            raise HubwatchError("There is no such finding. Reload the page.")
        if note != defect.note:
            self._logbook.edit.set_note(finding_id, note, defect.note_revision)
        if verdict:
            self._logbook.edit.set_verdict(finding_id, verdict)

    def evidence(self, finding_id: str) -> bytes:
        with self._lock:
            return self._logbook.evidence(finding_id)

    def page_state(self, held_picture: str = "", held_logbook: str = "") -> dict[str, Any]:
        """The picture and the logbook are left out if the page holds them, by their keys."""
        self.watched.set()
        with self._lock:
            now_s, visit = time.monotonic(), self._current_visit()
            link_fault = self.ending or self._live.link_fault(now_s, self.link_problem)
            fault = link_fault or self._live.video_fault(now_s)
            mask = self._live.mask
            banner = view_banner(mask.message) if mask and not fault else fault
            if banner and self._replay and not self.ending:
                banner = msgspec.structs.replace(banner, title=f"Replay: {banner.title}")
            health = None if link_fault else self._live.health(now_s)
            is_shown = not fault or fault.level == "advice"
            video = f"{mask.age_s(now_s):.1f} s behind" if mask and is_shown else "No live picture"
            problem = self._logbook.problem or self.record_problem
            name = visit.name if visit and visit.named else ""
            checks = [
                Check("Link", not link_fault, "Down" if link_fault else "Replay" if self._replay else "Up"),
                Check("Video", not fault, video),
                *aircraft_checks(health),
                Check("Logbook", not problem, problem or "Saved"),
                Check("Turbine", bool(name), name or "Name it"),
            ]
            state: dict[str, Any] = {"banner": banner, "checks": checks, "figures": figures(health)}
            if (picture := self._live.picture(now_s)) and picture.key != held_picture:
                state["picture"] = picture
            visit_id = visit.id if visit else None
            if (key := f"{self._run_id}-{self._logbook.revision}-{visit_id}") != held_logbook:
                visits = list_visits(self._logbook, visit_id)
                state["logbook"] = {"key": key, "current_visit_id": visit_id, "visits": visits}
            return state

    def _current_visit(self) -> Inspection | None:
        newest = self._newest
        flown = self._logbook.inspection_at(newest.boot, newest.sent_s) if newest else None
        return flown if self._replay else self._logbook.open_visit(time.time()) or flown
