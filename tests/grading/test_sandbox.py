"""Each guard, tried on files and a listener that the test makes itself."""

import contextlib
import os
import socket
import sys
import tempfile
from pathlib import Path

import pytest

from harness.cli.commands.doctor import doctor
from harness.diagnostics import Refusal, render
from harness.grading import sandbox
from harness.grading.assignment import find_assignment
from harness.grading.grader import Grader
from harness.grading.intake.submissions import Submission
from harness.grading.scores import REVIEW
from harness.host.linux import chroot, landlock, seccomp
from harness.host.workers import ReplayLostError, Worker
from harness.testing.lab import Lab
from harness.testing.owner import ResourceScope
from tests.support import EXIT, START, asmlab, command, need_bubblewrap

SECRET = "the_answer_key"
ERRAND = r"""
#include <arpa/inet.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Exits with 0 if the errand works. */
int main(int count, char **word) {
    static char block[1 << 20];
    if (!strcmp(word[1], "read")) return open(word[2], O_RDONLY) < 0;
    if (!strcmp(word[1], "fork")) return fork() < 0;
    if (!strcmp(word[1], "getenv")) return !getenv(word[2]);
    if (!strcmp(word[1], "allocate")) return !malloc(atol(word[2]) << 20);
    if (!strcmp(word[1], "write")) {
        int file = open(word[2], O_WRONLY | O_CREAT, 0600);
        for (int left = atoi(word[3]); left; left--)
            if (write(file, block, sizeof block) < 0) return 1;
        return 0;
    }
    struct sockaddr_in to = {AF_INET, htons(atoi(word[2])), {htonl(INADDR_LOOPBACK)}};
    return connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&to, sizeof to) != 0;
}
"""

KINDS = [sandbox.Bubblewrap, sandbox.Unprivileged] if os.geteuid() == 0 else [sandbox.Bubblewrap]
INVALID_FILTER = bytes(8)  # one instruction and no return, so the kernel refuses it


class Cell:
    """A submission's folder, a private one beside it, and a fixture that is confined."""

    def __init__(self, top, kind):
        top.chmod(0o711)
        self.kind = kind
        self.root, self.private = top / "submission", top / "private"
        for folder, mode in ((self.root, 0o755), (top / "cache", 0o755), (self.private, 0o700)):
            folder.mkdir(mode)
        self.secret = self.private / "secret.s"
        self.secret.write_text(f"{SECRET}\n")
        self.owner = ResourceScope(self.root, 1, varies_seed=False)
        self.asm = Lab([self.owner], kind(self.root, top / "cache"))
        (self.root / "errand.c").write_text(ERRAND)

    def works(self, *errand):
        return self.asm.run("errand.c", args=errand).status == 0


@pytest.fixture(scope="module", params=KINDS, ids=lambda kind: kind.__name__)
def cell(request):
    if request.param is sandbox.Bubblewrap:
        need_bubblewrap()
    with tempfile.TemporaryDirectory() as top:
        made = Cell(Path(top), request.param)
        yield made
        made.owner.close()


def test_a_program_has_a_scratch_folder_and_no_other(cell):
    assert cell.works("write", "mine", 1)
    assert not cell.works("read", "mine", "in a later run")
    assert not cell.works("read", cell.secret)
    for path in (cell.private / "new", cell.root / "new", "/written-by-a-submission"):
        assert not cell.works("write", path, 1)
        assert not os.path.exists(path)


@pytest.fixture(params=["this kernel", "no Landlock"])
def kernel(request, monkeypatch, cell):
    if request.param == "no Landlock":
        monkeypatch.setattr(landlock, "is_available", lambda: False)
    if cell.kind is sandbox.Unprivileged and not landlock.is_available():
        # This Python may be in a home folder that `nobody` cannot enter.
        monkeypatch.setattr(os, "access", lambda *_: True)


