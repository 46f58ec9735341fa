"""Label maps: the files that name an export's class numbers or colours."""

import re
from pathlib import Path

import msgspec
import yaml

from edge.errors import HubwatchError
from train.labels.shapes import read_lines

Colour = tuple[int, int, int]
LabelMap = dict[int | Colour, str]

USUAL_FILES = re.compile(
    r"data(set)?\.ya?ml|labelmap\.txt|label_colors\.txt|class(es|_names)\.txt|_classes\.csv|obj\.names", re.I
)
_CVAT = re.compile(r"(?P<name>[^:]+):\s*(\d+)\s*,\s*(\d+)\s*,\s*(\d+)\s*(:.*)?")
_CAMVID = re.compile(r"(\d+)\s+(\d+)\s+(\d+)\s+(?P<name>.+)")
_ROBOFLOW = re.compile(r'"?(\d+)(?:\.0*)?"?\s*[,;\t]\s*"?(?P<name>[^",;\t]+)')


class _YoloData(msgspec.Struct):
    names: list[str | int] | dict[int, str | int]


def read_label_map(path: Path) -> LabelMap:
    if path.suffix.lower() in (".yaml", ".yml"):
        return _read_yolo_data(path)
    lines = [line for line in read_lines(path) if line and not line.startswith("#")]
    if path.suffix.lower() == ".csv":
        rows = list(filter(None, map(_ROBOFLOW.match, lines)))
        if not rows:
            raise HubwatchError(f"{path} names no class: give it rows such as 1,hub")
        return {int(row[1]): row["name"].strip() for row in rows}
    names: LabelMap = {}
    for number, line in enumerate(line for line in lines if line != "__ignore__"):
        names[number] = line
        if coloured := _CVAT.fullmatch(line) or _CAMVID.fullmatch(line):
            red, green, blue = map(int, coloured.groups()[coloured.re is _CVAT :][:3])
            names[number] = names[red, green, blue] = coloured["name"].strip()
    return names


def _read_yolo_data(path: Path) -> LabelMap:
    try:
        names = msgspec.convert(yaml.safe_load(path.read_bytes()), _YoloData, strict=False).names
    except (yaml.YAMLError, msgspec.ValidationError) as error:
        raise HubwatchError(f"{path} has no readable `names` list: mend it, or give --label-map") from error
    numbered = names.items() if isinstance(names, dict) else enumerate(names)
    return {number: str(name) for number, name in numbered}
