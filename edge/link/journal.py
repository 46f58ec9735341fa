"""The one owner of findings on board. Once it is open, only its own thread waits for the disk."""

from __future__ import annotations

import logging
import threading
from bisect import bisect_right, insort
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from pathlib import Path
from queue import Empty, SimpleQueue

from msgspec.structs import replace

from edge.link.finding_files import FindingFolder, mark_delivered, read_finding
from edge.link.messages import BadMessage, FindingMessage
from edge.link.requests import Cursors

log = logging.getLogger(__name__)

MEMORY_BYTES = 32 * 2**20
KEPT_DELIVERED = 5000
"""So many delivered findings stay, for a second ground station. Undelivered ones always do."""
SAVE_WAIT_S = 0.5
READ_WAIT_S = 0.1
RETRY_S = 5.0

_by_seq = attrgetter("seq")


class DiskBusy(Exception):
    """The finding is on its way from the disk."""


@dataclass(eq=False)
class _Entry:
    boot: str
    seq: int
    delivered: bool = False
    path: Path | None = None
    message: FindingMessage | None = None


class Journal:
    def __init__(self, folder: Path | None) -> None:
        """With no folder, or a disk that fails, findings are held in bounded memory."""
        self._lock = threading.Lock()
        self._boots: dict[str, list[_Entry]] = {}
        self._held: deque[_Entry] = deque()
        self._held_bytes = 0
        self._unsaved: dict[_Entry, None] = {}
        self._prunable: deque[_Entry] = deque()
        self._jobs: SimpleQueue[tuple[Callable[[], None], threading.Event] | None] = SimpleQueue()
        self._saving = self._reading = self._submit(lambda: None)
        self.fault: str | None = None
        """Why findings are not being saved, in words."""
        self._files = FindingFolder(folder) if folder else None
        self._load()
        self._thread = threading.Thread(target=self._work, name="journal", daemon=True)
        self._thread.start()
        self._saving.wait()

    def __enter__(self) -> Journal:
        return self

    def __exit__(self, *_: object) -> None:
        self._submit(self._save)
        self._jobs.put(None)
        self._thread.join(SAVE_WAIT_S)

    def add(self, finding: FindingMessage) -> FindingMessage:
        """The finding as it goes out: marked saved, unless the disk fails or takes too long."""
        entry = _Entry(finding.boot, finding.seq)
        with self._lock:
            self._boots.setdefault(entry.boot, []).append(entry)
            self._unsaved[entry] = None
            self._hold(entry, finding)
        if self._files:
            disk_keeps_up = self._saving.is_set()
            self._saving = self._submit(self._save)
            self._saving.wait(SAVE_WAIT_S if disk_keeps_up else 0)
        return entry.message or finding

    def after(self, boot: str, seq: int) -> FindingMessage | None:
        """That boot's next finding. Raises DiskBusy rather than wait long."""
        with self._lock:
            entries = self._boots.get(boot, [])
            place = bisect_right(entries, seq, key=_by_seq)
            if place == len(entries):
                return None
            entry = entries[place]
        if not entry.message and self._reading.is_set():
            self._reading = self._submit(lambda: self._read(entry))
            self._reading.wait(READ_WAIT_S)
        if message := entry.message:
            return message
        raise DiskBusy

    def index(self) -> Cursors:
        with self._lock:
            return {boot: entries[-1].seq for boot, entries in self._boots.items()}

    def confirm(self, stored: Cursors) -> None:
        for boot, seq in stored.items():
            with self._lock:
                entries = self._boots.get(boot, [])
                newly = [entry for entry in entries if entry.seq <= seq and not entry.delivered]
                for entry in newly:
                    entry.delivered = True
            if newly:
                self._submit(partial(self._mark, newly))

    @property
    def undelivered(self) -> int:
        """How many findings no ground station has confirmed storing."""
        with self._lock:
            return sum(not entry.delivered for entries in self._boots.values() for entry in entries)

    @property
    def unsaved(self) -> int:
        return len(self._unsaved)

    def _hold(self, entry: _Entry, finding: FindingMessage) -> None:
        entry.message = finding
        self._held.append(entry)
        self._held_bytes += _size(finding)
        while self._held_bytes > MEMORY_BYTES:
            victim = next((held for held in self._held if held.path or held.delivered), self._held[0])
            if not (victim.path or victim.delivered):
                log.warning("finding %s-%d is lost: no disk, no link, no memory", victim.boot, victim.seq)
            self._release(victim)
            if not victim.path:
                self._forget(victim)

    def _release(self, entry: _Entry) -> None:
        if entry.message:
            self._held.remove(entry)
            self._held_bytes -= _size(entry.message)
            entry.message = None

    def _forget(self, entry: _Entry) -> None:
        self._release(entry)
        self._unsaved.pop(entry, None)
        with suppress(KeyError, ValueError):
            self._boots[entry.boot].remove(entry)
            if not self._boots[entry.boot]:
                del self._boots[entry.boot]

    def _submit(self, job: Callable[[], None]) -> threading.Event:
        done = threading.Event()
        self._jobs.put((job, done))
        return done

    def _work(self) -> None:
        while True:
            try:
                item = self._jobs.get(timeout=RETRY_S)
            except Empty:
                item = self._save, threading.Event()
            if item is None:
                return
            item[0]()
            item[1].set()

    def _load(self) -> None:
        try:
            for found in self._files.open() if self._files else []:
                entry = _Entry(found.boot, found.seq, found.delivered, found.path)
                insort(self._boots.setdefault(entry.boot, []), entry, key=_by_seq)
                if entry.delivered:
                    self._prunable.append(entry)
        except OSError as error:
            self._fail(error)

    def _save(self) -> None:
        while self._files:
            with self._lock:
                entry = next(iter(self._unsaved), None)
                if not entry or not entry.message:
                    return
                saved = replace(entry.message, saved=True)
            try:
                path = self._files.put(saved)
            except OSError as error:
                return self._fail(error)
            with self._lock:
                self._unsaved.pop(entry, None)
                self.fault, entry.path, entry.message = None, path, entry.message and saved

    def _read(self, entry: _Entry) -> None:
        try:
            finding = read_finding(entry.path) if entry.path else None
            if finding and (finding.boot, finding.seq) != (entry.boot, entry.seq):
                raise BadMessage("it holds another finding than its name says")
        except (OSError, BadMessage) as error:
            log.warning("passing over %s: %s", entry.path, error)
            finding = None
        with self._lock:
            if finding:
                self._hold(entry, finding)
            else:
                self._forget(entry)

    def _mark(self, entries: list[_Entry]) -> None:
        # A mark that is lost only keeps a finding for longer.
        for entry in entries:
            with suppress(OSError):
                entry.path = entry.path and mark_delivered(entry.path)
        self._prunable.extend(entries)
        while len(self._prunable) > KEPT_DELIVERED:
            entry = self._prunable.popleft()
            with self._lock:
                self._forget(entry)
            if entry.path:
                with suppress(OSError):
                    entry.path.unlink()

    def _fail(self, error: OSError) -> None:
        if not self.fault:
            log.warning("findings are held in memory alone: %s", error)
        self.fault = f"Findings are not being saved: {error.strerror}"


def _size(finding: FindingMessage) -> int:
    return len(finding.evidence_jpeg) + 1000
