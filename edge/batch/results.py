"""The folder that `edge segment` writes: a line for each picture, and the state of each input.

Both files are only appended to while a run lasts, so `read_folder` decides which lines count.
"""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

from edge.errors import HubwatchError
from edge.formats import check_json_format
from edge.imaging.box import Box
from edge.imaging.pose import Pose, Position
from edge.vision.finding import FindingFacts, FindingKind, Look, ViewFlag
from edge.vision.geometry import Viewpoint

FORMAT_VERSION = 1
RESULTS_FILE = "results.jsonl"
INPUTS_FILE = "inputs.jsonl"
UNLISTED_FILE = "unlisted"
"""It is there from a run's start until that run's inputs have been listed."""
OUTPUT_FOLDERS = ("masks", "roots", "parts", "views", "evidence")
FormatVersion = Annotated[int, msgspec.Meta(le=FORMAT_VERSION)]
Line = TypeVar("Line")


class ResultFinding(FindingFacts, frozen=True, kw_only=True):
    kind: FindingKind
    evidence: str
    """The JPEG's path."""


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
    shot: str | None = None
    digest: str = ""
    """Of the source's content. With `source`, it ties the line to its InputFile."""
    run: int = 0
    """Counts the runs into this folder from 1. It is 0 in lines from hubwatch 0.1, which have no `looks`."""
    format_version: FormatVersion = FORMAT_VERSION

    @property
    def files(self) -> list[str]:
        evidence = (finding.evidence for finding in self.findings)
        return list(filter(None, (self.mask, self.roots, self.view, *self.parts.values(), *evidence)))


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
    """None where another file has since taken its place, or it was never recorded."""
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
    replaces: str = ""
    """The digest that this input had before. Its lines no longer count."""
    head: str = ""
    """A digest of the file's start, which a copy that was cut off shares. Empty if it was never listed."""
    size: int = 0
    modified_ns: int = 0
    stem: str = ""
    """Its masks' path within masks/, without a frame's number or the extension."""
    pictures: int = 0
    """How many lines it has."""
    run: int = 0
    """The run whose lines count."""
    release: str | None = None
    bundle: str | None = None
    backend: str | None = None
    kinds: tuple[str, ...] = ()
    """Those of defect that the bundle searches for."""
    format_version: FormatVersion = FORMAT_VERSION

    @property
    def source(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def content(self) -> tuple[str, str]:
        """A copy under the same name is read once. Under another name it gets a mask and lines of its own."""
        return self.digest, self.source

    @property
    def is_missing(self) -> bool:
        """Whether it may show something that nothing has looked at."""
        return self.state in (InputState.WAITING, InputState.FAILED)


@dataclass(frozen=True)
class ResultsFolder:
    path: Path
    inputs: list[InputFile]

    def results(self) -> Iterator[Result]:
        """Read from the disk as they are taken. An input's lines come together, in order."""
        return (result for result, entry in self.all_lines() if entry)

    def all_lines(self) -> Iterator[tuple[Result, InputFile | None]]:
        """Each with its input, or with None if it does not count."""
        current = {(*entry.content, entry.run): entry for entry in self.inputs if entry.pictures}
        for result in _read_results(self.path):
            yield result, current.get((result.digest, result.source, result.run))


def is_results_folder(path: Path) -> bool:
    return (path / RESULTS_FILE).is_file() or (path / INPUTS_FILE).is_file()


def read_folder(path: Path) -> ResultsFolder:
    """Also one whose run was killed, or is still going. Every line that counts has an input."""
    if not is_results_folder(path):
        raise HubwatchError(f"{path} has no {RESULTS_FILE}: give the --out of `edge segment`")
    inputs = {entry.number: entry for entry in _read_lines(path / INPUTS_FILE, InputFile)}
    counts: Counter[tuple[str, str, int]] = Counter()
    listed = {
        (key, entry.source)
        for entry in inputs.values()
        if entry.pictures
        for key in (entry.digest, entry.replaces)
    }
    firsts: dict[tuple[str, str], Result] = {}
    for result in _read_results(path):
        counts[result.digest, result.source, result.run] += 1
        if (result.digest, result.source) not in listed:
            firsts.setdefault((result.digest, result.source), result)

    for entry in inputs.values():
        if (found := counts[(*entry.content, entry.run)]) < entry.pictures:
            entry.state, entry.reason = InputState.FAILED, f"{RESULTS_FILE} has lost some of its lines"
            entry.pictures = found
    for number, (content, first) in enumerate(firsts.items(), max(inputs, default=0) + 1):
        inputs[number] = _unlisted(number, first, counts[(*content, first.run)])
    if (path / UNLISTED_FILE).exists():
        inputs[0] = InputFile(
            number=0, name="the last card", reason="the run stopped before it had listed the files"
        )
    return ResultsFolder(path, list(inputs.values()))


def _read_results(folder: Path) -> Iterator[Result]:
    """Lines from hubwatch 0.1 get a pose, and a digest that is the same in a copy of the folder."""
    old_digests: dict[str, str] = {}
    for result in _read_lines(folder / RESULTS_FILE, Result):
        if not result.digest:
            if result.source not in old_digests:
                old_digests[result.source] = _digest_of(result)
            result.digest = old_digests[result.source]
        if result.pose is None and result.position:
            result.pose = Pose(position=result.position)
        yield result


def _digest_of(result: Result) -> str:
    facts = result.name, result.width, result.height, result.hub_box, result.smallest_defect_px
    findings = [(finding.box, finding.score) for finding in result.findings]
    return hashlib.sha256(msgspec.json.encode([facts, findings, result.position])).hexdigest()


def _unlisted(number: int, first: Result, pictures: int) -> InputFile:
    """hubwatch 0.1 kept no list of inputs, so its lines are taken as whole."""
    stem = first.mask.removeprefix("masks/").removesuffix(".png")
    return InputFile(
        number=number,
        name=first.source,
        path=first.path,
        is_video=first.frame is not None,
        state=InputState.WAITING if first.run else InputState.DONE,
        reason=f"{INPUTS_FILE} does not say that it was read to its end" if first.run else None,
        pose=first.pose,
        digest=first.digest,
        stem=stem if first.frame is None else stem.rpartition(f"_{first.frame:06d}")[0],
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
                yield decoder.decode(line)
            except msgspec.DecodeError as error:
                with suppress(msgspec.DecodeError):
                    check_json_format(path, line, FORMAT_VERSION)
                # A kill or a full disk tears the last line. The list of inputs then shows what is missing.
                if line.endswith("\n") or not path.with_name(INPUTS_FILE).exists():
                    raise HubwatchError(
                        f"line {number} of {path} is not from `edge segment` ({error}): mend or remove it"
                    ) from None
