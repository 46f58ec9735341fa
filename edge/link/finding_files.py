"""Findings on a disk: one JSON file each, named ORDER.BOOT-SEQ.json, so that no clock orders them."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from edge.atomic import PARTIAL_SUFFIX, write_atomically
from edge.link.messages import BadMessage, FindingMessage, decode, encode

_NAME = re.compile(r"(\d+)\.(\w*)-(\d+)(\.delivered)?\.json", re.ASCII)


class FindingFile(NamedTuple):
    order: int
    boot: str
    seq: int
    delivered: bool
    path: Path


class FindingFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._order = 0

    def open(self) -> list[FindingFile]:
        """Clears away torn files, and lists the rest. Call it before `put`."""
        self._folder.mkdir(parents=True, exist_ok=True)
        for torn in self._folder.glob(f"*.json.*{PARTIAL_SUFFIX}"):
            with suppress(OSError):
                torn.unlink()
        found = list_finding_files(self._folder)
        self._order = found[-1].order if found else 0
        return found

    def put(self, finding: FindingMessage) -> Path:
        self._folder.mkdir(parents=True, exist_ok=True)
        path = self._folder / f"{self._order + 1:08}.{finding.boot}-{finding.seq}.json"
        write_atomically(path, encode(finding) + b"\n")
        self._order += 1
        return path


def list_finding_files(folder: Path) -> list[FindingFile]:
    """Oldest first. It changes nothing, so a running daemon's folder may be listed."""
    return sorted(
        FindingFile(int(match[1]), match[2], int(match[3]), bool(match[4]), path)
        for path in folder.iterdir()
        if (match := _NAME.fullmatch(path.name))
    )


def read_finding(path: Path) -> FindingMessage:
    finding = decode(path.read_bytes())
    if not isinstance(finding, FindingMessage):
        raise BadMessage("not a finding")
    return finding


def mark_delivered(path: Path) -> Path:
    return path.replace(path.with_suffix(".delivered.json"))
