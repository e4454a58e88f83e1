"""Translates a script that loads sources from PostgreSQL's SQL to Trino's, for the tests and the demo.

Usage: to_trino.py SCRIPT. Each statement that it prints ends with a NUL. It needs sqlglot.
"""

import sys
from collections.abc import Iterator

import sqlglot
from sqlglot import exp

Columns = dict[str, exp.DataType]


def typed(value: exp.Expr, kind: exp.DataType) -> None:
    """PostgreSQL reads a quoted literal as whatever its column is. To Trino it is always text."""
    if value.is_string and not kind.is_type(*exp.DataType.TEXT_TYPES):
        value.replace(exp.cast(value.copy(), kind))


def declare(schema: exp.Schema) -> Columns:
    columns = {column.name: column.args["kind"] for column in schema.expressions}
    for kind in columns.values():
        # Trino's timestamps have milliseconds unless they ask for more.
        if kind.is_type("timestamp", "timestamptz") and not kind.expressions:
            kind.set("expressions", [exp.DataTypeParam(this=exp.Literal.number(6))])
    return columns


def translate(script: str) -> Iterator[exp.Expr]:
    tables: dict[exp.Expr, Columns] = {}
    for statement in sqlglot.parse(script, read="postgres"):
        match statement:
            case None | exp.Semicolon():
                continue
            case exp.TruncateTable():
                yield from (exp.delete(table) for table in statement.expressions)
                continue
            case exp.Create(this=exp.Schema() as schema):
                tables[schema.this] = declare(schema)
            case exp.Insert(expression=exp.Values() as values):
                for row in values.expressions:
                    for value, kind in zip(row.expressions, tables[statement.this].values(), strict=True):
                        typed(value, kind)
            case exp.Update():
                for assignment in statement.expressions:
                    typed(assignment.expression, tables[statement.this][assignment.this.name])
        yield statement


if __name__ == "__main__":
    for each in translate(sys.argv[1]):
        print(each.sql("trino", comments=False, unsupported_level=sqlglot.ErrorLevel.RAISE), end="\0")
