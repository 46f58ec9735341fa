"""Segments and inspects every photo and every frame."""

import logging
from collections.abc import Iterator
from pathlib import Path

from edge.batch.ahead import one_ahead
from edge.batch.output import Output, name_of
from edge.batch.results import Result
from edge.errors import HubwatchError
from edge.imaging.picture import Picture
from edge.runtime.model import Model
from edge.video.files import H264_SUFFIXES, read_video
from edge.video.photo import is_photo, list_photos, read_photo
from edge.video.photo_tags import photo_pose
from edge.vision.finding import Finding
from edge.vision.pipeline import FrameResult, Pipeline

VIDEO_SUFFIXES = (".mp4", ".mov", ".m4v", ".mkv", ".avi", ".ts", ".mts", ".webm", *H264_SUFFIXES)
VIEW_EVERY_FRAMES = 30

log = logging.getLogger(__name__)


def list_sources(path: Path) -> list[Path]:
    """The file itself, or a folder's photos and then its videos."""
    if not path.exists():
        raise HubwatchError(f"{path} does not exist: give a photo, a video or a folder of them")
    if not path.is_dir():
        return [path]
    visible = (file for file in path.iterdir() if not file.name.startswith(".") and not file.is_dir())
    sources = list_photos(path) + sorted(file for file in visible if file.suffix.lower() in VIDEO_SUFFIXES)
    if not sources:
        raise HubwatchError(f"{path} holds no photos or videos: give the folder that they are directly in")
    return sources


class Job:
    def __init__(self, model: Model, output: Output) -> None:
        self._model, self._output = model, output
        self._pipeline = Pipeline.of(model)
        self.failures = 0

    def results(self, sources: list[Path]) -> Iterator[Result]:
        """A source that can't be read is reported and counted in `failures`; the rest are done."""
        for path, picture in one_ahead(self._read_photos([path for path in sources if is_photo(path)])):
            yield self._photo(path, picture)
        for path in sources:
            if not is_photo(path):
                try:
                    yield from self._video(path)
                except HubwatchError as error:
                    self._fail(error)

    def _fail(self, error: HubwatchError) -> None:
        log.error("error: %s", error)
        self.failures += 1

    def _read_photos(self, paths: list[Path]) -> Iterator[tuple[Path, Picture]]:
        for path in paths:
            try:
                yield path, read_photo(path)
            except HubwatchError as error:
                self._fail(error)

    def _photo(self, path: Path, picture: Picture) -> Result:
        seen = self._pipeline.photo(picture)
        hubs, view, findings = seen.hubs, seen.view, seen.findings
        name = name_of(path)
        result = self._output.add_picture(
            Path(name).stem,
            picture,
            hubs,
            view,
            name=name,
            source=name,
            position=(pose := photo_pose(path)) and pose.position,
            pose=pose,
        )
        self._add_parts(result, seen)
        if hubs:
            self._output.add_view(result, picture)
        for finding in findings:
            self._output.add_finding(result, finding)
        self._output.append([result])
        return result

    def _add_parts(self, result: Result, seen: FrameResult) -> None:
        if seen.parts:
            self._output.add_parts(result, seen.frame.picture, seen.parts, self._model.classes)

    def _video(self, path: Path) -> Iterator[Result]:
        source, viewed = name_of(path), -VIEW_EVERY_FRAMES
        # A finding is confirmed after its sharpest sighting, and goes on that frame's line.
        findings: dict[int | None, list[Finding]] = {}
        with self._output.video_lines(findings) as add_line:
            for seen in self._pipeline.video(one_ahead(read_video(path))):
                frame, hub, view = seen.frame, seen.hub, seen.view
                name = f"{Path(source).stem}_{frame.index:06d}"
                result = self._output.add_picture(
                    name,
                    frame.picture,
                    [hub] if hub else [],
                    view,
                    name=name,
                    source=source,
                    frame=frame.index,
                    time_s=frame.position_s,
                    track_id=hub.track_id if hub else None,
                    position=frame.pose and frame.pose.position,
                    pose=frame.pose,
                )
                self._add_parts(result, seen)
                if hub and frame.index - viewed >= VIEW_EVERY_FRAMES:
                    self._output.add_view(result, frame.picture)
                    viewed = frame.index
                add_line(result)
                for finding in seen.findings:
                    findings.setdefault(finding.frame, []).append(finding)
                yield result
