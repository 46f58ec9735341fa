"""Messages of made-up flights, and records of them."""

from benchmarks.made_up.aircraft import HEALTHY, JPEG
from edge.flight.record.segment import Segment
from edge.imaging.box import Box
from edge.link.messages import FindingMessage, HealthMessage, MaskMessage, PreviewMessage


def mask(boot, at_s, flags=(), hub_px=60, track_id=1, **header):
    side = hub_px - 1
    hub = {"hub_box": Box(0, 0, hub_px, hub_px), "outline": ((0, 0, side, 0, 0, side, -side, 0),)}
    return MaskMessage(
        boot=boot,
        sent_s=at_s,
        frame=round(at_s * 30),
        width=320,
        height=180,
        track_id=track_id,
        flags=flags,
        smallest_defect_px=None if set(flags) - {"cut_off"} else 3.0,
        **({} if "no_hub" in flags else hub),
        **header,
    )


def preview(of, jpeg=JPEG):
    return PreviewMessage(boot=of.boot, sent_s=of.sent_s, mask=of, jpeg=jpeg)


def health(boot, at_s, state="running", **fields):
    return HealthMessage(boot=boot, sent_s=at_s, state=state, **(HEALTHY | {"release": "0.2"} | fields))


def finding(boot, seq, at_s, evidence_jpeg=JPEG, **header):
    return FindingMessage(
        boot=boot,
        seq=seq,
        id=f"{boot}-{seq}",
        sent_s=at_s,
        captured_s=at_s,
        kind="crack",
        score=0.9,
        box=Box(1, 2, 3, 4),
        relative_size=0.1,
        frame=round(at_s * 30),
        track_id=1,
        evidence_jpeg=evidence_jpeg,
        **header,
    )


def record(stem, messages):
    stem.parent.mkdir(parents=True, exist_ok=True)
    segment = Segment(stem)
    for message in messages:
        segment.add(message, round(message.sent_s * 1e9))
    segment.close()
    return stem.with_suffix(".mcap")
