"""The Jetson's pipeline, run over stand-ins for NVIDIA's two elements."""

import itertools

import pytest

from edge.doctor.decoder import check_decoder
from edge.errors import HubwatchError
from edge.video.gstreamer import gst
from edge.video.h264 import stream
from edge.video.h264.stream import DecoderChoice, decode
from edge.video.reading import Chunk, Decoded
from tests.video.clips import difference, encode, h20t_frames, need_gstreamer, panning, pixels, split_frames

need_gstreamer()
from gi.repository import GObject  # noqa: E402

Gst = gst()


class StandIn(Gst.Bin):
    inside = ""

    def __init__(self):
        super().__init__()
        self.inner = Gst.parse_bin_from_description(self.inside, True)
        self.add(self.inner)
        for name in ("sink", "src"):
            self.add_pad(Gst.GhostPad.new(name, self.inner.get_static_pad(name)))


class Converter(StandIn):
    inside = "videoconvert"


class Bt601Converter(StandIn):
    inside = "videoconvert ! video/x-raw,format=NV12,colorimetry=bt601 ! identity"


class TintingDecoder(StandIn):
    inside = "avdec_h264 max-threads=1 ! videobalance hue=0.3"


class OldDecoder(StandIn):
    """Drops everything, as the real one does until a keyframe."""

    inside = "valve name=valve drop=true ! avdec_h264 max-threads=1"


class BrokenDecoder(StandIn):
    inside = "identity error-after=3 ! avdec_h264 max-threads=1"


class NewDecoder(OldDecoder):
    @GObject.Property(type=bool, default=False)
    def is_gdr_stream(self):
        return not self.inner.get_by_name("valve").props.drop

    @is_gdr_stream.setter
    def is_gdr_stream(self, value):
        self.inner.get_by_name("valve").props.drop = not value


class UnevenDecoder(StandIn):
    """Every other one holds a frame back."""

    threads = itertools.cycle([1, 2])

    @property
    def inside(self):
        return f"avdec_h264 thread-type=frame max-threads={next(self.threads)}"


class GarblingDecoder(StandIn):
    """Only the first, whose colours are checked, is right."""

    brightness = itertools.chain([0], itertools.cycle([-0.2, 0.2]))

    @property
    def inside(self):
        return f"avdec_h264 max-threads=1 ! videobalance brightness={next(self.brightness)}"


@pytest.fixture
def install():
    names = ("nvv4l2decoder", "nvvidconv")
    if Gst.ElementFactory.find(names[0]):
        pytest.skip("the real elements are here, and the other tests use them")

    def register(decoder, converter=Converter):
        for name, element in zip(names, (decoder, converter), strict=True):
            element.set_metadata(name, "Codec", "A stand-in", "hubwatch")
            assert Gst.Element.register(None, name, Gst.Rank.NONE, element)

    yield register
    for name in names:
        Gst.Registry.get().remove_feature(Gst.ElementFactory.find(name))


def play(choice, count):
    readings = decode((Chunk(frame, ends_frame=True) for frame in h20t_frames()[5:count]), choice)
    return [reading for reading in readings if isinstance(reading, Decoded) and not reading.damaged]


@pytest.mark.parametrize("decoder", [NewDecoder, UnevenDecoder])
def test_hardware_is_used_where_it_gives_frames(install, decoder):
    install(decoder)
    whole = play(DecoderChoice(), 45)
    assert {reading.decoder for reading in whole} == {"nvv4l2decoder"}
    assert difference(pixels(whole[-1].picture), panning(50)[-1]) < 6


@pytest.mark.parametrize(
    ("decoder", "reason"),
    [
        (OldDecoder, "gives no frames"),
        (BrokenDecoder, "failed"),
        (GarblingDecoder, "never"),
        (TintingDecoder, "colours"),
    ],
)
def test_falls_back_to_software_once_and_for_all(install, caplog, monkeypatch, decoder, reason):
    monkeypatch.setattr(stream, "_MAX_HARDWARE_HEALING_FRAMES", 28)
    install(decoder)
    choice = DecoderChoice()
    assert {reading.decoder for reading in play(choice, 55)} == {"avdec_h264"}
    assert len(play(choice, 25)) == 11
    assert caplog.text.count(reason) == 1


@pytest.mark.parametrize(
    ("converter", "note"), [(Converter, "software's"), (Bt601Converter, "bt601, limited range")]
)
@pytest.mark.parametrize("levels", ["tv", "pc"])
def test_colours_are_right_whether_or_not_the_converter_changes_them(install, converter, note, levels):
    install(NewDecoder, converter)
    pictures = panning(3)
    tags = (
        "-vf",
        f"scale=out_color_matrix=bt709:out_range={levels}",
        "-colorspace",
        "bt709",
        "-color_range",
        levels,
    )
    frames = split_frames(encode(pictures, *tags, "-bf", 0))

    def last(choice):
        *_, reading = decode((Chunk(frame, ends_frame=True) for frame in frames), choice)
        return reading

    hardware = last(choice := DecoderChoice())
    assert hardware.decoder == "nvv4l2decoder" and choice.colour_note.endswith(note)
    choice.give_up_hardware("is not wanted")
    assert (software := last(choice)).decoder == "avdec_h264"
    assert difference(pixels(hardware.picture), pixels(software.picture)) < 2.5


def test_the_doctor_decodes_frames_rather_than_trust_that_the_element_exists(install):
    assert check_decoder(on_jetson=False).endswith("avdec_h264 decoded 8 frames")
    assert "install nvidia-l4t-gstreamer" in check_decoder(on_jetson=True)
    install(NewDecoder)
    assert check_decoder(on_jetson=True).endswith("nvv4l2decoder decoded 8 frames")
    for broken in OldDecoder, BrokenDecoder:
        install(broken)
        with pytest.raises(HubwatchError, match=r"nvv4l2decoder .*Install kmod"):
            check_decoder(on_jetson=True)
