"""The lines of `results.jsonl`. Paths in them are relative to its folder."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from edge.errors import HubwatchError
from edge.imaging.box import Box
from edge.imaging.pose import Position
from edge.vision.finding import FindingKind, ViewFlag

FORMAT_VERSION = 1
RESULTS_FILE = "results.jsonl"


class ResultFinding(msgspec.Struct):
    kind: FindingKind
    score: float
    box: Box
    relative_size: float
    evidence: str


class Result(msgspec.Struct, kw_only=True):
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
    parts: dict[str, str] = {}
    """From a network with several classes: the mask of each one in view, by its name."""
    view: str | None = None
    """The whole picture, reduced, for the report."""
    frame: int | None = None
    time_s: float | None = None
    track_id: int | None = None
    position: Position | None = None
    format_version: int = FORMAT_VERSION


class _Versioned(msgspec.Struct):
    format_version: int


def read_results(folder: Path) -> Iterator[Result]:
    path = folder / RESULTS_FILE
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                if msgspec.json.decode(line, type=_Versioned).format_version > FORMAT_VERSION:
                    raise HubwatchError(f"{path} is from a newer hubwatch: upgrade to read it")
                yield msgspec.json.decode(line, type=Result)
            except msgspec.DecodeError as error:
                raise HubwatchError(
                    f"line {number} of {path} is not from `edge segment` ({error}): mend or remove it"
                ) from None
