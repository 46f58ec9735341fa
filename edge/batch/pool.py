"""Files shared out among workers, one for each core."""

from __future__ import annotations

import io
import os
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from queue import SimpleQueue
from typing import IO

from edge.batch.job import Ending
from edge.batch.pictures import CannotWrite
from edge.batch.results import InputFile
from edge.batch.worker import LocalWorker, ProcessWorker, WorkerSetup
from edge.options import Backend

WORKER_BYTES = 1 << 30
"""A worker needs about half of this for 20 megapixels. The rest is left to other programs."""
GPU_WORKERS = 2
"""One decodes while the other has the GPU."""


def default_workers(backend: Backend) -> int:
    most = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if hasattr(os, "sysconf"):
        most = min(most, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // WORKER_BYTES)
    return max(1, min(most, GPU_WORKERS) if backend == Backend.TENSORRT else most)


@dataclass(eq=False)
class RunningFile:
    entry: InputFile
    lines: IO[bytes]
    pictures: int = 0
    share: float = 0.0
    ending: Future[Ending] = field(default_factory=Future)

    def receive(self, message: bytes | float) -> None:
        if isinstance(message, bytes):
            self.lines.write(message)
            self.pictures += 1
        else:
            self.share = message


class WorkerPool:
    def __init__(self, setup: WorkerSetup, size: int, files: int) -> None:
        self._out, self.size = setup.out, max(1, min(size, files))
        if size >= 2 * self.size:  # Few files leave cores spare, which the judge can use.
            setup = replace(setup, threads=2)
        kind = LocalWorker if files == 1 else ProcessWorker
        self._workers = [kind(setup) for _ in range(self.size)]
        self._idle: SimpleQueue[LocalWorker | ProcessWorker] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(self.size, "segment")

    def start(self, path: Path, entry: InputFile) -> RunningFile:
        lines = tempfile.TemporaryFile(dir=self._out) if entry.is_video else io.BytesIO()  # noqa: SIM115
        running = RunningFile(entry, lines)
        running.ending = self._threads.submit(self._run, path, running)
        return running

    def close(self) -> None:
        """Files that have not begun are cancelled, photos are finished, and videos end where they are."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.stop()
        self._threads.shutdown()
        for worker in self._workers:
            worker.close()

    def _run(self, path: Path, running: RunningFile) -> Ending:
        worker = self._idle.get()
        try:
            return worker.run(path, running.entry, running.receive)
        except BaseException as error:
            worker.stop()  # It may be in the middle of an answer.
            if isinstance(error, OSError):
                raise CannotWrite.to(self._out, error) from None
            raise
        finally:
            self._idle.put(worker)
