"""A client of `asmlab dap`, for its tests and its speed target."""

import contextlib
import itertools
import os
import statistics
import subprocess
import sys
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

from bench.steps import LONG_RUN, STEPS, input_for
from bench.timing import seconds
from harness.host.streams import Json, framed, messages

_STEPS_TIMED = 30


class AdapterClient:
    """`events` are those that have come, and that nobody has yet waited for."""

    def __init__(self, requests: IO[bytes], answers: IO[bytes]) -> None:
        self._requests, self._numbers = requests, itertools.count(1)
        self._messages = messages(iter(lambda: os.read(answers.fileno(), 1 << 16), b""))
        self.events: deque[Json] = deque()
        self.printed = ""

    def write(self, content: bytes) -> None:
        self._requests.write(content)
        self._requests.flush()

    def response(self, command: str, /, **arguments: Any) -> Json:
        number = next(self._numbers)
        request = {"seq": number, "type": "request", "command": command, "arguments": arguments}
        self.write(framed(request))
        while (message := self._receive()).get("request_seq") != number:
            pass
        return message

    def ask(self, command: str, /, **arguments: Any) -> Json:
        """The body of an answer that must be a success."""
        response = self.response(command, **arguments)
        assert response["success"], response
        return dict(response["body"])

    def event(self, *names: str) -> Json:
        """The body of the next event of those names. Earlier events are dropped."""
        while True:
            while not self.events:
                self._receive()
            if (event := self.events.popleft())["event"] in names:
                return dict(event["body"])

    def move(self, command: str, /, **arguments: Any) -> Json:
        self.ask(command, threadId=1, **arguments)
        return self.event("stopped", "exited")

    def _receive(self) -> Json:
        message = next(self._messages)
        if message["type"] == "event":
            self.events.append(message)
            if message["event"] == "output" and message["body"]["category"] == "stdout":
                self.printed += message["body"]["output"]
        return message


@contextlib.contextmanager
def adapter_process() -> Iterator[AdapterClient]:
    words = [sys.executable, "-m", "harness", "dap"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        yield AdapterClient(process.stdin, process.stdout)
    assert process.returncode == 0


def step_time(scratch: Path) -> float:
    """Seconds from a step to its stack and its first scope: the slower direction's median."""

    def step(command: str) -> None:
        client.move(command)
        client.ask("stackTrace", threadId=1)
        first = client.ask("scopes", frameId=1)["scopes"][0]
        client.ask("variables", variablesReference=first["variablesReference"])

    with adapter_process() as client:
        client.ask("initialize")
        stdin = input_for(LONG_RUN, scratch)
        client.ask("launch", program=str(STEPS), stdin=str(stdin), stopOnEntry=True)
        client.move("configurationDone")
        return max(
            statistics.median(seconds(partial(step, each)) for _ in range(_STEPS_TIMED))
            for each in ("stepIn", "stepBack")
        )
