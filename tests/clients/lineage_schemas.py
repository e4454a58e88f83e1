"""Validates each event, and each facet in it, against the schema that it names."""

import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator
from referencing import Registry
from referencing.jsonschema import DRAFT202012

given = json.loads(Path(sys.argv[1]).read_text())
schemas = [json.loads(path.read_text()) for path in Path(sys.argv[2]).rglob("*.json")]
own = given["events"][0]["run"]["facets"]["assent_release"]["_schemaURL"].split("#")[0]
named = [(schema["$id"], schema) for schema in schemas] + [(own, given["openapi"])]
registry = Registry().with_resources((url, DRAFT202012.create_resource(it)) for url, it in named)
seen = set()


def check(value):
    if isinstance(value, dict):
        if url := value.get("schemaURL") or value.get("_schemaURL"):
            formats = Draft202012Validator.FORMAT_CHECKER
            validator = Draft202012Validator({"$ref": url}, registry=registry, format_checker=formats)
            validator.validate(value)
            seen.add(url)
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            check(item)


check(given["events"])
print(len(seen) - 1, "kinds of facet are valid")
