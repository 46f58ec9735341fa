"""No picture called whole may differ from what a decoder that missed nothing gives."""

import itertools
import random
import time

import cv2
import pytest

from edge.video.files import file_origin
from edge.video.h264.stream import decode
from edge.video.reading import Chunk, Decoded, NoPicture
from tests.video.clips import START_CODE, encode, need_gstreamer, panning, refreshing, split_frames
from tests.video.servers import pieces
from tests.waiting import wait_for

need_gstreamer()


def decoded(*items):
    chunks = (Chunk(item) if isinstance(item, bytes) else item for item in [*items, Chunk(b"", True)])
    return [reading for reading in decode(chunks) if isinstance(reading, Decoded)]


def runs(readings):
    """Lengths of the spells of pictures: negative where damaged."""
    spells = itertools.groupby(readings, lambda reading: reading.damaged)
    return [len(list(spell)) * (-1 if damaged else 1) for damaged, spell in spells]


def error(reading, truth):
    return cv2.blur(cv2.absdiff(reading.picture.luma, truth.picture.luma), (8, 8)).max()


def assert_whole_ones_are_right(readings, frames):
    truths = decoded(*frames)
    for reading in readings:
        assert reading.damaged or any(error(reading, truth) <= 4 for truth in truths)


@pytest.fixture(scope="module")
def frames():
    return refreshing(panning(70, speed_px=2))


@pytest.mark.parametrize("period", [5, 19, 60])
@pytest.mark.parametrize("x264", ["", "cabac=0:slices=2"])
def test_hold_off_follows_the_refresh_period(period, x264):
    frames = refreshing(panning(2 * period + 10, size=(1024, 32)), period, x264)
    readings, truths = decoded(*frames[3:]), decoded(*frames)[period:]
    held, _ = runs(readings)
    errors = [error(*pair) for pair in zip(readings, truths, strict=True)]
    assert max(errors[-held:]) <= 4 < errors[-held - 2], "it ends within a frame of the damage"
    assert period / 2 < -held <= period


def test_parameters_in_every_frame_do_not_shorten_it(frames):
    parameters = frames[10][: frames[10].rindex(START_CODE)]
    readings = decoded(*(parameters + frame for frame in frames[3:]))
    assert runs(readings) == [-16, 51]
    assert_whole_ones_are_right(readings, frames)


@pytest.mark.parametrize(("at", "lost"), [(30, 1), (32, 2), (38, 5)])
def test_lost_frames(frames, at, lost):
    readings = decoded(*frames[10:at], *frames[at + lost :])
    assert [run > 0 for run in runs(readings)] == [False, True, False, True]
    assert_whole_ones_are_right(readings, frames)


@pytest.mark.parametrize("filler", [NoPicture.SILENCE, Chunk(b"\x55" * 2000)], ids=["silence", "rubbish"])
@pytest.mark.parametrize("at", [25, 17], ids=["whole", "still healing"])
def test_a_loss_that_the_numbering_misses_is_told_by_the_pause(frames, filler, at):
    def camera():
        yield from map(Chunk, frames[10:at])
        wait_for(lambda: len(readings) >= at - 11)
        for _ in range(16):
            time.sleep(1 / 30)
            yield filler
        yield from map(Chunk, frames[at + 16 :])

    readings = []
    for reading in decode(camera(), live=True):
        if isinstance(reading, Decoded):
            readings.append(reading)
    assert runs(readings)[-1] > 0
    assert_whole_ones_are_right(readings, frames)


@pytest.mark.parametrize("at", [33, 69])
def test_a_frame_cut_short(frames, at):
    readings = decoded(*frames[10:at], frames[at][: len(frames[at]) // 2], *frames[at + 1 :])
    assert readings[at - 10].damaged
    assert_whole_ones_are_right(readings, frames)


def test_a_new_size(frames):
    readings = decoded(*frames[10:25], *refreshing(panning(30, size=(240, 180)))[10:])
    widths = [reading.picture.width for reading in readings if not reading.damaged]
    assert widths == [320] * 5 + [240] * 11


@pytest.mark.parametrize("options", [["-bf", 0], ["-bf", 3], ["-pix_fmt", "yuv444p", "-bf", 0]])
def test_a_stream_with_keyframes_waits_for_the_next(options):
    frames = split_frames(encode(panning(45, speed_px=2), "-g", 15, "-sc_threshold", 0, *options))
    assert runs(decoded(*frames)) == [45]
    readings = decoded(*frames[:18], *frames[22:])
    assert runs(readings)[-1] == 15
    assert_whole_ones_are_right(readings, frames)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("no-keyframe", [-29, 101]),
        ("private-sei", [-29, 101]),
        ("lost-frames", [-29, 30, -58, 11]),
        ("size-change", [-29, 40, -30, 61]),
    ],
)
def test_the_h20t_imitations(shared_data, name, expected):
    path, rng = shared_data / "clips" / f"{name}.h264", random.Random(0)
    feed = (
        Chunk(piece) for chunk in file_origin(path).open() if chunk.data for piece in pieces(chunk.data, rng)
    )
    assert runs(decoded(*feed)) == expected


def test_a_join_starts_from_a_known_picture_and_not_from_stale_memory():
    still = refreshing(panning(1) * 20)
    first = decoded(*still[10:])[0]
    assert first.damaged
    assert cv2.mean(first.picture.luma[:, -64:])[0] == pytest.approx(100, abs=2)
