import json
from contextlib import suppress
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.link.messages import (
    BadMessage,
    FindingMessage,
    Header,
    MaskMessage,
    NewerFormat,
    UnknownTopic,
    decode,
    encode,
)

RELEASED = (Path(__file__).parent / "format-1.jsonl").read_bytes().splitlines()
"""One message of each topic. Every later release must read these, and still write their fields."""
MASK = json.loads(RELEASED[0])


def changed(**fields):
    return json.dumps(MASK | fields).encode()


@pytest.mark.parametrize("line", RELEASED, ids=lambda line: json.loads(line)["topic"])
def test_the_released_format_is_read_and_written(line):
    released, written = json.loads(line), encode(decode(line))
    assert written.startswith(b'{"topic":"%s"' % released["topic"].encode())
    for name, value in released.items():
        assert name == "mask" or json.loads(written)[name] == value


def test_a_released_mask_keeps_its_pixels():
    pixels = decode(RELEASED[0]).pixels()
    assert pixels[30:40, 40:60].all() and pixels.sum() == 200 * 255


def test_added_fields_and_words_are_tolerated():
    assert decode(changed(lens={"zoom": 5}, flags=["iced"])).flags == ("iced",)
    with pytest.raises(UnknownTopic):
        decode(changed(topic="gimbal"))


def test_a_newer_format_says_to_upgrade():
    with pytest.raises(NewerFormat, match=r"format 2.*upgrade"):
        decode(changed(format=2, outline="something else"))


@pytest.mark.parametrize(
    "fields",
    [
        {"width": 10**9},
        {"width": 16384, "height": 16384},
        {"height": 0},
        {"hub_box": [300, 0, 30, 10]},
        {"hub_box": [40, 30, -20, -10]},
        {"hub_box": None},
        {"outline": [[0, 0, 10**30, 0]]},
        {"outline": [[0, 0, -1, 0]]},
        {"outline": [[0, 0, 1]]},
        {"outline": [[]]},
        {"outline": [[0, 0] * 5000]},
        {"width": 16384, "hub_box": [0, 0, 16384, 9], "outline": [[0, 0] + [16000, 0, -16000, 0] * 900]},
        {"parts": [{"name": "blade", "box": [300, 0, 30, 10], "outline": []}]},
        {"parts": [{"name": "blade", "box": [0, 0, 30, 10], "outline": [[0, 0, 31, 0]]}]},
        {"parts": [{"name": "blade", "box": [0, 0, 30, 10], "outline": []}] * 33},
        {"boot": "../up"},
        {"boot": "line\n"},
        {"age_ms": -1},
    ],
    ids=lambda fields: str(fields)[:50],
)
def test_a_mask_that_cannot_be_is_refused(fields):
    with pytest.raises(BadMessage):
        decode(changed(**fields))


@pytest.mark.parametrize("data", [b"", b"[]", b'{"topic":"\xff"}', b'{"x":' + b"[" * 60_000], ids=len)
def test_rubbish_is_refused(data):
    with pytest.raises(BadMessage):
        decode(data)


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(RELEASED), st.integers(0, 999), st.binary(max_size=3) | st.sampled_from([b"-", b"99"]))
def test_damage_is_refused_or_harmless(line, place, damage):
    place %= len(line)
    with suppress(BadMessage):
        message = decode(line[:place] + damage + line[place + 1 :])
        if isinstance(message, MaskMessage):
            assert message.pixels().shape == (message.height, message.width)


def test_a_finding_has_the_header_of_every_message():
    header, finding = (
        {(one.name, one.type, one.default) for one in msgspec.structs.fields(layout)}
        for layout in (Header, FindingMessage)
    )
    assert header < finding
