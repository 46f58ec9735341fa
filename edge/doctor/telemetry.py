"""What the telemetry says, and what a flight would lack."""

import time
from datetime import datetime, timezone

from edge.errors import HubwatchError
from edge.imaging.pose import Pose
from edge.video.telemetry.receiver import TelemetryReceiver

_NEEDED = {
    "position": "No position, so no turbine can be named: wait for a GPS fix in the open.",
    "gimbal_yaw": "No gimbal angles, so which turbine the camera is aimed at is unknown.",
    "focal_35mm": "No focal length, so there are no millimetres from the range.",
    "range_m": "No range: turn the rangefinder on, and aim it at something more than 3 m away.",
    "utc_s": "No GPS time, so a flight is dated only if a network keeps this computer's clock.",
}


class PartialTelemetry(HubwatchError):
    """It arrives, but something is missing, as indoors. A flight can do without."""


def check_telemetry(address: str, seconds: float) -> str:
    deadline_s = time.monotonic() + seconds
    with TelemetryReceiver(address) as telemetry:
        while True:
            pose = telemetry.history.pose_at(time.monotonic()) or Pose()
            faults = [advice for field, advice in _NEEDED.items() if getattr(pose, field) is None]
            if not faults or time.monotonic() > deadline_s:
                break
            time.sleep(0.05)
        if not telemetry.lines:
            raise HubwatchError(
                f"Nothing usable came from {telemetry.name} ({telemetry.reason}). Start its sender,"
                " on an M300 with: sudo systemctl start hubwatch-psdk. To fly without, unset `telemetry`."
            )
    if telemetry.bad_lines:
        faults.append(f"{telemetry.bad_lines} lines could not be read: {telemetry.last_fault}.")
    found = ", ".join(_values(pose)) or "it arrives"
    if faults:
        raise PartialTelemetry(f"{found}. {' '.join(faults)}")
    return found


def _values(pose: Pose) -> list[str]:
    values = [f"at {pose.position.latitude:.6f}, {pose.position.longitude:.6f}"] if pose.position else []
    for words, value in (
        ("heading {:.0f} degrees", pose.gimbal_yaw),
        ("pitch {:.0f} degrees", pose.gimbal_pitch),
        ("focal length {:.0f} mm", pose.focal_35mm),
        ("range {:.1f} m", pose.range_m),
        ("{:%Y-%m-%d %H:%M:%S} UTC", pose.utc_s and datetime.fromtimestamp(pose.utc_s, timezone.utc)),
    ):
        if value is not None:
            values.append(words.format(value))
    return values
