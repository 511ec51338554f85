import os
import threading
from argparse import Namespace

import pytest

from bench.adapter import AdapterClient
from harness.cli.commands import dap


class Editor(AdapterClient):
    def start(self, program, lines=(), **arguments):
        self.program = str(program)
        self.ask("initialize")
        self.event("initialized")
        self.ask("launch", program=self.program, **arguments)
        self.mark(*({"line": each} for each in lines))
        self.ask("configurationDone")

    def mark(self, *breakpoints):
        source = {"path": self.program}
        return self.ask("setBreakpoints", source=source, breakpoints=breakpoints)["breakpoints"]

    @property
    def stack(self):
        return [(it["name"], it["line"]) for it in self.ask("stackTrace")["stackFrames"]]

    def value(self, expression, **more):
        return self.ask("evaluate", expression=expression, context="watch", **more)["result"]

    def refusal(self, command, /, **arguments):
        response = self.response(command, **arguments)
        assert not response["success"]
        return response["message"]

    def scope(self, name, frame=1):
        return next(it for it in self.ask("scopes", frameId=frame)["scopes"] if it["name"] == name)

    def children(self, parent, **more):
        found = self.ask("variables", variablesReference=parent["variablesReference"], **more)
        return {each["name"]: each for each in found["variables"]}

    def values(self, parent, **more):
        return {name: each["value"] for name, each in self.children(parent, **more).items()}


@pytest.fixture
def editor(monkeypatch, tmp_path, capsys):
    """The command on a thread, at the far end of two pipes. It must print no traceback."""
    monkeypatch.chdir(tmp_path)
    (incoming, requests), (answers, outgoing) = (
        (os.fdopen(reader, "rb", 0), os.fdopen(writer, "wb"))
        for reader, writer in (os.pipe(), os.pipe())
    )
    monkeypatch.setattr(dap, "take_standard_streams", lambda: (incoming, outgoing))

    def serve():
        with outgoing:
            dap.dap(Namespace())

    server = threading.Thread(target=serve, daemon=True)
    server.start()
    with incoming, answers:
        with requests:
            yield Editor(requests, answers)
        server.join()
    assert capsys.readouterr().err == ""
