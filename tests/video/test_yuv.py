import numpy as np
import pytest

from edge.imaging.box import Box
from edge.imaging.picture import PackedPicture
from edge.video.files import read_video
from edge.video.source import VideoSource
from tests.video.clips import difference, encode, need_gstreamer, panning, pixels
from tests.video.watching import all_frames


@pytest.mark.parametrize(
    ("matrix", "levels"), [("bt709", "tv"), ("bt709", "pc"), ("bt470bg", "pc"), (None, "")]
)
def test_regions_have_the_colours_that_were_encoded(tmp_path, matrix, levels):
    need_gstreamer()
    truth = panning(1, size=(322, 182))[0]
    scale = f"scale=out_color_matrix={matrix}:out_range={levels}:flags=accurate_rnd+full_chroma_int"
    tags = ["-vf", scale, "-colorspace", matrix, "-color_range", levels] if matrix else []
    encode([truth], "-qp", 4, *tags, to=tmp_path / "a.h264")
    picture = next(read_video(tmp_path / "a.h264")).picture
    for region, size in [
        (picture.box, (64, 36)),
        (Box(33, 21, 121, 75), (192, 120)),
        (Box(321, 181, 1, 1), (2, 2)),
    ]:
        assert difference(picture.bgr(region, size), PackedPicture(truth).bgr(region, size)) < 2.5
        greys = picture.grey(region, size), PackedPicture(truth).grey(region, size)
        assert matrix == "bt709" or difference(*greys) < 2.5  # Its luma weighs the colours otherwise.


@pytest.mark.parametrize("layout", ["I420", "NV12", "BGR", "BGRx", "YUY2", "I420,colorimetry=bt709"])
def test_layouts_with_padded_rows(layout):
    need_gstreamer()
    element = "videotestsrc num-buffers=1 pattern=solid-color foreground-color=0xffc86432"
    caps = f"video/x-raw,width=101,height=51,format={layout}"
    with VideoSource(f"gst:{element} ! video/x-raw,format=RGB ! videoconvert ! {caps}") as source:
        (frame,) = all_frames(source)
    assert np.abs(pixels(frame.picture) - np.array([0x32, 0x64, 0xC8])).max() <= 3
