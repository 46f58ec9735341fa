"""A run's seconds, gathered into fewer stretches."""

from statistics import fmean

from edge.bench.figures import BenchRun, Moment

STRETCHES = 10


def stretches(timeline: list[Moment], count: int = STRETCHES) -> list[Moment]:
    """Each has its end, its mean rate and power, its highest temperature, and any throttling."""
    count = min(count, len(timeline))
    parts = (timeline[n * len(timeline) // count : (n + 1) * len(timeline) // count] for n in range(count))
    return [_gathered(part) for part in parts]


def lasting_fps(run: BenchRun) -> float:
    """The rate that holds once the computer is warm: the lower of the run's and its last tenth's."""
    is_long = len(run.timeline) >= STRETCHES
    return min(run.fps, stretches(run.timeline)[-1].fps) if is_long else run.fps


def _gathered(moments: list[Moment]) -> Moment:
    powers_w = [each.power_w for each in moments if each.power_w is not None]
    return Moment(
        at_s=moments[-1].at_s,
        fps=fmean(each.fps for each in moments),
        temperature_c=max((t for each in moments if (t := each.temperature_c) is not None), default=None),
        power_w=fmean(powers_w) if powers_w else None,
        throttled=any(each.throttled for each in moments),
    )
