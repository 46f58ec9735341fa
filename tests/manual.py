"""Reads the commands and examples out of the manual, as a reader would copy them."""

import re
import shlex
import textwrap
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = {
    path.stem: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
OURS = re.compile(r"^(?:sudo .*? )?((?:edge(?:-\w+)?|python -m (?!venv)\S+|python \S+\.py)(?: .*)?)$")


def examples(page, language):
    return [
        textwrap.dedent(block) for block in re.findall(rf"```{language}\n(.*?) *```", PAGES[page], re.DOTALL)
    ]


def commands(page):
    """In order, from blocks and from sentences. A sentence that gives no argument only names its command."""
    found = []
    for block, indented, inline in re.findall(
        r"```(?s:(.*?))```|^    (\S(?:.*\\\n)*.*)|`([^`]+)`", PAGES[page], re.M
    ):
        for line in (block or indented or inline).replace("\\\n", " ").splitlines():
            if match := OURS.match(line):
                words = shlex.split(match[1], comments=True)
                if not inline or len(words) > 2:
                    found.append(words)
    return found
