"""What an assignment needs of the fixture: arrays, budgets, calls, conventions and files."""

import gc
import json
import pickle

import pytest

from tests.support import asmlab, sandbox_flags

LIBRARY = {
    "lib.s": """
        .data
table:  .word 5, 6
        .text
        .macro twice r
        mul \\r, \\r, \\r
        .endm
negate: cbz x1, 2f
1:      ldr w2, [x0]
        neg w2, w2
        str w2, [x0], #4
        subs x1, x1, #1
        bne 1b
2:      ret
square: twice x0
        ret
fourth: stp x29, x30, [sp, #-16]!
        bl square
        adr x9, square
        blr x9
        mov x1, #-1
        ldp x29, x30, [sp], #16
        ret
rude:   mov x19, #1; add x0, x0, x9
        ret
""",
    "lib.asm": """
        .data
table:  .word 5, 6
        .text
        .macro twice (%r)
        mul %r, %r, %r
        .end_macro
negate: beqz $a1, done
next:   lw $t0, ($a0)
        neg $t0, $t0
        sw $t0, ($a0)
        addi $a0, $a0, 4
        subi $a1, $a1, 1
        bgt $a1, 0, next
done:   jr $ra
square: twice ($a0)
        jr $ra
fourth: move $t9, $ra
        jal square
        la $t0, square
        jalr $t0
        move $v0, $a0
        li $v1, -1
        jr $t9
rude:   li $s0, 1
        add $v0, $a0, $t1
        jr $ra
""",
}

COPY = """
        .data
from:   .asciiz "in.bin"
to:     .asciiz "out.bin"
buffer: .space 16
        .text
main:   la $a0, from
        li $a1, 0
        jal open
        la $a1, buffer
        li $a2, 16
        li $v0, 14
        syscall
        move $s0, $v0
        la $a0, to
        li $a1, 1
        jal open
        la $a1, buffer
        move $a2, $s0
        li $v0, 15
        syscall
        li $v0, 10
        syscall
open:   li $v0, 13
        syscall
        move $a0, $v0
        jr $ra
"""


@pytest.fixture(params=LIBRARY)
def library(request, write):
    return write(request.param, LIBRARY[request.param])


def test_words_are_passed_as_lists_labels_and_blocks(asm, library):
    machine, words = asm.load(library), [1, -2, 0xFFFFFFFF]
    machine.call("negate", words, 2)
    assert words == [-1, 2, 0xFFFFFFFF]
    machine.call("negate", machine.address("table"), 1)
    assert machine.read("table", 4) == b"\xfb\xff\xff\xff"
    block = machine.alloc(bytes(8))
    machine.write(block + 4, b"\xff" * 4)
    machine.call("negate", [7], 1)
    with pytest.raises(AssertionError, match="4 bytes past the end of block 1 from alloc"):
        machine.call("negate", block, 3)
    assert machine.read(block, 8) == bytes([0, 0, 0, 0, 1, 0, 0, 0])
    machine.call("negate", block, 2)


def test_each_call_has_its_own_steps_and_calls_even_after_the_machine_has_gone(asm, library):
    machine = asm.load(library)
    none, fourth, three = (
        machine.call("negate", [], 0),
        machine.call("fourth", 3),
        machine.call("negate", [1, 2, 3], 3),
    )
    assert (fourth.values, fourth.calls, fourth.instructions) == ((81, -1), ["square"] * 2, 11)
    del machine
    gc.collect()
    assert (none.instructions, three.calls) == (2, [])
    assert three.instructions == 2 + 3 * (5 if library.suffix == ".s" else 6)
    assert pickle.loads(pickle.dumps(three)) == three


def test_a_broken_convention_can_be_listed_and_strictness_shows_junk(asm, library):
    result = asm.load(library, convention="report").call("rude", 1)
    assert result.violations in (
        [f"changed {name}, which the caller may rely on"] for name in ("x19", "$s0")
    )
    strict = asm.load(library, convention="strict")
    assert strict.call("fourth", 2).violations == []
    with pytest.raises(AssertionError, match="wrote to argument 1, which it may only read"):
        strict.call("negate", b"abcd", 1)
    with pytest.raises(ValueError, match="report"):
        asm.load(library, convention="lax")


def test_strictness_gives_an_unset_register_junk(asm, write):
    path = write("p.s", "unset: mov x0, x9\nret\n")
    assert asm.load(path, convention="strict").call("unset").value != 0


def test_instructions_are_as_written_and_macros_hide_none(asm, library):
    written = asm.instructions(library)
    mnemonics = [each.mnemonic for each in written]
    assert {"bne", "neg"} <= {*mnemonics} or {"subi", "bgt", "la"} <= {*mnemonics}
    (product,) = (each for each in written if each.mnemonic == "mul")
    line = library.read_text().split("\n")[product.line - 1]
    assert (product.function, line.split()[1]) == ("square", "twice")


def test_a_run_has_files_steps_and_calls(asm, write, tmp_path):
    path = write("copy.asm", COPY)
    first = asm.run(path, files={"in.bin": b"\0\xff"})
    second = asm.run(path, files={"in.bin": b"x"})
    assert first.files == {"in.bin": b"\0\xff", "out.bin": b"\0\xff"}
    assert (first.instructions, first.calls) == (25, ["open", "open"])
    assert second.files["out.bin"] == b"x"
    assert asm.play(path, files={"in.bin": b"y"}).finish().files["out.bin"] == b"y"
    assert not (tmp_path / "out.bin").exists()
    with pytest.raises(ValueError, match="within the folder"):
        asm.run(path, files={"../in.bin": b""})


def test_a_program_that_fills_its_folder_is_stopped(asm, write):
    source = """
        .data
name:   .space 8
        .text
main:   addi $s0, $s0, 1
        andi $t0, $s0, 63
        sll $t1, $s0, 2
        andi $t1, $t1, 0x3f00
        or $t0, $t0, $t1
        ori $t0, $t0, 0x4040
        sw $t0, name
        la $a0, name
        li $a1, 1
        li $v0, 13
        syscall
        move $a0, $v0
        li $v0, 16
        syscall
        j main
"""
    game = asm.play(write("p.asm", source), files={}, timeout=30)
    with pytest.raises(AssertionError, match="more than 1,000 files or 64 MiB"):
        game.expect("anything")


def test_a_run_that_was_stopped_has_no_total(asm, write):
    result = asm.run(write("p.asm", "main: addi $t0, $zero, 1\nj main\n"), timeout=0.1)
    with pytest.raises(AssertionError, match="had to be stopped"):
        _ = result.instructions


def test_files_and_steps_are_the_same_in_grading(write):
    assignment = write(
        "assignment.py",
        "import pytest\n"
        "@pytest.mark.points(1)\n"
        "def test_copy(asm, submission):\n"
        '    result = asm.run(submission, files={"in.bin": b"abc"})\n'
        '    assert (result.files["out.bin"], result.instructions) == (b"abc", 25)\n',
    )
    done = asmlab("grade", assignment, write("copy.asm", COPY), "--format=json", *sandbox_flags())
    assert '"score": 1' in json.dumps(json.loads(done.stdout)), done.stdout
