"""The folder that `edge segment` writes."""

import os
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import msgspec

from edge.atomic import write_atomically
from edge.batch.results import RESULTS_FILE, Result, ResultFinding, read_results
from edge.errors import HubwatchError
from edge.imaging.picture import Picture
from edge.vision.finding import Finding, View
from edge.vision.mask import HubMask, Parts, union

VIEW_SIDE_PX = 1280


def name_of(path: Path) -> str:
    """The file's name as valid text, whatever bytes the disk holds."""
    return os.fsencode(path.name).decode(errors="replace")


class Output:
    """Results for `sources` replace those of an earlier run; results for other files stay."""

    def __init__(self, folder: Path, sources: Collection[Path]) -> None:
        self._folder, self._results = folder, folder / RESULTS_FILE
        self._names = {name_of(source) for source in sources}
        self._stems: set[str] = set()
        self._started = False
        self.findings = 0
        masks = folder / "masks"
        if masks.is_dir() and any(masks.iterdir()) and not self._results.exists():
            raise HubwatchError(
                f"{masks} holds files that `edge segment` did not write: choose another --out"
            )

    def _start(self) -> None:
        """Waits for the first picture, so that an unreadable input leaves the folder as it was."""
        earlier = list(read_results(self._folder)) if self._results.exists() else []
        kept = [result for result in earlier if result.source not in self._names]
        self._stems = {Path(result.mask).stem.casefold() for result in kept}
        self._folder.mkdir(parents=True, exist_ok=True)
        write_atomically(self._results, msgspec.json.Encoder().encode_lines(kept))
        self._started = True

    def add_picture(
        self, stem: str, picture: Picture, hubs: Sequence[HubMask], view: View, **fields: Any
    ) -> Result:
        """Writes the mask, and gives the picture's line to complete and then `append`."""
        if not self._started:
            self._start()
        while stem.casefold() in self._stems:  # Such as a.jpg beside a.png.
            stem += Path(fields["source"]).suffix.replace(".", "_") or "_"
        self._stems.add(stem.casefold())
        return Result(
            width=picture.width,
            height=picture.height,
            hub_box=hubs[0].box if hubs else None,
            inspected=view.smallest_defect_px is not None,
            findings=[],
            flags=view.flags,
            smallest_defect_px=view.smallest_defect_px,
            mask=self._write_mask(f"masks/{stem}.png", hubs, picture),
            **fields,
        )

    def add_parts(self, result: Result, picture: Picture, parts: Parts, classes: Sequence[str]) -> None:
        for name, part in parts.items():
            # A class's name is the user's text, so its folder goes by its number.
            path = f"parts/{classes.index(name)}/{Path(result.mask).name}"
            result.parts[name] = self._write_mask(path, [part], picture)

    def add_view(self, result: Result, picture: Picture) -> None:
        pixels = picture.reduced(picture.box, VIEW_SIDE_PX)
        jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
        result.view = self._write(f"views/{Path(result.mask).stem}.jpg", jpeg)

    def add_finding(self, result: Result, finding: Finding) -> None:
        self.findings += 1
        evidence = f"evidence/{Path(result.mask).stem}-{len(result.findings) + 1}.jpg"
        result.findings.append(
            ResultFinding(
                finding.kind,
                round(finding.score, 3),
                finding.box,
                round(finding.relative_size, 4),
                self._write(evidence, finding.evidence_jpeg),
            )
        )

    def append(self, results: Iterable[Result]) -> None:
        with self._results.open("ab") as file:
            file.write(msgspec.json.Encoder().encode_lines(results))

    @contextmanager
    def video_lines(self, findings: dict[int | None, list[Finding]]) -> Iterator[Callable[[Result], object]]:
        """Holds a video's lines on disk until its `findings`, by frame, are all known, then appends them."""
        with tempfile.TemporaryFile() as held:
            try:
                yield lambda result: held.write(msgspec.json.encode(result) + b"\n")
            finally:
                held.seek(0)
                for line in held:
                    result = msgspec.json.decode(line, type=Result)
                    for finding in findings.get(result.frame, ()):
                        self.add_finding(result, finding)
                    self.append([result])

    def _write_mask(self, name: str, masks: Sequence[HubMask], picture: Picture) -> str:
        return self._write(name, cv2.imencode(".png", union(masks, picture))[1])

    def _write(self, name: str, content: Any) -> str:
        path = self._folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return name
