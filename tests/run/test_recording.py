"""A run keeps a journal, and --again repeats it."""

import contextlib
import errno
import os
import stat

import pytest

from harness.inferior.runner import Runner
from harness.run.inputs import Inputs
from harness.run.journal import store
from harness.run.setup import Setup
from harness.toolchain import builder, cache
from tests.support import EXIT, START, asmlab

READ = "mov x0, #0\nldr x1, =buffer\nmov x2, #4\nmov x8, #63\nsvc #0\n"
RANDOM = "ldr x0, =buffer + 4\nmov x1, #8\nmov x2, #0\nmov x8, #278\nsvc #0\n"
SHOW = "mov x0, #1\nldr x1, =buffer\nmov x2, #4\nmov x8, #64\nsvc #0\n"
END = f"mov x0, #3\n{EXIT}.bss\nbuffer: .skip 16\n"
MARS = (
    "main: li $v0, 5\nsyscall\nmove $a0, $v0\nli $v0, 1\nsyscall\n"
    "li $a0, 0\nli $v0, 41\nsyscall\nli $v0, 1\nsyscall\n"
    "li $v0, 30\nsyscall\nli $v0, 1\nsyscall\n"
)
C = r"""#include <stdio.h>
#include <stdlib.h>
#include <time.h>
int main(void) {
    int typed = 0; long random; struct timespec now;
    scanf("%d", &typed);
    fread(&random, sizeof random, 1, fopen("/dev/urandom", "r"));
    clock_gettime(CLOCK_REALTIME, &now);
    printf("%d %ld %ld\n", typed, random, now.tv_nsec);
}
"""


def last_run(path):
    return store.load(builder.build(path))


def test_a_journal_has_the_answers_the_stack_and_the_status(write):
    missing = "mov x0, #-100\nadr x1, name\nmov x2, #0\nmov x8, #56\nsvc #0\n"
    path = write("a.s", f'{START}{READ}{RANDOM}{SHOW}{missing}{END}.data\nname: .asciz "nope"\n')
    assert asmlab("run", path, "--", "word", stdin="abc").stdout == "abc\0"
    journal = last_run(path)
    read, random, opened = journal.answers
    assert (read.number, read.arguments[::2], read.result, read.data) == (63, (0, 4), 3, b"abc")
    assert (random.result, len(random.data)) == (8, 8)
    assert (opened.result, opened.data) == (-errno.ENOENT, b"nope")
    assert journal.status == 3
    assert journal.stack.content[0] == 2
    assert b"\0word\0" in journal.stack.content
    assert journal.stack.content.endswith(b"a.elf\0")


def test_a_failure_on_mips_is_a_negative_number(write):
    calls = "li $a0, 77\nli $v0, 4006\nsyscall\nmove $a0, $v0\nli $v0, 4001\nsyscall\n"
    path = write("m.s", f".set noreorder\n.text\n.globl __start\n__start:\n{calls}")
    assert asmlab("run", path).returncode == errno.EBADF
    assert [(it.number, it.result) for it in last_run(path).answers] == [(4006, -errno.EBADF)]


def test_recording_changes_no_register_and_no_flag(write):
    kept = [n for n in range(3, 31) if n != 8]
    fill = "".join(f"mov x{n}, #{n}\n" for n in kept)
    total = "".join(f"sub x{n}, x{n}, #{n}\norr x0, x0, x{n}\n" for n in kept)
    check = f"cset x0, ne\nsub x8, x8, #64\norr x0, x0, x8\n{total}cmp x0, #0\ncset x0, ne\n"
    path = write("a.s", f"{START}{fill}cmp x3, #3\n{READ}{SHOW}{check}{EXIT}{END}")
    assert asmlab("run", path, stdin="abcd").returncode == 0


