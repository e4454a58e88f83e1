"""Points generated requests at things that exist, and at no address but the script's own."""

import json
import os
import random

import schemathesis

SINK = os.environ["SINK_URL"]
# By the segment of the path that comes before it, or else by the parameter's name.
REAL = json.loads(os.environ["REAL_NAMES"])
TIMES = ("execution_time", "through", "since", "until", "start", "end", "effective_from")
ODD_TIMES = [
    "0000-01-01T00:00:00Z",
    "0001-01-01T00:00:00Z",
    "2016-12-31T23:59:60Z",
    "9999-12-31T23:59:59.999999999Z",
    "-9999-01-01T00:00:00Z",
    "+262000-01-01T00:00:00Z",
]
DICE = random.Random(0)


def pinned(value):
    if isinstance(value, list):
        return [pinned(item) for item in value]
    if isinstance(value, dict):
        return {key: SINK if key in ("address", "url") else pinned(item) for key, item in value.items()}
    # Raw bytes are sent as they are, and could spell an object.
    return b"{" if isinstance(value, bytes) else value


def likelier(value, field=None):
    """Left as they are generated, no plan would compile and no later field be looked at."""
    if isinstance(value, dict):
        if field == "files" and DICE.random() < 0.7:
            return REAL["files"]
        return {key: likelier(item, key) for key, item in value.items()}
    choices = ODD_TIMES if field in TIMES else REAL["fields"].get(field)
    return DICE.choice(choices) if choices and isinstance(value, str) and DICE.random() < 0.7 else value


@schemathesis.hook
def before_call(context, case, kwargs):
    case.body, case.query = pinned(likelier(case.body)), likelier(case.query)
    # Generated keys repeat, which is refused before anything else is tried.
    if DICE.random() < 0.9:
        case.headers.pop("Idempotency-Key", None)
    segments = case.path.split("/")
    for before, segment in zip(segments, segments[1:], strict=False):
        name = segment.strip("{}")
        choices = REAL.get(before) or REAL.get(name)
        if name != segment and choices and DICE.random() < 0.9:
            case.path_parameters = {**case.path_parameters, name: DICE.choice(choices)}
    # Neither of these would leave anything to test.
    if isinstance(case.body, dict) and case.path.endswith("/ejections"):
        case.body = {**case.body, "dry_run": True}
    if case.path == "/v1/revocations" and case.body == {"sub": "fuzzer"}:
        case.body = {"sub": "another"}
