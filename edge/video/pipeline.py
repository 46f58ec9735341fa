"""Network streams and users' own pipelines, through GStreamer.

H.264 is taken out undecoded, so that it gets the same damage checks and hardware decoder as raw
bytes do. GStreamer decodes anything else.
"""

import ipaddress
import math
import re
import socket
import time
from contextlib import closing
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from edge.errors import HubwatchError
from edge.video.gstreamer import first_error, gst, has_elements
from edge.video.passwords import redact
from edge.video.pipes import read_descriptor
from edge.video.reading import POLL_S, Chunk, Decoded, Disconnected, Feed, FellBehind, NoPicture
from edge.video.samples import APPSINK, RAW_CAPS, SampleReader, buffer_bytes

_WANTED = 'caps="video/x-h264;video/x-raw(ANY)" expose-all-streams=false name=demuxed'
_H264_BRANCH = "h264parse ! video/x-h264,stream-format=byte-stream,alignment=au ! identity"
_RECORDED_ELEMENTS = {"filesrc", "multifilesrc", "splitmuxsrc", "videotestsrc"}
_BACKLOG_FRAMES = 30
_UDP_BUFFER_BYTES = 4 << 20
_UDP_LATENCY_MS = 50
_RTP = "application/x-rtp,media=video,clock-rate=90000"
_RTP_MPEG_TS_TYPE = 33
# Whole 188-byte packets, or an RTP header with type 33 or a dynamic one.
_TS_OR_RTP = rb"(?s)G.{187}(G|\Z)|[\x80\x90][\x21\xa1\x60-\x7f\xe0-\xff]"


def can_read_streams() -> bool:
    return has_elements("uridecodebin", "rtspsrc", "rtmp2src", "h264parse", "avdec_h264", "videoconvert")


def read_rtsp(url: str) -> Feed:
    """Over TCP, which loses nothing, or else over UDP. Left to choose, GStreamer would try UDP first."""
    has_played = False
    try:
        with closing(_read_rtsp(url, "tcp")) as feed:
            for item in feed:
                has_played |= item is not NoPicture.SILENCE
                yield item
    except Disconnected:
        if has_played:
            raise
        yield from _read_rtsp(url, "udp+udp-mcast")


def _read_rtsp(url: str, protocols: str) -> Feed:
    pipeline = _parse(f"uridecodebin {_WANTED}")
    reader = pipeline.get_by_name("demuxed")
    reader.set_property("uri", url)
    reader.connect("source-setup", _set_up_rtsp, protocols)
    return _play(pipeline, live=True)


def read_rtmp(url: str) -> Feed:
    # Not decodebin, which waits six seconds for an audio track that may not exist.
    pipeline = _parse("rtmp2src name=source ! flvdemux name=demuxed")
    pipeline.get_by_name("source").set_property("location", url)
    yield from _play(pipeline, live=True)


def read_udp(url: str) -> Feed:
    """MPEG-TS, RTP or bare H.264: the first datagram that looks like one of them says which."""
    address = urlsplit(url)
    family, _, _, _, bound = socket.getaddrinfo(address.hostname, address.port, type=socket.SOCK_DGRAM)[0]
    head = b"G"
    if not ipaddress.ip_address(bound[0]).is_multicast:  # Multicast is taken to be MPEG-TS.
        with socket.socket(family, socket.SOCK_DGRAM) as listener:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _UDP_BUFFER_BYTES)
            listener.bind(bound)
            datagrams = read_descriptor(listener.fileno())
            for item in datagrams:
                if not isinstance(item, Chunk):
                    yield item
                elif re.match(_TS_OR_RTP, head := item.data):
                    break
                elif head.startswith((b"\0\0\1", b"\0\0\0\1")):
                    yield item
                    yield from datagrams
                else:
                    yield NoPicture.NOISE
    source = f"udpsrc address={bound[0]!s} port={bound[1]!s} buffer-size={_UDP_BUFFER_BYTES}"
    yield from _play(_parse(f"{source} {_udp_format(head)}"), live=True)


def read_pipeline(description: str) -> Feed:
    pipeline = _parse_custom(description)
    yield from _play(pipeline, live=_is_live(pipeline))


def pipeline_is_live(description: str) -> bool:
    """Raises if the description is no pipeline."""
    return _is_live(_parse_custom(description))


def _udp_format(head: bytes) -> str:
    transport_stream = "tsdemux latency=0 name=demuxed"
    is_rtp = not head.startswith(b"G")
    if is_rtp and head[1] & 0x7F == _RTP_MPEG_TS_TYPE:
        return f"caps={_RTP},encoding-name=MP2T ! rtpmp2tdepay ! {transport_stream}"
    if is_rtp:
        return f"caps={_RTP},encoding-name=H264 ! rtph264depay ! decodebin {_WANTED}"
    return f"caps=video/mpegts,systemstream=true,packetsize=188 ! {transport_stream}"


