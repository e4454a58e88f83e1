"""The columns of the relations that a query reads, as far as Assent knows them."""

from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.annotate_types import annotate_types
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import traverse_scope
from sqlglot.schema import MappingSchema

from .facts import Facts

DEFAULT_SCHEMA = "public"


def name_of(table: Any) -> str:
    """As Assent reads it. The table's case is folded already."""
    parts = (table.db or DEFAULT_SCHEMA, table.name)
    return ".".join(exp.to_identifier(part, quoted=True).sql("postgres") for part in parts)


def tables(query: Any) -> list[Any]:
    sources = (source for scope in traverse_scope(query) for source in scope.sources.values())
    return [source for source in sources if isinstance(source, exp.Table) and source.name]


def qualified(query: Any, known: list[tuple[Any, dict[str, Any]]]) -> tuple[Any, MappingSchema]:
    """The query with its stars and its uses of aliases written out."""
    nested: dict[str, Any] = {}
    for table, columns in known:
        nested.setdefault(table.db or DEFAULT_SCHEMA, {})[table.name] = columns
    schema = MappingSchema(nested, dialect="postgres", normalize=False)
    options: dict[str, Any] = {"quote_identifiers": False, "validate_qualify_columns": False}
    return qualify(query, dialect="postgres", db=DEFAULT_SCHEMA, schema=schema, **options), schema


def column_types(name: str, facts: Facts) -> dict[str, Any] | None:
    """A type that is not declared is inferred from the model's query, or else is UNKNOWN."""
    relation = facts.get("types", name)
    if relation is None:
        return None
    types = {column: data_type(written, facts.target) for column, written in relation["columns"]}
    if relation["query"]:
        try:
            types |= _inferred(name, sqlglot.parse_one(relation["query"], dialect=facts.target), facts, types)
        except SqlglotError:
            pass
    return types


def _inferred(name: str, query: Any, facts: Facts, names: dict[str, Any]) -> dict[str, Any]:
    for table in query.find_all(exp.Table):
        table.set("catalog", None)
    query = normalize_identifiers(query, dialect="postgres")
    parents = [table for table in tables(query) if name_of(table) != name]
    known = [(table, types) for table in parents if (types := column_types(name_of(table), facts))]
    query, schema = qualified(query, known)
    selects = annotate_types(query, schema=schema).selects
    return {it.output_name: it.type for it in selects if it.output_name in names and it.type}


def data_type(written: str | None, dialect: str) -> Any:
    try:
        return exp.DataType.build(written or "unknown", dialect=dialect, udt=True)
    except SqlglotError:
        return exp.DataType.build("unknown")
