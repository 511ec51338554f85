"""A 32-bit ARM process: its hooks in both instruction sets, its frames and its journal."""

import contextlib
import errno
import signal
import struct

import pytest

from harness.arch.arm.numbers import NUMBERS
from harness.inferior.runner import Runner
from harness.run.inputs import Inputs
from harness.run.native.inferior import NativeInferior
from harness.run.outcome import Reason
from harness.run.setup import Setup
from harness.toolchain import builder
from harness.toolchain.elf.image import load_image
from tests.games import models
from tests.support import asmlab, refusal

STATES = {
    "arm": ".global _start\n_start:\n",
    "thumb": ".syntax unified\n.global _start\n.thumb_func\n_start:\n",
}
EXIT = "mov r7, #1\nsvc #0\n"
THUMB_BIT = 0x20

# Each call that is made prints one more letter.
PRINT = "mov r0, #1\nldr r1, =letters\nmov r2, #1\nmov r7, #4\n"
SPELLINGS = {
    "old": (
        f".cpu arm7tdmi\n.equ ZERO, 0\n{STATES['arm']}{PRINT}"
        "swi 0\nSWI #0\nsvc 0x0\nSVC ZERO\nswi $0\nswi 0x900001\nagain: swi 0\nsvcal 0\n"
        "cmp r0, #1\nsvceq #0\nswine 0\nSWIGE 0\nsvclo 0\n",
        10,
    ),
    "old thumb": (f".code 16\n.global _start\n.thumb_func\n_start:\n{PRINT}swi 0\nSVC #7\n", 2),
    "it blocks": (
        f"{STATES['thumb']}{PRINT}cmp r0, #1\nit eq\nsvceq #0\nit ne\nsvcne #0\n"
        "itete eq\nsvceq #0\nmovne r2, #0\nsvceq #0\nmovne r2, #0\n"
        "ittt eq\nsvceq #0\naddeq r3, #1\nsvceq #0\nsvc #0\n",
        6,
    ),
}
LIBC = r"""#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
int main(void) {
    int typed = 0; unsigned random[2]; struct timespec now; struct stat status;
    scanf("%d", &typed);
    fread(random, 4, 1, fopen("/dev/urandom", "r"));
    getrandom(random + 1, 4, 0);
    clock_gettime(CLOCK_REALTIME, &now);
    stat("/", &status);
    mkdirat(-1, "nowhere", 0);
    syscall(SYS_getppid);
    printf("%d %u %u %ld %d\n", typed, random[1], random[0], now.tv_nsec, getpid());
}
"""


@pytest.fixture(params=STATES)
def start(request):
    return STATES[request.param]


@contextlib.contextmanager
def process(path, inputs, timeout=10):
    setup = Setup(builder.build(path))
    with contextlib.closing(NativeInferior(setup, inputs, will_restart=False)) as inferior:
        yield inferior, inferior.advance(timeout)


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_of_a_call_is_hooked_and_keeps_its_size(write, name):
    source, printed = SPELLINGS[name]
    path = write("a.s", f'{source}{EXIT}last: bx lr\n.data\nletters: .ascii "a"\n')
    with process(path, Inputs()) as (inferior, outcome):
        assert (outcome.status, inferior.streams.stdout) == (1, b"a" * printed)
    images = (inferior.image, load_image(builder.build(path, probe=False)))
    hooked, plain = (
        [(row.start - it.labels["_start"], row.origin) for row in it.rows] for it in images
    )
    assert hooked == plain
    calls = sum(source.lower().count(it) for it in ("svc", "swi"))
    assert len(inferior.image.stubs) == calls + 1


def test_a_call_in_the_old_convention_is_named(write):
    (warning,) = builder.build(write("a.s", f"{STATES['arm']}mov r0, #0\nswi 0x900001\n")).warnings
    assert (warning.place.line, warning.tip) == (4, "write `mov r7, #1`, then `swi #0`")


def test_a_call_that_does_not_assemble_is_refused_at_its_line(write):
    for wrong in ("svc", "swi r0", "svc #0x1000000"):
        assert refusal(write("a.s", f"{STATES['arm']}mov r7, #1\n{wrong}\n"))[0].place.line == 4


@pytest.mark.parametrize("seed", [None, 1])
def test_a_call_changes_only_r0_whatever_its_route(write, start, seed):
    kept = {f"r{n}": 100 + n for n in (3, 4, 5, 6, 8, 9, 10, 11, 12)} | {"lr": 5, "sp": 0}
    fill = "".join(f"mov r0, #{value}\nmov {name}, r0\n" for name, value in kept.items())
    fill += "mov r0, #0xa8000000\nmsr APSR_nzcvq, r0\nldr r1, =4\nldr r2, =0\n"
    calls = ("getrandom", "getpid", "read", "write")
    numbers = (*map(NUMBERS.get, calls), 511, 0x1234)
    each = "".join(f"ldr r0, =buffer\nldr r7, ={number}\nsvc #0\n" for number in numbers)
    path = write("a.s", f"{start}{fill}{each}udf #9\n.bss\nbuffer: .skip 4\n")
    with process(path, Inputs(seed)) as (inferior, outcome):
        frame, answers = inferior.frame, inferior.journal(outcome).answers
    expected = kept | {"r1": 4, "r2": 0, "r7": 0x1234}
    assert {name: frame[name] for name in expected} == expected
    assert (frame.signal, frame["cpsr"] >> 27, frame.signed("r0")) == (4, 0x15, -errno.ENOSYS)
    assert [it.number for it in answers] == list(numbers[seed is not None :])


