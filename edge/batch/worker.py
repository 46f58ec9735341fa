"""A process that does one file at a time. If a file kills it, only that file fails.

It is started as a program of its own, since multiprocessing would run the caller's script again, and
its pools cannot tell which task killed a process.
"""

from __future__ import annotations

import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from logging.handlers import QueueHandler
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import cv2

from edge.batch.job import Ending, FileJob, Send
from edge.batch.results import InputFile, InputState
from edge.errors import HubwatchError
from edge.options import Backend
from edge.runtime.model import open_model

_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
# numpy's BLAS would reserve threads and memory for every core in every worker.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class WorkerSetup:
    bundle: Path
    backend: Backend
    out: Path
    threads: int = 1


class LocalWorker:
    """Works in the thread that calls it, which saves starting a process for a single file."""

    def __init__(self, setup: WorkerSetup) -> None:
        self._setup, self._stop, self._opened = setup, threading.Event(), ExitStack()
        self._job: FileJob | None = None

    def run(self, path: Path, entry: InputFile, send: Send) -> Ending:
        if not self._job:
            setup = self._setup
            model = self._opened.enter_context(open_model(setup.bundle, setup.backend, threads=setup.threads))
            self._job = FileJob(model, setup.out, self._stop)
        return self._job.run(path, entry, send)

    def stop(self) -> None:
        """From any thread: a video ends at its next frame."""
        self._stop.set()

    def close(self) -> None:
        self._opened.close()


class ProcessWorker:
    def __init__(self, setup: WorkerSetup) -> None:
        self._setup = setup
        self._process: subprocess.Popen[bytes] | None = None
        self._lock, self._stopped = threading.Lock(), False

    def run(self, path: Path, entry: InputFile, send: Send) -> Ending:
        try:
            with self._lock:
                if self._stopped:
                    return Ending(InputState.WAITING, entry.reason)
                process = self._process = self._process or self._start()
                assert process.stdin and process.stdout
                with suppress(OSError):  # If it has died, the reading says so.
                    process.stdin.write(pickle.dumps((self._setup, path, entry)))
                    process.stdin.flush()
            while not isinstance(message := pickle.load(process.stdout), Ending):
                if isinstance(message, HubwatchError):
                    raise message
                if isinstance(message, logging.LogRecord):
                    logging.getLogger(message.name).handle(message)
                else:
                    send(message)
            return message
        except (EOFError, pickle.UnpicklingError):
            self.close()
            advice = "if memory is short, run again with --workers 1"
            return Ending(InputState.FAILED, f"the process that read {path} died: {advice}")

    def stop(self) -> None:
        with self._lock, suppress(OSError):
            self._stopped = True
            if self._process and self._process.stdin:
                self._process.stdin.close()

    def close(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                pass

    def _start(self) -> subprocess.Popen[bytes]:
        # In a session of its own, Ctrl-C reaches only the parent, which then stops it in good order.
        return subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD,
            start_new_session=True,
        )


class _Pipe:
    """The way back to the parent. It takes over standard output, so that no library's print gets in."""

    def __init__(self) -> None:
        self._file, self._lock = os.fdopen(os.dup(1), "wb"), threading.Lock()
        os.dup2(2, 1)

    def put_nowait(self, message: object) -> None:
        try:
            with self._lock:
                self._file.write(pickle.dumps(message))
                self._file.flush()
        except OSError:  # On Windows a broken pipe is EINVAL.
            os._exit(1)  # The parent is gone.


def serve() -> None:
    """Ends when its standard input does, and so also when the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows has no sessions.
    cv2.setNumThreads(1)
    pipe, requests = _Pipe(), os.fdopen(os.dup(0), "rb")
    # On Windows, loading a library asks about standard input, and would wait behind our reading of it.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    logging.getLogger().addHandler(QueueHandler(pipe))  # type: ignore[arg-type]
    tasks: SimpleQueue[Any] = SimpleQueue()
    with suppress(EOFError):
        task = pickle.load(requests)
        worker = LocalWorker(task[0])

        def listen() -> None:
            with suppress(EOFError):
                while True:
                    tasks.put(pickle.load(requests))
            worker.stop()
            tasks.put(None)

        threading.Thread(target=listen, daemon=True).start()
        while task:
            try:
                pipe.put_nowait(worker.run(task[1], task[2], pipe.put_nowait))
            except HubwatchError as error:
                pipe.put_nowait(error)
            task = tasks.get()
        worker.close()
