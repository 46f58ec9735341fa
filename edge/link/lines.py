"""Messages as `edge listen` prints them."""

import msgspec

from edge.link.inbox import Received
from edge.link.messages import MaskMessage, PreviewMessage
from edge.link.rle import coco_rle


def json_line(received: Received) -> str:
    message, age_s = received.message, received.age_s
    fields = msgspec.to_builtins(message)
    if isinstance(message, MaskMessage):
        fields["mask"] = coco_rle(message)
        del fields["outline"], fields["preview"]
        if message.parts:
            fields["parts"] = [
                {"name": part.name, "box": part.box, "mask": coco_rle(message, part)}
                for part in message.parts
            ]
        if message.roots:
            fields["roots"] = {"box": message.roots.box, "mask": coco_rle(message, message.roots)}
    elif isinstance(message, PreviewMessage):
        fields["frame"] = message.mask.frame
    fields["received_age_ms"] = None if age_s is None else round(age_s * 1000, 1)
    fields["fresh"] = received.fresh
    return msgspec.json.encode(fields).decode()
