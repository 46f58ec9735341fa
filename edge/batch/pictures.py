"""The masks, views and evidence of a results folder."""

import os
import zlib
from collections.abc import Sequence
from pathlib import Path

import cv2

from edge.atomic import replace_file
from edge.batch.mask_png import mask_png
from edge.batch.results import ResultFinding
from edge.errors import HubwatchError
from edge.imaging.picture import Picture
from edge.vision.finding import Finding
from edge.vision.mask import HubMask

VIEW_SIDE_PX = 1280
VIEW_QUALITY = 80


class CannotWrite(HubwatchError):
    """It ends the run, since the next file would fare no better."""

    @classmethod
    def to(cls, folder: Path, error: OSError) -> "CannotWrite":
        return cls(f"cannot write to {folder}: {error.strerror}. Mend that, and run again to carry on")


def view_jpeg(picture: Picture) -> bytes:
    pixels = picture.reduced(picture.box, VIEW_SIDE_PX)
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, VIEW_QUALITY])[1].tobytes()


class PictureWriter:
    """Each method gives the file's path from the folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._partial = folder / f".{os.getpid()}.partial"

    def mask(self, subfolder: str, stem: str, masks: Sequence[HubMask], picture: Picture) -> str:
        return self._write(f"{subfolder}/{stem}.png", mask_png(masks, picture.width, picture.height))

    def view(self, stem: str, picture: Picture) -> str:
        return self._write(f"views/{stem}.jpg", view_jpeg(picture))

    def finding(self, stem: str, finding: Finding) -> ResultFinding:
        # Named by content, so that a run which is cut short overwrites no earlier finding's evidence.
        name = f"evidence/{stem}-{zlib.crc32(finding.evidence_jpeg):08x}.jpg"
        return finding.carried_as(
            ResultFinding,
            score=round(finding.score, 3),
            relative_size=round(finding.relative_size, 4),
            evidence=self._write(name, finding.evidence_jpeg),
        )

    def _write(self, name: str, content: bytes) -> str:
        path = self._folder / name
        try:
            self._partial.write_bytes(content)
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(self._partial, path)
        except OSError as error:
            raise CannotWrite.to(self._folder, error) from None
        return name
