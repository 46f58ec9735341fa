"""The pilot's and the engineer's pages, against the commands, files and words that they name."""

import io
import re
import shlex
import textwrap
from pathlib import Path

from markdown_it import MarkdownIt
from pypdf import PdfReader
from typer.main import get_command

from edge.cli import make_app
from edge.flight.config import read_config

ROOT = Path(__file__).parents[1]
NAMES = "pilot", "aircraft", "jetson", "daemon", "video", "link", "link-format", "flight-record", "python"
PAGES = {name: (ROOT / "docs" / f"{name}.md").read_text() for name in NAMES}
MANUAL = "\n".join(PAGES.values())


def test_every_edge_command_is_one_that_edge_takes():
    commands = get_command(make_app()).commands
    lines = re.findall(r"(?:^|`|journal )edge (\w[^`#\n]*)", MANUAL, re.MULTILINE)
    assert len(lines) > 15
    for name, *arguments in map(shlex.split, lines):
        if arguments:
            commands[name].make_context(name, arguments)


def test_the_config_for_a_radio_is_read(tmp_path):
    (example,) = re.findall(r"```yaml\n(.*?) *```", MANUAL, re.DOTALL)
    (tmp_path / "config.yaml").write_text(textwrap.dedent(example))
    assert read_config(tmp_path / "config.yaml").link.keys == tmp_path / "aircraft.key"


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


def test_the_checklist_prints_on_the_first_page(page):
    page.set_content(
        f"<body style='font: 16px/1.5 sans-serif'>{MarkdownIt().render(PAGES['pilot'].split('![')[0])}"
    )
    first = PdfReader(io.BytesIO(page.pdf(format="Letter", margin={"top": "2cm", "bottom": "2cm"}))).pages[0]
    assert "could not be inspected" in " ".join(first.extract_text().split())
