import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.needs import need

UNITS = Path(__file__).parents[2] / "systemd"
need(shutil.which("systemd-analyze"), "systemd-analyze")


def analyze(folder, text, *arguments):
    """The unit's programs aren't installed here, so one that is stands in for them."""
    unit = folder / "hubwatch-check.service"
    unit.write_text(re.sub(r"^(Exec\w+=-?)\S+", rf"\1{shutil.which('true')}", text, flags=re.MULTILINE))
    return subprocess.run(["systemd-analyze", *arguments, unit], capture_output=True, text=True)


@pytest.mark.parametrize("name", ["hubwatch.service", "hubwatch-container.service", "hubwatch-psdk.service"])
def test_systemd_accepts_the_unit_and_would_refuse_a_slip(tmp_path, name):
    text = (UNITS / name).read_text()
    result = analyze(tmp_path, text, "verify", "--recursive-errors=no")
    assert result.returncode == 0, result.stderr
    slip = text.replace("RestartSec", "RestartSecs")
    assert analyze(tmp_path, slip, "verify", "--recursive-errors=no").returncode != 0
    assert {"Restart=always", "StartLimitIntervalSec=0"} <= set(text.splitlines())


@pytest.mark.parametrize("name", ["hubwatch.service", "hubwatch-container.service"])
def test_the_gpu_is_left_alone_until_the_power_mode_is_set(name):
    assert re.search(r"^After=.*\bnvpmodel\.service", (UNITS / name).read_text(), re.MULTILINE)


def test_the_service_is_hardened_but_reaches_the_gpu(tmp_path):
    text = (UNITS / "hubwatch.service").read_text()
    result = analyze(tmp_path, text, "security", "--offline=true", "--threshold=30")
    assert result.returncode == 0, result.stdout
    assert not re.search(r"^(PrivateDevices|ProtectClock|DeviceAllow|DevicePolicy)=", text, re.MULTILINE)
    assert {"Type=notify", "User=hubwatch", "SupplementaryGroups=video render"} <= set(text.splitlines())
