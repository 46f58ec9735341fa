import json
import shutil
from collections import namedtuple

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcap.reader import make_reader
from mcap.writer import Writer

from edge.errors import HubwatchError
from edge.flight.config import RecordConfig
from edge.flight.record import mcap_file
from edge.flight.record.reader import find_segments, read_record, read_stamps, replay_times
from edge.flight.record.recorder import Recorder
from edge.flight.record.segment import Segment
from edge.flight.record.store import MESSAGES, VIDEO, FlightsFolder
from edge.imaging.box import Box
from edge.imaging.pose import Pose, Position
from edge.link.messages import FindingMessage, HealthMessage, MaskMessage, PreviewMessage
from tests.waiting import wait_for

JPEG = cv2.imencode(".jpg", np.zeros((90, 160, 3), np.uint8))[1].tobytes()
POSE = Pose(position=Position(55.5, 8.25, 90.0))
MASK = MaskMessage(
    seq=1, pose=POSE, frame=1, width=320, height=180, hub_box=Box(20, 40, 9, 9), outline=((0, 0, 8, 0, 0, 8),)
)
FINDING = FindingMessage(
    kind="crack",
    score=1,
    box=MASK.hub_box,
    relative_size=1,
    frame=1,
    track_id=1,
    captured_s=0,
    evidence_jpeg=JPEG,
)
ONE_OF_EACH = [HealthMessage(state="running"), MASK, PreviewMessage(mask=MASK, jpeg=JPEG), FINDING]


def record(folder, messages, **config):
    with Recorder(folder, RecordConfig(keep_free_mb=0, **config)) as recorder:
        for message in messages:
            recorder.add(message)
    recorder._thread.join()  # Closing doesn't wait for a slow disk.


def standard_read(path):
    with path.open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        assert reader.get_summary().chunk_indexes
        return {
            channel.topic: (schema, json.loads(one.data)) for schema, channel, one in reader.iter_messages()
        }


@pytest.fixture(scope="module")
def flushed(tmp_path_factory):
    """A segment's bytes, its messages, and its size after each of them was synced."""
    stem = tmp_path_factory.mktemp("flushed") / "000000"
    segment, sizes = Segment(stem), []
    masks = [MaskMessage(frame=frame, width=320, height=180) for frame in range(10)]
    for mask in masks:
        segment.add(mask, mask.frame)
        segment.sync()
        sizes.append(segment.size_bytes)
    segment.close()
    return stem.with_suffix(MESSAGES).read_bytes(), masks, sizes


def test_messages_come_back_as_they_were_and_runs_keep_their_order(tmp_path):
    record(tmp_path, ONE_OF_EACH)
    record(tmp_path, [MASK])
    assert list(read_record(tmp_path)) == [*ONE_OF_EACH, MASK]


def test_foxglove_gets_its_own_schemas_and_none_that_it_refuses(tmp_path):
    record(tmp_path, ONE_OF_EACH)
    topics = standard_read(*find_segments(tmp_path))

    def check(schema):
        assert schema["type"] in {"object", "array", "string", "number", "boolean"}
        if schema["type"] == "array":
            assert schema["items"]["type"] != "array"
            check(schema["items"])
        for field in schema["properties"].values() if schema["type"] == "object" else ():
            check(field)

    for schema, _ in topics.values():
        check(json.loads(schema.data))
    image_schema, image = topics["/preview/image"]
    assert (image_schema.name, image["format"]) == ("foxglove.CompressedImage", "jpeg")
    assert json.loads(image_schema.data)["properties"]["data"]["contentEncoding"] == "base64"
    assert topics["/finding/evidence"][1]["data"] == image["data"]
    fix_schema, fix = topics["/position"]
    assert (fix_schema.name, fix["latitude"], fix["altitude"]) == ("foxglove.LocationFix", 55.5, 90)
    (ring,) = topics["/preview/outline"][1]["points"]
    assert [(round(point["x"]), round(point["y"])) for point in ring["points"]] == [
        (10, 20),
        (14, 20),
        (14, 24),
    ]


@settings(derandomize=True, deadline=None)
@given(share=st.floats(0, 1), tail=st.sampled_from([b"", bytes(4096)]))
def test_a_cut_off_segment_gives_all_that_was_synced(tmp_path_factory, flushed, share, tail):
    content, masks, sizes = flushed
    length = round(share * len(content))
    path = tmp_path_factory.getbasetemp() / "cut.mcap"
    path.write_bytes(content[:length] + tail)
    read = list(read_record(path))
    assert read == masks[: len(read)]
    assert len(read) >= sum(size <= length for size in sizes)


def test_damage_in_the_middle_costs_one_chunk_and_is_reported(tmp_path, flushed, caplog):
    content, masks, sizes = flushed
    path = tmp_path / "damaged.mcap"
    path.write_bytes(content[: sizes[3] + 80] + b"rubbish!" + content[sizes[3] + 88 :])
    assert list(read_record(path)) == masks[:4] + masks[5:]
    assert "damaged" in caplog.text


