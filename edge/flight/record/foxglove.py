"""The record's channels: each message as it was sent, and its pictures in the shapes that Foxglove draws."""

import io
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct, inspect
from PIL.JpegImagePlugin import JpegImageFile

from edge.imaging.pose import Pose
from edge.link.messages import FindingMessage, MaskMessage, Message, PreviewMessage
from edge.link.outline import ring_points

LINE_LOOP = 2


class Time(Struct):
    sec: int
    nsec: int


class CompressedImage(Struct):
    timestamp: Time
    data: bytes
    frame_id: str = "camera"
    format: str = "jpeg"


class Point2(Struct):
    x: float
    y: float


class Color(Struct, frozen=True):
    r: float
    g: float
    b: float
    a: float


class PointsAnnotation(Struct):
    timestamp: Time
    points: list[Point2]
    type: int = LINE_LOOP
    outline_color: Color = Color(0, 1, 0.4, 1)
    outline_colors: tuple[Color, ...] = ()
    fill_color: Color = Color(0, 0, 0, 0)
    thickness: float = 2


class ImageAnnotations(Struct):
    points: list[PointsAnnotation]
    circles: tuple[()] = ()
    texts: tuple[()] = ()


class LocationFix(Struct):
    timestamp: Time
    latitude: float
    longitude: float
    altitude: float
    frame_id: str = "aircraft"
    position_covariance: tuple[float, ...] = (0.0,) * 9
    position_covariance_type: int = 0


def channel_messages(message: Message, time_ns: int) -> Iterator[tuple[str, str, Struct]]:
    """The topic, schema name and content of everything to record for `message`."""
    yield f"/{message.topic}", f"hubwatch.{type(message).__name__}", message
    time = Time(*divmod(time_ns, 10**9))
    if isinstance(message, PreviewMessage):
        yield "/preview/image", "foxglove.CompressedImage", CompressedImage(time, message.jpeg)
        yield "/preview/outline", "foxglove.ImageAnnotations", _outline(message, time)
    elif isinstance(message, FindingMessage) and message.evidence_jpeg:
        yield "/finding/evidence", "foxglove.CompressedImage", CompressedImage(time, message.evidence_jpeg)
    if isinstance(message, FindingMessage):
        yield from _location("/finding/position", message.pose, time)
    elif isinstance(message, MaskMessage):
        yield from _location("/position", message.pose, time)


def _location(topic: str, pose: Pose | None, time: Time) -> Iterator[tuple[str, str, Struct]]:
    if pose and (fix := pose.position):
        altitude_m = fix.altitude_m or fix.height_m or 0.0
        yield topic, "foxglove.LocationFix", LocationFix(time, fix.latitude, fix.longitude, altitude_m)


def _outline(preview: PreviewMessage, time: Time) -> ImageAnnotations:
    mask = preview.mask
    try:
        scale = JpegImageFile(io.BytesIO(preview.jpeg)).width / mask.width
    except (OSError, SyntaxError):  # A ground station records whatever arrives.
        return ImageAnnotations([])
    rings = ring_points(mask.outline, mask.hub_box[:2]) if mask.hub_box else []
    scaled = [((ring + 0.5) * scale).round(1).tolist() for ring in rings]
    return ImageAnnotations([PointsAnnotation(time, [Point2(*point) for point in ring]) for ring in scaled])


def json_schema(kind: type[Struct]) -> bytes:
    return msgspec.json.encode(_schema(inspect.type_info(kind)))


def _schema(kind: inspect.Type) -> dict[str, Any] | None:
    """Foxglove refuses a schema with references, unions or arrays of arrays, as msgspec's own have.
    A field that can't be described without them is left out; its values still show."""
    match kind:
        case inspect.StructType():
            fields = {field.name: _schema(field.type) for field in kind.fields}
            return {"type": "object", "properties": {name: one for name, one in fields.items() if one}}
        case inspect.UnionType():
            return _schema(kind.types[0])
        case inspect.ListType() | inspect.VarTupleType():
            items = _schema(kind.item_type)
            return {"type": "array", "items": items} if items and items["type"] != "array" else None
        case inspect.NamedTupleType():
            return {"type": "array", "items": _schema(kind.fields[0].type)}
        case inspect.BytesType():
            return {"type": "string", "contentEncoding": "base64"}
        case inspect.StrType():
            return {"type": "string"}
        case inspect.BoolType():
            return {"type": "boolean"}
        case inspect.IntType() | inspect.FloatType():
            return {"type": "number"}
    return None
