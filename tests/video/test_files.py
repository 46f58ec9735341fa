import pytest

from edge.errors import HubwatchError
from edge.video import gstreamer
from edge.video.files import read_video
from tests.video.clips import difference, encode, ffmpeg, h20t_frames, need_gstreamer, panning, pixels

PICTURES = panning(12, speed_px=4)


@pytest.mark.parametrize("name", ["clip 100%d.MP4", "a.mkv", "a.avi", "a.ts", "a.H264"])
def test_every_frame_in_order(tmp_path, name):
    if name.endswith("264"):
        need_gstreamer()
    encode(PICTURES, to=tmp_path / name)
    frames = list(read_video(tmp_path / name))
    assert [frame.index for frame in frames] == list(range(12))
    assert [frame.restart for frame in frames] == [True] + [False] * 11
    assert frames[6].position_s - frames[0].position_s == pytest.approx(0.2, abs=0.002)
    assert max(difference(pixels(f.picture), truth) for f, truth in zip(frames, PICTURES, strict=True)) < 6


def test_rotation_tag(shared_data):
    picture = next(read_video(shared_data / "clips" / "rotated.mp4")).picture
    assert (picture.width, picture.height) == (640, 360)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", []),
        ("a.mp4", ["-movflags", "faststart"]),
        ("a.mov", ["-movflags", "frag_keyframe+empty_moov"]),
        ("a.mkv", []),
        ("a.avi", []),
    ],
)
def test_cut_off_is_refused_before_any_frame(tmp_path, name, options):
    path = tmp_path / name
    encode(PICTURES, *options, to=path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 4 // 5])
    with pytest.raises(HubwatchError, match="cut off"):
        next(read_video(path))


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mp4", []), ("a.mp4", ["-movflags", "faststart"]), ("a.mkv", []), ("a.avi", []), ("a.ts", [])],
)
@pytest.mark.parametrize("blank", [b"\0", b"\xff"])
def test_a_blank_tail_is_not_taken_for_the_end(tmp_path, name, options, blank):
    encode(PICTURES, *options, to=(path := tmp_path / name))
    data = path.read_bytes()
    path.write_bytes(data[: len(data) * 4 // 5].ljust(len(data), blank))
    with pytest.raises(HubwatchError, match="damaged"):
        list(read_video(path))


def test_zeros_after_a_whole_mp4_are_only_padding(tmp_path):
    encode(PICTURES, to=(path := tmp_path / "a.mp4"))
    path.write_bytes(path.read_bytes() + bytes(5000))
    assert len(list(read_video(path))) == 12


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_frames_keep_the_clock_of_a_variable_rate(tmp_path, name):
    encode(PICTURES, "-vf", "select='lt(n,3)+not(mod(n,5))'", "-vsync", "vfr", to=tmp_path / name)
    times = [frame.position_s for frame in read_video(tmp_path / name)]
    assert times == pytest.approx([n / 30 for n in (0, 1, 2, 5, 10)], abs=0.002)


def test_joined_recordings_never_turn_the_clock_back(tmp_path):
    encode(PICTURES, to=(path := tmp_path / "a.ts"))
    path.write_bytes(path.read_bytes() * 2)
    times = [frame.position_s for frame in read_video(path)]
    assert times == pytest.approx([n / 30 for n in range(24)], abs=0.002)


def test_a_name_that_would_crash_opencv_is_refused(tmp_path):
    encode(PICTURES, to=(path := tmp_path / "Fl\udcfcgel.mp4"))
    with pytest.raises(HubwatchError, match="not UTF-8: rename"):
        next(read_video(path))


def test_a_dng_is_not_played_as_video(shared_data):
    with pytest.raises(HubwatchError, match="DNG picture"):
        next(read_video(shared_data / "cases" / "dng" / "DJI_0002.DNG"))


def test_trimmed_or_streamed_is_not_cut_off(tmp_path):
    encode(PICTURES, to=tmp_path / "a.mp4")
    ffmpeg("-ss", 0.2, "-i", tmp_path / "a.mp4", "-c", "copy", tmp_path / "trimmed.mp4")
    (tmp_path / "live.mkv").write_bytes(ffmpeg("-i", tmp_path / "a.mp4", "-c", "copy", "-f", "matroska", "-"))
    assert len(list(read_video(tmp_path / "trimmed.mp4"))) == 6
    assert len(list(read_video(tmp_path / "live.mkv"))) == 12


def test_a_change_of_size_is_never_stretched(tmp_path):
    stream = encode(PICTURES, "-bf", 0) + encode(panning(12, size=(240, 180)), "-bf", 0)
    ffmpeg("-fflags", "+genpts", "-f", "h264", "-i", "-", "-c", "copy", tmp_path / "a.mkv", data=stream)
    with pytest.raises(HubwatchError, match="changes size near frame 12"):
        list(read_video(tmp_path / "a.mkv"))


def test_a_hole_in_the_middle_is_not_taken_for_the_end(tmp_path):
    path = tmp_path / "a.mp4"
    encode(panning(60), "-g", 5, to=path)
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2] + bytes(5000) + data[len(data) // 2 + 5000 :])
    with pytest.raises(HubwatchError, match="damaged after frame"):
        list(read_video(path))


@pytest.mark.parametrize("name", ["a.mp4", "a.txt", "a.h264"])
@pytest.mark.parametrize("content", [None, b"", b"not video\n" * 500])
def test_no_video_is_one_line_and_nothing_else(tmp_path, capfd, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(HubwatchError, match=name):
        list(read_video(tmp_path / name))
    assert capfd.readouterr().err == ""


def test_a_folder_of_h264_parts_is_one_stream(tmp_path, caplog):
    need_gstreamer()
    stream = b"".join(h20t_frames()[:45])
    for number, start in enumerate(range(0, len(stream), 3001)):
        (tmp_path / f"{number:06}.h264").write_bytes(stream[start : start + 3001])
    indices = [frame.index for frame in read_video(tmp_path)]
    assert indices == list(range(9, 40))
    assert "left out 9 damaged frames of 40" in caplog.text


def test_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(gstreamer, "gst", lambda: None)
    (tmp_path / "a.h264").write_bytes(b"\0\0\1")
    with pytest.raises(HubwatchError, match=r"apt install gstreamer1.0-libav.*pip install PyGObject"):
        next(read_video(tmp_path / "a.h264"))
