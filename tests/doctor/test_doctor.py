import itertools
import json
import subprocess
import sys

import pytest

from edge.doctor import machine
from edge.doctor.checklist import CheckState, run_checks
from edge.doctor.diagnosis import check_replaceable
from edge.doctor.telemetry import PartialTelemetry, check_telemetry
from edge.errors import HubwatchError
from edge.flight.config import Config, ModelConfig, RecordConfig
from edge.flight.record.recorder import Recorder
from edge.link.keys import add_station
from edge.link.messages import HealthMessage
from edge.options import Backend
from edge.runtime import gpu
from tests.flight.rig import disc_stream
from tests.forwarder.fake_aircraft import FakeAircraft
from tests.runtime.fake_gpu import TINY_BUNDLE
from tests.video.clips import need_gstreamer
from tests.video.servers import Camera, free_port
from tests.waiting import wait_for

MODES = """# < POWER_MODEL ID=id_num NAME=mode_name >
< POWER_MODEL ID=0 NAME=15W >
< POWER_MODEL ID=1 NAME=25W >
< POWER_MODEL ID=2 NAME=MAXN_SUPER >
< POWER_MODEL ID=3 NAME=7W >
"""


def doctor(folder, config, *arguments):
    (folder / "config.yaml").write_text(f"state_dir: state\n{config}")
    command = [sys.executable, "-m", "edge", "doctor", "--config", folder / "config.yaml", *arguments]
    result = subprocess.run([*command, "--backend", "onnxruntime"], capture_output=True, text=True)
    return result, {line[6:19].strip(): line for line in result.stdout.splitlines()}


def test_a_sound_set_up_passes_describes_the_stream_and_leaves_nothing(tmp_path):
    need_gstreamer()
    (tmp_path / "clip.h264").write_bytes(b"".join(disc_stream()))
    result, lines = doctor(tmp_path, "", "--source", tmp_path / "clip.h264", "--model", TINY_BUNDLE)
    assert result.returncode == 0, result.stdout
    assert "320x180" in lines["Source"] and "no keyframes" in lines["Source"]
    assert lines["Engine"].startswith("skip")
    assert not (tmp_path / "state").exists()


def test_every_fault_is_listed_with_its_fix(tmp_path):
    config = "source: absent.mp4\nmodel:\n  bundle: absent\nlink:\n  keys: absent.key"
    result, lines = doctor(tmp_path, f"{config}\nrecord:\n  keep_free_mb: 100000000")
    assert result.returncode == 1
    assert result.stderr == "error: Not ready to fly. Mend: Bundle, Disk, Link and keys, Source.\n"
    assert "Free some space" in lines["Disk"]


def test_the_diagnosis_has_the_checks_logs_and_last_health_but_no_key_or_password(tmp_path, monkeypatch):
    key_file = add_station(tmp_path / "keys", "ground")[0]
    app_key = "0123456789abcdef" * 2
    (tmp_path / "journalctl").write_text(f"#!/bin/sh\necho bad app key {app_key}; echo rtmp://relay/live/k3y")
    (tmp_path / "journalctl").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with Recorder(tmp_path / "state" / "flights", RecordConfig(keep_free_mb=0)) as recorder:
        recorder.add(HealthMessage(state="no_video", detail="refused pa55word", warnings=("It is hot.",)))
        wait_for(lambda: recorder.recording)
    config = f"source: rtsp://pilot:pa55word@127.0.0.1:{free_port()}/live\nlink:\n  keys: {key_file}"
    result, _ = doctor(tmp_path, config, "--seconds", "0.1", "--save", tmp_path / "out.txt")
    text = (tmp_path / "out.txt").read_text()
    assert result.returncode == 1
    for wanted in "FAIL  Source", "pilot:***@", "It is hot.", "bad app key ***", "pyzmq", "Not available":
        assert wanted in text
    for secret in "pa55word", "k3y", app_key, json.loads(key_file.read_text())["secret"]:
        assert secret not in text


def test_a_config_that_cannot_be_read_is_diagnosed_too_and_no_other_file_is_replaced(tmp_path):
    result, _ = doctor(tmp_path, "sorce: rtsp://a:pa55word@cam", "--save", tmp_path / "out.txt")
    text = (tmp_path / "out.txt").read_text()
    assert result.returncode == 1 and "unknown key sorce" in text and "pa55word" not in text
    check_replaceable(tmp_path / "out.txt")
    with pytest.raises(HubwatchError, match="is no diagnosis"):
        check_replaceable(tmp_path / "config.yaml")


def test_telemetry_that_is_absent_partial_and_whole(tmp_path):
    aircraft, seconds = FakeAircraft(tmp_path), itertools.cycle([91205, 91206])
    with pytest.raises(HubwatchError, match=r"Nothing usable.*start hubwatch-psdk"):
        check_telemetry(aircraft.telemetry, 0.1)

    def push(_):
        aircraft.fly(55.5, 8.25)
        aircraft.push("gimbal", -10, 0, 90)
        aircraft.push("date", 20270314)
        aircraft.push("time", next(seconds))

    with aircraft.powered(), Camera([b""], push):
        aircraft.tell("zoom 4 17.5\nrange 250 0 0")
        found = check_telemetry(aircraft.telemetry, 30)
        assert found.startswith("at 55.500000, 8.250000, heading 90 degrees, pitch -10 degrees")
        assert "focal length 127 mm, range 25.0 m, 2027-03-14 09:12" in found
        aircraft.tell("range 0 0 0")

        def warning():
            with pytest.raises(HubwatchError) as raised:
                while check_telemetry(aircraft.telemetry, 0.5):
                    pass
            return raised.type is PartialTelemetry and str(raised.value)

        assert "turn the rangefinder on" in wait_for(warning)


def test_on_a_jetson_the_gpu_checks_run(tmp_path, monkeypatch):
    (tmp_path / "release").write_text("# R35 (release), REVISION: 5.0, GCID: 1, BOARD: generic")
    monkeypatch.setattr(gpu, "L4T_RELEASE", tmp_path / "release")
    monkeypatch.setitem(sys.modules, "tensorrt", None)
    config = Config(state_dir=tmp_path, model=ModelConfig(TINY_BUNDLE, Backend.TENSORRT))
    results = {result.name: result for result in run_checks(config, watch_s=1)}
    assert results["JetPack"].state is results["TensorRT"].state is CheckState.FAILED
    assert "Flash JetPack" in results["JetPack"].text
    assert results["Engine"].text.startswith("mend TensorRT first")


def test_a_low_power_mode_is_named_with_the_command_for_a_better_one(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "POWER_MODES", tmp_path / "modes")
    monkeypatch.setattr(machine, "POWER_STATUS", tmp_path / "status")
    with pytest.raises(HubwatchError, match="nvpmodel -q"):
        machine.check_power_mode()
    machine.POWER_MODES.write_text(MODES)
    for number, name in (0, "15W"), (2, "MAXN_SUPER"):
        machine.POWER_STATUS.write_text(f"pmode:{number:04}")
        assert machine.check_power_mode() == name
    machine.POWER_STATUS.write_text("pmode:0003")
    with pytest.raises(HubwatchError, match=r"7W .* sudo nvpmodel -m 1"):
        machine.check_power_mode()


def test_a_state_folder_that_cannot_be_made_fails(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(HubwatchError, match="can't be written"):
        machine.check_disk(Config(state_dir=tmp_path / "file" / "state", record=RecordConfig(enabled=False)))
