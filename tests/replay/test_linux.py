"""The engine answers each system call as Linux does, or refuses it by name."""

import contextlib
import functools
import os
import resource
import shutil
import stat
import struct
import time
from pathlib import Path

import pytest

from harness.inferior.backends import Backend
from harness.inferior.runner import Runner
from harness.replay.kernel.state import OUTPUT
from harness.replay.timeline import Timeline
from harness.run.folder import MAX_FILES, MAX_SIZE, QuotaError
from harness.run.inputs import Inputs
from harness.run.setup import Setup
from harness.toolchain import builder
from harness.toolchain.elf.image import load_image
from harness.toolchain.executable import Options
from tests.replay import call_sequences
from tests.replay.call_sequences import BUFFER, HERE, RANDOM, SPARE, Place
from tests.support import EXIT, PROGRAMS, START, WAIT_LIMIT, asmlab

SEEDS, LENGTH = int(os.environ.get("CALL_SEQUENCES", "6")), 200
REPORT = 256
MACHINES = ("aarch64", "arm", "mips")


def furnish(folder):
    shutil.rmtree(folder, ignore_errors=True)
    for name in ("dir", "empty"):
        (folder / name).mkdir(parents=True)
    for name in ("old.txt", "dir/in.txt"):
        (folder / name).write_text(f"This is {name}.\n")
    for name, target in {"link": "old.txt", "dangling": "b", "loop": "loop", "way": "dir"}.items():
        (folder / name).symlink_to(target)


def tree(folder):
    found = {}
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in (*folders, *files)):
            mode = path.lstat().st_mode
            if stat.S_ISREG(mode):
                path.chmod(0o600)
            found[path.relative_to(folder)] = (oct(mode), stat.S_ISREG(mode) and path.read_bytes())
    return found


class Caller:
    """A program that makes any calls, in a folder that is furnished anew for each run."""

    def __init__(self, machine, folder):
        executable = builder.build(PROGRAMS / "calls" / f"{machine}.s")
        self.setup, self.image = Setup(executable, cwd=folder), load_image(executable)
        self.target, self.folder = executable.target, folder

    def inputs(self, calls):
        furnish(self.folder)
        return Inputs(settings=(("script", call_sequences.encode(calls, self.image)),))

    def as_process(self, calls):
        with contextlib.closing(Runner(self.setup)) as runner:
            outcome = runner.run(self.inputs(calls), WAIT_LIMIT)
            assert outcome.status == 0
            return bytes(runner.inferior.streams.stdout), runner.inferior.journal(outcome)

    def on_engine(self, inputs):
        timeline = Timeline(self.setup, inputs)
        timeline.run()
        return timeline

    def reports(self, calls, output):
        """Each call, with what it printed and the part of its answer that must be the same."""
        for call in calls:
            size = call[3] if call[0] == "write" and len(output) > REPORT else 0
            printed = call[2] if size and isinstance(call[2], bytes) else b""
            echoed = printed + len(printed).to_bytes(self.target.word, self.target.byte_order)
            printed = printed if output.startswith(echoed) else b""
            report, output = output[len(printed) :][:REPORT], output[len(printed) + REPORT :]
            word = int.from_bytes(report[: self.target.word], self.target.byte_order)
            yield call, printed, self._comparable(call, self.target.signed(word), report[8:])

    def _comparable(self, call, result, data):
        name, word, order = call[0], self.target.word, self.target.byte_order
        if result < 0 and not (name == "mmap" and result < -4095):
            return result
        if name in ("fstat", "newfstatat"):
            mode, links, size = struct.unpack_from("<16x2I24xq" if word == 8 else "<8x2H8xi", data)
            return oct(mode), *((links, size) if stat.S_ISREG(mode) else ())
        if name in ("clock_gettime", "gettimeofday", "time"):
            seconds = int.from_bytes(data[:word], order)
            return "today" if abs(seconds - time.time()) < 3600 else "not today"
        if name == "fcntl" and call[2] == 3:  # QEMU is wrong about O_LARGEFILE
            return result & ~(0x2000 if self.target.family == "mips" else 0x2_0000)
        if name == "getrandom" or call[1:2] == (RANDOM,):
            return result
        return "something" if name in ("times", "mmap") else (result, data.rstrip(b"\0"))


def printed(timeline):
    return b"".join(each.text for each in timeline.console.pieces() if each.stream == OUTPUT)


