"""What sqlglot passes on as it stands, though PostgreSQL would refuse it or give other rows."""

import re
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

KEEPS_CASE = True
# A warehouse is one database.
HAS_CATALOGS = False
JOINS_NATURALLY = GROUPS_BY_ALIAS = True
BARE_NAME = r"[^\W\d][\w$]*"
# Words that PostgreSQL does not take for a name unless they are quoted.
RESERVED = frozenset(
    """all analyse analyze and any array as asc asymmetric authorization binary both case cast check
    collate collation column concurrently constraint create cross default deferrable desc distinct do
    else end except fetch for foreign freeze from full grant group having ilike in initially inner
    intersect into is isnull join lateral leading left like limit natural not notnull offset on only or
    order outer overlaps placing primary references returning right select similar some symmetric table
    tablesample then to trailing union unique user using variadic verbose when where window with""".split()
)
# By sqlglot's name for a function. Each placeholder is one of its arguments, and no other is allowed.
FUNCTIONS = {
    "argmax": "(ARRAY_AGG(:this ORDER BY :expression DESC) FILTER (WHERE (:expression) IS NOT NULL))[1]",
    "argmin": "(ARRAY_AGG(:this ORDER BY :expression) FILTER (WHERE (:expression) IS NOT NULL))[1]",
    "contains": "(STRPOS(:this, :expression) > 0)",
    "endswith": "STARTS_WITH(REVERSE(:this), REVERSE(:expression))",
    "hour": "CAST(EXTRACT(HOUR FROM :this) AS INT)",
    "minute": "CAST(EXTRACT(MINUTE FROM :this) AS INT)",
    "quarter": "CAST(EXTRACT(QUARTER FROM :this) AS INT)",
    "regexpfullmatch": "(:this ~ CONCAT('^(?:', :expression, ')$'))",
}
IN_DUCKDB = {
    "dayname": "TO_CHAR(:this, 'TMDay')",
    "monthname": "TO_CHAR(:this, 'TMMonth')",
    "split": "STRING_TO_ARRAY(:this, :expression)",
    "week": "CAST(EXTRACT(WEEK FROM :this) AS INT)",
}
# In these a substring's negative start counts from the end.
FROM_THE_END = {"bigquery", "databricks", "duckdb", "hive", "mysql", "snowflake", "spark", "sqlite", "trino"}
WIDER_TYPES = {
    "INT128": "decimal",
    "UBIGINT": "decimal",
    "UINT": "bigint",
    "USMALLINT": "int",
    "UTINYINT": "smallint",
}


def mended(node: Any, dialect: str) -> Any:
    given = {name: value for name, value in node.args.items() if value}
    functions = FUNCTIONS | IN_DUCKDB if dialect == "duckdb" else FUNCTIONS
    match node:
        case exp.Round() if not (isinstance(node.this, exp.Cast) and node.this.is_type("decimal")):
            # PostgreSQL rounds a float to no places but 0, and then to the even neighbour.
            node.set("this", exp.Cast(this=node.this, to=exp.DataType.build("decimal")))
        case exp.Interval() if node.unit and not isinstance(node.this, exp.Literal):
            one = exp.Interval(this=exp.Literal.string("1"), unit=node.unit)
            return exp.paren(exp.Mul(this=exp.paren(node.this), expression=one))
        case exp.Bracket() if isinstance(node.this, exp.Func) and not isinstance(node.this, exp.Array):
            node.set("this", exp.paren(node.this))
        case exp.DataType() if wider := WIDER_TYPES.get(getattr(node.this, "name", "")):
            return exp.DataType.build(wider)
        case exp.DataType() if node.is_type(*exp.DataType.TEXT_TYPES) and node.sql().endswith("(MAX)"):
            return exp.DataType.build("text")
        case exp.TimeToStr() | exp.StrToTime() if isinstance(node.args["format"], exp.Literal):
            return _formatted(node)
        case exp.Substring() if isinstance(start := given.get("start"), exp.Neg) and dialect in FROM_THE_END:
            node.set("this", exp.Right(this=node.this, expression=start.this))
            node.set("start", exp.Literal.number(1))
        case exp.Extract() if dialect == "duckdb" and node.name.upper() == "SECOND":
            return exp.Floor(this=node.copy())
        case exp.IgnoreNulls(this=exp.AnyValue() as call):
            return exp.Max(this=call.this)
        case exp.Func() if node.key in functions and not isinstance(node.parent, exp.Window | exp.Filter):
            template = sqlglot.parse_one(functions[node.key], dialect="postgres")
            if {it.name for it in template.find_all(exp.Placeholder)} == given.keys():
                return template.transform(
                    lambda it: given[it.name].copy() if isinstance(it, exp.Placeholder) else it
                )
    return node


def _formatted(call: Any) -> Any:
    """PostgreSQL reads letters in a format as patterns, such as the `T` between a day and a time."""
    patterns = sqlglot.Dialect.get_or_raise("postgres").INVERSE_TIME_MAPPING | {"%V": "IW", "%G": "IYYY"}
    written = re.sub(r"(%[mdHIMS])strict", r"\1", call.args["format"].name)
    parts = []
    for part in re.findall(r"%-?[^%]|%%|[^%]+", written.replace("%F", "%Y-%m-%d").replace("%T", "%H:%M:%S")):
        if part in patterns:
            parts.append(patterns[part])
        elif part.startswith("%") and part != "%%":
            raise SqlglotError(f"a time's format cannot hold {part}")
        else:
            parts.append(re.sub(r"[A-Za-z]+", r'"\g<0>"', part.replace("%%", "%")))
    values = [call.this, exp.Literal.string("".join(parts))]
    if isinstance(call, exp.TimeToStr):
        return exp.Anonymous(this="TO_CHAR", expressions=values)
    parsed = exp.Anonymous(this="TO_TIMESTAMP", expressions=values)
    return parsed if "%z" in written.lower() else exp.Cast(this=parsed, to=exp.DataType.build("timestamp"))
