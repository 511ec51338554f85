"""No text breaks the translator, and what it accepts, binutils accepts."""

import contextlib
import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.diagnostics import Refusal
from harness.mars.emit.data import DATA_DIRECTIVES
from harness.mars.syntax.forms import FORMS, KINDS
from harness.systems.mars.dialects import DIALECTS
from harness.toolchain import builder
from harness.toolchain.executable import Options
from tests.mars.support import lines, translated
from tests.support import refusal


def ladder(first, rung, last, height=40):
    return " | ".join([first, *(rung.format(n=n + 1, below=n) for n in range(height)), last])


DOUBLING = ".macro m{n} | m{below} | m{below} | .end_macro"
RUNAWAYS = {
    "macros that double": ladder(".macro m0 | nop | .end_macro", DOUBLING, "m40"),
    "empty macros that double": ladder(".macro m0 | .end_macro", DOUBLING, "m40"),
    "a long label that doubles": ladder(
        f".macro m0 | {'x' * 10**5}: | .end_macro", DOUBLING, "m40"
    ),
    "constants that double": ladder(".eqv A0 1", ".eqv A{n} A{below} A{below}", "li $t0, A40"),
    "macros nested deep": ladder(
        ".macro m0 | .end_macro", ".macro m{n} | m{below} | .end_macro", "m99", height=99
    ),
    "a huge count": ".data | .word 1:2000000000",
    "a count beyond 32 bits": ".data | .byte 1:4294967297",
    "a huge alignment": ".data | .byte 1 | .align 30",
    "a huge extern": ".extern x 2000000000",
    "data written over and over": ".data 0x10010000 | .word 1:1000000 | " * 1000,
}


@pytest.mark.parametrize("source", RUNAWAYS.values(), ids=RUNAWAYS)
def test_a_runaway_is_refused(source):
    with pytest.raises(Refusal) as caught:
        translated(source)
    assert caught.value.diagnostics[0].code == "too-large"


def test_includes_nested_deep_are_refused(write):
    for number in range(70):
        write(f"{number}.asm", f'.include "{number + 1}.asm"\nsyscall\n')
    assert refusal(write("main.asm", '.include "0.asm"\nsyscall\n'))[0].code == "too-large"


def test_a_full_data_segment_takes_few_lines():
    assert translated(".data | .double 1.5:500000 | .text | nop").text.count("\n") < 50


@pytest.mark.parametrize("start", ["li $t0, ", ".data | .float ", ".data | .space "])
@pytest.mark.parametrize("piece", ["1", "1.", "'", "-", "(", "a:", '\\"'])
def test_a_very_long_line_is_refused_without_backtracking(start, piece):
    with pytest.raises(Refusal):
        translated(f"{start}{piece * 60_000}?")


WORDS = [
    *"add lw sw la li j jr beq jal syscall push l.d cvt.w.s eret".split(),
    *DATA_DIRECTIVES,
    *".text .data .globl .global .extern .eqv .macro .end_macro .include .set .ktext".split(),
    *"main a _b m %x $x $t0 $at $31 $f1 t0 v0 é ² ٣ NaN ( ) : + - , ' \" # \\".split(),
    *"0 1 -1 42 0b1 0x10010000 0x400100 99999999999 1.5 1e-3 'a' '\\777' \"s\" \"\\".split(),
]
soups = st.lists(st.lists(st.sampled_from(WORDS), max_size=5).map(" ".join), max_size=6)


@settings(max_examples=400)
@given(soups.map("\n".join) | st.text(), st.sampled_from([None, *DIALECTS]))
def test_no_text_raises_anything_but_a_refusal(text, dialect):
    with contextlib.suppress(Refusal):
        assert "__asmlab_entry" in translated(text, dialect=dialect).text


def is_accepted(source):
    try:
        translated(source, dialect="mars")
    except Refusal:
        return False
    return True


@pytest.fixture(scope="module")
def assembles(tmp_path_factory):
    def assembles(source, **options):
        path = tmp_path_factory.mktemp("accepted") / "main.asm"
        path.write_bytes(lines(source).encode())
        return builder.build(path, Options(**{"target": "mipsel", **options})).path.exists()

    return assembles


@settings(max_examples=15)
@given(st.randoms(use_true_random=True))
def test_whatever_is_accepted_assembles(assembles, rng):
    """A program grows by each random line that leaves it acceptable."""
    source = "main: a: syscall"
    for _ in range(250):
        longer = f"{source} | {' '.join(rng.choices(WORDS, k=rng.randint(1, 3)))}"
        source = longer if is_accepted(longer) else source
    assert assembles(source, dialect="mars")


NUMBERS = ["-2147483648", "-32769", "-32768", "0", "32767", "32768", "65535", "0xffffffff"]
EDGES = {
    "r": ["$0", "$at", "$t0", "$ra"],
    "at": ["$at"],
    "pair": ["$0", "$at", "$30"],
    "f": ["$f0", "$f1", "$f31"],
    "d": ["$f0", "$f30"],
    "c0": ["$8", "$14"],
    "flag": ["0", "7"],
    "u5": ["0", "31"],
    "i16": ["-32768", "32767"],
    "u16": ["0", "65535"],
    "i32": NUMBERS,
    "label": ["main", "datum"],
    "near": ["($0)", "-32768($at)", "32767($ra)"],
    "small": ["-32768", "32767"],
    "fixed": ["datum", "main+1", "datum+0x7fffffff", "datum+-2147483648", "32768", "0xffff0000"],
    "indexed": ["datum($0)", "main+-1($at)", "32768($ra)", "0x80000000($t0)"],
}


@pytest.mark.parametrize(("dialect", "target"), [("mars", "mips"), ("pitt-2018", "mipsel")])
def test_every_form_assembles_with_operands_at_their_edges(assembles, dialect, target):
    names = {kind: name for name, kind in KINDS.items()}
    instructions = [
        " ".join([mnemonic, *operands])
        for mnemonic, forms in FORMS.items()
        for form in forms
        if DIALECTS[dialect] in form.dialects
        for operands in itertools.product(*(EDGES[names[kind]] for kind in form.kinds))
    ]
    source = " | ".join([".data | datum: | .text | .globl main | main:", *instructions])
    assert assembles(source, dialect=dialect, target=target)
