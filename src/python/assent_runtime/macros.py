"""Runs a macro, or a model that returns SQL."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NoReturn

import sqlglot
from sqlglot import exp

from . import arguments, dates, registry, relations, translate
from .facts import Facts
from .faults import Refusal
from .header import BLUEPRINT
from .shim import RuntimeStage

TIMES = {f"{moment}_{form}" for moment in ("start", "end", "execution", "latest") for form in dates.FORMS}


class Evaluator:
    """What SQLMesh calls a `MacroEvaluator`."""

    default_catalog = None

    def __init__(self, dialect: str, facts: Facts) -> None:
        self.dialect = dialect
        self._facts = facts
        self.locals = self.variables = _Locals(self)

    @property
    def runtime_stage(self) -> Any:
        return RuntimeStage(self._facts.get("stage"))

    @property
    def gateway(self) -> Any:
        return self.var("gateway")

    @property
    def this_env(self) -> Any:
        return self.var("this_env")

    @property
    def schemas(self) -> Any:
        return self.var("schemas")

    @property
    def views(self) -> Any:
        return self.var("views")

    @property
    def this_model(self) -> str:
        if (name := self._facts.get("model")) is None:
            raise Refusal("there is no `this_model` here")
        return str(exp.to_table(name, dialect="postgres").sql(self.dialect))

    this_model_fqn = this_model

    @property
    def engine_adapter(self) -> NoReturn:
        raise Refusal(
            "a macro cannot query the warehouse, since the SQL that is reviewed is the SQL that runs; "
            "return a subquery instead"
        )

    def var(self, var_name: str, default: Any = None) -> Any:
        return self._value("variable", var_name, default)

    def blueprint_var(self, var_name: str, default: Any = None) -> Any:
        if written_in_python := self._value("blueprint", BLUEPRINT, None):
            return json.loads(written_in_python.name).get(var_name.lower(), default)
        return self._value("blueprint", var_name, default)

    def _value(self, fact: str, name: str, default: Any) -> Any:
        match self._facts.get(fact, name.lower()):
            case {"sql": sql}:
                return arguments.parse([sql], self.dialect)[0][0]
            case {"value": value}:
                return value
        return default

    def columns_to_types(self, model_name: Any) -> dict[str, Any]:
        table = translate.fold(self._table(model_name), self.dialect, self._facts.target)
        types = relations.column_types(relations.name_of(table), self._facts)
        types = types or {"__schema_unavailable_at_load__": exp.DataType.build("unknown")}
        # So that a type equals the one that the macro would parse from its own dialect.
        return {name: relations.data_type(it.sql(self.dialect), self.dialect) for name, it in types.items()}

    def resolve_table(self, table: Any) -> str:
        """Assent points a model's own name at its table."""
        return str(self._table(table).sql(self.dialect))

    def resolve_tables(self, query: Any) -> Any:
        return query

    transform = resolve_tables

    def parse_one(self, sql: str, into: Any = None, **options: Any) -> Any:
        return sqlglot.parse_one(sql, dialect=self.dialect, into=into, **options)

    def _table(self, name: Any) -> Any:
        if isinstance(name, exp.Literal):
            name = name.name
        return exp.to_table(name if isinstance(name, str) else name.sql(self.dialect), dialect=self.dialect)


class _Locals(Mapping[str, Any]):
    """Fetches each variable when it is read, so that a macro depends on those alone."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._stored: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name in self._stored:
            return self._stored[name]
        if name in TIMES:
            moment, form = name.replace("latest", "execution").split("_")
            return dates.FORMS[form](self._evaluator._facts.get("times")[moment])
        if name == "this_model":
            return self._evaluator._table(self._evaluator.this_model)
        if name == "runtime_stage":
            return self._evaluator.runtime_stage
        if (value := self._evaluator.var(name, self)) is self:
            raise KeyError(name)
        return value

    def __setitem__(self, name: str, value: Any) -> None:
        self._stored[name] = value

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(TIMES | self._stored.keys()))

    def __len__(self) -> int:
        return len(TIMES | self._stored.keys())


def expand(file: str, name: str, written: list[str], dialect: str, facts: Facts) -> str:
    function = registry.named(registry.MACROS, file, name)
    values, named = arguments.parse(written, dialect)
    return _sql(arguments.call(function, [Evaluator(dialect, facts), *values], named, dialect), dialect)


def query(file: str, place: int, dialect: str, facts: Facts) -> str:
    result = registry.models(file)[place].function(Evaluator(dialect, facts))
    if not isinstance(result, str | exp.Expression):
        raise Refusal(f"a model with `is_sql=True` returns SQL, and this one gave {type(result).__name__}")
    return _sql(result, dialect)


def _sql(result: Any, dialect: str) -> str:
    if result is None:
        return ""
    if isinstance(result, str):
        return result.strip().rstrip(";")
    if isinstance(result, list | tuple):
        parts = [_sql(item, dialect) for item in result if item is not None]
        are_statements = any(isinstance(item, exp.DDL | exp.DML | exp.Command) for item in result)
        return ("\n;" if are_statements else "\n, ").join(parts)

    def keep_variable(node: Any) -> Any:
        return exp.var(f"@{node.name}") if isinstance(node, exp.Parameter) else node

    node = exp.convert(result).transform(keep_variable)
    return str(node.sql(dialect, pretty=isinstance(node, exp.Query)))
