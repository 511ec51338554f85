"""The language server and the debug adapter, driven as an editor drives them."""

import contextlib
import itertools
import json
import math
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from bench.adapter import step_time
from bench.timing import PROGRAMS, Ratio, empty_task, median_times, memory_ratio, time_ratio

_MIPS_FUNCTION = """THIS: addiu $sp, $sp, -8
sw $ra, 4($sp)
sw $s0, 0($sp)
move $s0, $a0
blez $a0, THIS_done
addiu $a0, $a0, -1
jal NEXT
addu $s0, $s0, $v0
THIS_done: move $v0, $s0
lw $s0, 0($sp)
lw $ra, 4($sp)
addiu $sp, $sp, 8
jr $ra
"""
_GNU_START = ".global _start\n_start: mov x0, #NUMBER\nbl f0\nmov x8, #93\nsvc #0\n"
_MARS_START = "main: li $a0, NUMBER\njal f0\nli $v0, 10\nsyscall\n"


def measure(scratch: Path) -> Iterator[Ratio]:
    gnu = partial(_chain, _GNU_START, (PROGRAMS / "function.s").read_text(), "ret")
    mars = partial(_chain, _MARS_START, _MIPS_FUNCTION, "move $v0, $a0\njr $ra")
    for name, text in (("AArch64", gnu(500)), ("MARS", mars(500))):
        with _typing(text, scratch / "editor" / name) as typist:
            jobs = (empty_task(scratch), typist.edit, typist.hover)
            empty, edit, hover = median_times(*jobs, rounds=21)
        yield time_ratio(f"{name}: edit to diagnostics / empty task", edit, empty, at_most=1.5)
        yield time_ratio(f"{name}: hover / empty task", hover, empty, at_most=0.25)
    yield time_ratio("debugger's step / empty task", step_time(scratch), empty, at_most=0.25)
    with _typing(mars(100), scratch / "editor" / "memory") as typist:
        early, late = typist.memory_after(100), typist.memory_after(1000)
    yield memory_ratio("server's memory after 1,000 more edits", late, early, at_most=1.1)


def _chain(start: str, function: str, last: str, lines: int) -> str:
    """A program in which each function calls the next."""
    count = math.ceil(lines / function.count("\n"))
    parts = (function.replace("THIS", f"f{n}").replace("NEXT", f"f{n + 1}") for n in range(count))
    return f"{start}{''.join(parts)}f{count}: {last}\n"


@contextlib.contextmanager
def _typing(text: str, project: Path) -> Iterator["_Typist"]:
    (project / ".git").mkdir(parents=True)  # so that the other groups' files are no part of it
    command = [sys.executable, "-m", "harness", "lsp"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        yield _Typist(server, project / "chain.s", text)


class _Typist:
    """Each edit gives a program that has not been built before."""

    def __init__(self, server: "subprocess.Popen[bytes]", path: Path, text: str) -> None:
        assert server.stdin and server.stdout
        self._pid, self._input, self._output = server.pid, server.stdin, server.stdout
        self._uri, self._text, self._versions = path.as_uri(), text, itertools.count(1)
        self._exchange("initialize", {"capabilities": {}}, id=0)
        opened = {"uri": self._uri, "version": 0, "languageId": "", "text": self._typed(0)}
        self._exchange("textDocument/didOpen", {"textDocument": opened})

    def edit(self) -> None:
        version = next(self._versions)
        document, text = {"uri": self._uri, "version": version}, self._typed(version)
        change = {"textDocument": document, "contentChanges": [{"text": text}]}
        marks = self._exchange("textDocument/didChange", change)["params"]["diagnostics"]
        assert not marks, marks

    def hover(self) -> None:
        """Over a function's name, which takes the most work."""
        lines = self._text.split("\n")
        line = next(index for index, each in enumerate(lines) if each.endswith(" f0"))
        position = {"line": line, "character": len(lines[line]) - 1}
        where = {"textDocument": {"uri": self._uri}, "position": position}
        assert self._exchange("textDocument/hover", where, id=0)["result"]

    def memory_after(self, edits: int) -> float:
        """The server's peak, in MiB."""
        for _ in range(edits):
            self.edit()
        status = Path(f"/proc/{self._pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024

    def _typed(self, version: int) -> str:
        return self._text.replace("NUMBER", str(version))

    def _exchange(self, method: str, params: object, **fields: int) -> Any:
        """Send a message, and read the one that comes of it."""
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode()
        self._input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._input.flush()
        length = int(self._output.readline().partition(b":")[2])
        while self._output.readline().strip():
            pass
        return json.loads(self._output.read(length))