@pytest.mark.parametrize("machine", MACHINES)
def test_random_calls_get_the_same_answers_and_leave_the_same_files(machine, tmp_path):
    caller = Caller(machine, tmp_path / "up" / "work")
    for seed in range(SEEDS):
        calls = call_sequences.sequence(caller.target, seed, LENGTH)
        output, journal = caller.as_process(calls)
        files = tree(caller.folder)
        replay = caller.on_engine(Inputs.repeating(journal))
        assert (replay.problem, printed(replay)) == (None, output), seed

        timeline = caller.on_engine(caller.inputs(calls))
        ours, theirs = (caller.reports(calls, it) for it in (printed(timeline), output))
        for index, (got, wanted) in enumerate(zip(ours, theirs, strict=True)):
            assert got == wanted, (seed, index, timeline.problem)
        timeline.record.commit_files()
        assert tree(caller.folder) == files, seed


def test_dropping_the_future_takes_back_its_changes_to_files(tmp_path):
    caller = Caller("aarch64", tmp_path / "work")
    for seed in range(3):
        calls = call_sequences.sequence(caller.target, seed, LENGTH)
        caller.as_process(calls)
        files, timeline = tree(caller.folder), caller.on_engine(caller.inputs(calls))
        first = list(caller.reports(calls, printed(timeline)))
        timeline.go(timeline.position.reached // 4)
        timeline.edits.drop_future()
        timeline.run()
        timeline.record.commit_files()
        assert list(caller.reports(calls, printed(timeline))) == first
        assert tree(caller.folder) == files


@pytest.mark.parametrize("machine", MACHINES)
def test_what_is_not_answered_is_refused_by_name(machine, tmp_path):
    caller = Caller(machine, tmp_path / "work")
    refusals = {
        "the system call chdir": ("chdir", "dir"),
        "the system call pipe2": ("pipe2", BUFFER, 0),
        "the system call getdents64": ("getdents64", SPARE, BUFFER, 100),
        "fcntl with the command 7": ("fcntl", SPARE, 7, BUFFER),
        "ioctl 0x541b": ("ioctl", SPARE, 0x541B, BUFFER),
        "maps a file": ("mmap", Place("pages"), 4096, 1, 2),
        "clock_nanosleep with a deadline": ("clock_nanosleep", 0, 1, (0, 0), 0),
        "signals another process": ("kill", 1, 6),
        "/proc/self": ("openat", HERE, "/proc/self/maps", 0),
    }
    for words, call in refusals.items():
        timeline = caller.on_engine(caller.inputs([*call_sequences.opening(caller.target), call]))
        assert timeline.problem.code == "cannot-replay"
        assert words in timeline.problem.message


@pytest.mark.parametrize("machine", ["aarch64", "arm"])
def test_the_c_library_works_alike_on_both(machine, tmp_path):
    executable = builder.build(PROGRAMS / "calls" / "library.c", Options(target=machine))
    setup = Setup(executable, cwd=tmp_path / "work")
    seen = []
    for backend in Backend:
        furnish(setup.cwd)
        with contextlib.closing(Runner(setup, backend)) as runner:
            status, streams = runner.run(Inputs(), WAIT_LIMIT).status, runner.inferior.streams
            seen.append((status, streams.stdout, streams.stderr, tree(setup.cwd)))
    assert seen[0] == seen[1]
    assert seen[0][3][Path("log.txt")][1] == b"logged\n"


@pytest.mark.parametrize("excess", ["files", "bytes"])
def test_the_engine_keeps_the_limit_on_a_folder(excess):
    executable = builder.build(PROGRAMS / "calls" / "aarch64.s")
    create = executable.target.emulation.abi.open.create
    size = MAX_SIZE + (excess == "bytes")
    calls = [("openat", HERE, "new", 1 | create, 0o644), ("ftruncate", 3, size)]
    script = call_sequences.encode(calls, load_image(executable))
    files = dict.fromkeys(map(str, range(MAX_FILES if excess == "files" else 0)), b"")
    runner = Runner(Setup(executable), Backend.EMULATED)
    with contextlib.closing(runner), pytest.raises(QuotaError):
        runner.run(Inputs(files=files, settings=(("script", script),)), WAIT_LIMIT)


def test_the_engine_runs_under_a_limit_on_file_size_and_has_a_pi_5s_atomics(tmp_path):
    source = tmp_path / "count.s"
    add = "mov x1, sp\nmov x2, #21\nstr x2, [x1]\nldadd x2, x3, [x1]\nldr x0, [x1]\n"
    source.write_text(f".arch armv8.2-a\n{START}{add}{EXIT}")
    limit = functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (1 << 30, 1 << 30))
    assert asmlab("trace", source, "--cpu", "cortex-a76", preexec_fn=limit).returncode == 42
