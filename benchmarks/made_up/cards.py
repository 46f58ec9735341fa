"""Made-up flights and cards, in the formats that the product writes."""

import hashlib
import math
import zlib

import cv2
import msgspec
import numpy as np
from msgspec.structs import replace

from benchmarks.made_up.aircraft import JPEG
from benchmarks.made_up.messages import health, mask
from edge.batch.results import InputFile, InputState, Result, ResultFinding
from edge.imaging.aims import moved
from edge.imaging.box import Box
from edge.imaging.pose import Pose, Position
from edge.link.messages import LookMessage
from edge.logbook.entries import Turbine
from edge.logbook.locating.farm import turbine_id
from edge.vision.finding import FindingKind, Look, ViewFlag
from edge.vision.geometry import Place, Viewpoint

NOON = 1_800_000_000
SITE = Position(55.5, 8.25)
ROUND = 0, 90, -90
HUB = Box(600, 300, 800, 800)
WIDTH, HEIGHT = 2000, 1500


def spot(east_m, north_m=0):
    return moved(SITE, east_m, north_m)


def listed(name, position, hub_diameter_m=None):
    return Turbine(
        id=turbine_id(name), name=name, listed=True, position=position, hub_diameter_m=hub_diameter_m
    )


def aimed(target, bearing=0, range_m=30, tags="range", **fields):
    """`tags` is the most that the camera tells: "range", "focal", "gimbal" or "gps"."""
    angle = math.radians(bearing)
    told = {"position": moved(target, -range_m * math.sin(angle), -range_m * math.cos(angle))}
    told |= {"gimbal_yaw": bearing} if tags != "gps" else {}
    told |= {"focal_35mm": 43.27 * range_m / 4 * 0.32} if tags in ("range", "focal") else {}
    return Pose(**told | ({"range_m": range_m} if tags == "range" else {}) | fields)


def look(yaw=0, pitch=0, rotor=0.0, **fields):
    usual = {
        "track_id": 0,
        "hub_box": HUB,
        "smallest_defect_px": 12.0,
        "conclusive": True,
        "hub_diameter_px": 800.0,
    }
    return Look(viewpoint=None if yaw is None else Viewpoint(yaw, pitch, 0.9, rotor), **usual | fields)


def looks_round(boot, at_s, yaws=ROUND, findings=0, **fields):
    return [
        LookMessage(
            boot=boot, sent_s=at, captured_s=at, look=look(yaw, **{"track_id": 1} | fields), findings=findings
        )
        for index, yaw in enumerate(yaws)
        for at in [at_s + index]
    ]


def flying(boot, from_s, to_s, flags=(), findings=0, track_id=1, **fields):
    """Health each second, and two frames."""
    return [
        message
        for second in range(from_s, to_s)
        for message in (
            *(
                mask(boot, second + half, flags, findings=findings, track_id=track_id, **fields)
                for half in (0, 0.5)
            ),
            health(boot, second + 0.6, findings=findings),
        )
    ]


def found(place=None, kind="corrosion", size=40, at=(900, 600), pattern=None, **fields):
    """`pattern` seeds the texture of its evidence, which is blank without one."""
    evidence = "evidence.jpg" if pattern is None else f"pattern-{pattern}.jpg"
    box, place = Box(*at, size, size // 2), place and Place(*place)
    return ResultFinding(
        kind=FindingKind(kind),
        box=box,
        relative_size=size / 800,
        evidence=evidence,
        place=place,
        **{"score": 0.9} | fields,
    )


def photo(name, yaw=0, *findings, flags=(), pose=None, state="done", content=None, **of_look):
    """An input and its line. One that is not done has no line."""
    digest = hashlib.sha256(repr(content or (name, yaw, findings, flags, pose)).encode()).hexdigest()
    entry = InputFile(number=0, name=name, pose=pose, size=len(name), modified_ns=int(digest[:8], 16), run=1)
    entry.state = InputState(state)
    if state != "done":
        entry.reason = "it is cut off" if state == "failed" else None
        return entry, []
    entry.digest, entry.pictures = digest, 1
    is_inspected = set(flags) <= {"cut_off"}
    seen = look(yaw, flags=flags, **of_look)
    line = Result(
        name=name,
        source=name.rpartition("/")[2],
        width=WIDTH,
        height=HEIGHT,
        hub_box=None if "no_hub" in flags else HUB,
        inspected=is_inspected,
        findings=[replace(one, look=seen) for one in findings],
        flags=tuple(map(ViewFlag, flags)),
        smallest_defect_px=seen.smallest_defect_px if is_inspected else None,
        mask="mask.png",
        view=None if "no_hub" in flags else "view.jpg",
        viewpoint=seen.viewpoint,
        pose=pose,
        looks=[seen] if is_inspected else [],
        digest=digest,
        run=1,
    )
    return entry, [line]


def video(name, photos):
    """One frame a second, from photos."""
    lines = [line for _, (line,) in photos]
    entry = InputFile(number=0, name=name, is_video=True, state=InputState.DONE, pictures=len(lines), run=1)
    entry.digest, entry.pose = hashlib.sha256(msgspec.json.encode(lines)).hexdigest(), lines[0].pose
    frames = [
        replace(line, source=name, digest=entry.digest, frame=index, time_s=float(index))
        for index, line in enumerate(lines)
    ]
    return entry, frames


def orbit(name, target=None, utc_s=None, tags="range", range_m=30, **fields):
    """The front and both sides of a sound hub."""
    return [
        photo(
            f"{name}{yaw}.jpg", yaw, pose=target and aimed(target, yaw, range_m, tags, utc_s=utc_s), **fields
        )
        if target
        else photo(f"{name}{yaw}.jpg", yaw, pose=utc_s and Pose(utc_s=utc_s), **fields)
        for yaw in ROUND
    ]


def card(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    entries = [replace(entry, number=number) for number, (entry, _) in enumerate(files, 1)]
    encode = msgspec.json.Encoder().encode_lines
    (folder / "inputs.jsonl").write_bytes(encode(entries))
    (folder / "results.jsonl").write_bytes(encode(line for _, lines in files for line in lines))
    for name in "evidence.jpg", "view.jpg":
        (folder / name).write_bytes(JPEG)
    evidence = {one.evidence for _, lines in files for line in lines for one in line.findings}
    for name in (one for one in evidence if one.startswith("pattern-")):
        noise = np.random.default_rng(zlib.crc32(name.encode())).integers(60, 200, (48, 48), np.uint8)
        cv2.imwrite(str(folder / name), cv2.resize(noise, (192, 192), interpolation=cv2.INTER_CUBIC))
    return folder


def results(logbook):
    return {one.name: one.result for one in logbook.inspections()}


def everything(logbook, with_refs=False):
    """Refs are given as defects come, so they alone depend on the order of imports."""
    no_ref = {} if with_refs else {"record": "", "ref": "", "number": 0, "ref_is_provisional": False}
    return logbook.turbines(), [
        (
            replace(one, unseen=sorted((each.defect, each.state) for each in one.unseen)),
            [replace(each, **no_ref) for each in logbook.defects(one.id) + logbook.faint(one.id)],
        )
        for one in logbook.inspections()
    ]


def sign_off(logbook, inspection):
    for side in inspection.side_pictures:
        logbook.edit.check_side(inspection.id, side.side, side.picture)


def hear(logbook, messages, zero_utc_s=NOON):
    for message in messages:
        logbook.hear(message, zero_utc_s + message.sent_s)
    logbook.save()
