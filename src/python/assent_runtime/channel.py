"""The line to Assent: one JSON object on each line, in both directions."""

import json
import os
from typing import Any

Message = dict[str, Any]


class Channel:
    """Takes over the standard streams. What a project prints could hold data, and goes nowhere."""

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        nothing = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nothing, stream)

    def receive(self) -> Message:
        line = self._input.readline()
        if not line:
            os._exit(0)
        message: Message = json.loads(line)
        return message

    def send(self, message: Message) -> None:
        self._output.write(json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n")
        self._output.flush()