@settings(derandomize=True, deadline=None)
@given(share=st.floats(0, 0.99), junk=st.binary(min_size=1, max_size=9), size=st.integers(1, 900))
def test_a_hole_anywhere_costs_only_what_it_touches_and_the_caller_is_told(
    tmp_path_factory, flushed, share, junk, size
):
    content, masks, sizes = flushed
    start, losses = round(share * sizes[-1]), []
    path = tmp_path_factory.getbasetemp() / "holed.mcap"
    path.write_bytes(content[:start] + (junk * size)[:size] + content[start + size :])
    read = list(read_record(path, losses.append))
    spans = zip(masks, [0, *sizes], sizes, strict=False)
    assert all(mask in read for mask, begins, ends in spans if ends <= start or begins >= start + size)
    assert read == [mask for mask in masks if mask in read]
    assert losses or read == masks
    for loss in losses:
        assert {loss.before, loss.after} <= {*read, None} and "holed.mcap is damaged" in str(loss)


def test_a_damaged_byte_in_the_head_which_has_no_checksum_costs_no_message(tmp_path, flushed):
    content, masks, _ = flushed
    for at in range(content.index(mcap_file.CHUNK_SIGN) - mcap_file.CHUNK_SIGN_AT):
        (tmp_path / "a.mcap").write_bytes(content[:at] + b"\0" + content[at + 1 :])
        assert list(read_record(tmp_path / "a.mcap")) == masks


def test_the_next_run_mends_a_cut_off_segment_for_other_programs(tmp_path, flushed):
    content, _, sizes = flushed
    path = tmp_path / "000001_1970-01-01_0000" / "000000.mcap"
    path.parent.mkdir()
    path.write_bytes(content[: sizes[5] + 30])
    record(tmp_path, [])
    assert standard_read(path)["/mask"][1]["frame"] == 5


def test_other_files_and_newer_records_are_refused(tmp_path, monkeypatch):
    with pytest.raises(HubwatchError, match="no flight record"):
        list(read_record(tmp_path))
    with monkeypatch.context() as newer:
        newer.setattr(mcap_file, "FORMAT", mcap_file.FORMAT + 1)
        record(tmp_path, [MASK])
    with pytest.raises(HubwatchError, match="newer hubwatch"):
        list(read_record(tmp_path))
    (tmp_path / "notes.mcap").write_text("Turbine 7")
    with pytest.raises(HubwatchError, match="not an MCAP file"):
        list(read_record(tmp_path / "notes.mcap"))
    with (tmp_path / "robot.mcap").open("wb") as file:
        (writer := Writer(file)).start()
        writer.register_schema("sensor_msgs/Image", "ros1msg", b"")
        writer.finish()
    with pytest.raises(HubwatchError, match="not a hubwatch flight record"):
        list(read_record(tmp_path / "robot.mcap"))


def test_video_is_kept_untouched_across_segments(tmp_path):
    pieces = [np.random.default_rng(seed).bytes(30_000) for seed in range(20)]
    with Recorder(tmp_path, RecordConfig(quota_mb=1, keep_free_mb=0)) as recorder:
        for piece in pieces:
            recorder.add_video(piece)
        parts = lambda: sorted(tmp_path.glob("*/*.h264"))  # noqa: E731
        wait_for(lambda: b"".join(part.read_bytes() for part in parts()) == b"".join(pieces))
    assert len(parts()) > 1


def filled_store(folder, quota_bytes, keep_free_bytes=0):
    """Two runs of 400 bytes; the later one has the earlier date."""
    for run in "000001_2027-01-01_1200", "000002_1970-01-01_0000", "holiday":
        (folder / run).mkdir()
        for name in "000000.mcap", "000000.h264", "000001.mcap", "000001.h264":
            (folder / run / name).write_bytes(bytes(100))
    return FlightsFolder(folder, quota_bytes, keep_free_bytes)


@pytest.mark.parametrize(
    ("quota_bytes", "video", "messages"), [(900, "1122", "1122"), (600, "2", "1122"), (300, "", "22")]
)
def test_the_quota_takes_old_video_first_and_only_our_own_files(tmp_path, quota_bytes, video, messages):
    store = filled_store(tmp_path, quota_bytes)
    assert store.next_segment(100).parent.name.startswith("000003")
    kept = ["".join(path.parent.name[5] for path in store.segments(suffix)) for suffix in (VIDEO, MESSAGES)]
    assert kept == [video, messages]
    assert len(list((tmp_path / "holiday").iterdir())) == 4


def test_a_disk_that_others_have_filled_costs_no_record(tmp_path, monkeypatch):
    store = filled_store(tmp_path, quota_bytes=10**6, keep_free_bytes=5000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(1000))
    with pytest.raises(OSError, match="full"):
        store.next_segment(100)
    assert len(store.segments(VIDEO)) == 4


def test_replay_keeps_the_pace_and_skips_the_time_between_boots(tmp_path):
    sent = [("a", 50), ("a", 51), ("a", 50.5), ("a", 900), ("b", 3), ("b", 3.5)]
    messages = [HealthMessage(state="running", boot=boot, sent_s=sent_s) for boot, sent_s in sent]
    record(tmp_path, [*messages[:2], FINDING, *messages[2:]])
    for read in read_record, read_stamps:
        times_s = [at_s for at_s, _ in replay_times(read(*find_segments(tmp_path)))]
        assert times_s == pytest.approx([0, 1, 1, 1, 3, 3, 3.5], abs=0.01)
