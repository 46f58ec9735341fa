"""The file of findings that `edge listen` keeps: its own lines, which also say where to go on from."""

import codecs
import os
from typing import BinaryIO

from edge.errors import HubwatchError
from edge.link.messages import BadMessage, FindingMessage, NewerFormat, decode
from edge.link.requests import Cursors

_START = b'{"topic":"finding"'


class KeepFile:
    def __init__(self, file: BinaryIO) -> None:
        """`file` is open as "a+b"."""
        self._file = file
        self.cursors: Cursors = {}
        file.seek(0)
        for number, line in enumerate(file, 1):
            try:
                self._take(line)
            except BadMessage as error:
                torn = not line.endswith(b"\n") and _START.startswith(line[: len(_START)])
                if not torn or isinstance(error, NewerFormat):
                    raise HubwatchError(f"{file.name}, line {number}, is no finding: {error}") from None
                # Cut short by a crash, and so never confirmed: it is fetched again.
                file.truncate(file.tell() - len(line))
            else:
                if not line.endswith(b"\n"):
                    self.append("")
                    break

    def _take(self, line: bytes) -> None:
        if text := line.removeprefix(codecs.BOM_UTF8).strip():
            finding = decode(text)
            if not isinstance(finding, FindingMessage):
                raise BadMessage("give --keep a file of its own")
            self.cursors[finding.boot] = max(finding.seq, self.cursors.get(finding.boot, 0))

    def append(self, line: str) -> None:
        self._file.write(f"{line}\n".encode())
        self._file.flush()

    def sync(self) -> None:
        os.fsync(self._file)
