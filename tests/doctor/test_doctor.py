import subprocess
import sys

import pytest

from edge.doctor import machine
from edge.doctor.checklist import Outcome, run_checks
from edge.errors import HubwatchError
from edge.flight.config import Config, ModelConfig, RecordConfig
from edge.options import Backend
from edge.runtime import gpu
from tests.flight.rig import disc_stream
from tests.runtime.fake_gpu import TINY_BUNDLE
from tests.video.clips import need_gstreamer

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


def test_on_a_jetson_the_gpu_checks_run(tmp_path, monkeypatch):
    (tmp_path / "release").write_text("# R35 (release), REVISION: 5.0, GCID: 1, BOARD: generic")
    monkeypatch.setattr(gpu, "L4T_RELEASE", tmp_path / "release")
    monkeypatch.setitem(sys.modules, "tensorrt", None)
    config = Config(state_dir=tmp_path, model=ModelConfig(TINY_BUNDLE, Backend.TENSORRT))
    results = {result.name: result for result in run_checks(config, watch_s=1)}
    assert results["JetPack"].outcome is results["TensorRT"].outcome is Outcome.FAILED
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