def _parse_custom(description: str) -> Any:
    # Pipelines written for OpenCV end in an appsink of their own.
    description = re.sub(r"!\s*appsink[^!]*$", "", description)
    return _parse(f"{description} ! decodebin {_WANTED}")


def _parse(description: str) -> Any:
    from gi.repository import GLib

    output = f"{APPSINK} max-buffers={_BACKLOG_FRAMES}"
    try:
        return gst().parse_launch_full(f"{description} {output}", None, gst().ParseFlags.FATAL_ERRORS)
    except GLib.Error as error:
        raise HubwatchError(f"bad GStreamer pipeline: {redact(error.message)}") from None


def _is_live(pipeline: Any) -> bool:
    return not any(
        element.get_factory().get_name() in _RECORDED_ELEMENTS
        and not getattr(element.props, "is_live", False)
        for element in pipeline.children
    )


def _set_up_rtsp(_: Any, source: Any, protocols: str) -> None:
    gst().util_set_object_arg(source, "protocols", protocols)
    # The default of two seconds would be only delay. UDP needs a little, to put packets back in order.
    source.set_property("latency", 0 if protocols == "tcp" else _UDP_LATENCY_MS)
    source.set_property("udp-buffer-size", _UDP_BUFFER_BYTES)


def _link(demuxer: Any, pad: Any, live: bool) -> None:
    """Leads the first video track to the output, and throws the others away."""
    pipeline, caps = demuxer.get_parent(), pad.get_current_caps() or pad.query_caps(None)
    output, kind = pipeline.get_by_name("output"), caps.get_structure(0).get_name()
    is_wanted = kind.startswith("video/") and not output.get_static_pad("sink").is_linked()
    if not is_wanted:
        branch = gst().parse_launch("fakesink sync=false async=false")
    elif kind == "video/x-h264":
        branch = gst().parse_bin_from_description(_H264_BRANCH, True)
        output.set_property("drop", live)
    elif kind == "video/x-raw":
        converter = "nvvidconv" if caps.get_features(0).contains("memory:NVMM") else "videoconvert"
        branch = gst().parse_bin_from_description(f"{converter} ! {RAW_CAPS} ! identity", True)
        output.set_property("max-buffers", 1)
    else:
        branch = gst().parse_launch("decodebin")
        branch.connect("pad-added", _link, live)
    pipeline.add(branch)
    if branch.srcpads:
        branch.link(output)
    branch.sync_state_with_parent()
    pad.link(branch.get_static_pad("sink"))


def _play(pipeline: Any, live: bool) -> Feed:
    Gst, output = gst(), pipeline.get_by_name("output")
    pipeline.get_by_name("demuxed").connect("pad-added", _link, live)
    try:
        # Such a source stamps each frame with its time of arrival, on the pipeline's clock.
        is_clocked = pipeline.set_state(Gst.State.PAUSED) == Gst.StateChangeReturn.NO_PREROLL
        pipeline.set_state(Gst.State.PLAYING)
        lead_s, samples = math.inf, SampleReader()
        while True:
            sample = output.try_pull_sample(int(POLL_S * Gst.SECOND))
            if error := first_error(pipeline):
                raise Disconnected(error)
            if sample:
                reading = _reading(sample, samples)
                if is_clocked and isinstance(reading, Decoded) and reading.position_s:
                    lead_s = min(lead_s, reading.arrived_s - reading.position_s)
                    FellBehind.check(reading.arrived_s - reading.position_s - lead_s)
                    reading = replace(reading, arrived_s=reading.position_s + lead_s)
                yield reading
            elif output.is_eos():
                return
            else:
                yield NoPicture.SILENCE
    finally:
        pipeline.set_state(Gst.State.NULL)


def _reading(sample: Any, samples: SampleReader) -> Chunk | Decoded:
    Gst, buffer = gst(), sample.get_buffer()
    if sample.get_caps().get_structure(0).get_name() == "video/x-h264":
        return Chunk(
            buffer_bytes(buffer), ends_frame=True, after_loss=buffer.has_flags(Gst.BufferFlags.DISCONT)
        )
    position_s = 0.0 if buffer.pts == Gst.CLOCK_TIME_NONE else buffer.pts / Gst.SECOND
    damaged = buffer.has_flags(Gst.BufferFlags.CORRUPTED)
    return Decoded(
        samples.picture(sample), time.monotonic(), "gstreamer", position_s=position_s, damaged=damaged
    )
