"""What sqlglot passes on as it stands, though Trino would refuse it or give other rows."""

import re
from typing import Any

from sqlglot import exp
from sqlglot.errors import SqlglotError

KEEPS_CASE = False
HAS_CATALOGS = True
JOINS_NATURALLY = GROUPS_BY_ALIAS = False
BARE_NAME = r"[a-z_][a-z0-9_]*"
# Words that Trino does not take for a name unless they are quoted.
RESERVED = frozenset(
    """alter and as between by case cast constraint create cross cube current_catalog current_date
    current_path current_role current_schema current_time current_timestamp current_user deallocate delete
    describe distinct drop else end escape except execute exists extract false for from full group grouping
    having in inner insert intersect into is join json_array json_exists json_object json_query json_table
    json_value left like listagg localtime localtimestamp natural normalize not null on or order outer
    prepare recursive right rollup select skip table then trim true uescape union unnest using values when
    where with""".split()
)
# In these a decimal without a precision has a fraction. In Trino it has none.
WITH_FRACTIONS = {"bigquery", "postgres", "sqlite"}
LIKE_POSTGRES = {"duckdb", "postgres", "redshift"}
FINE_TYPES = {
    exp.DataType.Type.DATETIME: "timestamp(6)",
    exp.DataType.Type.TIME: "time(6)",
    exp.DataType.Type.TIMESTAMP: "timestamp(6)",
    exp.DataType.Type.TIMESTAMPLTZ: "timestamp(6) with time zone",
    exp.DataType.Type.TIMESTAMPNTZ: "timestamp(6)",
    exp.DataType.Type.TIMESTAMPTZ: "timestamp(6) with time zone",
}


def mended(node: Any, dialect: str) -> Any:
    match node:
        case exp.DataType() if node.this in FINE_TYPES and not node.expressions:
            # Trino's own default is milliseconds, to which the end of a day rounds up.
            return exp.DataType.build(FINE_TYPES[node.this], dialect="trino")
        case exp.DataType() if node.is_type("decimal") and not node.expressions and dialect in WITH_FRACTIONS:
            return exp.DataType.build("decimal(38, 9)")
        case exp.Div() if dialect in WITH_FRACTIONS and any(map(_is_decimal, node.args.values())):
            node.set("this", exp.paren(_widened(node.this)))
        case exp.Avg() if dialect in WITH_FRACTIONS or dialect == "duckdb":
            if isinstance(distinct := node.this, exp.Distinct):
                distinct.set("expressions", [_widened(it) for it in distinct.expressions])
            else:
                node.set("this", _widened(node.this))
        case exp.Substring() if dialect == "postgres" and (start := node.args.get("start")) and start.is_int:
            # PostgreSQL counts on before the first character, and Trino from the end.
            if (missing := 1 - int(start.to_py())) > 0:
                node.set("start", _number(1))
                if length := node.args.get("length"):
                    node.set("length", exp.Sub(this=exp.paren(length), expression=_number(missing)))
        case exp.Is(expression=exp.Boolean() as value):
            kind = exp.NullSafeNEQ if node.args.get("negate") else exp.NullSafeEQ
            return exp.paren(kind(this=exp.paren(node.this), expression=value))
        case exp.Extract() if node.name.upper() == "DOW" and dialect in LIKE_POSTGRES:
            # Their Sunday is 0, and Trino's 7.
            return exp.paren(exp.Mod(this=node.copy(), expression=_number(7)))
        case exp.SplitPart() if dialect in LIKE_POSTGRES:
            # Past the last part they give the empty string, and Trino NULL.
            empty = exp.Substring(this=node.this.copy(), start=_number(1), length=_number(0))
            return exp.Coalesce(this=node.copy(), expressions=[empty])
        case exp.RegexpReplace() if dialect in ("duckdb", "postgres"):
            return _replacing_all(node)
        case exp.GenerateSeries():
            if not node.args.get("step"):
                # Without a step Trino counts down to a lower end, where others give no rows.
                node.set("step", _number(1))
            if isinstance(node, exp.ExplodingGenerateSeries) and not isinstance(node.parent, exp.Table):
                return _joined(node)
    return node


def _number(value: int) -> Any:
    return exp.Literal.number(value)


def _is_decimal(node: Any) -> bool:
    """Whether it is no integer, as far as its text shows."""
    match node:
        case exp.Literal():
            return bool(node.is_number and not node.is_int)
        case exp.Cast():
            return bool(node.is_type("decimal"))
        case exp.Add() | exp.Sub() | exp.Mul() | exp.Div():
            return _is_decimal(node.left) or _is_decimal(node.right)
        case exp.Paren() | exp.Neg() | exp.Sum() | exp.Nullif() | exp.Coalesce():
            return _is_decimal(node.this)
    return False


def _widened(value: Any) -> Any:
    """Trino's quotient of decimals has only as many places as they have. A float stays a float."""
    return exp.Add(this=exp.paren(value), expression=exp.Literal.number("0.000000000000"))


def _replacing_all(call: Any) -> Any:
    given = {name: value for name, value in call.args.items() if isinstance(value, exp.Expression)}
    flags = given.pop("modifiers", None)
    pattern, replacement = given["expression"], given.get("replacement")
    if not (flags and flags.name == "g" and len(given) == 3 and replacement and replacement.is_string):
        raise SqlglotError("REGEXP_REPLACE needs a constant replacement, and the flag 'g' alone")
    text = re.sub(r"\\(\d)", r"$\1", replacement.name.replace("$", r"\$")).replace(r"\&", "$0")
    return exp.Anonymous(this="REGEXP_REPLACE", expressions=[call.this, pattern, exp.Literal.string(text)])


def _joined(series: Any) -> Any:
    """Moves a series from a select list into its FROM."""
    select = series.parent_select
    is_plain = select and not (select.is_star or select.args.get("group") or select.args.get("having"))
    if not is_plain or any(
        isinstance(node, exp.AggFunc | exp.Window | exp.ExplodingGenerateSeries) and node is not series
        for item in select.selects
        for node in item.walk()
    ):
        raise SqlglotError("GENERATE_SERIES has to be in FROM here")
    alias = exp.TableAlias(this=exp.to_identifier("_series"), columns=[exp.to_identifier("_value")])
    rows = exp.Unnest(expressions=[exp.GenerateSeries(**series.copy().args)], alias=alias)
    if select.args.get("from_"):
        select.append("joins", exp.Join(this=rows, kind="CROSS"))
    else:
        select.set("from_", exp.From(this=rows))
    return exp.column("_value", "_series")
