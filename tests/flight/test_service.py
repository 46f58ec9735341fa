"""The real daemon as a service: heat, overload, and stages that hang or die."""

import contextlib
import socket

import pytest

from edge.demo import CLIP
from edge.flight.notify import notify
from edge.link.messages import HealthMessage, LookMessage, MaskMessage, PreviewMessage
from tests.flight.rig import PATIENCE_S, Flight, disc_stream
from tests.runtime.fake_gpu import gpu  # noqa: F401
from tests.video.clips import ffmpeg, need_gstreamer
from tests.video.servers import H264Server
from tests.waiting import wait_for

TENSORRT = {"backend": "tensorrt"}
IMPATIENT = {"stuck_s": 2}
FATAL = {
    "masks holds the interpreter": "Timeout (0:00:06)!",
    "video hangs": "error: The video stage has been stuck",
    "masks hangs": "error: The masks stage has been stuck",
    "inspection hangs": "error: The inspection stage has been stuck",
    "preview hangs": "error: The preview stage has been stuck",
    "link hangs": "error: The link stage has been stuck",
    "masks dies": "error: A stage failed: RuntimeError('planted in masks')",
    "inspection dies": "error: A stage failed: RuntimeError('planted in inspection')",
    "video dies": "error: A stage failed: RuntimeError('planted in video')",
}


@pytest.fixture(scope="module")
def doomed(tmp_path_factory):
    """They run side by side, since each mostly waits."""
    need_gstreamer()
    with contextlib.ExitStack() as stack:
        camera = stack.enter_context(H264Server(disc_stream(), fps=10))
        flights = {}
        for fault in FATAL:
            flight = Flight(tmp_path_factory.mktemp("doomed"), camera.source, [fault], limits=IMPATIENT)
            flights[fault] = stack.enter_context(flight)
            wait_for(lambda: flight.notices, PATIENCE_S)  # noqa: B023
        for flight in flights.values():
            flight.exit_status()
        return flights


@pytest.mark.parametrize("fault", FATAL)
def test_a_stuck_or_dead_stage_ends_the_process_and_is_named(doomed, fault):
    flight = doomed[fault]
    assert flight.exit_status() == 1
    assert FATAL[fault] in flight.log
    if "error: " in FATAL[fault]:
        last = flight.heard(HealthMessage)[-1]
        assert last.state == "stopped" and f"error: {last.detail}" in flight.log


def test_a_look_that_outlasts_the_watchdogs_patience_and_the_video_is_finished(tmp_path):
    """On a slow computer one look runs the networks for many seconds."""
    ffmpeg("-i", CLIP, "-ss", 3, "-t", 2, clip := tmp_path / "hub.mp4")
    settings = {"model": {"bundle": None}, "limits": {"stuck_s": 4}}
    with Flight(tmp_path, clip, ["slow looks", "unhindered"], **settings) as flight:
        assert flight.exit_status() == 0, flight.log
    assert flight.heard(HealthMessage)[-1].detail == "The video has ended." and flight.heard(LookMessage)


def test_an_engine_build_trips_no_watchdog_and_sigterm_ends_it(tmp_path, camera, gpu):  # noqa: F811
    gpu.plant("hang=onnx")
    with Flight(tmp_path, camera.source, model=TENSORRT, limits=IMPATIENT) as flight:
        flight.next(HealthMessage, lambda health: health.state == "starting" and health.seq > 3)
        fed = flight.notices.count("WATCHDOG=1")
        wait_for(lambda: flight.notices.count("WATCHDOG=1") > fed)
        assert flight.stop() == 0


def test_a_fallback_is_published_and_sigterm_ends_a_daemon_that_hangs(tmp_path, camera, gpu):  # noqa: F811
    gpu.plant("refuse=int8")
    with Flight(tmp_path, camera.source, model=TENSORRT, limits={"stuck_s": 600}) as flight:
        assert "FP16" in str(flight.health(state="running", backend="tensorrt", precision="fp16").warnings)
        flight.plant("masks hangs")
        flight.plant("disk hangs")
        flight.health(fps=0)
        assert flight.stop() == 0


def test_inspection_and_preview_give_way_to_overload_and_heat_before_masks(tmp_path, camera):
    with Flight(tmp_path, camera.source, ["hurry"]) as flight:
        health = flight.next(HealthMessage, lambda health: health.fps and "preview" in health.stage_ms)
        assert (health.backend, health.precision, health.temperature_c) == ("onnxruntime", "fp32", 50)
        assert health.model.startswith("bundle-v1") and health.disk_free_mb
        assert {"decode", "network", "publish"} <= set(health.stage_ms)

        flight.plant("slow inference")
        slowed = flight.next(HealthMessage, lambda health: health.stage_ms.get("network", 0) > 100)
        first = flight.mask()
        flight.next(HealthMessage, lambda health: "overload" in str(health.warnings))
        later = flight.next(MaskMessage, lambda mask: mask.seq >= first.seq + 8)
        # A queue would give every frame a mask, each older than the last.
        assert later.frame - first.frame > 2 * (later.seq - first.seq)
        assert flight.health(shed=("preview", "inspection")).dropped_frames > slowed.dropped_frames
        flight.mend("slow inference")

        flight.next(MaskMessage, lambda mask: mask.smallest_defect_px)
        flight.set_temperature(98)
        flight.next(HealthMessage, lambda health: "paused: heat" in str(health.warnings))
        flight.next(HealthMessage, lambda one: one.fps and not {"preview", "inspection"} & set(one.stage_ms))
        assert flight.mask().smallest_defect_px is None
        flight.set_temperature(60)
        flight.next(PreviewMessage)
        flight.next(MaskMessage, lambda mask: mask.smallest_defect_px)


def test_notices_reach_an_abstract_socket_and_never_wait_for_it(monkeypatch):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("")
        monkeypatch.setenv("NOTIFY_SOCKET", f"@{systemd.getsockname()[1:].decode()}")
        for _ in range(1000):
            notify("STATUS=a\nMAINPID=1")
        assert systemd.recv(100) == b"STATUS=a MAINPID=1"
