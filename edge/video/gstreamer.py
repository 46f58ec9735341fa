"""GStreamer, loaded when a source first needs it."""

import ctypes
import functools
import sys
import threading
from typing import Any

from edge.errors import HubwatchError
from edge.video.passwords import redact

INSTALL = (
    "sudo apt install gstreamer1.0-libav gstreamer1.0-plugins-good gstreamer1.0-plugins-bad "
    "gir1.2-gst-plugins-base-1.0 libgirepository1.0-dev libcairo2-dev && pip install PyGObject==3.50.0"
)


class _Concealment(threading.local):
    frames = 0


concealed = _Concealment()
"""Counts the frames that FFmpeg had to patch up on this thread. It says so only in its log."""


@functools.cache
def gst() -> Any:
    """The `Gst` module, initialised, or None where it isn't installed."""
    try:
        import gi

        if sys.platform == "linux":
            # GStreamer brings libunwind. Unless GCC's unwinder comes first, a C++ library that is loaded
            # later, such as TensorRT, mixes the two, and aborts the process at its first exception.
            ctypes.CDLL("libgcc_s.so.1", ctypes.RTLD_GLOBAL)
        gi.require_versions({"Gst": "1.0", "GstApp": "1.0", "GstVideo": "1.0"})
        from gi.repository import Gst, GstApp, GstVideo  # noqa: F401 (GstApp gives appsink its methods)
    except (ImportError, ValueError):
        return None
    Gst.init(None)
    Gst.debug_remove_log_function(None)
    Gst.debug_add_log_function(_log, None)
    Gst.debug_set_active(True)
    Gst.debug_set_threshold_for_name("libav", Gst.DebugLevel.INFO)
    return Gst


def has_elements(*names: str) -> bool:
    return bool(gst()) and all(gst().ElementFactory.find(name) for name in names)


def require_gstreamer(source_name: str, decoding: bool = False) -> None:
    if not has_elements("appsink", "videoconvert", "avdec_h264" if decoding else "decodebin"):
        raise HubwatchError(f"{source_name} needs GStreamer: {INSTALL}")


def first_error(pipeline: Any) -> str | None:
    """Also empties the pipeline's bus, which would otherwise grow for as long as it plays."""
    message = pipeline.get_bus().pop_filtered(gst().MessageType.ERROR)
    return redact(message.parse_error()[0].message) if message else None


def _log(
    category: Any, level: Any, file: str, function: str, line: int, _: Any, message: Any, *__: Any
) -> None:
    """Stands in for GStreamer's own logger, which prints passwords when GST_DEBUG is set."""
    text = message.get() or ""
    if category.get_name() == "libav":
        concealed.frames += text.startswith("concealing")
    else:
        print(redact(f"{category.get_name()} {file}:{line}:{function}: {text}"), file=sys.stderr)
