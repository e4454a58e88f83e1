"""Calls a project's function with SQL arguments, in the types that its annotations ask for."""

import inspect
import types
import typing
from datetime import date, datetime
from typing import Any

import sqlglot
from sqlglot import exp

from . import dates
from .registry import Function
from .shim import SQL


class Mismatch(Exception):
    pass


def parse(written: list[str], dialect: str) -> tuple[list[Any], dict[str, Any]]:
    """The arguments by position, and those that are written `name := value`."""
    call = sqlglot.parse_one(f"_f({', '.join(written)}\n)", dialect=dialect)
    nodes = [node.copy() for node in call.expressions]
    named = {node.this.name: node.expression.copy() for node in nodes if isinstance(node, exp.PropertyEQ)}
    return [node for node in nodes if not isinstance(node, exp.PropertyEQ)], named


def call(function: Function, values: list[Any], named: dict[str, Any], dialect: str) -> Any:
    bound = inspect.signature(function).bind(*values, **named)
    for name, value in bound.arguments.items():
        parameter = bound.signature.parameters[name]
        wanted = _annotation(function, parameter)
        if parameter.kind is parameter.VAR_POSITIONAL:
            bound.arguments[name] = tuple(_lenient(item, wanted, dialect) for item in value)
        elif parameter.kind is parameter.VAR_KEYWORD:
            bound.arguments[name] = {key: _lenient(item, wanted, dialect) for key, item in value.items()}
        else:
            bound.arguments[name] = _lenient(value, wanted, dialect)
    return function(*bound.args, **bound.kwargs)


def constant(node: Any) -> Any:
    """The value of a literal. Any other node stays as it is."""
    if isinstance(node, exp.Literal) and not node.is_string:
        return int(node.name) if node.is_int else float(node.name)
    if isinstance(node, exp.Neg) and isinstance(number := constant(node.this), int | float):
        return -number
    if isinstance(node, exp.Literal | exp.Boolean):
        return node.this
    return None if isinstance(node, exp.Null) else node


def _annotation(function: Function, parameter: inspect.Parameter) -> Any:
    if not isinstance(parameter.annotation, str):
        return parameter.annotation
    try:
        return eval(parameter.annotation, inspect.unwrap(function).__globals__)
    except (NameError, AttributeError, TypeError):
        # It names something that is imported only for a type checker.
        return Any


def _lenient(node: Any, wanted: Any, dialect: str) -> Any:
    """As in SQLMesh, an argument that does not fit its annotation is passed as it is."""
    try:
        return _convert(node, wanted, dialect) if isinstance(node, exp.Expression) else node
    except (Mismatch, ValueError, sqlglot.ParseError):
        return node


def _convert(node: Any, wanted: Any, dialect: str) -> Any:
    kind, inner = typing.get_origin(wanted) or wanted, typing.get_args(wanted)
    value = constant(node)
    if kind in (typing.Union, types.UnionType):
        for option in inner:
            if (converted := _lenient(node, option, dialect)) is not node or _is(node, option):
                return converted
    elif kind is typing.Literal:
        return next((option for option in inner if str(option) == str(value)), node)
    elif kind is SQL:
        return node.sql(dialect)
    elif kind in (list, tuple):
        return _collection(node, kind, inner, dialect)
    elif kind in (date, datetime):
        text = node.this.name if isinstance(node, exp.Cast) else node.name
        return dates.to_date(text) if kind is date else dates.to_datetime(text)
    elif kind is str and (isinstance(node, exp.Literal) or isinstance(node, exp.Column) and not node.table):
        return node.name
    elif kind in (int, float) and value is not node and not isinstance(node, exp.Boolean | exp.Null):
        return kind(str(value))
    elif kind is bool and isinstance(node, exp.Boolean):
        return value
    elif isinstance(kind, type) and issubclass(kind, exp.Expression) and not _is(node, kind):
        text = node.name if isinstance(node, exp.Literal) else node.sql(dialect)
        parsers = sqlglot.Dialect.get_or_raise(dialect).parser_class.EXPRESSION_PARSERS
        parsed = sqlglot.parse_one(text, dialect=dialect, into=kind if kind in parsers else None)
        return parsed if isinstance(parsed, kind) else node
    return node


def _is(node: Any, kind: Any) -> bool:
    return isinstance(kind, type) and not typing.get_args(kind) and isinstance(node, kind)


def _collection(node: Any, kind: Any, inner: tuple[Any, ...], dialect: str) -> Any:
    # A list variable with one item arrives as `('a')`.
    items = [node.this] if isinstance(node, exp.Paren) else node.expressions
    is_fixed = kind is tuple and inner and inner[-1] is not Ellipsis
    wanted = inner if is_fixed else [inner[0] if inner else Any] * len(items)
    if not isinstance(node, exp.Array | exp.Tuple | exp.Paren) or len(wanted) != len(items):
        raise Mismatch
    return kind(_lenient(item, each, dialect) for item, each in zip(items, wanted, strict=True))