def test_a_replay_can_only_compute(cell, kernel):
    setup = cell.asm._setup("errand.c", {}, needs_entry=True)

    def works(errand, *arguments):
        worker = Worker(setup.confine, lambda _: repr(errand(*arguments)))
        with worker, contextlib.suppress(ReplayLostError):
            return bool(worker.receive())
        return False

    assert works(Path.read_text, cell.root / "errand.c")
    assert not works(Path.write_text, cell.root / "new", "")
    assert not works(os.unlink, cell.secret)
    assert not works(socket.socket)
    assert not works(os.kill, os.getpid(), 0)
    assert not works(Path.read_text, cell.secret)
    with Worker(setup.confine, lambda _: Path()) as worker, pytest.raises(ReplayLostError):
        worker.receive()  # nothing but plain data comes back


def test_without_landlock_a_replay_still_checks_memory(write, monkeypatch):
    need_bubblewrap()
    monkeypatch.setattr(landlock, "is_available", lambda: False)
    test = "import pytest\n@pytest.mark.points(1)\ndef test_it(asm, submission):\n"
    lab = write("lab/test_lab.py", f"{test}    asm.run(submission, check=True)\n")
    source = write("a.asm", ".data\na: .space 4\nb: .word 1\n.text\nla $t0, a\nsb $t0, 4($t0)\n")
    grader = Grader(find_assignment(str(lab)), sandbox.require_bubblewrap())
    (result,) = grader.grade_all([Submission("it", Path(source).absolute())])
    assert "[out-of-bounds]" in result.scores[0].reason


def test_where_a_replay_cannot_be_confined_grading_is_refused_and_doctor_says_so(
    monkeypatch, capsys
):
    def refused(_):
        raise PermissionError

    need_bubblewrap()
    monkeypatch.setattr(landlock, "is_available", lambda: False)
    monkeypatch.setattr(chroot, "keep_only", refused)
    with pytest.raises(Refusal, match="neither Landlock nor user namespaces; pass --no-sandbox"):
        sandbox.require_bubblewrap()
    assert doctor(None) == 0
    said = capsys.readouterr().out
    assert "UNFIT: a replay cannot be confined" in said
    assert "Everything is installed" not in said


def test_a_program_on_the_engine_has_none_of_the_graders_environment(cell, monkeypatch):
    monkeypatch.setenv("GRADER_TOKEN", "x")
    (cell.root / "keys.asm").write_text("lw $t0, 0xffff0000\n")
    journal = cell.asm.load("keys.asm")._loaded.recording().journal
    assert b"GRADER_TOKEN" not in journal.stack.content


def test_a_program_has_limits(cell, monkeypatch):
    monkeypatch.setenv("GRADER_TOKEN", "x")
    assert not cell.works("getenv", "GRADER_TOKEN")
    assert not cell.works("fork")
    assert not cell.works("write", "large", 17)
    assert (cell.works("allocate", 100), cell.works("allocate", 1500)) == (True, False)


def test_a_program_cannot_reach_a_listener_that_an_unconfined_one_can(cell, asm):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        assert not cell.works("connect", port)
        assert asm.run(cell.root / "errand.c", args=["connect", port]).status == 0


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("include.s", '.include "SECRET"\n'),
        ("relative.s", '.include "../private/secret.s"\n'),
        ("hidden.s", '.macro m d\n.\\d "SECRET"\n.endm\nm include\n'),
        ("incbin.s", '.incbin "SECRET"\n'),
        ("system.s", '.incbin "/usr/bin/env"\n'),
        ("cpp.S", '#include "SECRET"\n'),
        ("m4.s", "define(a, b)\nundivert(`SECRET')\nbad\n"),
        ("shell.s", "define(a, b)\nesyscmd(`cat SECRET')\nbad\n"),
        ("marker.s", '# 1 "SECRET"\nbad\n'),
        ("c.c", '#include "SECRET"\n'),
        ("mars.asm", '.include "SECRET"\nmain: li $v0, 10\nsyscall\n'),
    ],
)
def test_a_build_reads_nothing_outside_the_submission(cell, name, source):
    tail = "" if name.endswith((".c", ".asm")) else f".balign 4\n{START}{EXIT}"
    (cell.root / name).write_text(source.replace("SECRET", str(cell.secret)) + tail)
    with pytest.raises(AssertionError, match="cannot be run") as caught:
        cell.asm.run(name)
    assert SECRET not in str(caught.value)


