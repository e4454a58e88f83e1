"""The decorators, and the project's files that use them."""

import importlib
import importlib.util
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from .faults import ROOT, Refusal

Function = Callable[..., Any]


@dataclass
class Declared:
    """One use of `@model`."""

    function: Function
    properties: dict[str, Any]
    line: int


MODELS: dict[str, list[Declared]] = {}
MACROS: dict[str, Function] = {}
SIGNALS: dict[str, Function] = {}


def model(name: Any = None, **properties: Any) -> Any:
    if callable(name):
        raise Refusal("`@model` needs parentheses, with the model's name and columns")
    # A helper may declare a model on behalf of the file that calls it.
    caller = sys._getframe(1)
    while caller.f_back and caller.f_code.co_name != "<module>":
        caller = caller.f_back
    file, line = os.path.relpath(caller.f_code.co_filename, ROOT), caller.f_lineno

    def declare(function: Function) -> Function:
        MODELS.setdefault(file, []).append(Declared(function, {"name": name, **properties}, line))
        return function

    return declare


def _decorator(registry: dict[str, Function]) -> Function:
    def decorator(name: Any = "", **_options: Any) -> Any:
        def register(function: Function) -> Function:
            registry[(name if name and isinstance(name, str) else function.__name__).lower()] = function
            return function

        return register(name) if callable(name) else register

    return decorator


macro = _decorator(MACROS)
signal = _decorator(SIGNALS)


def load(file: str, root: str = ROOT) -> ModuleType:
    """Imports a file, once, under the name by which the project's other files know it."""
    path = os.path.join(root, file)
    parts = file.removesuffix(".py").removesuffix("/__init__").split("/")
    name = ".".join(part.replace(".", "_") for part in parts)
    if name in sys.modules:
        return sys.modules[name]
    if name == ".".join(parts) and len(parts) > 1:
        return importlib.import_module(name)
    spec = importlib.util.spec_from_file_location(name, path)
    if not spec or not spec.loader:
        raise Refusal(f"{file} cannot be imported")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def models(file: str) -> list[Declared]:
    load(file)
    return MODELS.get(file, [])


def named(registry: dict[str, Function], file: str, name: str) -> Function:
    load(file)
    if name not in registry:
        raise Refusal(f"importing {file} does not declare `{name}`")
    return registry[name]
