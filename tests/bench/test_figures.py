from xml.etree import ElementTree

import pytest

from edge.bench.figures import BenchReport, BenchRun, Cpu, HealthSample, Machine, PassUse, Spread, Trial
from edge.bench.plot import plot_svg
from edge.bench.table import MASK_STAGES, report_text
from edge.bench.timeline import in_periods, lasting_fps


def test_one_stall_shows_and_is_not_averaged_away():
    assert Spread.of([500.0, *[1.0] * 49]) == Spread(50, 10.98, 1, 1, 500, 500)
    assert Spread.of(range(1, 101)) == Spread(100, 50.5, 50, 95, 99, 100)
    assert Spread.of([7.0]) == Spread(1, 7, 7, 7, 7, 7)


@pytest.fixture
def warming():
    """100 s in which the last 20 are throttled to half the rate."""
    spread = Spread.of([1.0, 2.0])
    return BenchRun(
        started_s=0,
        model="hub",
        backend="tensorrt",
        precision="int8",
        gpu={"name": "Orin", "cuda_version": "12.6", "tensorrt_version": "10.3"},
        decoder="opencv",
        size=(1920, 1080),
        offered=9000,
        segmented=9000,
        dropped=0,
        cpu_ms=Cpu(4, 2, 1, 1),
        passes={"follow": PassUse((192, 192), 9000, 1)},
        stages_ms=dict.fromkeys(MASK_STAGES, spread),
        memory_mb=300,
        record_bytes=10**6,
        rate_fps=30,
        seconds=100,
        received=9000,
        with_hub=9000,
        findings=0,
        fps=90,
        latency_ms=Spread.of([10.0, 11.0]),
        link_kbit_s={"mask": 90},
        timeline=[HealthSample(s, 50 if s > 80 else 100, s - 1, 15, s > 80) for s in range(1, 101)],
        warnings=[],
    )


def test_the_lasting_rate_is_the_throttled_one(warming):
    assert in_periods(warming.timeline)[-3:] == [
        HealthSample(80, 100, 79, 15, False),
        HealthSample(90, 50, 89, 15, True),
        HealthSample(100, 50, 99, 15, True),
    ]
    assert lasting_fps(warming) == 50


def test_throttling_shows_in_the_table_and_the_plot(warming):
    report = BenchReport.of("a.mp4", Machine("Orin NX", 8, "15W", {}), [Trial(warming, warming)])
    text = " ".join(report_text(report).split())
    for words in "| 100 | 50.0 | 99.0 | 15.0 | yes |", "throttled its clocks", "15W", "TensorRT 10.3":
        assert words in text
    plot = ElementTree.fromstring(plot_svg(report))
    assert len(plot.findall(".//{*}polyline")) == 3
    assert len(plot.findall(".//{*}circle")) == 3 * 20
