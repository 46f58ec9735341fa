from pathlib import Path

import msgspec
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.errors import HubwatchError
from edge.flight.config import Config, overridden, read_config
from edge.link.config import LinkConfig
from edge.options import Backend

EXAMPLE = Path(__file__).parents[2] / "systemd" / "hubwatch.yaml"
CLEAN = "source: rtsp://camera/main\nmodel:\n  backend: tensorrt\nrecord:\n  video: true\n"


def read(folder, content):
    path = folder / "config.yaml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_config(path)


def test_the_example_shows_every_key_at_its_default():
    assert (
        msgspec.structs.replace(read_config(EXAMPLE), source=None, telemetry=None, controller=None)
        == Config()
    )

    def keys(tree):
        return {key: keys(value) if isinstance(value, dict) else None for key, value in tree.items()}

    assert keys(yaml.safe_load(EXAMPLE.read_text())) == keys(msgspec.to_builtins(Config()))


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "  \r\n"),
        CLEAN.replace("\n", "\t\n"),
        CLEAN.replace("  ", "\t"),
        CLEAN.replace(" ", "\N{NO-BREAK SPACE}"),
        CLEAN.replace("tensorrt", "TensorRT").replace("record", "Record").replace("true", "Yes"),
        f"# Fl\N{LATIN SMALL LETTER U WITH DIAERESIS}gel\n---\n{CLEAN}limits:\n".encode("cp1252"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    assert read(tmp_path, saved) == read(tmp_path, CLEAN)
    assert read(tmp_path, saved).model.backend is Backend.TENSORRT


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("sorce: a.mp4", "line 1: unknown key sorce. Did you mean source?"),
        ("record:\n  quota_gb: 5", "line 2: unknown key record.quota_gb. Did you mean record.quota_mb?"),
        ("publish: tcp://127.0.0.1:1", "Did you mean link.publish?"),
        ("model:\n  backend: tensort", "model.backend cannot be 'tensort'. Did you mean tensorrt?"),
        ("record:\n  video: ture", "record.video cannot be 'ture'. Did you mean true?"),
        (
            "link:\n  preview_fps: 90",
            "link.preview_fps takes a number from 0 to 30, not 90. The nearest is 30",
        ),
        ("model:\n  threads: 2.2", "The nearest is 2."),
        ("limits:\n  hot_c: nan", "limits.hot_c takes a number"),
        ("record:\n  quota_mb: 20 GB", "record.quota_mb takes a whole number"),
        ("source: a\nsource: b", "line 2: source is given twice"),
        ("source: [a, b]", "source takes a single value"),
        ("record: true", "record takes `key: value` lines: enabled"),
        ("version: 2\nnew_key: 1", "newer hubwatch"),
        ("new_key: 1\nversion: 2", "newer hubwatch"),
        ("source: 'open", "this is not YAML"),
        (CLEAN.encode("utf-16"), "Save it as UTF-8"),
        ("#" * 200_000, "too large"),
        ("[" * 5000, "not YAML"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_slip_is_refused_by_name_with_the_nearest_valid_choice(tmp_path, content, words):
    with pytest.raises(HubwatchError) as refusal:
        read(tmp_path, content)
    assert words in str(refusal.value)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("line", ['source: "{}', "{}: 1", "model:\n  threads: {}", "model:\n  backend: {}"])
def test_a_refusal_never_quotes_a_password(tmp_path, line):
    with pytest.raises(HubwatchError) as refusal:
        read(tmp_path, line.format("rtsp://pilot:hunter2@camera/main"))
    assert "hunter2" not in str(refusal.value)


def test_text_stays_text_and_paths_start_at_the_file(tmp_path):
    config = read(tmp_path, "source: 0\nstate_dir: here\nlink:\n  aircraft: 007\nmodel:\n  bundle: ~/hub")
    assert (config.source, config.link.aircraft) == ("0", "007")
    assert (config.state_folder, config.model.bundle) == (tmp_path / "here", Path.home() / "hub")


def test_options_override_only_what_they_name():
    link = overridden(LinkConfig(connect=True), publish="tcp://127.0.0.1:7000", connect=False, keys=None)
    assert link == LinkConfig(connect=True, publish="tcp://127.0.0.1:7000")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*EXAMPLE.read_text().split(), *"\n\n\n\n  :[{&*!'~\0", "inf", "~nobody0/"])))
def test_any_text_is_read_or_refused(tmp_path_factory, words):
    try:
        assert isinstance(read(tmp_path_factory.getbasetemp(), " ".join(words)), Config)
    except HubwatchError as refusal:
        assert "config.yaml" in str(refusal)
