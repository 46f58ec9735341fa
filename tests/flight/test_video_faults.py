"""What the video can do to the real daemon."""

import signal
from itertools import pairwise

import cv2

from edge.flight.record.reader import read_record
from edge.link.messages import HealthMessage, MaskMessage
from tests.flight.rig import Flight, circling_disc, disc_stream, shows_disc
from tests.video.clips import need_gstreamer, refreshing
from tests.video.servers import rtsp_launch, rtsp_server


def test_each_fault_is_reported_as_such_and_masks_resume(tmp_path, camera):
    camera.close()
    with Flight(tmp_path, camera.source) as flight:
        flight.health(state="no_video", video="absent", fps=0)
        assert flight.notices[0] == "READY=1" and "WATCHDOG=1" in flight.notices
        camera.listen()
        flight.mask()
        for fault, video in ("stall", "stalled"), ("rubbish", "rubbish"):
            camera.fault = fault
            flight.health(state="no_video", video=video)
            camera.fault = None
            flight.mask()

        camera.close()
        flight.health(state="no_video", video="closed")
        camera.listen()
        flight.mask()

        damaged = flight.health(state="running").damaged_frames
        camera.skip = 3
        flight.next(HealthMessage, lambda health: health.damaged_frames > damaged)

        camera.close()  # Two encodings spliced together would be damage that no stream can reveal.
        camera.frames = refreshing(circling_disc(1) * 170)[10:]
        camera.listen()
        flight.health(state="frozen_video")
        camera.frames = disc_stream(size=(240, 180))
        flight.next(MaskMessage, lambda mask: mask.width == 240)

        assert flight.stop() == 0
    # The disc is round and whole in every mask: none came from a damaged or stretched picture.
    assert all(map(shows_disc, flight.heard(MaskMessage)))
    assert all(one.frame < later.frame for one, later in pairwise(flight.heard(MaskMessage)))
    states = [notice for notice in flight.notices if not notice.startswith("STATUS=")]
    assert (flight.heard(HealthMessage)[-1].state, states[-1]) == ("stopped", "STOPPING=1")


def test_a_change_of_lens_restarts_following_and_thermal_cannot_be_inspected(tmp_path, camera):
    zoomed = disc_stream(background=(40, 30, 20))
    grey = [cv2.cvtColor(picture[..., 0], cv2.COLOR_GRAY2BGR) for picture in circling_disc(170)]
    thermal = refreshing(grey)[10:]
    with Flight(tmp_path, camera.source) as flight:
        before = flight.mask()
        camera.frames = zoomed
        flight.next(MaskMessage, lambda mask: shows_disc(mask) and mask.track_id != before.track_id)
        camera.frames = thermal
        assert flight.next(MaskMessage, lambda mask: "thermal" in mask.flags).smallest_defect_px is None


def test_an_rtsp_server_that_stalls_and_its_password(tmp_path):
    need_gstreamer()
    (tmp_path / "clip.h264").write_bytes(b"".join(disc_stream()) * 10)
    with (
        rtsp_server(rtsp_launch(tmp_path / "clip.h264"), login=("pilot", "hunter2")) as (url, server),
        Flight(tmp_path, url) as flight,
    ):
        flight.mask()
        server.send_signal(signal.SIGSTOP)
        assert "rtsp://pilot:***@" in flight.health(state="no_video").detail
        server.send_signal(signal.SIGCONT)
        flight.mask()
        assert flight.stop() == 0
    assert "hunter2" not in str([flight.log, flight.messages, flight.notices, *read_record(flight.state)])
