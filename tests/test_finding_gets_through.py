"""The demo's clip has one patch of corrosion. The real commands must bring it to the report."""

import json
import subprocess
import sys

import pytest

from edge.demo import CLIP


def edge(*arguments):
    subprocess.run([sys.executable, "-m", "edge", *map(str, arguments)], check=True, timeout=300)


@pytest.mark.parametrize("road", ["run", "segment"])
def test_the_demo_clips_corrosion_reaches_the_report(road, tmp_path):
    out = tmp_path / "out"
    if road == "run":
        edge("run", "--source", CLIP, "--publish", f"ipc://{tmp_path}/link", "--state-dir", out)
    else:
        edge("segment", CLIP, "--out", out)
    edge("report", out, "--out", tmp_path / "report.html")
    (turbine,) = json.loads((tmp_path / "report.json").read_text())["turbines"]
    assert turbine["result"] == "findings_to_review"
    kinds = [finding["kind"] for finding in turbine["findings"]]
    # A busy computer's looks each count as a photo, and a few frames alone raise the grime on a blade's root.
    assert kinds == ["corrosion"] or (road, kinds) == ("run", ["corrosion", "stain"])
    assert "Corrosion" in (tmp_path / "report.html").read_text()
