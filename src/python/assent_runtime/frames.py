"""Runs a model that returns frames, or a signal. Their queries go through Assent."""

import inspect
import json
from collections.abc import Iterator
from datetime import timedelta
from typing import Any, NoReturn

from sqlglot import exp

from . import arguments, cells, dates, registry, translate
from .channel import Channel, Message
from .facts import target_of
from .faults import Refusal
from .header import BLUEPRINT
from .shim import RuntimeStage

ROWS_AT_ONCE = 10_000
CHARACTERS_AT_ONCE = 2 << 20


class Context:
    """What SQLMesh calls an `ExecutionContext`, and its `engine_adapter` too."""

    default_catalog = None

    def __init__(self, channel: Channel, order: Message) -> None:
        self._channel = channel
        self.dialect = self.default_dialect = order["dialect"]
        self._target = target_of(order)
        self.gateway = order["gateway"]
        self.engine_adapter = self
        self.variables = self._values(order["variables"])
        blueprint = self._values(order["blueprint"])
        self._blueprint = json.loads(blueprint[BLUEPRINT]) if BLUEPRINT in blueprint else blueprint
        self.variables |= self._blueprint

    def _values(self, given: Message) -> dict[str, Any]:
        def value(form: Message) -> Any:
            if "sql" not in form:
                return form["value"]
            return arguments.constant(arguments.parse([form["sql"]], self.dialect)[0][0])

        return {name: value(form) for name, form in given.items()}

    def var(self, var_name: str, default: Any = None) -> Any:
        return self.variables.get(var_name.lower(), default)

    def blueprint_var(self, var_name: str, default: Any = None) -> Any:
        return self._blueprint.get(var_name.lower(), default)

    def resolve_table(self, model_name: str) -> str:
        """Assent points a model's own name at its table, in every query."""
        return str(exp.to_table(model_name, dialect=self.dialect).sql(self.dialect))

    table = resolve_table

    def fetchdf(self, query: Any, quote_identifiers: bool = False) -> Any:
        import pandas

        columns, values = self._fetch(query)
        frame = pandas.DataFrame(dict(enumerate(values)))
        for at, column in enumerate(columns if self.dialect.startswith("duckdb") else []):
            # As DuckDB's own frames have them.
            if column["type"] == "DATE":
                frame[at] = pandas.to_datetime(frame[at])
            elif column["type"] in ("JSON", "JSONB"):
                frame[at] = [None if value is None else json.dumps(value) for value in values[at]]
        frame.columns = pandas.Index([column["name"] for column in columns])
        return frame

    def fetchall(self, query: Any) -> list[tuple[Any, ...]]:
        return list(zip(*self._fetch(query)[1], strict=True))

    def fetchone(self, query: Any) -> tuple[Any, ...] | None:
        return next(iter(self.fetchall(query)), None)

    def _fetch(self, query: Any) -> tuple[list[Message], list[list[Any]]]:
        sql = query.strip().rstrip(";") if isinstance(query, str) else query.sql(self.dialect)
        if self.dialect == self._target:
            return self._run(sql)
        translated = translate.translate(sql, "statement", self.dialect, self._target, self._names)[0]
        columns, values = self._run(translated)
        labels = translate.labels(sql, self.dialect)
        return [{**it, "name": labels.get(it["name"], it["name"])} for it in columns], values

    def _names(self, relation: str) -> list[str]:
        return [column["name"] for column in self._run(f"SELECT * FROM {relation} LIMIT 0")[0]]

    def _run(self, sql: str) -> tuple[list[Message], list[list[Any]]]:
        self._channel.send({"query": sql})
        values: list[list[Any]] = []
        while "rows" in (part := self._channel.receive()):
            rows = [row.values() for row in json.loads(part["rows"])]
            values = values or [[] for _ in rows[0]]
            for column, more in zip(values, zip(*rows, strict=True), strict=True):
                column += more
        if "refused" in part:
            raise Refusal(part["refused"])
        columns = part["columns"]
        read = [cells.read(values[at] if values else [], it["type"]) for at, it in enumerate(columns)]
        return columns, read

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(
            f"Assent's context has no `{name}`: a model reads with `fetchdf`, and returns its rows"
        )


def build(channel: Channel, order: Message) -> None:
    function = registry.models(order["file"])[order["place"]].function
    context = Context(channel, order)
    times = {name: dates.to_datetime(moment) for name, moment in order["times"].items()}
    given = {
        "context": context,
        "start": times["start"],
        "end": times["end"] - timedelta(microseconds=1),
        "execution_time": times["execution"],
        "latest": times["execution"],
        "runtime_stage": RuntimeStage.EVALUATING,
    }
    parameters = inspect.signature(function).parameters
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        given = {name: value for name, value in given.items() if name in parameters}
    variables = {name: context.var(name) for name in parameters if name.lower() in context.variables}
    result = function(**{**variables, **given})
    for frame in result if isinstance(result, Iterator) else [result]:
        for rows in _chunks(frame, order["columns"]):
            channel.send({"rows": rows})


def _chunks(frame: Any, columns: list[Message]) -> Iterator[list[Any]]:
    import pandas

    if hasattr(frame, "to_pandas"):
        frame = frame.to_pandas()
    if not isinstance(frame, pandas.DataFrame):
        raise Refusal(f"a model returns or yields pandas frames, and this one gave {type(frame).__name__}")
    if frame.empty:
        return
    places = [_place(frame, column["name"]) for column in columns]
    for start in range(0, len(frame), ROWS_AT_ONCE):
        part = frame.iloc[start : start + ROWS_AT_ONCE]
        texts = [cells.write(part.iloc[:, at], it["type"]) for at, it in zip(places, columns, strict=True)]
        rows, size = [], 0
        for row in zip(*texts, strict=True):
            rows.append(row)
            if (size := size + sum(len(text or "") + 5 for text in row)) > CHARACTERS_AT_ONCE:
                yield rows
                rows, size = [], 0
        yield rows


def _place(frame: Any, name: str) -> int:
    labels = [str(label) for label in frame.columns]
    exact = [at for at, label in enumerate(labels) if label == name]
    found = exact or [at for at, label in enumerate(labels) if label.lower() == name.lower()]
    if len(found) != 1:
        fault = "more than one column" if found else "no column"
        raise Refusal(f"the frame has {fault} `{name}`; its columns are {', '.join(labels[:50])}")
    return found[0]


def ask_signal(channel: Channel, order: Message) -> None:
    function = registry.named(registry.SIGNALS, order["file"], order["name"])
    context = Context(channel, order)
    batch = [(dates.to_datetime(start), dates.to_datetime(end)) for start, end in order["batch"]]
    nodes = arguments.parse(order["arguments"], context.dialect)[1]
    named = {name: arguments.constant(node) for name, node in nodes.items()}
    if "context" in inspect.signature(function).parameters:
        named["context"] = context
    answer = arguments.call(function, [batch], named, context.dialect)
    if isinstance(answer, list):
        ready = {(dates.to_datetime(start), dates.to_datetime(end)) for start, end in answer}
        if not ready <= set(batch):
            raise Refusal("a signal can only return intervals that it was given")
    elif type(answer).__name__ in ("bool", "bool_"):
        ready = set(batch) if answer else set()
    else:
        raise Refusal(
            f"a signal returns a bool or a list of intervals, and this one gave {type(answer).__name__}"
        )
    channel.send({"ready": [interval in ready for interval in batch]})
