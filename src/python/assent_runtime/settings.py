"""`config.py`, read into the plain values that `config.yaml` would hold."""

import os
import re
import sys
from datetime import date
from enum import Enum
from typing import Any

from . import registry
from .faults import Refusal

# They hold credentials, or only matter to SQLMesh's own process.
DROPPED = re.compile(r"(.*_)?(connection|scheduler)|notification_targets|loader|loader_kwargs")


class Settings:
    """Stands for `Config` and for every class of settings in it. It keeps what it is given."""

    def __init__(self, *_values: Any, **values: Any) -> None:
        self.__dict__.update(values)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return None

    def copy(self, update: dict[str, Any] | None = None) -> "Settings":
        return type(self)(**{**vars(self), **(update or {})})

    model_copy = copy

    @classmethod
    def all_full(cls) -> "Settings":
        return cls()

    all_semi = all_off = all_full


def plain(value: Any, are_variables: bool = False) -> Any:
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Settings):
        value = vars(value)
    if isinstance(value, dict):
        return {
            str(key): plain(inner, are_variables or key == "variables")
            for key, inner in value.items()
            if are_variables or (inner is not None and not DROPPED.fullmatch(str(key)))
        }
    if isinstance(value, list | tuple | set | frozenset):
        items = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        return [plain(item, are_variables) for item in items]
    if value is None or isinstance(value, bool | int | float | str):
        return value
    return value.isoformat() if isinstance(value, date) else str(value)


def read(folder: str | None, variables: dict[str, str]) -> Any:
    """On the author's own machine the file runs in its `folder`, with the author's `variables`."""
    os.environ.update(variables)
    if folder:
        os.chdir(folder)
        sys.path.insert(0, folder)
    config = getattr(registry.load("config.py", os.getcwd()), "config", None)
    if not isinstance(config, Settings):
        raise Refusal("it has no `config = Config(...)`")
    if config.loader is not None:
        raise Refusal("Assent reads a project's files itself, and cannot use a `loader`")
    return plain(config)
