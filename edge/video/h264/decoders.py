"""H.264 decoders behind one call: a whole frame in, pictures out."""

from typing import Any

from edge.video.gstreamer import concealed, first_error, gst, has_elements
from edge.video.h264.splitter import CodedFrame
from edge.video.samples import APPSINK, YUV_CAPS, SampleReader
from edge.video.yuv import ColourSpace, YuvPicture

SOFTWARE, HARDWARE = "avdec_h264", "nvv4l2decoder"
_INPUT_CAPS = "video/x-h264,stream-format=byte-stream,alignment=au"
_PIPELINES = {
    # No queue: decoding happens within `decode`, with no thread to wake and no frame held back.
    SOFTWARE: f"{SOFTWARE} name=decoder max-threads=1 output-corrupt=true ! videoconvert ! {YUV_CAPS}",
    # The queue keeps a hung driver from hanging us.
    HARDWARE: "queue max-size-buffers=0 max-size-bytes=0 max-size-time=0 ! h264parse"
    f" ! {HARDWARE} name=decoder ! nvvidconv ! video/x-raw,format=NV12",
}
# Set where this JetPack has them. Without the first it drops everything until a keyframe.
_HARDWARE_SWITCHES = ("is-gdr-stream", "enable-max-performance")
# For a first picture; and for the next while it is behind, or one late frame would delay all the rest.
_HARDWARE_WAITS_NS = 40_000_000, 10_000_000
# H.264 lets a decoder hold 16 frames back.
_MAX_FRAMES_OWED = 24
_DRAIN_WAIT_NS = 200_000_000
_FRAME_NS = 33_333_333


def best_decoder() -> str:
    return HARDWARE if has_elements(HARDWARE, "nvvidconv", "h264parse") else SOFTWARE


class Decoder:
    """For one sequence: a new size takes a new decoder."""

    def __init__(self, name: str, first: CodedFrame, colours: ColourSpace | None = None) -> None:
        """`colours` are those of its pictures, where they are not the stream's own."""
        self.name = name
        self.frames_in = 0
        self.concealed = False
        """The last frame was corrupt. Only the software decoder tells."""
        self.fault: str | None = None
        self._samples = SampleReader(colours or first.sequence.colours)
        self._parameters = b""
        self._frames_owed = 0
        self._pipeline = gst().parse_launch(f"{_PIPELINES[name]} ! {APPSINK} wait-on-eos=false")
        self._output = self._pipeline.get_by_name("output")
        self._input = self._pipeline.find_unlinked_pad(gst().PadDirection.SINK)
        if name == HARDWARE:
            self._tune_hardware(first)
        self._start()

    def decode(self, frame: CodedFrame, slices: bytes | None = None) -> list[YuvPicture]:
        """`slices` stands in for the frame's own."""
        parameters = b"" if frame.parameters == self._parameters else frame.parameters
        self._parameters = frame.parameters
        buffer = gst().Buffer.new_wrapped(parameters + (slices or frame.slices))
        buffer.pts = self.frames_in * _FRAME_NS
        self.frames_in += 1
        concealed_before = concealed.frames
        self._input.chain(buffer)
        self.concealed = concealed.frames > concealed_before
        pictures = self._pull(*_HARDWARE_WAITS_NS) if self.name == HARDWARE else self._pull(0, 0)
        self._frames_owed = 0 if pictures else self._frames_owed + 1
        if error := first_error(self._pipeline):
            self.fault = f"failed ({error})"
        elif self._frames_owed > _MAX_FRAMES_OWED:
            self.fault = "gives no frames"
        return pictures

    def drain(self) -> list[YuvPicture]:
        """The pictures held back for reordering. Nothing can be decoded afterwards."""
        self._input.send_event(gst().Event.new_eos())
        return self._pull(_DRAIN_WAIT_NS, _DRAIN_WAIT_NS, _DRAIN_WAIT_NS)

    def close(self) -> None:
        self._pipeline.set_state(gst().State.NULL)

    def _tune_hardware(self, first: CodedFrame) -> None:
        element = self._pipeline.get_by_name("decoder")
        # disable-dpb gives each frame at once, which is only right where none can be reordered.
        in_order = not first.sequence.order_bits or first.sequence.reference_frames == 1
        for switch in _HARDWARE_SWITCHES + (("disable-dpb",) if in_order else ()):
            if element.find_property(switch):
                element.set_property(switch, True)

    def _start(self) -> None:
        Gst = gst()
        self._pipeline.set_state(Gst.State.PLAYING)
        segment = Gst.Segment()
        segment.init(Gst.Format.TIME)
        self._input.send_event(Gst.Event.new_stream_start("h264"))
        self._input.send_event(Gst.Event.new_caps(Gst.Caps.from_string(_INPUT_CAPS)))
        self._input.send_event(Gst.Event.new_segment(segment))

    def _pull(self, wait_ns: int, behind_wait_ns: int, level_wait_ns: int = 0) -> list[YuvPicture]:
        pictures: list[Any] = []
        while sample := self._output.try_pull_sample(wait_ns):
            pictures.append(self._samples.picture(sample))
            is_behind = behind_wait_ns and sample.get_buffer().pts < (self.frames_in - 1) * _FRAME_NS
            wait_ns = behind_wait_ns if is_behind else level_wait_ns
        return pictures
