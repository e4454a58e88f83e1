"""What sqlglot passes on as it stands, though the warehouse would refuse it or give other rows."""

from types import ModuleType
from typing import Any

from sqlglot import exp
from sqlglot.errors import SqlglotError

from . import for_postgres, for_trino

# By the warehouse's dialect: its name for people, and what it alone needs.
TARGETS: dict[str, tuple[str, ModuleType]] = {
    "postgres": ("PostgreSQL", for_postgres),
    "trino": ("Trino", for_trino),
}


def mend(tree: Any, dialect: str, target: str) -> None:
    # Innermost first, so that an argument is mended before it is moved.
    for node in reversed(list(tree.walk())):
        if (mended := _mended(node, dialect, target)) is not node:
            node.replace(mended)


def _mended(node: Any, dialect: str, target: str) -> Any:
    given = {name: value for name, value in node.args.items() if value}
    match node:
        case exp.Group() if list(given) == ["all"]:
            keys = [at for at, item in enumerate(_select(node).selects, 1) if _is_key(item)]
            return exp.Group(expressions=[exp.Literal.number(at) for at in keys]) if keys else None
        case exp.Order(expressions=[exp.Ordered(this=exp.Var(name="ALL")) as first]):
            places = [exp.Literal.number(at + 1) for at in range(len(_select(node).selects))]
            return exp.Order(expressions=[exp.Ordered(**{**first.args, "this": at}) for at in places])
        case exp.Count() if not node.this:
            node.set("this", exp.Star())
        case exp.Union() if node.args.get("by_name"):
            raise SqlglotError("UNION BY NAME is not supported; list the columns in one order")
        case _:
            return TARGETS[target][1].mended(node, dialect)
    return node


def _select(clause: Any) -> Any:
    if clause.parent.is_star:
        raise SqlglotError("GROUP BY ALL and ORDER BY ALL are not supported beside `*`; list the columns")
    return clause.parent


def _is_key(item: Any) -> bool:
    nodes = list(item.walk(prune=lambda node: isinstance(node, exp.Query)))
    has_column = any(isinstance(node, exp.Column) for node in nodes)
    return has_column and not any(isinstance(node, exp.AggFunc | exp.Window) for node in nodes)