def test_m4_runs_no_command(cell):
    (cell.root / "runs.s").write_text(f"define(N, 0)\n{START}mov x0, N esyscmd(`echo +1')\n{EXIT}")
    assert cell.asm.run("runs.s").status == 0


def test_settings_cannot_link_a_file_from_outside(cell):
    (cell.root / "folder").mkdir()
    (cell.root / "folder/a.s").write_text(START + EXIT)
    (cell.root / "folder/program.toml").write_text(f'link = "{cell.secret}"')
    with pytest.raises(AssertionError, match=r"\[outside-submission\]"):
        cell.asm.run("folder")


def test_where_bubblewrap_cannot_start_grading_is_refused_unless_waived(
    write, assignment, work, monkeypatch
):
    write("bin/bwrap", "#!/bin/sh\necho 'no namespaces' >&2\nexit 1\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{os.path.abspath('bin')}:{os.environ['PATH']}")
    with pytest.raises(Refusal) as caught:
        sandbox.require_bubblewrap()
    assert "(no namespaces); pass --no-sandbox" in render(caught.value.diagnostics)
    source = write("lab.asm", work())
    refused = asmlab("grade", assignment, source)
    assert (refused.returncode, refused.stderr.endswith("[no-sandbox]\n")) == (125, True)
    assert "4.5 / 4.5" in asmlab("grade", assignment, source, "--no-sandbox").stdout


def test_without_libseccomp_there_is_no_filter_and_no_sandbox():
    script = (
        "import ctypes.util; ctypes.util.find_library = lambda _: None\n"
        "from harness.grading import sandbox\n"
        "print(sandbox.bubblewrap_problem()); sandbox.seccomp.replay()"
    )
    done = command([sys.executable, "-c", script])
    assert "is not installed" in done.stdout
    assert "libseccomp is not installed, so nothing can be confined" in done.stderr


def test_installing_a_filter_that_the_kernel_refuses_is_an_error():
    script = f"from harness.host.linux import seccomp; seccomp.install({INVALID_FILTER!r})"
    assert "OSError: [Errno 22]" in command([sys.executable, "-c", script]).stderr


@pytest.mark.parametrize("kind", KINDS)
def test_a_refused_filter_runs_nothing_and_fails_no_item(
    kind, assignment, write, work, monkeypatch
):
    if kind is sandbox.Bubblewrap:
        need_bubblewrap()
    monkeypatch.setattr(seccomp, "program", lambda threads: INVALID_FILTER)
    if kind is sandbox.Bubblewrap:
        with pytest.raises(Refusal, match="no-sandbox"):
            sandbox.require_bubblewrap()
    else:
        grader = Grader(find_assignment(str(assignment)), kind)
        (grade,) = grader.grade_all([Submission("it", Path(write("lab.asm", work())).absolute())])
        assert "[no-sandbox]" in grade.problem
        assert [each.state for each in grade.scores] == [REVIEW, REVIEW]


def test_an_assignment_may_hand_out_headers_and_a_folder_of_helpers(cell):
    given = cell.private / "given"
    given.mkdir()
    (given / "n.h").write_text("#define N 3\n")
    (given / "add.s").write_text('#include "n.h"\n.global add_n\nadd_n: add w0, w0, N\nret\n')
    theirs = cell.root / "six.S"
    theirs.write_text('#include "n.h"\n.global main\nmain: mov w0, N\nb add_n\n')
    assert cell.asm.run(theirs, link=given, include=given).status == 6


def test_an_assignments_own_driver_joins_a_submission_that_stays_confined(cell):
    driver, theirs = cell.private / "driver.c", cell.root / "seven.s"
    driver.write_text("int seven(void);\nint main(void) { return seven(); }\n")
    theirs.write_text(".global seven\nseven: mov w0, #7\nret\n")
    assert cell.asm.run(theirs, link=driver).status == 7
    prying = cell.root / "prying.s"
    prying.write_text(f'{theirs.read_text()}.incbin "{cell.secret}"\n')
    with pytest.raises(AssertionError, match="cannot be run"):
        cell.asm.run(driver, link=prying)
