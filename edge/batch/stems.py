"""The names of an input's masks and views, which no other input may have."""

import re
from collections.abc import Iterable
from itertools import count
from pathlib import PurePosixPath

from edge.batch.results import InputFile
from edge.folders import portable_name

LONGEST_STEM_BYTES = 200
_FRAME_NUMBER = re.compile(r"_\d{6,}$")


def picture_stem(stem: str, frame: int | None) -> str:
    return stem if frame is None else f"{stem}_{frame:06d}"


class StemRegistry:
    """Letter case tells no stems apart, since on some disks it doesn't."""

    def __init__(self, inputs: Iterable[InputFile]) -> None:
        self._photos: set[str] = set()
        self._videos: set[str] = set()
        self._numbered: set[str] = set()
        """Photos named like a video's frames keep that video's stem from it."""
        for entry in inputs:
            if entry.pictures:
                self._add(entry.stem.casefold(), entry.is_video)

    def new(self, entry: InputFile) -> str:
        """Its path in the card without the extension. If that is taken: a_png, then a_png_2."""
        name = PurePosixPath(entry.name)
        own = name.stem.encode()[:LONGEST_STEM_BYTES].decode(errors="ignore")
        plain = "/".join(map(portable_name, (*name.parent.parts, own)))  # The folder may go to Windows.
        extended = plain + portable_name(name.suffix.replace(".", "_")[:8])
        stem = plain
        for attempt in count(1):
            if self._is_free(stem.casefold(), entry.is_video):
                break
            stem = extended if attempt == 1 else f"{extended}_{attempt}"
        self._add(stem.casefold(), entry.is_video)
        return stem

    def _is_free(self, stem: str, is_video: bool) -> bool:
        if is_video:
            return stem not in self._videos and stem not in self._numbered
        video, is_numbered = _FRAME_NUMBER.subn("", stem)
        return stem not in self._photos and not (is_numbered and video in self._videos)

    def _add(self, stem: str, is_video: bool) -> None:
        (self._videos if is_video else self._photos).add(stem)
        if not is_video and _FRAME_NUMBER.search(stem):
            self._numbered.add(_FRAME_NUMBER.sub("", stem))
