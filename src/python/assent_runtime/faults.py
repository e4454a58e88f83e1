"""Turns an exception into what its author needs to see."""

import os
import traceback

from .channel import Message

ROOT = os.path.join(os.getcwd(), "project")


class Refusal(Exception):
    """Something that Assent does not do, or that the warehouse refused."""


class Untranslatable(Refusal):
    def __init__(self, message: str, offset: int | None = None) -> None:
        super().__init__(message)
        self.offset = offset


def describe(error: BaseException, root: str) -> Message:
    """The exception, and the calls in the project's own files that led to it."""
    calls = [(call.filename, call.lineno, call.name) for call in traceback.extract_tb(error.__traceback__)]
    message = str(error)
    if isinstance(error, SyntaxError) and error.filename:
        calls.append((error.filename, error.lineno, "<module>"))
        message = error.msg
    elif isinstance(error, MemoryError):
        message = "it needs more memory than ASSENT_PYTHON_MEBIBYTES allows"
    elif isinstance(error, ModuleNotFoundError):
        message += "; it is neither in the project nor installed for ASSENT_PYTHON"
    return {
        "exception": None if isinstance(error, Refusal) else type(error).__name__,
        "message": message[:2000].replace("\0", ""),
        "offset": error.offset if isinstance(error, Untranslatable) else None,
        "calls": [
            {"file": os.path.relpath(file, root), "line": line or 1, "function": function}
            for file, line, function in calls[-100:]
            if file.startswith(root + os.sep)
        ],
    }
