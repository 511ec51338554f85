"""The runtime against models of Java in Python, and as part of a program that stands alone."""

import random
import signal
import struct
from decimal import Decimal

import pexpect
import pytest

from harness.toolchain import builder
from harness.toolchain.executable import Options
from tests.mars.support import SHOW, lines
from tests.support import WAIT_LIMIT, command

NEWLINE = "li $a0, 10 | li $v0, 11 | syscall"


def service(number):
    return f"li $v0, {number} | syscall"


def repeated(times, body):
    return f"next: {body} | {NEWLINE} | addi $s0, $s0, 1 | blt $s0, {times}, next"


def as_float(value):
    return struct.unpack("f", struct.pack("f", value))[0]


def in_java(value, narrow=float):
    """The fewest digits that read back, laid out as Double.toString does."""
    text = next(t for n in range(17) if narrow(float(t := f"{value:.{n}e}")) == value)
    mantissa, exponent = text.split("e")
    is_plain = 1e-3 <= abs(value) < 1e7
    digits = f"{Decimal(text):f}" if is_plain else mantissa
    return digits + ".0" * ("." not in digits) + f"E{int(exponent)}" * (not is_plain)


class JavaRandom:
    def __init__(self, seed):
        self.state = seed ^ 0x5DEECE66D

    def bits(self, count):
        self.state = (self.state * 0x5DEECE66D + 11) % 2**48
        return self.state >> (48 - count)

    def below(self, bound):
        if bound.bit_count() == 1:
            return bound * self.bits(31) >> 31
        while (draw := self.bits(31)) - draw % bound + bound > 2**31:
            pass
        return draw % bound


@pytest.mark.parametrize(
    ("echo", "narrow", "powers"),
    [
        (f"{service(6)} | mov.s $f12, $f0 | {service(2)}", as_float, range(-35, 7)),
        (f"{service(7)} | mov.d $f12, $f0 | {service(3)}", float, [-300, *range(-20, 15), 300]),
    ],
    ids=["float", "double"],
)
def test_a_real_is_read_to_the_nearest_and_printed_shortest(output, echo, narrow, powers):
    rng = random.Random(1)
    texts = [
        f"{rng.uniform(-9, 9):.{rng.randint(1, 20)}f}e{rng.choice(powers)}" for _ in range(400)
    ]
    texts = [text for text in texts if float(text)]
    printed = output(repeated(len(texts), echo), stdin="\n".join(texts))
    assert printed.split() == [in_java(narrow(float(text)), narrow) for text in texts]


def test_the_corners_of_a_double_print_as_in_java_17(output):
    corners = {
        " -0 ": "-0.0",
        ".001": "0.001",
        "9999999.": "9999999.0",
        "1e7d": "1.0E7",
        "1e400": "Infinity",
        "1e-400": "0.0",
        "5e-324": "4.9E-324",
        "1.7976931348623157e308": "1.7976931348623157E308",
        "9007199254740993": "9.007199254740992E15",
        "5e22": "4.9999999999999996E22",
    }
    echo = f"{service(7)} | mov.d $f12, $f0 | {service(3)}"
    printed = output(repeated(len(corners), echo), stdin="\n".join(corners))
    assert printed.split() == list(corners.values())


@pytest.mark.parametrize("bound", [1, 52, 64, 2**30 + 1])
def test_a_seed_gives_the_numbers_of_java(output, bound):
    source, model = f"li $a0, 0 | li $a1, {bound} | {service(42)} | {SHOW}", JavaRandom(-7)
    printed = output(repeated(200, source), seed=-7)
    assert printed.split() == [str(model.below(bound)) for _ in range(200)]


def test_a_random_double_has_53_bits(output):
    source, model = f"li $a0, 0 | {service(44)} | mov.d $f12, $f0 | {service(3)}", JavaRandom(5)
    expected = [((model.bits(26) << 27) + model.bits(27)) / 2**53 for _ in range(50)]
    assert list(map(float, output(repeated(50, source), seed=5).split())) == expected


def test_each_generator_has_its_own_stream(output):
    source = f"andi $a0, $s0, 1 | li $a1, 1000 | {service(42)} | {SHOW}"
    model = JavaRandom(3)
    first, second = str(model.below(1000)), str(model.below(1000))
    assert output(repeated(4, source), seed=3).split() == [first, first, second, second]


