"""YAML to a msgspec Struct, with errors that name the line, the key and the nearest valid choice."""

import difflib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml
from msgspec import inspect

from edge.errors import HubwatchError
from edge.formats import check_format

MAX_FILE_BYTES = 100_000
Settings = TypeVar("Settings", bound=msgspec.Struct)


def read_settings(path: Path, kind: type[Settings]) -> Settings:
    """Keys and choices may be in any letter case. An empty value leaves the default. Paths start at the
    file's folder."""
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise HubwatchError(f"{path} is over {MAX_FILE_BYTES // 1000} kB, too large to be a config file.")
    text = content.decode("utf-8-sig", errors="replace")
    try:
        # YAML refuses tabs, and takes the no-break spaces of a pasted web page for letters.
        root = yaml.compose(text.replace("\N{NO-BREAK SPACE}", " ").expandtabs(2), yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        # The error's own text quotes the line, which may hold a stream's password.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise HubwatchError(f"{path}, line {line}: this is not YAML: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError):
        raise HubwatchError(f"{path} is not YAML text. Save it as UTF-8.") from None
    return kind() if root is None else _Reader(path).value(root, inspect.type_info(kind), "")


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path = path

    def value(self, node: yaml.Node, kind: inspect.Type, name: str) -> Any:
        if isinstance(kind, inspect.UnionType):
            kind = kind.types[0]  # The other is None.
        if isinstance(kind, inspect.StructType):
            return self._section(node, kind, name)
        if not isinstance(node, yaml.ScalarNode):
            raise self._refusal(node, f"{name} takes a single value.")
        text = node.value.strip()
        if "\N{REPLACEMENT CHARACTER}" in text:
            raise self._refusal(node, f"{name} has a letter in an unknown encoding. Save the file as UTF-8.")
        if isinstance(kind, inspect.StrType):
            if len(text) > (kind.max_length or MAX_FILE_BYTES):
                raise self._refusal(node, f"{name} takes at most {kind.max_length} characters.")
            return text
        if isinstance(kind, inspect.IntType | inspect.FloatType):
            return self._number(node, kind, name)
        if isinstance(kind, inspect.BoolType):
            return self._choice(node, yaml.SafeLoader.bool_values, name)
        if isinstance(kind, inspect.EnumType):
            return self._choice(node, {member.value: member for member in kind.cls}, name)
        return self._path.parent / os.path.expanduser(text)  # noqa: PTH111  Path's raises on ~typo

    def _section(self, node: yaml.Node, kind: inspect.StructType, name: str) -> Any:
        fields = {field.name: field.type for field in kind.fields}
        if not isinstance(node, yaml.MappingNode):
            raise self._refusal(node, f"{name or 'the file'} takes `key: value` lines: {', '.join(fields)}.")
        prefix = f"{name}." if name else ""
        seen, values = set(), {}
        # The version comes first, since a newer file's other keys may be unknown.
        for key_node, value_node in sorted(node.value, key=lambda pair: pair[0].value != "version"):
            if not isinstance(key_node, yaml.ScalarNode):
                raise self._refusal(key_node, "a key must be a plain word.")
            key = key_node.value.strip().lower()
            if key not in fields:
                nearest = _nearest(prefix + key, _key_names(kind, prefix))
                raise self._refusal(key_node, f"unknown key {prefix}{_word(key)}. Did you mean {nearest}?")
            if key in seen:
                raise self._refusal(key_node, f"{prefix}{key} is given twice. Keep one.")
            seen.add(key)
            if value_node.value and not value_node.tag.endswith(":null"):
                values[key] = self.value(value_node, fields[key], prefix + key)
        return kind.cls(**values)

    def _number(self, node: yaml.Node, kind: inspect.IntType | inspect.FloatType, name: str) -> float:
        whole = isinstance(kind, inspect.IntType)
        assert kind.ge is not None and kind.le is not None, "every number has a range"
        wanted = f"{name} takes a {'whole ' * whole}number from {kind.ge} to {kind.le}"
        try:
            number = float(node.value)
        except ValueError:
            raise self._refusal(node, f"{wanted}, not {_word(node.value)!r}.") from None
        nearest = min(kind.le, max(kind.ge, number))
        nearest = round(nearest) if whole else nearest
        if name == "version":
            check_format(self._path, number, int(kind.le))
        if nearest != number:
            raise self._refusal(node, f"{wanted}, not {node.value}. The nearest is {nearest}.")
        return nearest

    def _choice(self, node: yaml.Node, choices: dict[Any, Any], name: str) -> Any:
        text = node.value.strip().lower()
        if text not in choices:
            nearest = _nearest(text, choices)
            raise self._refusal(node, f"{name} cannot be {_word(node.value)!r}. Did you mean {nearest}?")
        return choices[text]

    def _refusal(self, node: yaml.Node, problem: str) -> HubwatchError:
        return HubwatchError(f"{self._path}, line {node.start_mark.line + 1}: {problem}")


def _key_names(kind: inspect.StructType, prefix: str) -> Iterable[str]:
    """Keys of inner sections too: the usual slip is a lost indent."""
    for field in kind.fields:
        yield prefix + field.name
        if isinstance(field.type, inspect.StructType):
            yield from _key_names(field.type, f"{prefix}{field.name}.")


def _nearest(text: str, choices: Iterable[str]) -> str:
    choices = list(choices)
    misplaced = [choice for choice in choices if choice.endswith(f".{text}")]
    return (misplaced or difflib.get_close_matches(text, choices, n=1, cutoff=0))[0]


def _word(text: str) -> str:
    """Enough of the user's text to find it, but nothing after a colon, where a URL has its password."""
    return text.partition(":")[0][:40]
