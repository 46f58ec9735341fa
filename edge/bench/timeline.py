"""A run's seconds, gathered into a few periods."""

from statistics import fmean

from edge.bench.figures import BenchRun, HealthSample

PERIODS = 10


def in_periods(timeline: list[HealthSample], count: int = PERIODS) -> list[HealthSample]:
    """Each has its end, its mean rate and power, its highest temperature, and any throttling."""
    count = min(count, len(timeline))
    parts = (timeline[n * len(timeline) // count : (n + 1) * len(timeline) // count] for n in range(count))
    return [_gathered(part) for part in parts]


def lasting_fps(run: BenchRun) -> float:
    """The rate that holds once the computer is warm: the lower of the run's and its last tenth's."""
    is_long = len(run.timeline) >= PERIODS
    return min(run.fps, in_periods(run.timeline)[-1].fps) if is_long else run.fps


def _gathered(samples: list[HealthSample]) -> HealthSample:
    powers_w = [each.power_w for each in samples if each.power_w is not None]
    return HealthSample(
        at_s=samples[-1].at_s,
        fps=fmean(each.fps for each in samples),
        temperature_c=max((t for each in samples if (t := each.temperature_c) is not None), default=None),
        power_w=fmean(powers_w) if powers_w else None,
        throttled=any(each.throttled for each in samples),
    )
