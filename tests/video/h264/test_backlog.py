"""A decoder that is slower than its stream."""

import threading
import time

import pytest

from edge.video.h264.backlog import Backlog
from edge.video.h264.decoders import Decoder
from edge.video.h264.splitter import FrameSplitter
from edge.video.h264.stream import decode
from edge.video.reading import Chunk, Decoded
from edge.video.source import VideoSource
from tests.video.clips import h20t_frames, keyframed_frames, need_gstreamer
from tests.video.servers import H264Server
from tests.video.watching import next_frame
from tests.waiting import wait_for

need_gstreamer()


def taken(frames, waits_s, healing=lambda count: False):
    """(frames shed before, whether a gap is marked) for each frame given, when all are waiting already."""
    splitter, all_read, given = FrameSplitter(), threading.Event(), []
    coded = [frame for data in frames for frame in splitter.feed(data, 0.0, ends_frame=True)]

    def items():
        coded[0].arrived_s = 5000
        for frame, wait_s in zip(coded[1:], waits_s, strict=True):
            frame.arrived_s = 5000 - wait_s
        yield from coded
        all_read.set()

    with pytest.MonkeyPatch.context() as patch:
        clock = type("Clock", (), {"monotonic": staticmethod(lambda: 5000.0)})
        patch.setattr("edge.video.h264.backlog.time", clock)
        for frame in Backlog(items(), lambda: healing(len(given))):
            assert all_read.wait(30)
            given.append((frame.shed_before, frame.follows_gap))
    return given[1:]


def test_a_short_backlog_is_worked_off_and_a_long_one_is_shed_as_damage():
    frames = h20t_frames()[5:11]
    assert taken(frames, [0.7] * 5) == [(0, False)] * 5
    assert taken(frames, [0.7, 0.9, 0.9, 0.9, 0.1]) == [(0, False), (3, True)]


def test_a_waiting_keyframe_is_jumped_to_without_damage():
    assert taken(keyframed_frames()[:13], [0.3] * 12) == [(9, False), (0, False), (0, False)]


def test_what_piled_up_while_healing_is_kept_until_it_grows():
    frames = h20t_frames()[5:12]
    assert taken(frames, [1, 2, 2, 1.9, 2.3, 0], lambda count: count < 3) == [(0, False)] * 4 + [(1, True)]
    assert taken(frames, [4, 6, 0, 0, 0, 0], lambda count: True) == [(0, False), (4, True)]


def test_the_two_decoders_of_healing_work_at_the_same_time(monkeypatch):
    plain, both, meetings = Decoder.decode, threading.Barrier(2), []

    def meeting(decoder, frame, slices=None):
        if frame.head.frame_number == 15:
            meetings.append(both.wait(30))
        return plain(decoder, frame, slices)

    monkeypatch.setattr(Decoder, "decode", meeting)
    readings = list(decode(Chunk(frame, ends_frame=True) for frame in h20t_frames()[5:20]))
    assert len(meetings) == 2 and isinstance(readings[-1], Decoded) and not readings[-1].damaged


def test_a_slow_decoder_gives_true_ages_sheds_and_never_holds_up_the_sender(monkeypatch):
    plain = Decoder.decode
    monkeypatch.setattr(Decoder, "decode", lambda *arguments: time.sleep(0.07) or plain(*arguments))
    with H264Server(h20t_frames()) as server, VideoSource(server.source) as video:
        next_frame(video, lambda frame: time.monotonic() - frame.captured_s > 0.4)
        status = wait_for(lambda: (status := video.status()).shed and status)
        video.take(0)
        assert next_frame(video).restart
    assert status.dropped >= status.shed and "cannot decode" in status.warning
    assert server.connections == 1
