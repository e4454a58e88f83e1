"""Writes the arguments of `@model` as the header that a SQL model would have."""

import ast
import inspect
import json
import re
import textwrap
from enum import Enum
from typing import Any

from sqlglot import exp

from . import registry
from .channel import Message
from .faults import ROOT, Refusal
from .registry import Declared

# The values of these keys are SQL. Any other string is text.
SQL_KEYS = {
    "audits", "blueprints", "clustered_by", "columns", "depends_on", "grain", "grains", "kind",
    "merge_filter", "name", "partitioned_by", "references", "signals", "time_column", "unique_key",
    "when_matched",
}  # fmt: skip
STATEMENTS = ("pre_statements", "post_statements", "on_virtual_update")
# A blueprint's variables go by as SQL for the header, and under this name as they were.
BLUEPRINT = "_python"


def describe(file: str, dialect: str) -> list[Message]:
    return [_describe(declared, dialect) for declared in registry.models(file)]


def _describe(declared: Declared, default_dialect: str) -> Message:
    properties = {key: value for key, value in declared.properties.items() if value is not None}
    is_sql = bool(properties.pop("is_sql", False))
    writer = _Writer(properties.get("dialect") or default_dialect)
    statements = {key: [writer.sql(it) for it in _listed(properties.pop(key, []))] for key in STATEMENTS}
    properties.setdefault("kind", "VIEW" if is_sql else "FULL")
    if description := inspect.getdoc(declared.function):
        properties.setdefault("description", description)
    names, queries = ([], []) if is_sql else _constants(declared.function)
    if names and "depends_on" not in properties:
        properties["depends_on"] = names
    return {
        "line": declared.line,
        "function": declared.function.__name__,
        "is_sql": is_sql,
        "header": f"MODEL ({writer.properties(properties)})",
        "queries": queries,
        **statements,
    }


def _constants(function: registry.Function) -> tuple[list[str], list[str]]:
    """What the function and its helpers give `resolve_table`, and `fetchdf`, whenever they run."""
    names: set[str] = set()
    queries: set[str] = set()
    pending, seen = [function], {function}
    while pending:
        function = inspect.unwrap(pending.pop())
        found = inspect.getclosurevars(function).nonlocals
        parameters = inspect.signature(function).parameters.items()
        scope = {**function.__globals__, **found, **{name: it.default for name, it in parameters}}
        for call in ast.walk(ast.parse(textwrap.dedent(_source(function)))):
            if not isinstance(call, ast.Call):
                continue
            arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
            text = _evaluate(arguments[0], scope) if arguments else None
            method = call.func.attr if isinstance(call.func, ast.Attribute) else None
            if method in ("resolve_table", "table") and isinstance(text, str) and "." in text:
                names.add(text)
            elif method in ("fetchdf", "fetchall", "fetchone") and isinstance(text, str):
                queries.add(text)
            elif inspect.isfunction(helper := _evaluate(call.func, scope)) and helper not in seen:
                seen.add(helper)
                pending += [helper] if helper.__code__.co_filename.startswith(ROOT) else []
    return sorted(names), sorted(queries)


def _source(function: registry.Function) -> str:
    try:
        source = textwrap.dedent(inspect.getsource(function))
        ast.parse(source)
    except (OSError, SyntaxError):
        # It is a lambda, or has a string that defeats `dedent`. Its file has all of its calls.
        return inspect.getsource(inspect.getmodule(function) or function)
    return source


def _evaluate(node: ast.expr, scope: dict[str, Any]) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return scope.get(name)
        case ast.Attribute(owner, name) if inspect.ismodule(module := _evaluate(owner, scope)):
            return vars(module).get(name)
        case ast.FormattedValue(value):
            return _evaluate(value, scope)
        case ast.JoinedStr(parts):
            texts = [_evaluate(part, scope) for part in parts]
            return "".join(texts) if all(isinstance(text, str) for text in texts) else None
    return None


def _listed(value: Any) -> list[Any]:
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return list(value) if isinstance(value, list | tuple) else [value]


def _quoted(text: str, quote: str) -> str:
    return quote + text.replace(quote, quote * 2) + quote


class _Writer:
    def __init__(self, dialect: str) -> None:
        self.dialect = dialect

    def properties(self, properties: dict[str, Any]) -> str:
        given = {key: value for key, value in properties.items() if value not in (None, [], {}, set())}
        return ", ".join(f"{key} {self.property(key, value)}" for key, value in given.items())

    def property(self, key: str, value: Any) -> str:
        match key, value:
            case "kind", dict():
                options = dict(value)
                if "name" not in options:
                    raise Refusal("`kind` needs a `name`")
                return f"{self.sql(options.pop('name'))} ({self.properties(options)})"
            case "time_column", {"column": column, **rest}:
                return (
                    self.property(key, (column, rest["format"])) if rest.get("format") else self.sql(column)
                )
            case "time_column", (column, str(form)):
                return f"({self.sql(column)}, {self.value(form)})"
            case "columns", dict():
                return self.group(f"{self.name(name)} {self.sql(it)}" for name, it in value.items())
            case "column_descriptions", dict():
                return self.group(f"{self.name(name)} = {self.value(it)}" for name, it in value.items())
            case "audits" | "signals", _:
                return self.group(self.call(item, key == "audits") for item in _listed(value))
            case "blueprints", list() | tuple():
                return self.group(self.blueprint(entry) for entry in value)
        return self.sql(value) if key in SQL_KEYS else self.value(value)

    def call(self, item: Any, is_audit: bool) -> str:
        if not isinstance(item, list | tuple):
            return self.sql(item)
        name, arguments = item
        holds_sql = is_audit and re.compile("column|condition|criteria")
        written = (
            f"{key} := {self.sql(value) if holds_sql and holds_sql.search(key) else self.value(value)}"
            for key, value in arguments.items()
        )
        return f"{name}{self.group(written)}"

    def blueprint(self, variables: dict[str, Any]) -> str:
        simple = {name: it for name, it in variables.items() if not isinstance(it, dict | list | tuple)}
        simple[BLUEPRINT] = json.dumps({name.lower(): it for name, it in variables.items()}, default=str)
        return self.group(f"{name} := {self.value(value)}" for name, value in simple.items())

    def name(self, name: str) -> str:
        return name if re.fullmatch(r'[^\W\d]\w*|".*"|.*@.*', name) else _quoted(name, '"')

    def sql(self, value: Any) -> str:
        if isinstance(value, list | tuple | set | frozenset):
            return self.group(self.sql(item) for item in _listed(value))
        return str(value) if isinstance(value, str) else self.value(value)

    def value(self, value: Any) -> str:
        match value:
            case exp.Expression():
                return str(value.sql(self.dialect))
            case Enum():
                return self.value(value.value)
            case None:
                return "NULL"
            case bool() | int() | float():
                return str(value).upper()
            case str() if re.match(r"@\w+\(", value):
                return value
            case dict():
                return self.group(f"{self.value(key)} = {self.value(it)}" for key, it in value.items())
            case list() | tuple() | set() | frozenset():
                return self.group(self.value(item) for item in _listed(value))
        return _quoted(str(value), "'")

    def group(self, items: Any) -> str:
        return f"({', '.join(items)})"
