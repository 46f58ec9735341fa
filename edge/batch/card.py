"""Every photo and video of a card, into a results folder."""

from __future__ import annotations

import logging
import shutil
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import suppress
from os import PathLike
from pathlib import Path

from edge.batch.listing import describe_files, find_files, text_of
from edge.batch.pictures import CannotWrite
from edge.batch.plan import RunPlan
from edge.batch.pool import RunningFile, WorkerPool, default_workers
from edge.batch.results import InputFile, InputState, ResultsFolder
from edge.batch.worker import WorkerSetup
from edge.batch.writer import open_for_writing
from edge.errors import HubwatchError
from edge.options import Backend
from edge.runtime.bundle import read_bundle
from edge.runtime.installed import default_bundle
from edge.runtime.model import choose_backend, open_model
from edge.version import __version__
from edge.vision.inspection.detector import kinds_searched

PROGRESS_EVERY_S = 0.2

log = logging.getLogger(__name__)

OnProgress = Callable[[float, int], object]
"""Takes the share of the work that is done, and the number of files that are left."""


def segment_card(
    card: str | PathLike[str],
    out: str | PathLike[str],
    *,
    model: str | PathLike[str] | None = None,
    backend: Backend | str | None = None,
    workers: int | None = None,
    on_progress: OnProgress | None = None,
) -> ResultsFolder:
    """Segment and inspect a photo, a video, or all of them under a folder, as `edge segment` does.

    It carries on where an earlier run into `out` stopped. The result holds this card's inputs alone. A
    file that cannot be read raises nothing: its entry in `inputs` has `is_missing` and a `reason`.
    """
    card, out = Path(card).expanduser(), Path(out).expanduser()
    paths, is_new = find_files(card), not out.exists()
    bundle = read_bundle(Path(model).expanduser() if model else default_bundle())
    setup = WorkerSetup(bundle.folder, _ready_backend(bundle.folder, backend), out.absolute())
    try:
        with open_for_writing(out) as writer:
            files, release, kinds = describe_files(card, paths), __version__, kinds_searched(bundle)
            for _, entry in files:
                entry.release, entry.bundle, entry.backend = release, bundle.name, setup.backend.value
                entry.kinds = kinds
            plan = RunPlan(writer, files)
            for _, entry in files:
                _report(entry, card)
            pool = WorkerPool(setup, workers or default_workers(setup.backend), len(plan.to_do))
            try:
                _CardRun(card, plan, pool, on_progress).work()
            except BaseException:
                with suppress(OSError, HubwatchError):  # The folder is truthful even if it is left untidy.
                    plan.finish()
                raise
            inputs = plan.finish()
    except OSError as error:
        raise CannotWrite.to(out, error) from None
    if is_new and paths == [card] and not (inputs[0].pictures or inputs[0].pose):
        shutil.rmtree(out)  # Most likely the wrong file was named.
    return ResultsFolder(out, inputs)


def _ready_backend(bundle: Path, wanted: Backend | str | None) -> Backend:
    backend, notice = (Backend(wanted), None) if wanted else choose_backend()
    if notice:
        log.warning("%s", notice)
    if backend == Backend.TENSORRT:
        open_model(bundle, backend).close()  # So that the engines are built once, not by each worker.
    return backend


def _report(entry: InputFile, card: Path) -> None:
    if entry.state is InputState.FAILED and entry.reason:
        log.error("error: %s", entry.reason.replace(entry.name, _shown_path(entry, card), 1))


def _shown_path(entry: InputFile, card: Path) -> str:
    return text_of(card / entry.name if card.is_dir() else card)


class _CardRun:
    """Results are recorded in the card's order, so they are the same with any number of workers."""

    def __init__(self, card: Path, plan: RunPlan, pool: WorkerPool, on_progress: OnProgress | None) -> None:
        self._card, self._plan, self._pool, self._on_progress = card, plan, pool, on_progress
        self._unrecorded: deque[RunningFile] = deque()
        self._busy: list[RunningFile] = []
        self._total_bytes = sum(entry.size for _, entry in plan.to_do) or 1
        self._done_bytes, self._files_left = 0, len(plan.to_do)

    def work(self) -> None:
        try:
            for path, entry in self._plan.to_do:
                if self._plan.needs_work(path, entry):
                    self._unrecorded.append(running := self._pool.start(path, entry))
                    self._busy.append(running)
                else:
                    _report(entry, self._card)
                    self._count(entry)
                self._wait_until(busy=2 * self._pool.size)
            self._wait_until(busy=0)
        finally:
            self._pool.close()
            for running in self._unrecorded:
                if not running.ending.cancelled() and not running.ending.exception():
                    self._record(running)
                running.lines.close()

    def _wait_until(self, busy: int) -> None:
        while True:
            for running in [running for running in self._busy if running.ending.done()]:
                running.ending.result()  # A full disk ends the run at once.
                self._busy.remove(running)
                self._count(running.entry)
            while self._unrecorded and self._unrecorded[0].ending.done():
                self._record(self._unrecorded.popleft())
            if self._on_progress:
                begun_bytes = sum(running.share * running.entry.size for running in self._busy)
                self._on_progress((self._done_bytes + begun_bytes) / self._total_bytes, self._files_left)
            if len(self._busy) <= busy:
                return
            wait([running.ending for running in self._busy], PROGRESS_EVERY_S, FIRST_COMPLETED)

    def _count(self, entry: InputFile) -> None:
        self._done_bytes += entry.size
        self._files_left -= 1

    def _record(self, running: RunningFile) -> None:
        entry, ending = running.entry, running.ending.result()
        # The reason goes into reports, where this computer's folders mean nothing.
        reason = ending.reason and text_of(ending.reason).replace(_shown_path(entry, self._card), entry.name)
        with running.lines as lines:
            lines.seek(0)
            self._plan.end(entry, ending.state, reason, lines, running.pictures)
        _report(entry, self._card)
