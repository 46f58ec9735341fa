"""The folder of flight records: a numbered folder for each run, within a quota.

Numbers give the order, never the clock, which on an Orin can jump to 1970.
"""

import errno
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

from edge.atomic import sync

MESSAGES, VIDEO = ".mcap", ".h264"
RUN_NAME = re.compile(r"(\d{6})_\d{4}-\d\d-\d\d_\d{4}")
SEGMENT_NAME = "[0-9]" * 6


def nearest_existing(folder: Path) -> Path:
    return next(filter(Path.exists, (folder, *folder.parents)))


def _run_name(number: int, utc_s: float) -> str:
    return f"{number:06}_{time.strftime('%Y-%m-%d_%H%M', time.gmtime(utc_s))}"


class FlightsFolder:
    def __init__(self, folder: Path, quota_bytes: int, keep_free_bytes: int) -> None:
        self.folder, self._quota_bytes, self._keep_free_bytes = folder, quota_bytes, keep_free_bytes
        self._run: Path | None = None
        self._segments_begun = 0

    def free_bytes(self) -> int:
        return shutil.disk_usage(nearest_existing(self.folder)).free

    def segments(self, suffix: str) -> list[Path]:
        """Oldest first. Only files that we named are ever listed, and so removed."""
        return [path for run in self._runs() for path in sorted(run.glob(SEGMENT_NAME + suffix))]

    def sizes(self) -> dict[Path, int]:
        """Of every segment, in the order in which they give way."""
        return {path: path.stat().st_size for path in self.segments(VIDEO) + self.segments(MESSAGES)}

    def next_segment(self, room_bytes: int) -> Path:
        """Make room for a segment, and return its path without a suffix."""
        self._make_room(room_bytes)
        if not (self._run and self._run.is_dir()):
            number = max((int(run.name[:6]) for run in self._runs()), default=0) + 1
            run = self.folder / _run_name(number, time.time())
            run.mkdir(parents=True)
            sync(self.folder)
            self._run = run
        self._segments_begun += 1
        return self._run / f"{self._segments_begun - 1:06}"

    def redate(self, utc_s: float) -> None:
        """Rename the run, whose segments must all be closed, once the true time is known."""
        if self._run:
            self._run = self._run.rename(self.folder / _run_name(int(self._run.name[:6]), utc_s))

    def _runs(self) -> list[Path]:
        return sorted(path for path in self.folder.glob("*") if RUN_NAME.fullmatch(path.name))

    def _make_room(self, room_bytes: int) -> None:
        sizes = self.sizes()
        used = sum(sizes.values())
        allowed = min(self._quota_bytes, used + self.free_bytes() - self._keep_free_bytes) - room_bytes
        if allowed < 0:  # Removing every record would not help, so remove none.
            raise OSError(errno.ENOSPC, "the disk is full")
        for path, size in sizes.items():
            if used <= allowed:
                break
            path.unlink()
            used -= size
            if path.parent != self._run:
                with suppress(OSError):  # Only an empty folder goes.
                    path.parent.rmdir()
