"""The manual, against the programs, files and words that it names."""

import io
import re
import runpy
from importlib.metadata import entry_points
from pathlib import Path
from unittest.mock import Mock

import pytest
import typer
from markdown_it import MarkdownIt
from pypdf import PdfReader
from typer.core import TyperCommand
from typer.main import get_command

from edge import console
from edge.flight.config import read_config
from edge.video.telemetry.history import PoseHistory
from tests.manual import PAGES, ROOT, commands, examples

MANUAL = "\n".join(PAGES.values())
COMMANDS = sorted({tuple(words) for page in PAGES for words in commands(page)})


def make_inputs(arguments):
    """Empty ones, for the benchmarks, whose parsers check that they exist."""
    for path in (Path(word) for word in arguments if re.match(r"DATA|\.\./|\w[\w/-]*\.mp4", word)):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch() if path.suffix else path.mkdir(exist_ok=True)


@pytest.fixture
def parse(monkeypatch, tmp_path):
    """Starts a program as a shell would, and stops it once its arguments are accepted."""
    (tmp_path / "clone").mkdir()
    monkeypatch.chdir(tmp_path / "clone")
    monkeypatch.setattr(TyperCommand, "invoke", lambda *_: None)
    monkeypatch.setattr(console, "logging", Mock())

    def parse(program, *arguments):
        make_inputs(arguments)
        monkeypatch.setattr(typer.Typer, "__call__", lambda app: get_command(app).main(arguments))
        if program != "python":
            start = entry_points(group="console_scripts")[program].load()
        else:
            module, *arguments = arguments[arguments[0] == "-m" :]
            path = ROOT / module.removesuffix(".py").replace(".", "/")
            path = path / "__main__.py" if path.is_dir() else path.with_suffix(".py")
            if "import typer" not in path.read_text(encoding="utf-8"):
                return 0  # It has no parser, and would start its work.
            monkeypatch.syspath_prepend(path.parent if module.endswith(".py") else ROOT)
            start = lambda: runpy.run_path(str(path), run_name="__main__")  # noqa: E731
        with pytest.raises(SystemExit) as stop:
            start()
        return stop.value.code

    return parse


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_the_program_takes_each_command(words, parse):
    assert parse(*words) == 0


def test_a_wrong_command_is_noticed(parse):
    assert {words[0] for words in COMMANDS} >= {"edge", "edge-train", "edge-calib", "edge-export", "python"}
    assert parse("edge", "segment", "CARD", "--output", "results") == 2
    assert parse("python", "-m", "benchmarks.logbook", "decades") == 2


def test_the_files_and_make_targets_exist():
    paths = re.findall(r"[` ]((?:tests|edge|benchmarks|systemd|jetson|\.ci)/[\w./-]*)[` ]", MANUAL)
    assert len(paths) > 10 and [path for path in paths if not (ROOT / path).exists()] == []
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    assert set(re.findall(r"(?:^|`)make (\w+)", MANUAL, re.MULTILINE)) <= set(targets)


def test_the_architecture_names_every_package():
    named = set(re.findall(r"`(\w+)`", PAGES["architecture"]))
    packages = [*ROOT.glob("edge/*/__init__.py"), *ROOT.glob("edge/logbook/*/__init__.py")]
    assert {path.parent.name for path in packages} - named == set()


def test_the_line_of_telemetry_gives_a_pose():
    history = PoseHistory()
    history.add(examples("telemetry", "json")[0].encode(), 0)
    pose = history.pose_at(0)
    assert (pose.position.latitude, pose.gimbal_yaw, pose.range_m) == (55.5, 170, 25.3)


def test_the_ports_and_calls_that_the_engineer_is_told_of_exist():
    ports = re.findall(r'SYMLINK\+="(.*?)"', (ROOT / "jetson" / "70-hubwatch.rules").read_text())
    assert set(re.findall(r"/dev/(dji-\w+)", MANUAL)) == set(ports)
    header, config = (
        (ROOT / "forwarder" / "hubwatch_forwarder.h").read_text(),
        ROOT / "systemd" / "hubwatch.yaml",
    )
    assert set(re.findall(r"(hubwatch_psdk_\w+)\(void", header)) == set(
        re.findall(r"hubwatch_psdk_\w+", MANUAL)
    )
    assert f"CONTROLLER_PORT {read_config(config).controller.rpartition(':')[2]}" in header


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_checklist_prints_on_one_page(paper, page):
    page.set_content(f"<body style='font: 16px/1.5 sans-serif'>{MarkdownIt().render(PAGES['checklist'])}")
    pdf = page.pdf(format=paper, margin=dict.fromkeys(["top", "bottom", "left", "right"], "2cm"))
    (sheet,) = PdfReader(io.BytesIO(pdf)).pages
    assert "Before leaving" in " ".join(sheet.extract_text().split())
