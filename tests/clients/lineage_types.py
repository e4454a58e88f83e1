"""Builds each event anew from openlineage-python's own types, which must lose nothing of it."""

import enum
import json
import sys
import types
import typing
from pathlib import Path

import attr
from openlineage.client import event_v2, facet_v2
from openlineage.client.serde import Serde

MODULES = [it for it in vars(facet_v2).values() if isinstance(it, types.ModuleType)]
FACETS = {name: it for module in MODULES for name, it in vars(module).items() if attr.has(it)}


def build(kind, value):
    arguments = [it for it in typing.get_args(kind) if it is not type(None)]
    origin = typing.get_origin(kind)
    if origin in (typing.Union, types.UnionType):
        return build(arguments[0], value)
    if origin is list:
        return [build(arguments[0], item) for item in value]
    if origin is dict:
        return {key: build(arguments[1], item) for key, item in value.items()}
    if isinstance(kind, type) and issubclass(kind, enum.Enum):
        return kind(value)
    if not attr.has(kind):
        return value
    if "_schemaURL" in value:
        kind = FACETS[value["_schemaURL"].rsplit("/", 1)[1]]
    hints = typing.get_type_hints(kind)
    fields = {key: item for key, item in value.items() if not key.endswith("schemaURL")}
    return kind(**{key.lstrip("_"): build(hints[key], item) for key, item in fields.items()})


def standard(value):
    """Without Assent's own facets, for which the client has no types."""
    if isinstance(value, list):
        return [standard(item) for item in value]
    if isinstance(value, dict):
        return {key: standard(it) for key, it in value.items() if not key.startswith("assent_")}
    return value


def leaves(value, path=""):
    items = enumerate(value) if isinstance(value, list) else None
    items = value.items() if isinstance(value, dict) else items
    if items is None:
        return set() if path.endswith("schemaURL") else {(path, value)}
    return {leaf for key, item in items for leaf in leaves(item, f"{path}/{key}")}


events = standard(json.loads(Path(sys.argv[1]).read_text())["events"])
assert events
for event in events:
    lost = leaves(event) - leaves(Serde.to_dict(build(event_v2.RunEvent, event)))
    assert not lost, lost
