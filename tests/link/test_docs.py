"""The programs and tables in the manual, against the real publisher."""

import re
import select
import time

import numpy as np
import pytest

from edge.link.messages import FindingMessage, HealthMessage, MaskMessage, PreviewMessage, State
from edge.link.requests import Status
from edge.vision.finding import FindingKind, ViewFlag
from tests.link.rig import HUB, PATIENCE_S, VIEW, finding, frame, until
from tests.manual import PAGES, ROOT, examples

FORMAT_PAGE = PAGES["link-format"]
(PLAIN,) = examples("link-format", "python")
SECURE = (ROOT / "docs" / "secure_subscriber.py").read_text()


def test_the_plain_subscriber_gets_the_same_mask(aircraft, address, python):
    plain = python("-I", "-c", PLAIN, address, text=True)
    with aircraft() as air:
        assert air.wait_for_subscriber(PATIENCE_S)
        air.health(HealthMessage(state="running"))
        pixels = np.count_nonzero(air.mask(frame(3), HUB, VIEW).pixels())
        air.mask(frame(4), None, VIEW)
        assert plain.stdout.readline() == f"3 [40, 30, 81, 81] {pixels} ['cut_off']\n"
        assert plain.stdout.readline().startswith("4 None 0")
    assert "edge" not in PLAIN + SECURE


def test_the_secure_subscriber_catches_up_on_what_it_lacks(aircraft, address, python, key_files, tmp_path):
    with aircraft(tmp_path / "journal") as air:
        had, missed = air.finding(finding(1)), air.finding(finding(2))
    (tmp_path / "findings").mkdir()
    (tmp_path / "findings" / f"{had.id}.jpg").touch()
    port = address.rpartition(":")[2]
    secure = python("-I", "-c", SECURE, "127.0.0.1", port, key_files[1], cwd=tmp_path, text=True)
    with aircraft(tmp_path / "journal", keys=key_files[0]) as air:
        new = air.finding(finding(3))
        assert air.wait_for_subscriber(PATIENCE_S)
        air.mask(frame(9), None, VIEW)
        until((tmp_path / "findings" / f"{new.id}.jpg").exists, lambda: beat(air))
        lines = [secure.stdout.readline().strip() for _ in range(3)]
    assert lines == ["mask 9 None", f"finding {missed.id} crack", f"finding {new.id} crack"]
    assert (tmp_path / "findings" / f"{missed.id}.jpg").read_bytes() == b"evidence 2"


def beat(air):
    air.health(HealthMessage(state="running"))
    time.sleep(0.2)


@pytest.mark.parametrize("message", [MaskMessage, FindingMessage, HealthMessage, PreviewMessage, Status])
def test_every_field_is_documented(message):
    sections = {part.partition("\n")[0]: part for part in FORMAT_PAGE.split("\n## ")}
    text = sections["Every message"] + sections[message.__struct_config__.tag]
    assert [name for name in message.__struct_fields__ if f"`{name}`" not in text] == []


@pytest.mark.parametrize(("field", "words"), [("kind", FindingKind), ("flags", ViewFlag), ("state", State)])
def test_every_kind_flag_and_state_is_listed_and_no_other(field, words):
    (row,) = re.findall(rf"^\| `{field}`.*?\|(.*)", FORMAT_PAGE, re.MULTILINE)
    assert set(re.findall(r"`(\w+)`", row)) == {word.value for word in words}


def test_the_typed_subscriber_example_runs(aircraft, address, python):
    typed = python("-c", examples("python", "python")[-1], address, text=True)
    with aircraft() as air:
        made = air.finding(finding(1))
        assert typed.stdout.readline() == f"{made.id} crack 10\n"
        until(lambda: select.select([typed.stdout], [], [], 0.1)[0], lambda: air.mask(frame(5), HUB, VIEW))
        assert typed.stdout.readline() == "5 (180, 320)\n"
