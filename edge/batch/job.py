"""One photo or video through the pipeline, into its lines of results.jsonl."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path, PurePosixPath
from threading import Event

import cv2
import msgspec

from edge.batch.ahead import one_ahead
from edge.batch.pictures import CannotWrite, PictureWriter
from edge.batch.results import InputFile, InputState, Result, ResultFinding
from edge.batch.stems import picture_stem
from edge.errors import HubwatchError
from edge.imaging.frame import Frame
from edge.runtime.model import Model
from edge.video.files import read_video, stated_frames
from edge.video.photo import out_of_memory, read_photo
from edge.vision.finding import Look
from edge.vision.inspection.size import mm_per_px
from edge.vision.pipeline import FrameResult, Pipeline

VIEW_EVERY_FRAMES = 30
PROGRESS_EVERY_FRAMES = 30

Send = Callable[[bytes | float], object]
"""Takes a finished line, or the share of a video that has been read."""


@dataclass(frozen=True)
class Ending:
    state: InputState
    reason: str | None = None


class FileJob:
    """Raises CannotWrite. Any other fault is one file's, and goes into its Ending."""

    def __init__(self, model: Model, out: Path, stop: Event) -> None:
        self._pipeline, self._classes = Pipeline.of(model), model.classes
        self._out, self._pictures, self._stop = out, PictureWriter(out), stop

    def run(self, path: Path, entry: InputFile, send: Send) -> Ending:
        try:
            if not entry.is_video:
                self._photo(path, entry, send)
            elif not self._video(path, entry, send):
                return Ending(InputState.WAITING, "the run stopped before this video's end")
        except CannotWrite:
            raise
        except HubwatchError as error:
            return Ending(InputState.FAILED, str(error))
        except OSError as error:
            return Ending(InputState.FAILED, f"cannot read {path}: {error.strerror}")
        except (MemoryError, cv2.error) as error:
            if isinstance(error, cv2.error) and error.code != cv2.Error.StsNoMem:
                return Ending(InputState.FAILED, f"OpenCV failed on {path}: {' '.join(str(error).split())}")
            return Ending(InputState.FAILED, str(out_of_memory(path)))
        return Ending(InputState.DONE)

    def _photo(self, path: Path, entry: InputFile, send: Send) -> None:
        seen = self._pipeline.photo(read_photo(path), entry.pose)
        result = self._result(entry, seen, wants_view=bool(seen.hubs))
        result.looks = seen.looks
        result.findings = [self._pictures.finding(entry.stem, finding) for finding in seen.findings]
        send(msgspec.json.encode(result) + b"\n")

    def _video(self, path: Path, entry: InputFile, send: Send) -> bool:
        """Whether it was read to its end. Findings name earlier frames, so the lines wait on disk."""
        looks: dict[int | None, list[Look]] = {}
        findings: defaultdict[int | None, list[ResultFinding]] = defaultdict(list)
        viewed = -VIEW_EVERY_FRAMES
        with tempfile.TemporaryFile(buffering=0, dir=self._out) as held:
            try:
                for seen in self._pipeline.video(self._frames(path, send)):
                    index = seen.frame.index
                    for look in seen.looks:
                        looks[look.frame] = [look]
                    for finding in seen.findings:
                        stem = picture_stem(entry.stem, finding.frame)
                        findings[finding.frame].append(self._pictures.finding(stem, finding))
                    # Any look may turn out to be a finding's best sighting.
                    wants_view = index in looks or (bool(seen.hub) and index - viewed >= VIEW_EVERY_FRAMES)
                    viewed = index if wants_view else viewed
                    line = msgspec.json.encode(self._result(entry, seen, wants_view)) + b"\n"
                    try:
                        while line:
                            line = line[held.write(line) :]
                    except OSError as error:
                        raise CannotWrite.to(self._out, error) from None
            finally:
                with open(held.fileno(), "rb", closefd=False) as lines:
                    lines.seek(0)
                    for line in takewhile(lambda line: line.endswith(b"\n"), lines):
                        result = msgspec.json.decode(line, type=Result)
                        result.looks, result.findings = looks.get(result.frame, []), findings[result.frame]
                        send(msgspec.json.encode(result) + b"\n")
        return not self._stop.is_set()

    def _frames(self, path: Path, send: Send) -> Iterator[Frame]:
        count = None
        with closing(one_ahead(read_video(path))) as frames:
            for frame in takewhile(lambda _: not self._stop.is_set(), frames):
                count = stated_frames(path) if count is None else count
                if count and frame.index % PROGRESS_EVERY_FRAMES == 0:
                    send(min(1.0, frame.index / count))
                yield frame

    def _result(self, entry: InputFile, seen: FrameResult, wants_view: bool) -> Result:
        frame, hub, picture, write = seen.frame, seen.hub, seen.frame.picture, self._pictures
        index = frame.index if entry.is_video else None
        stem, roots = picture_stem(entry.stem, index), [hub.roots for hub in seen.hubs if hub.roots]
        return Result(
            name=entry.source if index is None else picture_stem(PurePosixPath(entry.name).stem, index),
            source=entry.source,
            width=picture.width,
            height=picture.height,
            hub_box=hub.box if hub else None,
            inspected=seen.view.smallest_defect_px is not None,
            findings=[],
            flags=seen.view.flags,
            smallest_defect_px=seen.view.smallest_defect_px,
            mask=write.mask("masks", stem, seen.hubs, picture),
            roots=write.mask("roots", stem, roots, picture) if roots else None,
            # A class's name is the user's text, so its folder goes by its number.
            parts={
                name: write.mask(f"parts/{self._classes.index(name)}", stem, [part], picture)
                for name, part in (seen.parts or {}).items()
            },
            view=write.view(stem, picture) if wants_view else None,
            frame=index,
            time_s=frame.position_s if entry.is_video else None,
            track_id=hub.track_id if hub and entry.is_video else None,
            position=frame.pose.position if frame.pose else None,
            viewpoint=hub.viewpoint if hub else None,
            mm_per_px=mm_per_px(frame, hub) if hub else None,
            pose=frame.pose,
            path=entry.path,
            shot=entry.shot,
            digest=entry.digest,
            run=entry.run,
        )