@pytest.mark.parametrize(("name", "text"), [("m.asm", MARS), ("c.c", C)], ids=["mars", "libc"])
def test_again_repeats_input_random_numbers_and_time(write, name, text):
    path = write(name, text)
    other, first = (asmlab("run", path, stdin="42\n").stdout for _ in range(2))
    assert first.startswith("42")
    assert first != other
    for _ in range(2):
        again = asmlab("run", path, "--again", stdin="7\n")
        assert (again.stdout, again.stderr) == (first, "")


@pytest.mark.parametrize(
    ("name", "text", "edited", "line"),
    [
        ("a.s", f"{START}{READ}{END}", f"{START}{READ}{READ}{END}", START.count("\n") + 10),
        ("m.asm", MARS, f"{MARS}li $v0, 5\nsyscall\n", 16),
        ("c.c", C, C.replace("    printf", "    getchar(); getchar();\n    printf"), 9),
    ],
    ids=["bare", "mars", "libc"],
)
def test_an_edited_program_is_told_where_the_run_stops_fitting(write, name, text, edited, line):
    asmlab("run", write(name, text), stdin="42\n")
    said = asmlab("run", write(name, edited), "--again", stdin="7\n").stderr
    assert f"{name}:{line}: note: the last run stops fitting here" in said
    assert said.count("[stopped-fitting]") == 1


def test_stdin_gives_a_file(write):
    path = write("a.s", f"{START}{READ}{SHOW}{END}")
    assert asmlab("run", path, "--stdin", write("in", "file"), stdin="pipe").stdout == "file"
    assert asmlab("run", path, "--stdin", "absent").returncode == 125


def test_a_full_journal_stops_and_the_program_goes_on(write):
    fill = "ldr x0, =large\nmov x1, #1 << 20\nmov x2, #0\nmov x8, #278\nsvc #0\n"
    path = write("a.s", f"{START}{fill * 18}{END}large: .skip 1 << 20\n")
    assert asmlab("run", path).returncode == 3
    journal = last_run(path)
    assert (len(journal.answers), journal.status) == (15, None)


def test_recording_stops_at_a_thread(write):
    text = (
        "#include <pthread.h>\n#include <unistd.h>\n"
        "void *work(void *p) { for (int i = 0; i < 2000; i++) getppid(); return p; }\n"
        "int main(void) { pthread_t t; pthread_create(&t, 0, work, 0); work(0);\n"
        "return pthread_join(t, 0) + 5; }\n"
    )
    path = write("t.c", text)
    assert asmlab("run", path).returncode == 5
    assert last_run(path).status is None
    assert "only up to where it first used" in asmlab("run", path, "--again").stderr


def test_a_run_that_is_cut_short_has_no_status(write):
    path = write("a.s", f"{START}b .\n")
    assert asmlab("run", path, "--timeout", "0.2").returncode == 124
    assert last_run(path).status is None


def test_a_restart_in_place_begins_a_new_journal(write):
    setup = Setup(builder.build(write("a.s", f"{START}{READ}{RANDOM}{END}")))
    with contextlib.closing(Runner(setup)) as runner:
        for seed, typed in enumerate((b"one", b"two")):
            outcome = runner.run(Inputs(seed, stdin=typed), 5)
            journal = runner.inferior.journal(outcome)
            assert [each.data for each in journal.answers] == [typed]
            assert (journal.status, journal.conditions.seed) == (3, seed)


def test_a_journal_is_private_and_is_refused_if_damaged_or_cleaned(write, tmp_path, monkeypatch):
    monkeypatch.setenv("ASMLAB_CACHE", os.fspath(tmp_path / "cache"))
    path = write("a.s", f"{START}{END}")
    asmlab("run", path)
    (file,) = cache.journals_folder().iterdir()
    assert [stat.S_IMODE(it.stat().st_mode) for it in (file, file.parent)] == [0o600, 0o700]
    file.write_bytes(file.read_bytes()[:-1])
    assert "is damaged" in asmlab("run", path, "--again").stderr
    asmlab("clean")
    said = asmlab("run", path, "--again").stderr
    assert "has no run to repeat" in said
    assert "[no-journal]" in said
