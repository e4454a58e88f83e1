"""Translates SQL for the warehouse. What sqlglot cannot carry over is an error."""

import re
from collections.abc import Callable
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.dialects.dialect import NormalizationStrategy
from sqlglot.errors import ErrorLevel, ParseError, SqlglotError
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers

from . import relations
from .faults import Untranslatable
from .mend import TARGETS, mend

Columns = Callable[[str], list[str] | None]
# What goes around a part to make it a statement, and how it is found there again.
WRAPPERS: dict[str, tuple[str, str, Any]] = {
    "statement": ("", "", lambda tree: tree),
    "expression": ("SELECT ", "\n", lambda tree: tree.expressions[0]),
    "relation": ("SELECT 1 FROM ", "\n", lambda tree: tree.find(exp.Table)),
    "type": ("SELECT CAST(NULL AS ", "\n)", lambda tree: tree.expressions[0].to),
    "columns": ("CREATE TABLE t (", "\n)", lambda tree: exp.Tuple(expressions=tree.this.expressions)),
    "clauses": ("MERGE INTO t USING s ON TRUE ", "\n", lambda tree: tree.args["whens"]),
}


def translate(sql: str, part: str, dialect: str, target: str, columns_of: Columns) -> tuple[str, str | None]:
    """The SQL, and a relation without whose columns it is only fit for analysis."""
    before, after, unwrap = WRAPPERS[part]
    try:
        sqlglot.Dialect.get_or_raise(dialect)
    except ValueError as error:
        raise Untranslatable(str(error)) from None
    try:
        tree = fold(sqlglot.parse_one(before + sql + after, dialect=dialect), dialect, target)
        if not re.search(r"(?i)(try|safe)_(cast|convert)", sql):
            # Spark and Hive read every CAST as a TRY_CAST. A value that does not fit now fails the build.
            for cast in list(tree.find_all(exp.TryCast)):
                cast.replace(exp.Cast(this=cast.this, to=cast.to))
        tree, lacking = _write_out(tree, target, columns_of) if isinstance(tree, exp.Query) else (tree, None)
        mend(tree, dialect.partition(",")[0].strip(), target)
        pretty = isinstance(tree, exp.Query) and part == "statement"
        return unwrap(tree).sql(target, unsupported_level=ErrorLevel.RAISE, pretty=pretty), lacking
    except ParseError as error:
        detail = error.errors[0] if error.errors else {}
        offset = _offset(before + sql, detail) - len(before) if detail.get("line") else None
        cause = re.sub(r"<Token .*?text: (.*?), line.*?>", r"`\1`", detail.get("description") or str(error))
        raise Untranslatable(f"this is not valid in {dialect}: {cause}", offset and max(offset, 0)) from None
    except SqlglotError as error:
        cause = " ".join(dict.fromkeys(line.strip() for line in str(error).splitlines() if line))
        engine = TARGETS[target][0]
        raise Untranslatable(f"this cannot be translated from {dialect} for {engine}: {cause}") from None


def labels(sql: str, dialect: str) -> dict[str, str]:
    """How the dialect's own engine would spell each alias, by its name in the translation."""
    strategy = sqlglot.Dialect.get_or_raise(dialect).normalization_strategy
    aliases = [it.alias for it in sqlglot.parse_one(sql, dialect=dialect).find_all(exp.Alias, bfs=True)]
    keeps_case = strategy is NormalizationStrategy.CASE_INSENSITIVE
    return {alias.lower(): alias for alias in reversed(aliases) if keeps_case}


def _offset(sql: str, detail: dict[str, Any]) -> int:
    """In characters. sqlglot gives the column at which the token ends."""
    lines = sql.split("\n")[: detail["line"] - 1]
    return sum(len(line) + 1 for line in lines) + int(detail["col"]) - len(detail.get("highlight") or "")


def fold(tree: Any, dialect: str, target: str) -> Any:
    """Spells each name so that the warehouse takes two for the same wherever the dialect does."""
    engine = TARGETS[target][1]
    strategy = sqlglot.Dialect.get_or_raise(dialect).normalization_strategy
    if strategy is NormalizationStrategy.LOWERCASE:
        tree = normalize_identifiers(tree, dialect=dialect)
    for name in tree.find_all(exp.Identifier):
        is_exact = strategy in (NormalizationStrategy.LOWERCASE, NormalizationStrategy.CASE_SENSITIVE) or (
            strategy is NormalizationStrategy.UPPERCASE and name.name != name.name.upper()
        )
        if not (name.quoted and is_exact and engine.KEEPS_CASE):
            name.set("this", name.name.lower())
        if name.name in engine.RESERVED or not re.fullmatch(engine.BARE_NAME, name.name):
            name.set("quoted", True)
    for node in () if engine.HAS_CATALOGS else tree.find_all(exp.Table, exp.Column):
        node.set("catalog", None)
    return tree


def _write_out(query: Any, target: str, columns_of: Columns) -> tuple[Any, str | None]:
    """Writes out `* EXCEPT (…)` and uses of a select's own aliases, which the warehouse lacks."""
    stars = [star for star in query.find_all(exp.Star) if any(star.args.values())]
    # sqlglot's way around QUALIFY adds a column, which a `*` would let out.
    ranked = [it for it in query.find_all(exp.Select) if it.args.get("qualify") and it.is_star]
    aliased = any(_may_use_alias(select) for select in query.find_all(exp.Select))
    engine = TARGETS[target][1]
    natural = [it for it in query.find_all(exp.Join) if it.method == "NATURAL" and not engine.JOINS_NATURALLY]
    grouped = not engine.GROUPS_BY_ALIAS and any(map(_groups_by_alias, query.find_all(exp.Group)))
    if not (stars or ranked or aliased or natural or grouped):
        return query, None
    columns = [(table, columns_of(relations.name_of(table))) for table in relations.tables(query)]
    if unknown := [relations.name_of(table) for table, names in columns if not names]:
        for star in stars:
            star.args.clear()
        return query, unknown[0] if stars or ranked or natural else None
    known = [(table, dict.fromkeys(names or [], "unknown")) for table, names in columns]
    query = relations.qualified(query, known)[0]
    if any(any(star.args.values()) for star in query.find_all(exp.Star)):
        raise SqlglotError("the columns of a `*` with exceptions are not known; list them")
    if natural and any(it.method == "NATURAL" for it in query.find_all(exp.Join)):
        raise SqlglotError("the columns of a NATURAL JOIN are not known; list them with USING")
    return fold(query, "postgres", target), None


def _may_use_alias(select: Any) -> bool:
    aliases: set[str] = set()

    def uses_alias(node: Any) -> bool:
        return bool(node) and any(not it.table and it.name in aliases for it in node.find_all(exp.Column))

    for item in select.expressions:
        if uses_alias(item):
            return True
        if isinstance(item, exp.Alias) and item.alias != item.this.output_name:
            aliases.add(item.alias)
    ordered = select.args.get("order") or exp.Order()
    computed = [it for it in ordered.expressions if not isinstance(it.this, exp.Column)]
    return any(uses_alias(it) for it in [select.args.get("where"), select.args.get("having"), *computed])


def _groups_by_alias(group: Any) -> bool:
    aliased = (it for it in group.parent.selects if isinstance(it, exp.Alias))
    aliases = {it.alias for it in aliased if it.alias != it.this.output_name}
    return any(not it.table and it.name in aliases for it in group.find_all(exp.Column))
