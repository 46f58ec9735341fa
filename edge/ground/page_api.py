"""What the page can ask for and do, apart from how HTTP carries it."""

from __future__ import annotations

import secrets
import threading
import time
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta

from edge.errors import HubwatchError
from edge.ground.edits import EDITS, KINDS, Name, apply_edit
from edge.ground.flight_view import flight_view
from edge.ground.listing import Listing, ReviewProgress
from edge.ground.originals import original_jpeg
from edge.ground.replay import Replay
from edge.ground.review_view import review_view
from edge.ground.station import Flying, Station
from edge.logbook.book import Logbook
from edge.logbook.entries import Component
from edge.logbook.wording import GRADE_WORDS, SCORE_WORDS, STATUS_WORDS, in_words
from edge.report.html import report_html

FLIGHT_POLL_S = 0.08
DESK_POLL_S = 0.4


class Words(msgspec.Struct):
    kinds: dict[str, str]
    components: dict[str, str]
    grades: dict[int, tuple[str, str]]
    results: list[str]
    score: str


WORDS = Words(
    kinds={kind: in_words(kind) for kind in KINDS},
    components={component: in_words(component) for component in get_args(Component)},
    grades=GRADE_WORDS,
    results=list(STATUS_WORDS),
    score=SCORE_WORDS,
)


class LogbookName(msgspec.Struct):
    id: str
    folder: str


class PageView(msgspec.Struct):
    content: msgspec.Struct | None
    """A FlightView, a FarmView or a ReviewView."""
    tally: ReviewProgress
    words: Words
    logbook: LogbookName


class StartInspection(msgspec.Struct, forbid_unknown_fields=True):
    name: Name


class ControlReplay(msgspec.Struct, forbid_unknown_fields=True):
    position_s: Annotated[float, Meta(ge=0)] | None = None
    speed: Annotated[float, Meta(ge=0.1, le=32)] | None = None
    paused: bool | None = None


REQUESTS = {"visit": StartInspection, "replay": ControlReplay} | {
    name: edit[1] for name, edit in EDITS.items()
}
"""What the page may post. Its scripts are checked against types that .ci/page_types.py makes of these."""


class PageApi:
    """With no `flight` it is a desk. Each method gives None or nothing for what is not there."""

    def __init__(self, logbook: Logbook, flight: Station | Replay | None = None) -> None:
        self.logbook, self.flight = logbook, flight
        self.opened = threading.Event()
        self._run_id = secrets.token_hex(4)

    def state(self, held_picture: str = "") -> dict[str, Any]:
        """The page asks in a loop, which this paces. It reads its view again when `revision` changes."""
        self.opened.set()
        time.sleep(FLIGHT_POLL_S if self.flight else DESK_POLL_S)
        state: dict[str, Any] = {"mode": "desk"}
        if self.flight:
            flight = self.flight.state()
            if flight.picture and flight.picture.key == held_picture:
                flight.picture = None
            state = msgspec.structs.asdict(flight) | {"mode": "live"}
        if isinstance(self.flight, Replay):
            state |= {"mode": "replay", "playback": self.flight.playback}
        inspection, is_heard, recent = self._flying()
        facts = self._run_id, self.logbook.revision, inspection and inspection.id, is_heard, recent[-1:]
        return state | {"revision": str(facts)}

    def view(self, name: str, query: dict[str, str]) -> PageView | None:
        if name not in ("flight", "turbines", "review"):
            return None
        listing = Listing(self.logbook, self._flying())
        content: msgspec.Struct | None
        if name == "review":
            content = review_view(listing, query.get("visit", ""), query.get("defect", ""))
        else:
            content = flight_view(listing) if name == "flight" else listing.farm()
        logbook = LogbookName(self.logbook.station, str(self.logbook.path and self.logbook.path.parent))
        return PageView(content, listing.tally(), WORDS, logbook)

    def jpeg(self, name: str, key: str) -> bytes:
        """By id alone: no request names a file."""
        if name == "evidence":
            return self.logbook.evidence(key)
        if name in ("picture", "original") and (picture := self.logbook.picture(key)):
            is_reduced = name == "picture"
            return self.logbook.picture_jpeg(picture) if is_reduced else original_jpeg(self.logbook, picture)
        return b""

    def report(self) -> bytes:
        if not self.logbook.inspections():
            raise HubwatchError("Nothing has been inspected yet, so there is no report.")
        return b"".join(report_html(self.logbook))

    def act(self, name: str, body: bytes, edit_id: str | None = None) -> dict[str, Any] | None:
        if name == "visit":
            start = msgspec.json.decode(body, type=StartInspection)
            if not self.flight:
                raise HubwatchError("Nothing is being flown. Rename an inspection instead.")
            edit = self.flight.start_inspection(start.name.strip())
            return {"id": edit.id, "words": edit.words} if edit else {}
        if name == "replay" and isinstance(self.flight, Replay):
            self.flight.control(**msgspec.structs.asdict(msgspec.json.decode(body, type=ControlReplay)))
            return {}
        if name not in EDITS:
            return None
        done = apply_edit(self.logbook.edit, name, body, edit_id)
        if (
            name == "note"
            and (defect := self.logbook.defect(done["defect_id"]))
            and defect.note == done["note"]
        ):
            done["revision"] = defect.note_revision
        return done

    def _flying(self) -> Flying:
        return self.flight.flying() if self.flight else Flying()
