import pytest

from edge.errors import HubwatchError
from edge.video import gstreamer
from edge.video.files import read_video, stated_frames
from edge.video.photo import read_photo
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
    [
        ("a.mp4", []),
        ("a.mp4", ["-movflags", "faststart"]),
        ("a.mp4", ["-g", 3, "-movflags", "frag_keyframe+empty_moov"]),
        ("a.mkv", []),
        ("a.avi", []),
        ("a.ts", []),
        ("a.mpg", []),
    ],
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


@pytest.mark.parametrize("frames", [9, 10, 11, 12])
def test_the_padding_of_an_mpeg_pack_is_no_damage(tmp_path, frames):
    encode(PICTURES[:frames], to=(path := tmp_path / "a.mpg"))
    assert len(list(read_video(path))) == frames


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_preview_track_is_passed_over(tmp_path, name):
    encode(PICTURES, to=(main := tmp_path / "main.mp4"))
    encode(panning(12, size=(80, 60)), to=(preview := tmp_path / "preview.mp4"))
    tracks = "-map", 0, "-map", 1, "-c", "copy", "-disposition:0", 0, "-disposition:1", "default"
    ffmpeg("-i", preview, "-i", main, *tracks, tmp_path / name)
    assert [frame.picture.width for frame in read_video(tmp_path / name)] == [PICTURES[0].shape[1]] * 12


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


def test_a_name_and_a_title_that_are_not_utf_8(tmp_path):
    encode(PICTURES, "-metadata", "title=Fl\udcfcgel", to=(path := tmp_path / "Fl\udcfcgel.mp4"))
    assert len(list(read_video(path))) == stated_frames(path) == 12


@pytest.mark.parametrize(
    "options",
    [
        ["-pix_fmt", "yuvj420p"],
        ["-vf", "scale=out_color_matrix=bt709", "-colorspace", "bt709"],
        ["-pix_fmt", "yuv444p"],
        ["-pix_fmt", "yuv420p10le"],
    ],
)
def test_colours_are_the_same_however_they_are_stored(tmp_path, options):
    encode(PICTURES[:1], *options, to=tmp_path / "a.mp4")
    assert difference(pixels(next(read_video(tmp_path / "a.mp4")).picture), PICTURES[0]) < 6


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_each_rotation_tag_is_shown_as_ffmpeg_shows_it(tmp_path, turns):
    encode(PICTURES[:1], to=tmp_path / "a.mp4")
    tag = "-metadata:s:v", f"rotate={90 * turns}"
    ffmpeg("-i", tmp_path / "a.mp4", "-c", "copy", *tag, tmp_path / "tagged.mp4")
    ffmpeg("-i", tmp_path / "tagged.mp4", tmp_path / "shown.png")
    shown = read_photo(tmp_path / "shown.png").pixels
    assert shown.shape != PICTURES[0].shape or difference(shown, PICTURES[0]) > 10
    assert difference(pixels(next(read_video(tmp_path / "tagged.mp4")).picture), shown) < 4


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
    frames = list(read_video(tmp_path / "a.mkv"))
    assert [frame.picture.width for frame in frames] == [PICTURES[0].shape[1]] * 12 + [240] * 12
    assert [frame.index for frame in frames if frame.restart] == [0, 12]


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
