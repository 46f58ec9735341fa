"""`edge listen` and `edge keys`, as processes."""

import base64
import json
import subprocess
import time

import pytest

from edge.errors import HubwatchError
from edge.link.keep_file import KeepFile
from edge.link.messages import HealthMessage, decode, encode
from edge.link.rle import coco_rle
from tests.link.rig import HUB, PATIENCE_S, VIEW, finding, finding_message, frame, until


def test_listen_prints_a_line_for_each_message(aircraft, address, python, tmp_path):
    assert python("-m", "edge", "keys", tmp_path).wait() == 0
    listen = python("-m", "edge", "listen", address, "--keys", tmp_path / "ground.key", "--count", 4)
    with aircraft(keys=tmp_path / "aircraft.key") as air:
        assert air.wait_for_subscriber(PATIENCE_S)
        sent, _ = air.mask(frame(0), HUB, VIEW), air.mask(frame(1), None, VIEW)
        air.health(HealthMessage(state="running"))
        air.finding(finding(1))
        lines = map(json.loads, listen.communicate(timeout=PATIENCE_S)[0].splitlines())
    found, health, hub, no_hub = sorted(lines, key=lambda line: line["topic"])
    assert listen.returncode == 0 and health["state"] == "running"
    assert (hub["frame"], hub["width"], hub["height"], hub["hub_box"]) == (0, 320, 180, [40, 30, 81, 81])
    assert hub["mask"] == coco_rle(decode(encode(sent))) and no_hub["hub_box"] is None
    assert (found["id"], found["kind"]) == (f"{air.boot}-1", "crack")
    assert base64.b64decode(found["evidence_jpeg"]) == b"evidence 1"


def test_listen_goes_on_after_sigkill_and_keeps_each_finding_once(aircraft, address, python, tmp_path):
    kept, health = tmp_path / "findings.jsonl", HealthMessage(state="running")
    with aircraft() as air:
        made = [air.finding(finding(number)).id for number in range(200)]
        first = python("-m", "edge", "listen", address, "--keep", kept)
        first.stdout.readline()
        first.kill()
        first.wait()
        second = python("-m", "edge", "listen", address, "--keep", kept, stdout=subprocess.DEVNULL)
        until(lambda: not air.health(health).undelivered_findings, lambda: time.sleep(0.2))
        second.terminate()
        assert second.wait() == 0
    assert [json.loads(line)["id"] for line in kept.read_text().splitlines()] == made


def test_listen_says_when_its_key_is_wrong(aircraft, address, python, key_files):
    with aircraft():
        listen = python("-m", "edge", "listen", address, "--keys", key_files[1], stderr=subprocess.PIPE)
        assert any(b"Wrong key" in listen.stderr.readline() for _ in range(2))


ONE, TWO = (encode(finding_message("a", seq)) for seq in (1, 2))


@pytest.mark.parametrize(
    ("tail", "seq"), [(TWO[:5], 1), (TWO[:-9], 1), (TWO, 2), (TWO + b"\r\n\r\n", 2)], ids=range(4)
)
def test_a_logbook_goes_on_after_its_last_whole_finding(tmp_path, tail, seq):
    path = tmp_path / "findings.jsonl"
    path.write_bytes(b"\xef\xbb\xbf" + ONE + b"\n" + tail)
    with path.open("a+b") as file:
        kept = KeepFile(file)
        assert kept.cursors == {"a": seq}
        kept.append(encode(finding_message("b", 1)).decode())
    with path.open("a+b") as file:
        assert KeepFile(file).cursors == {"a": seq, "b": 1}


@pytest.mark.parametrize("content", [b"my notes", b"my notes\n", b'{"topic":"finding","format":2}'])
def test_another_kind_of_file_is_refused_untouched(tmp_path, content):
    path = tmp_path / "notes"
    path.write_bytes(content)
    with path.open("a+b") as file, pytest.raises(HubwatchError, match="line 1"):
        KeepFile(file)
    assert path.read_bytes() == content
