"""What a `--source` means."""

import logging
import os
import re
import stat
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from edge.errors import HubwatchError
from edge.video import capture, pipeline, pipes
from edge.video.files import file_origin
from edge.video.gstreamer import INSTALL, require_gstreamer
from edge.video.passwords import escape_password, redact, remember_secrets
from edge.video.reading import Origin

STREAM_SCHEMES = ("rtsp", "rtsps", "rtmp", "rtmps", "udp")
RAW_SCHEMES = ("h264+tcp", "h264+unix", "h264+fifo")
_HANDSHAKE_S = 3.0

log = logging.getLogger(__name__)


def find_origin(source: str) -> Origin:
    """Raises HubwatchError for what waiting can't mend. A live source needn't be there yet."""
    source = source.strip()
    remember_secrets(source)
    name = redact(source)
    scheme, is_url, rest = source.partition("://")
    if source.lower().startswith("gst:"):
        require_gstreamer(name)
        live = pipeline.pipeline_is_live(source[4:])
        read = partial(pipeline.read_pipeline, source[4:])
        return Origin(name, read, live, reopens=live, first_frame_s=_HANDSHAKE_S)
    if is_url:
        return _url_origin(name, scheme.lower(), rest)
    if source == "-":
        require_gstreamer("raw H.264 on standard input", decoding=True)
        is_file = stat.S_ISREG(os.fstat(0).st_mode)
        return Origin("standard input", pipes.read_standard_input, live=not is_file)
    if not source:
        raise HubwatchError("the source is empty: name a file, a folder, a camera or a stream")
    path = Path(source).expanduser()
    if path.is_fifo():
        return _url_origin(name, "h264+fifo", str(path))
    if re.fullmatch(r"\d{1,3}", source) and not path.exists():
        return _camera_origin(f"camera {source}", int(source))
    if source.startswith(("/dev/video", "/dev/v4l/")) or path.is_char_device():
        return _camera_origin(source, source)
    # It is not quoted at all, since there is no telling where a password in it begins or ends.
    if (
        name != source or re.search(rf"(?i)(^({'|'.join(STREAM_SCHEMES)})\W|:).*@", source)
    ) and not path.exists():
        raise HubwatchError("the source is a mistyped URL: write SCHEME://USER:PASSWORD@HOST/PATH")
    return file_origin(path)


def _camera_origin(name: str, device: int | str) -> Origin:
    return Origin(name, partial(capture.read_camera, device), live=True, reopens=True)


def _url_origin(name: str, scheme: str, rest: str) -> Origin:
    if scheme not in STREAM_SCHEMES + RAW_SCHEMES:
        known = ", ".join(f"{each}://" for each in STREAM_SCHEMES + RAW_SCHEMES)
        raise HubwatchError(f"{name} is no known kind of source: use {known} or gst:PIPELINE")
    if not rest:
        raise HubwatchError(f"{name} lacks an address")
    live = partial(Origin, name, live=True, reopens=True)
    if scheme in RAW_SCHEMES:
        require_gstreamer(name, decoding=True)
    if scheme == "h264+unix":
        return live(partial(pipes.read_unix, rest))
    if scheme == "h264+fifo":
        return live(pipes.Fifo(rest).read)
    if scheme == "udp":  # FFmpeg and VLC write "any address" as udp://@:PORT or udp://:PORT.
        rest = re.sub(r"^:", "0.0.0.0:", rest.removeprefix("@"))
    url = escape_password(f"{scheme}://{rest}")
    host, port = _address(name, url, needs_port=scheme in ("h264+tcp", "udp"))
    if scheme == "h264+tcp":
        return live(partial(pipes.read_tcp, host, port))
    if not pipeline.can_read_streams():
        log.warning("OpenCV reads %s, and can't tell lost frames or a new size. Better: %s", name, INSTALL)
        return live(partial(capture.read_stream, url))
    read = {"udp": pipeline.read_udp, "rtsp": pipeline.read_rtsp, "rtmp": pipeline.read_rtmp}[
        scheme.rstrip("s")
    ]
    return live(partial(read, url), first_frame_s=_HANDSHAKE_S)


def _address(name: str, url: str, needs_port: bool) -> tuple[str, int]:
    try:
        parts = urlsplit(url)
        if parts.hostname and parts.hostname.encode("idna") and (parts.port or not needs_port):
            return parts.hostname, parts.port or 0
    except ValueError:
        pass
    raise HubwatchError(f"{name} has a bad address: write HOST:PORT, with a port from 1 to 65535")