def test_a_seed_fixes_the_first_reading_of_the_clock(output):
    first, again, other = (output(f"{service(30)} | {SHOW}", seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_output_longer_than_the_buffer_arrives_whole(output):
    printed = output(repeated(20_000, f"move $a0, $s0 | {SHOW}"))
    assert printed == "".join(f"{number}\n" for number in range(20_000))


def test_prints_of_every_kind_arrive_in_order_wherever_the_buffer_ends(output):
    rng = random.Random(2)
    edges = [10**n + step for n in range(10) for step in (-1, 0)] + [-1, 2**31 - 1, -(2**31)]
    numbers = edges + [rng.randrange(2 ** rng.randint(1, 31)) for _ in range(80)]
    prints = [(f"li $a0, {n} | {service(1)}", str(n)) for n in numbers]
    prints += [(f"li $a0, {n} | {service(11)}", chr(n % 256)) for n in (65, 127, 0xE9, 0x141)]
    texts = {"nothing": "", "plain": "some text ", "accent": "a caf\xe9 "}
    prints += 9 * [(f"la $a0, {name} | {service(4)}", text) for name, text in texts.items()]
    rng.shuffle(prints)
    data = " | ".join(f'{name}: .asciiz "{text}"' for name, text in texts.items())
    body = " | ".join(code for code, _ in prints)
    expected = "".join(text for _, text in prints) + "\n"
    assert output(f".data | {data} | .text | {repeated(2000, body)}") == 2000 * expected


@pytest.mark.parametrize(("number", "argument"), [(1, 42), (1, -42), (4, 0x10010000), (11, 65)])
def test_printing_keeps_every_register(output, number, argument):
    kept = {n: 100 + n for n in range(1, 32) if n != 28} | {2: number, 4: argument}  # not $gp
    plant = " | ".join(f"li ${n}, {value}" for n, value in reversed(kept.items()))
    store = " | ".join(f"sw ${n}, {4 * n}($gp)" for n in kept)
    show = " | ".join(f"{NEWLINE} | lw $a0, {4 * n}($gp) | {SHOW}" for n in kept)
    show += "".join(f" | {NEWLINE} | mf{half} $a0 | {SHOW}" for half in ("hi", "lo"))
    hi_and_lo = "li $t0, 7 | mthi $t0 | li $t0, 8 | mtlo $t0"
    printed = output(f"{hi_and_lo} | {plant} | syscall | {store} | {show}")
    assert [int(line) for line in printed.split("\n")[1:]] == [*kept.values(), 7, 8]


def test_the_end_of_input_reads_as_an_empty_string(output):
    source = (
        f'.data | s: .asciiz "old" | .text | la $a0, s | li $a1, 4 | {service(8)} | {service(4)}'
    )
    assert output(source) == ""


@pytest.fixture(params=["mipsel", "mips"])
def alone(request, write):
    """The command that runs a source without the harness, and leaves no core file."""

    def alone(source):
        path = write("main.asm", lines(source))
        executable = builder.build(path, Options(target=request.param), probe=False)
        return [
            "sh",
            "-c",
            'ulimit -c 0; exec "$@"',
            "sh",
            f"qemu-{request.param}",
            executable.path,
        ]

    return alone


def test_a_built_program_has_its_input_arguments_and_status(alone):
    source = f"lw $a0, 4($a1) | {service(4)} | {service(5)} | move $a0, $v0 | {service(17)}"
    done = command([*alone(source), "one", "two"], stdin="9\n")
    assert (done.stdout, done.returncode) == ("two", 9)


@pytest.mark.parametrize(
    ("fault", "number", "said"),
    [
        ("lw $t0, ($zero)", signal.SIGSEGV, ""),
        ("deeper: addi $sp, $sp, -64 | sw $ra, ($sp) | jal deeper", signal.SIGSEGV, ""),
        ("break", signal.SIGTRAP, ""),
        (service(20), signal.SIGABRT, "unknown-syscall"),
        (service(1000), signal.SIGABRT, "unknown-syscall"),
        (service(5), signal.SIGABRT, "end-of-input"),
    ],
)
def test_a_built_program_shows_its_output_before_it_dies(alone, fault, number, said):
    done = command(alone(f"li $a0, 7 | {SHOW} | {fault}"))
    assert (done.stdout, done.returncode) == ("7", -number)
    assert done.stderr.startswith(said)


def test_a_built_program_draws_other_numbers_each_time(alone):
    words = alone(repeated(4, f"li $a0, 0 | {service(41)} | {SHOW}"))
    assert command(words).stdout != command(words).stdout


def test_a_terminal_shows_a_print_at_once(alone):
    program, *arguments = map(str, alone(f"li $a0, 7 | {SHOW} | spin: j spin"))
    with pexpect.spawn(program, arguments, timeout=WAIT_LIMIT) as child:
        child.expect_exact("7")
        assert child.isalive()
