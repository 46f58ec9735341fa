"""A report as one SVG: where the latency goes, and how the rate holds as the computer warms."""

from collections.abc import Iterator
from html import escape

from edge.bench.figures import BenchReport, BenchRun
from edge.bench.table import MASK_STAGES, setting
from edge.bench.timeline import in_periods

COLOURS = ("#0072b2", "#999999", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
WIDTH, LEFT, RIGHT = 900, 70, 860
ROW, CHART_HEIGHT = 26, 130
MOST_POINTS = 200
CHARTS = {"fps": "Flat out: frames a second", "temperature_c": "Temperature, C", "power_w": "Power, W"}


def plot_svg(report: BenchReport) -> str:
    lines = setting(report).splitlines()
    blocks = [([_text(10, 20 + 16 * row, line[2:]) for row, line in enumerate(lines)], 20 + 16 * len(lines))]
    blocks.append((list(_latency_bars(report)), ROW * (len(report.trials) + 3)))
    runs = [trial.flat_out for trial in report.trials]
    for field, title in CHARTS.items():
        if shapes := list(_chart(runs, field, title)):
            blocks.append((shapes, CHART_HEIGHT + 3 * ROW))
    groups, top = [], 0
    for shapes, height in blocks:
        groups.append(f'<g transform="translate(0 {top})">{"".join(shapes)}</g>\n')
        top += height
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {top}" font-family="sans-serif"'
        f' font-size="12">\n<rect width="100%" height="100%" fill="white"/>\n{"".join(groups)}</svg>\n'
    )


def _latency_bars(report: BenchReport) -> Iterator[str]:
    runs = [trial.paced for trial in report.trials]
    px_per_ms = (RIGHT - LEFT - 130) / max(max(run.latency_ms.p99, run.latency_ms.mean) for run in runs)
    yield _title(f"Paced at {runs[0].rate_fps:g} FPS: mean latency by stage, and its p99")
    for row, run in enumerate(runs, 1):
        x, y = float(LEFT), row * ROW
        yield _text(LEFT - 8, y + 14, run.precision, 'text-anchor="end"')
        for stage, colour in zip(MASK_STAGES, COLOURS, strict=True):
            width = run.stages_ms[stage].mean * px_per_ms
            yield f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="20" fill="{colour}"/>'
            x += width
        p99_x = LEFT + run.latency_ms.p99 * px_per_ms
        yield f'<path d="M{x:.1f} {y + 10}H{p99_x:.1f}m0 -7v14" stroke="black" fill="none"/>'
        yield _text(max(x, p99_x) + 6, y + 14, f"{run.latency_ms.mean:.1f}, p99 {run.latency_ms.p99:.1f} ms")
    for column, (stage, colour) in enumerate(zip(MASK_STAGES, COLOURS, strict=True)):
        yield _key(column, (len(runs) + 1.6) * ROW, stage.replace("_", " "), colour)


def _chart(runs: list[BenchRun], field: str, title: str) -> Iterator[str]:
    """Nothing if the runs were too short or the sensor is absent. Red dots mark throttling."""
    curves = [
        [
            (sample.at_s, value, sample.throttled)
            for sample in in_periods(run.timeline, MOST_POINTS)
            if (value := getattr(sample, field)) is not None
        ]
        for run in runs
    ]
    if max(map(len, curves)) < 2:
        return
    end_s, highest = (max(point[axis] for curve in curves for point in curve) or 1 for axis in (0, 1))
    bottom = ROW + CHART_HEIGHT
    yield _title(title)
    yield f'<path d="M{LEFT} {ROW}V{bottom}H{RIGHT}" stroke="black" fill="none"/>'
    for x, y, label in (LEFT - 6, ROW + 4, f"{highest:.0f}"), (LEFT - 6, bottom, "0"):
        yield _text(x, y, label, 'text-anchor="end"')
    yield _text(RIGHT, bottom + 16, f"{end_s:.0f} s", 'text-anchor="end"')
    for column, (run, curve, colour) in enumerate(zip(runs, curves, COLOURS[::3], strict=False)):
        points = []
        for at_s, value, throttled in curve:
            x_px, y_px = LEFT + at_s / end_s * (RIGHT - LEFT), bottom - value / highest * CHART_HEIGHT
            points.append(f"{x_px:.1f},{y_px:.1f}")
            if throttled:
                yield f'<circle cx="{x_px:.1f}" cy="{y_px:.1f}" r="3" fill="red"/>'
        yield f'<polyline points="{" ".join(points)}" stroke="{colour}" stroke-width="2" fill="none"/>'
        yield _key(column, bottom + 20, run.precision, colour)
    if any(point[2] for curve in curves for point in curve):
        yield _key(len(runs), bottom + 20, "throttled", "red")


def _key(column: int, y: float, label: str, colour: str) -> str:
    return _text(LEFT + 112 * column, y, f"\N{BLACK SQUARE} {label}", f'fill="{colour}"')


def _title(words: str) -> str:
    return _text(10, 14, words, 'font-weight="bold"')


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'
