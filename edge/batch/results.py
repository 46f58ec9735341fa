"""The folder that `edge segment` writes: a line for each picture, and the state of each input.

Both files are only appended to while a run lasts, so `read_folder` decides which lines count.
"""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import TypeVar

import msgspec

from edge.errors import HubwatchError
from edge.formats import check_json_format
from edge.imaging.box import Box
from edge.imaging.pose import Pose, Position
from edge.vision.finding import FindingKind, Look, ViewFlag
from edge.vision.geometry import Place, Viewpoint

FORMAT_VERSION = 1
RESULTS_FILE = "results.jsonl"
INPUTS_FILE = "inputs.jsonl"
Line = TypeVar("Line")


class ResultFinding(msgspec.Struct):
    kind: FindingKind
    score: float
    box: Box
    relative_size: float
    evidence: str
    part: str = "spinner"
    place: Place | None = None
    look: Look | None = None


class Result(msgspec.Struct, kw_only=True):
    """One photo or frame. Its paths, but for `path`, start at the results folder."""

    name: str
    """A photo's file name; for a frame, the video's stem and the frame's number."""
    source: str
    """The photo's or video's file name."""
    width: int
    height: int
    hub_box: Box | None
    """The largest hub in a photo, the followed one in video."""
    inspected: bool
    """False: an empty `findings` says nothing about the hub."""
    findings: list[ResultFinding]
    flags: tuple[ViewFlag, ...]
    smallest_defect_px: float | None
    mask: str
    roots: str | None = None
    """The mask of the blade roots."""
    parts: dict[str, str] = {}
    """From a network with several classes: the mask of each one in view, by its name."""
    view: str | None = None
    """The whole picture, reduced."""
    frame: int | None = None
    time_s: float | None = None
    track_id: int | None = None
    position: Position | None = None
    viewpoint: Viewpoint | None = None
    mm_per_px: float | None = None
    pose: Pose | None = None
    looks: list[Look] = []
    path: str | None = None
    """Where the original was when it was read."""
    digest: str = ""
    """Of the source's content. It ties the line to its InputFile."""
    run: int = 0
    """Counts the runs into this folder from 1. It is 0 in lines from hubwatch 0.1, which have no `looks`."""
    format_version: int = FORMAT_VERSION


class InputState(str, Enum):
    WAITING = "waiting"
    """The run stopped before this file's end."""
    DONE = "done"
    FAILED = "failed"
    """Some or all of it could not be read. What could be read has its lines."""
    SKIPPED = "skipped"
    """Another input holds the same picture, so nothing is missing."""


class InputFile(msgspec.Struct, kw_only=True):
    number: int
    """A later entry with the same number replaces this one."""
    name: str
    """The path from the folder that was given, with forward slashes."""
    path: str | None = None
    is_video: bool = False
    state: InputState = InputState.WAITING
    reason: str | None = None
    """Why it is not done, in words for the user."""
    pose: Pose | None = None
    """A photo's, or a video's first. The tags can often be read where the picture cannot."""
    route: list[Pose] = []
    """A video's poses, a few seconds apart: which turbines a damaged one might have shown."""
    shot: str | None = None
    """The same for the zoom, wide and thermal files that were taken together."""
    digest: str = ""
    """Empty until the file has been read."""
    size: int = 0
    modified_ns: int = 0
    pictures: int = 0
    """How many lines it has."""
    run: int = 0
    """The run whose lines count."""
    release: str | None = None
    bundle: str | None = None
    format_version: int = FORMAT_VERSION

    @property
    def is_missing(self) -> bool:
        """Whether it may show something that nothing has looked at."""
        return self.state in (InputState.WAITING, InputState.FAILED)


@dataclass(frozen=True)
class ResultsFolder:
    path: Path
    inputs: list[InputFile]
    _old_digests: dict[str, str]

    def results(self) -> Iterator[Result]:
        """Read from the disk as they are taken. An input's lines come together, in order."""
        current = {(entry.digest, entry.run) for entry in self.inputs if entry.pictures}
        for result in _read_lines(self.path / RESULTS_FILE, Result):
            result.digest = result.digest or self._old_digests[result.source]
            if result.pose is None and result.position:
                result.pose = Pose(position=result.position)
            if (result.digest, result.run) in current:
                yield result


def is_results_folder(path: Path) -> bool:
    return (path / RESULTS_FILE).is_file() or (path / INPUTS_FILE).is_file()


def read_folder(path: Path) -> ResultsFolder:
    """Also one whose run was killed, or is still going. Every line that counts has an input."""
    if not is_results_folder(path):
        raise HubwatchError(f"{path} has no {RESULTS_FILE}: give the --out of `edge segment`")
    inputs = {entry.number: entry for entry in _read_lines(path / INPUTS_FILE, InputFile)}
    counts: Counter[tuple[str, int]] = Counter()
    firsts: dict[str, Result] = {}
    old_digests: dict[str, str] = {}
    for result in _read_lines(path / RESULTS_FILE, Result):
        if not result.digest:
            # Lines from hubwatch 0.1 have none. Made from the line, it is the same in a copy of the folder.
            result.digest = old_digests.setdefault(result.source, _digest_of(result))
        counts[result.digest, result.run] += 1
        firsts.setdefault(result.digest, result)

    for entry in inputs.values():
        if entry.pictures:
            firsts.pop(entry.digest, None)
            if counts[entry.digest, entry.run] < entry.pictures:
                entry.state, entry.reason = InputState.FAILED, f"{RESULTS_FILE} has lost some of its lines"
    numbered = enumerate(firsts.values(), max(inputs, default=0) + 1)
    unlisted = [_unlisted(number, first, counts[first.digest, first.run]) for number, first in numbered]
    return ResultsFolder(path, [*inputs.values(), *unlisted], old_digests)


def read_results(folder: Path) -> Iterator[Result]:
    return read_folder(folder).results()


def _digest_of(result: Result) -> str:
    facts = result.name, result.width, result.height, result.hub_box, result.smallest_defect_px
    findings = [(finding.box, finding.score) for finding in result.findings]
    return hashlib.sha256(msgspec.json.encode([facts, findings, result.position])).hexdigest()


def _unlisted(number: int, first: Result, pictures: int) -> InputFile:
    """hubwatch 0.1 kept no list of inputs, so its lines are taken as whole."""
    return InputFile(
        number=number,
        name=first.source,
        path=first.path,
        is_video=first.frame is not None,
        state=InputState.WAITING if first.run else InputState.DONE,
        reason=f"{INPUTS_FILE} does not say that it was read to its end" if first.run else None,
        pose=first.pose or (Pose(position=first.position) if first.position else None),
        digest=first.digest,
        pictures=pictures,
        run=first.run,
    )


def _read_lines(path: Path, layout: type[Line]) -> Iterator[Line]:
    if not path.exists():
        return
    decoder = msgspec.json.Decoder(layout)
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                check_json_format(path, line, FORMAT_VERSION)
                yield decoder.decode(line)
            except msgspec.DecodeError as error:
                # A kill or a full disk tears the last line. The list of inputs then shows what is missing.
                if line.endswith("\n") or not path.with_name(INPUTS_FILE).exists():
                    raise HubwatchError(
                        f"line {number} of {path} is not from `edge segment` ({error}): mend or remove it"
                    ) from None
