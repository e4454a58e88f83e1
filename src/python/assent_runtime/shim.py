"""Answers `from sqlmesh import …`, and from any module below it, with Assent's own objects."""

import datetime
import importlib
import sys
from collections.abc import Sequence
from enum import StrEnum
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

from . import dates, registry
from .faults import Refusal
from .settings import Settings


class SQL(str):
    """Marks a macro's parameter that takes its argument's text."""


def _words(name: str, members: str, spell: Any = str.lower) -> Any:
    make: Any = StrEnum
    return make(name, {member: spell(member) for member in members.split()})


KINDS = {
    "FullKind": "FULL",
    "ViewKind": "VIEW",
    "ManagedKind": "MANAGED",
    "EmbeddedKind": "EMBEDDED",
    "ExternalKind": "EXTERNAL",
    "SeedKind": "SEED",
    "CustomKind": "CUSTOM",
    "IncrementalByTimeRangeKind": "INCREMENTAL_BY_TIME_RANGE",
    "IncrementalByUniqueKeyKind": "INCREMENTAL_BY_UNIQUE_KEY",
    "IncrementalByPartitionKind": "INCREMENTAL_BY_PARTITION",
    "IncrementalUnmanagedKind": "INCREMENTAL_UNMANAGED",
    "SCDType2ByTimeKind": "SCD_TYPE_2_BY_TIME",
    "SCDType2ByColumnKind": "SCD_TYPE_2_BY_COLUMN",
}
RuntimeStage = _words(
    "RuntimeStage", "LOADING CREATING EVALUATING PROMOTING DEMOTING AUDITING TESTING BEFORE_ALL AFTER_ALL"
)
WORDS = [
    RuntimeStage,
    _words("ModelKindName", " ".join([*KINDS.values(), "SCD_TYPE_2"]), str.upper),
    _words("AutoCategorizationMode", "FULL SEMI OFF"),
    _words("EnvironmentSuffixTarget", "SCHEMA TABLE CATALOG"),
    _words("IntervalUnit", "YEAR MONTH DAY HOUR HALF_HOUR QUARTER_HOUR FIVE_MINUTE"),
    _words("MergeMethod", "MERGE SQUASH REBASE"),
    _words("OnAdditiveChange", "ERROR WARN ALLOW IGNORE"),
    _words("OnDestructiveChange", "ERROR WARN ALLOW IGNORE"),
    _words("TableNamingConvention", "SCHEMA_AND_TABLE TABLE_ONLY HASH_MD5"),
    _words("UserRole", "REQUIRED_APPROVER"),
    _words("VirtualEnvironmentMode", "FULL DEV_ONLY"),
]


class _AnyMember(type):
    def __getattr__(cls, member: str) -> str:
        if member.isupper():
            return member.lower()
        raise AttributeError(member)


def _kind(name: str) -> Any:
    return lambda **options: {"name": name, **options}


def _missing(module: str, name: str) -> type:
    """It can be imported, and named in annotations, which is all that most files do with it."""

    def refuse(*_values: Any, **_named: Any) -> NoReturn:
        raise Refusal(f"Assent does not provide `{module}.{name}`")

    return _AnyMember(name, (), {"__new__": refuse, "__class_getitem__": lambda cls, _: cls})


NAMES: dict[str, Any] = {
    **{name: value for name, value in vars(dates).items() if name not in vars(datetime) or name == "UTC"},
    **{name: _kind(kind) for name, kind in KINDS.items()},
    **{words.__name__: words for words in WORDS},
    "model": registry.model,
    "macro": registry.macro,
    "signal": registry.signal,
    "SQL": SQL,
    "TimeColumn": lambda column, format=None: {"column": column, "format": format},
    "SQLMeshError": type("SQLMeshError", (Exception,), {}),
    "ConfigError": type("ConfigError", (Exception,), {}),
}
# What `import *` gives besides. Any other name has to be imported by name.
CONFIGS = [
    f"{stem}Config"
    for stem in ("", "Categorizer", "Format", "Gateway", "Linter", "ModelDefaults", "NameInference", "Plan")
] + [f"{it}ConnectionConfig" for it in ("BigQuery", "Databricks", "DuckDB", "Postgres", "Snowflake", "Trino")]
CONTEXTS = ["ExecutionContext", "MacroEvaluator"]
SUBMODULES = {"constants", "core", "date", "dialect", "utils"}


def _look_up(module: str, name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    if name in NAMES:
        return NAMES[name]
    if name in SUBMODULES:
        return importlib.import_module(f"{module}.{name}")
    if name in ("exp", "parse", "parse_one"):
        return getattr(importlib.import_module("sqlglot"), name)
    if name == "User" or name.endswith(("Config", "Options", "Target")):
        return Settings
    return _missing(module, name)


class _Finder(MetaPathFinder, Loader):
    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name.partition(".")[0] == "sqlmesh" else None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__all__"] = [*NAMES, *CONFIGS, *CONTEXTS]
        vars(module)["__getattr__"] = lambda name: _look_up(module.__name__, name)


def install() -> None:
    """It goes first, so that an installed SQLMesh makes no difference."""
    sys.meta_path.insert(0, _Finder())
