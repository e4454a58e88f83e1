"""What Assent has said about a question's circumstances.

A question starts with no facts, and is asked again for each one that turns out to be needed.
So Assent knows exactly what an answer depends on, and can store it.
"""

from typing import Any


class Need(BaseException):
    """No `Exception`, so that a project's own handlers let it through."""

    def __init__(self, fact: str, about: str) -> None:
        self.need = {"fact": fact, "about": about}


def target_of(message: dict[str, Any]) -> str:
    """The warehouse's dialect."""
    return str(message.get("target", "postgres"))


class Facts:
    def __init__(self, question: dict[str, Any]) -> None:
        self.target = target_of(question)
        self._known = {(need["fact"], need["about"]): value for need, value in question.get("facts", [])}

    def get(self, fact: str, about: str = "") -> Any:
        if (fact, about) not in self._known:
            raise Need(fact, about)
        return self._known[fact, about]
