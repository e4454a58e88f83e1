"""Takes Assent's questions one at a time, until its input ends."""

import logging
import os
import socket
import sys
import threading
import time
from typing import Any

from . import faults, settings, shim
from .channel import Channel, Message
from .facts import Facts, Need


def answer(channel: Channel, question: Message) -> Message:
    # Each part is imported when it is first needed: a config takes neither sqlglot nor pandas.
    facts = Facts(question)
    match question:
        case {"ask": "nothing"}:
            return {"done": None}
        case {"ask": "config", "folder": folder, "variables": variables}:
            return {"config": settings.read(folder, variables)}
        case {"ask": "models", "file": file, "dialect": dialect}:
            from . import header

            return {"models": header.describe(file, dialect)}
        case {"ask": "macro", "file": file, "name": name, "arguments": written, "dialect": dialect}:
            from . import macros

            return {"sql": {"text": macros.expand(file, name, written, dialect, facts)}}
        case {"ask": "query", "file": file, "place": place, "dialect": dialect}:
            from . import macros

            return {"sql": {"text": macros.query(file, place, dialect, facts)}}
        case {"ask": "translation", "sql": sql, "part": part, "dialect": dialect}:
            from . import translate

            text, lacking = translate.translate(
                sql, part, dialect, facts.target, lambda name: facts.get("columns", name)
            )
            return {"sql": {"text": text, "lacking": lacking}}
    from . import frames

    {"frames": frames.build, "signal": frames.ask_signal}[question["ask"]](channel, question)
    return {"done": None}


def end_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def explain_network(event: str, values: tuple[Any, ...]) -> None:
    """The sandbox is what refuses. This only says why."""
    if event == "socket.getaddrinfo" or (event == "socket.__new__" and values[1] == socket.AF_INET):
        raise PermissionError("Python has no network unless the service sets ASSENT_PYTHON_NETWORK")


def main() -> None:
    channel = Channel()
    threading.Thread(target=end_with_parent, args=(os.getppid(),), daemon=True).start()
    logging.getLogger("sqlglot").setLevel(logging.ERROR)
    shim.install()
    if "--offline" in sys.argv:
        sys.addaudithook(explain_network)
    os.chdir(faults.ROOT)
    sys.path.insert(0, faults.ROOT)
    while True:
        question = channel.receive()
        try:
            reply = answer(channel, question)
        except Need as need:
            reply = {"need": need.need}
        except BaseException as error:
            reply = {"fault": faults.describe(error, question.get("folder") or faults.ROOT)}
        channel.send(reply)


main()
