"""A report as tables."""

from collections.abc import Iterator

from edge.bench.figures import BenchReport, BenchRun, Spread, Trial
from edge.bench.markdown import markdown_table
from edge.bench.timeline import PERIODS, in_periods

MASK_STAGES = ("decode", "waiting", "network", "cut_and_outline", "view", "publish", "link")
SIDE_JOBS = ("inspection", "preview")


def report_text(report: BenchReport) -> str:
    summaries = [_summary(trial) for trial in report.trials]
    parts = [
        setting(report),
        markdown_table([name, *(summary[name] for summary in summaries)] for name in summaries[0]),
    ]
    for trial in report.trials:
        parts += [markdown_table(_stage_rows(run)) for run in (trial.paced, trial.flat_out)]
        if len(trial.flat_out.timeline) >= PERIODS:
            parts.append(markdown_table(_timeline_rows(trial.flat_out)))
    return "\n\n".join([*parts, *_notes(report)])


def setting(report: BenchReport) -> str:
    machine, run = report.machine, report.trials[0].paced
    hardware = [machine.name, f"cores: {machine.cores}", f"power mode: {machine.power_mode or 'unknown'}"]
    versions = dict(machine.versions)
    if run.gpu:
        hardware.insert(1, run.gpu["name"])
        versions |= {"CUDA": run.gpu["cuda_version"], "TensorRT": run.gpu["tensorrt_version"]}
    sizes = ", ".join(f"{name} {use.size[0]}x{use.size[1]}" for name, use in run.passes.items())
    return (
        f"- Machine: {', '.join(hardware)}\n"
        f"- Software: {', '.join(map(' '.join, versions.items()))}\n"
        f"- Model: {run.model} on {run.backend}; {sizes}\n"
        f"- Video: {report.source}, {run.size[0]}x{run.size[1]}, decoded by {run.decoder}"
    )


def _summary(trial: Trial) -> dict[str, str]:
    flat_out, paced = trial.flat_out, trial.paced
    cpu, latency = paced.cpu_ms, paced.latency_ms
    heat = in_periods(flat_out.timeline + paced.timeline, 1)
    rows = {
        "": paced.precision,
        "flat out: FPS": f"{flat_out.fps:.1f}",
        "flat out: frames segmented, with a hub": f"{flat_out.received}, {flat_out.with_hub}",
        "flat out: CPU a frame, ms": f"{flat_out.cpu_ms.total:.2f}",
        f"paced at {paced.rate_fps:g}: FPS": f"{paced.fps:.1f}",
        "paced: frames missed": f"{paced.offered - paced.received} of {paced.offered}",
        "paced: latency p50, p99, max, ms": f"{latency.p50:.1f}, {latency.p99:.1f}, {latency.max:.1f}",
        "paced: CPU a frame, ms": f"{cpu.total:.2f}",
        "paced: of it decode, networks, rest": f"{cpu.decode:.2f}, {cpu.networks:.2f}, {cpu.rest:.2f}",
        "paced: masks, all messages, kbit/s": (
            f"{paced.link_kbit_s['mask']:.0f}, {sum(paced.link_kbit_s.values()):.0f}"
        ),
        "paced: flight record, MB an hour": f"{paced.record_bytes / 1e6 * 3600 / paced.seconds:.0f}",
        "peak memory, MB": _number(max(flat_out.memory_mb or 0, paced.memory_mb or 0) or None, 0),
        "highest temperature, C": _number(heat[0].temperature_c if heat else None),
        "mean power, W": _number(heat[0].power_w if heat else None),
    }
    if accuracy := trial.accuracy:
        rows["hub IoU, mIoU, F1"] = f"{accuracy.hub_iou:.3f}, {accuracy.miou:.3f}, {accuracy.f1:.3f}"
        rows["hub-free pictures with a false hub"] = f"{accuracy.false_hubs} of {accuracy.hub_free}"
    return rows


def _stage_rows(run: BenchRun) -> Iterator[list[str]]:
    def row(name: str, spread: Spread) -> list[str]:
        times_ms = spread.mean, spread.p50, spread.p95, spread.p99, spread.max
        return [name.replace("_", " "), str(spread.count), *(f"{time_ms:.2f}" for time_ms in times_ms)]

    heading = f"{run.precision}, {'paced' if run.rate_fps else 'flat out'}: ms"
    yield [heading, "count", "mean", "p50", "p95", "p99", "max"]
    yield from (row(stage, run.stages_ms[stage]) for stage in MASK_STAGES)
    yield row("arrival to subscriber", run.latency_ms)
    yield from (row(f"beside it: {job}", run.stages_ms[job]) for job in SIDE_JOBS if job in run.stages_ms)


def _timeline_rows(run: BenchRun) -> Iterator[list[str]]:
    yield [f"{run.precision}, flat out: until s", "FPS", "C", "W", "throttled"]
    for each in in_periods(run.timeline):
        figures = _number(each.at_s, 0), *map(_number, (each.fps, each.temperature_c, each.power_w))
        yield [*figures, "yes" if each.throttled else "no"]


def _notes(report: BenchReport) -> Iterator[str]:
    for trial in report.trials:
        runs, name = (trial.flat_out, trial.paced), trial.paced.precision
        notes = list(dict.fromkeys(warning for run in runs for warning in run.warnings))
        if any(sample.throttled for run in runs for sample in run.timeline):
            notes.append("The computer throttled its clocks.")
        if not trial.flat_out.with_hub:
            notes.append("No hub was found, so these are the figures of searching, with nothing to inspect.")
        if trial.paced.backend == "onnxruntime" and name != "fp32":
            notes.append("The CPU only imitates this precision: it shows the accuracy, not a GPU's speed.")
        yield from (f"Note, {name}: {note}" for note in notes)


def _number(value: float | None, decimals: int = 1) -> str:
    return "unknown" if value is None else f"{value:.{decimals}f}"
