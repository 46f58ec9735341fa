"""Prints the ground station's messages as TypeScript, for `make lint` to check the page's scripts against."""

import json

from msgspec import inspect

from edge.ground.flight_view import FlightView
from edge.ground.listing import FarmView, ReviewProgress
from edge.ground.page_api import REQUESTS, LogbookName, Words
from edge.ground.replay import Playback
from edge.ground.review_view import ReviewView
from edge.ground.station import FlightState

ANSWERS = FlightView, FarmView, ReviewView, ReviewProgress, Words, LogbookName, FlightState, Playback

declared: dict[str, str] = {}


def typescript(of: inspect.Type) -> str:
    match of:
        case inspect.Metadata():
            return typescript(of.type)
        case inspect.NoneType():
            return "null"
        case inspect.BoolType():
            return "boolean"
        case inspect.IntType() | inspect.FloatType():
            return "number"
        case inspect.StrType() | inspect.BytesType() | inspect.DateType():
            return "string"
        case inspect.LiteralType():
            return " | ".join(map(json.dumps, of.values))
        case inspect.EnumType():
            return " | ".join(json.dumps(member.value) for member in of.cls)
        case inspect.UnionType():
            return " | ".join(map(typescript, of.types))
        case inspect.CollectionType():
            return f"Array<{typescript(of.item_type)}>"
        case inspect.TupleType():
            return f"[{', '.join(map(typescript, of.item_types))}]"
        case inspect.NamedTupleType():
            return f"[{', '.join(typescript(field.type) for field in of.fields)}]"
        case inspect.DictType():
            return f"Record<{typescript(of.key_type)}, {typescript(of.value_type)}>"
        case inspect.StructType() | inspect.DataclassType():
            if (name := of.cls.__name__) not in declared:
                declared[name] = ""  # It may hold itself.
                declared[name] = members(of.fields, is_request=False)
            return name
    raise TypeError(f"{of} has no TypeScript yet. Add it to {__file__}.")


def members(fields: tuple[inspect.Field, ...], is_request: bool) -> str:
    """The station sends every field, where the page may leave out those with a default."""
    lines = (f"{one.name}{'?' * (is_request and not one.required)}: {typescript(one.type)}" for one in fields)
    return f"{{ {'; '.join(lines)} }}"


for answer in ANSWERS:
    typescript(inspect.type_info(answer))
requests = (
    f'  "{name}": {members(inspect.type_info(layout).fields, True)};' for name, layout in REQUESTS.items()
)
declared["Requests"] = "\n".join(["{", *requests, "}"])
for name, body in declared.items():
    print(f"interface {name} {body}")
