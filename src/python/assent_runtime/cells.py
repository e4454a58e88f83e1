"""Values on their way between the warehouse and pandas."""

import json
import math
import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

INTEGER = re.compile(r"(small|big)?int(eger|[248])?")
# Trino's spelling. What nests deeper is written as plain JSON.
FLAT_ARRAY = re.compile(r"array\((?!array|map|row)(.+)\)")
SECONDS = {"year": 365 * 86400, "mon": 30 * 86400, "day": 86400}


def _moment(kind: Any) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        if text.endswith("infinity"):
            return kind.min if text.startswith("-") else kind.max
        return kind.fromisoformat(text)

    return read


def _interval(text: str) -> timedelta:
    seconds: float = sum(
        int(count) * SECONDS[unit] for count, unit in re.findall(r"(-?\d+) (year|mon|day)", text)
    )
    if clock := re.search(r"(-?)(\d+):(\d+):([\d.]+)", text):
        seconds += (-1 if clock[1] else 1) * (int(clock[2]) * 3600 + int(clock[3]) * 60 + float(clock[4]))
    return timedelta(seconds=seconds)


# JSON has the other types already.
READERS: dict[str, Callable[[Any], Any]] = {
    "BYTEA": lambda text: bytes.fromhex(text[2:]),
    "DATE": _moment(date),
    "FLOAT4": float,
    "FLOAT8": float,
    "INTERVAL": _interval,
    "NUMERIC": float,
    "TIME": _moment(time),
    "TIMESTAMP": _moment(datetime),
    "TIMESTAMPTZ": _moment(datetime),
}


def read(values: list[Any], data_type: str) -> list[Any]:
    """One column, from the JSON that PostgreSQL makes of it."""
    reader = READERS.get(data_type.removesuffix("[]"))
    if reader is None:
        return values

    def each(value: Any) -> Any:
        if isinstance(value, list):
            return [each(item) for item in value]
        return None if value is None else reader(value)

    return [each(value) for value in values]


def write(series: Any, data_type: str) -> list[str | None]:
    """One column of a frame, as text that the warehouse reads as `data_type`."""
    data_type = data_type.lower()
    text = _writer(data_type.partition("[")[0].strip())
    if "[" in data_type:
        text = _array_of(text)
    elif inner := FLAT_ARRAY.fullmatch(data_type):
        text = _list_of(_writer(inner[1]))
    pairs = zip(series.astype(object).tolist(), series.isna().tolist(), strict=True)
    return [None if is_missing else text(_plain(value)) for value, is_missing in pairs]


def _plain(value: Any) -> Any:
    """Without numpy's types."""
    return value.tolist() if hasattr(value, "tolist") else value


def _writer(data_type: str) -> Callable[[Any], str]:
    if INTEGER.fullmatch(data_type):
        return _integer
    if data_type in ("bool", "boolean"):
        return lambda value: _text(value if isinstance(value, str) else bool(value))
    if data_type in ("json", "jsonb"):
        return lambda value: value if isinstance(value, str) else _json(value)
    return _text


def _integer(value: Any) -> str:
    # pandas turns a column of integers into floats as soon as one is missing.
    if isinstance(value, float | Decimal) and math.isfinite(value):
        return str(Decimal(value).to_integral_value(ROUND_HALF_UP))
    return str(int(value)) if isinstance(value, bool) else str(value)


def _json(value: Any) -> str:
    return json.dumps(value, default=lambda it: _plain(it) if hasattr(it, "tolist") else str(it))


def _text(value: Any) -> str:
    match value:
        case str():
            return value
        case bool():
            return "true" if value else "false"
        case bytes() | bytearray() | memoryview():
            return "\\x" + value.hex()
        case datetime() if value.tzinfo:
            # A column without a zone would just drop it.
            return str(value.astimezone(UTC))
        case timedelta():
            return f"{value.days} days {value.seconds}.{value.microseconds:06} seconds"
        case dict() | list() | tuple():
            return _json(value)
    return str(value)


def _array_of(text: Callable[[Any], str]) -> Callable[[Any], str]:
    def item(value: Any) -> str:
        if isinstance(value := _plain(value), list | tuple):
            return "{" + ",".join(map(item, value)) + "}"
        if value is None or value != value:
            return "NULL"
        return '"' + text(value).replace("\\", "\\\\").replace('"', '\\"') + '"'

    return lambda value: value if isinstance(value, str) else item(value)


def _list_of(text: Callable[[Any], str]) -> Callable[[Any], str]:
    def item(value: Any) -> str | None:
        if (value := _plain(value)) is None or value != value:
            return None
        return text(value).replace("inf", "Infinity") if isinstance(value, float) else text(value)

    return lambda value: value if isinstance(value, str) else json.dumps([item(it) for it in value])