def test_a_crash_has_the_registers_and_the_state(write, start):
    source = f"{start}vmov.f64 d15, #2.5\nvmov.f32 s1, #1.0\nmov r1, #8\nhere: ldr r0, [r1]\n"
    with process(write("a.s", source), Inputs()) as (inferior, outcome):
        frame = inferior.frame
    assert (outcome.status, frame.fault_address) == (128 + signal.SIGSEGV, 8)
    assert (frame["pc"], frame["r1"]) == (inferior.image.labels["here"], 8)
    assert (frame.double("s30"), frame.single("s1")) == (2.5, 1)
    assert bool(frame["cpsr"] & THUMB_BIT) == ("thumb" in start)


def test_running_off_the_end_meets_the_guard(write, start):
    with process(write("a.s", f"{start}mov r0, #1\n"), Inputs()) as (inferior, _):
        assert (inferior.frame.signal, inferior.frame["pc"]) == (4, inferior.image.end_of_code)


def test_a_seed_gives_the_bytes_that_it_gives_everywhere(write, start):
    draw = "ldr r0, =buffer + {}\nmov r1, #{}\nmov r2, #{}\nldr r7, =384\nsvc #0\n".format
    source = f"{start}{draw(0, 11, 0)}{draw(11, 5, 0)}{draw(0, 1, 6)}{EXIT}.bss\nbuffer: .skip 17\n"
    seed = 0xFEDC_BA98_7654_3210
    with process(write("a.s", source), Inputs(seed)) as (inferior, outcome):
        drawn = inferior.read(inferior.image.labels["buffer"], 17)
    numbers = models.splitmix64(seed)
    words = struct.pack("<3Q", next(numbers), next(numbers), next(numbers))
    assert (drawn, outcome.status) == (words[:11] + words[16:21] + b"\0", 256 - errno.EINVAL)


def test_the_library_is_recorded_and_its_run_can_be_repeated(write):
    path = write("a.c", LIBC)
    write("program.toml", 'target = "arm"\n')
    with process(path, Inputs(1, b"42\n")) as (inferior, outcome):
        answers = {it.number: it for it in inferior.journal(outcome).answers}
        seeded = int(inferior.streams.stdout.split()[1])
    assert seeded == next(models.splitmix64(1)) % 2**32
    sizes = {"clock_gettime64": 16, "statx": 256, "ugetrlimit": 8, "getppid": 0, "getpid": 0}
    assert {name: len(answers[NUMBERS[name]].data) for name in sizes} == sizes
    assert answers[NUMBERS["mkdirat"]].result == -errno.EBADF
    first = asmlab("run", path, stdin="42\n").stdout
    again = asmlab("run", path, "--again", stdin="7\n")
    assert (first[:3], again.stdout, again.stderr) == ("42 ", first, "")


def test_threads_and_handlers_make_calls_at_once(write):
    source = r"""#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>
int self, parent;
void tick(int number) { if (getppid() != parent) _exit(1); }
void *work(void *p) { for (int i = 0; i < 20000; i++) if (getpid() != self) _exit(2); return p; }
int main(void) {
    pthread_t other; self = getpid(); parent = getppid();
    signal(SIGALRM, tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, 0);
    pthread_create(&other, 0, work, 0); work(0);
    return pthread_join(other, 0) + 5;
}
"""
    write("program.toml", 'target = "arm"\n')
    with process(write("a.c", source), Inputs(), 60) as (inferior, outcome):
        assert (outcome.status, inferior.journal(outcome).is_truncated) == (5, True)


def test_a_full_journal_stops_and_the_program_goes_on(write):
    fill = "ldr r0, =large\nmov r1, #1 << 20\nmov r2, #0\nmov r7, #384\nsvc #0\n"
    source = f"{STATES['arm']}{fill * 18}lsr r0, #18\n{EXIT}.bss\nlarge: .skip 1 << 20\n"
    with process(write("a.s", source), Inputs(), 60) as (inferior, outcome):
        assert (outcome.status, len(inferior.journal(outcome).answers)) == (4, 15)


@pytest.mark.parametrize(
    "head", [STATES["arm"], ".global main\nmain: push {r4, lr}\nbl rand\n"], ids=["bare", "libc"]
)
def test_one_process_serves_and_starts_afresh_each_time(write, head):
    bump = "ldr r2, [r1]\nadd r0, r2\nadd r2, #1\nstr r2, [r1]\n"
    source = (
        f"{head}vmov r0, s31\nvmov s31, sp\nldr r1, =small\n{bump}sub r1, sp, #0x100000\n{bump}"
        f"{'pop {r4, pc}' if 'main' in head else EXIT}\n.data\nsmall: .word 4\n"
    )
    with contextlib.closing(Runner(Setup(builder.build(write("a.s", source))))) as runner:
        runs = {
            (*runner.run(Inputs(seed), 10)[:2], runner.inferior.child.process.pid)
            for seed in range(3)
        }
    assert [run[:2] for run in runs] == [(Reason.EXIT, 4)]
