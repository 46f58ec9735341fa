"""The aircraft's health as a pre-flight checklist, and as figures."""

import math

import msgspec

from edge.ground.live import Banner, Live
from edge.link.messages import HealthMessage
from edge.logbook.wording import in_words, remedy
from edge.vision.finding import ViewFlag

LOW_DISK_MB = 1000
LOW_FPS = 5


class Check(msgspec.Struct, frozen=True):
    name: str
    ok: bool
    text: str


def video_check(live: Live, fault: Banner | None, now_s: float) -> Check:
    """`fault` is the link's or the video's."""
    if not (mask := live.mask) or (fault and fault.level == "alarm"):
        return Check("Video", False, "No live picture")
    if ViewFlag.THERMAL in mask.message.flags:
        return Check("Video", False, f"{in_words(ViewFlag.THERMAL)}. {remedy(ViewFlag.THERMAL)}.")
    if math.isinf(age_s := mask.age_s(now_s)):  # Only the second port can tell, and it has its own check.
        return Check("Video", True, "Arriving")
    return Check("Video", not fault, f"{age_s:.1f} s behind")


def findings_check(health: HealthMessage | None, can_fetch: bool) -> Check:
    if not (health and can_fetch):
        return Check("Findings", False, "The second port has not answered" if health else "Unknown")
    if health.undelivered_findings:
        return Check("Findings", False, f"{health.undelivered_findings} still on board")
    return Check("Findings", True, "Can be fetched")


def aircraft_checks(health: HealthMessage | None) -> list[Check]:
    if health is None:
        return [Check(name, False, "Unknown") for name in ("Model", "Computer", "Recording")]
    return [_model(health), _computer(health), _recording(health)]


def _model(health: HealthMessage) -> Check:
    if not health.backend:
        return Check("Model", False, "Loading")
    return Check("Model", health.fps >= LOW_FPS, f"{health.fps:.0f} FPS, {health.backend} {health.precision}")


def _computer(health: HealthMessage) -> Check:
    faults = list(health.warnings)  # These include whatever has given way to heat or overload.
    if health.throttled:
        faults.append("Throttled.")
    sensors = [(health.temperature_c, "°C"), (health.power_w, "W")]
    readings = ", ".join(f"{value:.0f} {unit}" for value, unit in sensors if value is not None)
    return Check("Computer", not faults, " ".join([*faults, readings]).strip() or "No warnings")


def _recording(health: HealthMessage) -> Check:
    if health.unsaved_findings:
        return Check("Recording", False, f"Findings not saved on board: {health.unsaved_findings}")
    if not health.recording:
        return Check("Recording", False, "Off on board")
    if health.disk_free_mb is None:
        return Check("Recording", True, "On")
    return Check("Recording", health.disk_free_mb >= LOW_DISK_MB, f"{health.disk_free_mb / 1000:.1f} GB free")


def figures(health: HealthMessage | None) -> list[tuple[str, str]]:
    if health is None:
        return []
    return [
        ("Aircraft", health.aircraft),
        ("State", in_words(health.state)),
        ("Model", health.model),
        ("Video", f"{in_words(health.video)}; decoder: {health.decoder}"),
        ("Frames", f"{health.frames}; {health.dropped_frames} dropped, {health.damaged_frames} damaged"),
        ("Stages", ", ".join(f"{stage} {ms:.1f} ms" for stage, ms in health.stage_ms.items())),
        ("Findings", f"{health.findings} since start-up; {health.undelivered_findings} still to deliver"),
    ]
