import re
import time

import pytest

from tests.check.samples import CORRECT
from tests.games.models import PROMPT
from tests.support import START, asmlab, on_terminal, processes_with, status_at_end


def line_after(gdb, order=None):
    """Give an order, and say which source line GDB then points at."""
    if order:
        gdb.sendline(order)
    gdb.expect(r"=> *\d+ \| (.*?)\r\n")
    line = " ".join(re.split("#|//", gdb.match[1])[0].split())
    gdb.expect_exact("(gdb) ")
    return line


def test_stepping_follows_mars_lines_and_the_game_can_be_played():
    with on_terminal("debug", "twentyone", "--seed", 7) as gdb:
        gdb.expect_exact(" sp 0x7fffeffc")
        assert line_after(gdb) == "jal shuffle_deck"
        assert line_after(gdb, "step") == "push ra"
        assert line_after(gdb, "s 5") == "syscall"
        assert line_after(gdb, "step") == "lb t1, deck(t0)"
        gdb.sendline("break take_turns")
        assert line_after(gdb, "continue") == "push ra"
        assert line_after(gdb, "next 5") == "jal ask_player"
        gdb.sendline("next")
        gdb.expect_exact(PROMPT)
        assert line_after(gdb, "0") == "beq v0, HIT, _turns_hit"
        assert line_after(gdb, "finish") == "j _main_round"
        gdb.sendline("continue")
        gdb.expect_exact("You won!")
        gdb.expect_exact("(gdb) ")
        gdb.sendline("quit")
        assert status_at_end(gdb) == 0


def test_stepping_goes_over_system_calls_and_libc_and_quitting_leaves_nothing(write):
    source = (
        ".global main\nmain: mov x8, #172\nsvc 0\n"
        'adr x0, hi\nbl puts\nnop\nb main\nhi: .asciz "hi"\n'
    )
    with on_terminal("debug", write("stepped.s", source)) as gdb:
        assert line_after(gdb) == "main: mov x8,"
        assert [line_after(gdb, "step") for _ in range(4)] == [
            "svc 0",
            "adr x0, hi",
            "bl puts",
            "nop",
        ]
        gdb.sendline("quit")
        assert status_at_end(gdb) == 0
    assert not processes_with("stepped.elf")


def test_a_crash_stops_at_its_line_and_is_explained_on_going_on(write):
    with on_terminal("debug", write("null.s", START + "mov x1, 0\nldr x0, [x1]\n")) as gdb:
        line_after(gdb)
        assert line_after(gdb, "continue") == "ldr x0, [x1]"
        gdb.sendline("continue")
        gdb.expect_exact("null.s:5: error: the program crashed reading address 0x0")
        gdb.expect_exact("(gdb) ")
        gdb.sendline("quit")
        assert status_at_end(gdb) == 0


FACTORIAL = """\
.data
count: .word 41
deck:  .byte 1, 2, 5, -3
hello: .asciiz "hello"
half:  .double 0.5
.text
main:  lw $t0, count
       addi $t0, $t0, 1
       sw $t0, count
       li $a0, 3
       jal fact
       move $a0, $v0
       li $v0, 1
       syscall
       li $v0, 5
       syscall
       sb $v0, deck+1
       l.d $f2, half
       la $t1, deck+2
       li $v0, 10
       syscall
fact:  addi $sp, $sp, -8
       sw $ra, 0($sp)
       sw $a0, 4($sp)
       li $v0, 1
again: beqz $a0, done
       addi $a0, $a0, -1
       jal fact
       lw $a0, 4($sp)
       mult $v0, $a0
       mflo $v0
done:  lw $ra, 0($sp)
       addi $sp, $sp, 8
       jr $ra
"""

SUM = """\
.data
total:  .quad 0
format: .asciz "total %ld\\n"
.text
.global main
main:   stp x29, x30, [sp, -16]!
        mov x1, 3
        bl add_up
        ldr x0, =format
        bl printf
        mov w0, 7
        ldp x29, x30, [sp], 16
        ret
add_up: ldr x2, =total
loop:   ldr x3, [x2]
        add x3, x3, x1
        str x3, [x2]
        subs x1, x1, 1
        b.ne loop
        mov x1, x3
        ret
"""


def converse(path, orders, *options):
    """Pipe in some orders, and give what each one printed. Text after `<` is input."""
    script = "".join(f"{each}\n" for each in [*orders, "quit"]).replace(" < ", "\n")
    done = asmlab("debug", path, *options, stdin=script)
    assert done.returncode == 0, done.stdout
    return done.stdout.split("(gdb) ")[1:]


def check_replies(path, expected, *options):
    """Each row is an order, then patterns for its reply. One after `!` must not match."""
    replies = converse(path, [row[0] for row in expected], *options)
    for (order, *patterns), reply in zip(expected, replies, strict=False):
        for pattern in patterns:
            is_found = re.search(pattern.removeprefix("!"), reply, re.DOTALL) is not None
            assert is_found != pattern.startswith("!"), f"{order}: {pattern}\n{reply}"
    assert len(replies) > len(expected)


def at(line):
    return rf"=> *{line} \|"


def test_a_mars_program_goes_forward_and_backward(write):
    check_replies(
        write("fact.asm", FACTORIAL),
        [
            ("print count", "= 41"),
            ("print deck", r"= \{1, 2, 5, -3\}"),
            ("print hello", '= "hello"'),
            ("print half", r"= 0\.5"),
            ("step 2", at(9), r"\$t0\*42"),
            ("reverse-step", at(8), r"\$t0\*41"),
            ("watch count",),
            ("continue", "Old value = 41", "New value = 42", at(10), "count: 41 -> 42"),
            ("break again if $a0 == 1",),
            ("continue", r"Breakpoint 2, fact \(\)", at(26), "will not be taken"),
            ("bt", r"#0  fact .*:26\n#1 .* fact .*:28\n#2 .* fact .*:28\n#3 .* main .*:11\n$"),
            ("frames", r"fact.*\$ra.*main"),
            ("up", r"#1 .* fact "),
            ("finish", at(29), r"\$v0\*2 "),
            ("reverse-next", "Breakpoint 2", at(26)),
            ("delete 2",),
            ("reverse-finish", at(28)),
            ("next", at(29)),
            ("reverse-next", at(28)),
            ("continue < 9", r"Continuing.\n6\s", "exited with status 0", r"deck\[1\]: 2 -> 9"),
            ("print $_exitcode", "= 0"),
            ("origin deck[1]", at(17)),
            ("origin $a0", at(12)),
            ("next 8", r"\$t1\*deck\+2", r"\$f2\*0\.5", "lo", r"!^6"),
            ("console", "^69\n"),
            ("reverse-continue", "Old value = 42", "New value = 41", at(9)),
            ("reverse-continue", "start", at(7)),
            ("run", "New value = 42"),
            ("continue", "exited", "!Continuing.\n6"),
            ("print deck", r"= \{1, 9, 5, -3\}"),
            ("origin $a0",),
            ("set var $v0 = 77",),
            ("next 3", "^77"),
            ("help", "reverse-step", "origin"),
            ("help x", "Examine memory"),
        ],
    )


def test_an_aarch64_program_with_libc_goes_forward_and_backward(write):
    check_replies(
        write("sum.s", SUM),
        [
            ("break main",),
            ("run", "Breakpoint 1, main", at(6)),
            ("watch total",),
            ("continue", "New value = 3", r"add_up \(\)", r"x2\*total"),
            ("step", at(19), "flags", "will be taken"),
            ("bt", r"#0  add_up .*:19\n#1 .* main .*:8\n$"),
            ("next 5", "New value = 5", at(18)),
            ("delete",),
            ("break printf",),
            ("continue", at(10)),
            ("next", at(11), "!Program stopped"),
            ("reverse-step 3", at(21)),
            ("set var total = -1",),
            ("set var $x1 = -8",),
            ("delete",),
            ("continue", "total -8\n", "exited with status 7"),
            ("print total", "= -1"),
        ],
    )


@pytest.mark.parametrize("options", [(), ("--live",)])
def test_ctrl_c_stops_an_endless_loop_and_is_harmless_at_the_prompt(write, options):
    source = '.data\nhi: .asciiz "going"\n.text\nli $v0, 4\nla $a0, hi\nsyscall\nspin: j spin\n'
    with on_terminal("debug", write("spin.asm", source), *options) as gdb:
        line_after(gdb)
        gdb.sendintr()
        gdb.expect("Quit.*\\(gdb\\) ")
        assert line_after(gdb, "step") == "la $a0, hi"
        gdb.sendline("continue")
        gdb.expect_exact("going")
        time.sleep(0.2)  # to leave the system call
        gdb.sendintr()
        assert line_after(gdb) == "spin: j spin"
        gdb.sendline("quit")
        assert status_at_end(gdb) == 0


def test_the_real_process_can_be_watched_and_run_again(write):
    check_replies(
        write("fact.asm", FACTORIAL),
        [
            ("print count", "= 7"),
            ("next 4", at(11)),
            ("next", at(12)),
            ("next 3", r"\$a0\*6"),
            ("watch deck[1]",),
            ("continue", "New value = 9", at(18)),
            ("delete",),
            ("break done",),
            ("run", r"Breakpoint 1, fact \(\)", at(32)),
        ],
        *("--live", "--set", "count=7", "--stdin", write("input", "9\n")),
    )


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (".global main\nmain: cbz x0, 1f\nret\n1: bl fork\nb main\n", "another process"),
        (START + "mov x9, #197\nadd x8, x9, x9, lsr #7\nsvc 0\nb .\n", "socket"),
    ],
)
def test_a_program_that_cannot_be_replayed_is_debugged_live(write, source, cause):
    done = asmlab("debug", write("beyond.s", source), stdin="step\nquit\n")
    assert done.returncode == 0
    assert cause in done.stderr
    assert "real process" in done.stderr
    assert done.stdout.count("=>") == 2


NAMES = """\
        .eqv score $s3
        .eqv START 413
        .data
price:  .double 2.75
table:  .space 8
        .text
main:   li $9, 617
        li score, START
        l.d $f12, price
        la $t0, table
        sw $t0, -4($sp)
        jal fill
done:   li $v0, 5
        syscall
        move $a0, $v0
        li $v0, 1
        syscall
        li $v0, 10
        syscall
fill:   lw $a0, -4($sp)
        sw $9, 4($a0)
        jr $ra
"""


def test_print_knows_the_users_names_and_an_answer_or_the_source_can_be_changed(write):
    path = write("names.asm", NAMES)
    check_replies(
        path,
        [
            ("break done if score == START",),
            ("continue", at(13)),
            ("print score + $9 - START", "= 617"),
            ("p/x $19", "= 0x19d"),
            ("p $f12", r"= 2\.75"),
            ("print table", r"= \{0, 617\}"),
            ("display score", "score = 413"),
            ("set var score = 5",),
            ("next",),
            ("origin score", "You set this", at(13)),
            ("continue < 41", "41", "exited"),
            ("answer 42", at(14)),
            ("continue", "42", "!41\\D*\n *\\$zero", "exited"),
            ("answer", at(14)),
            ("continue < 43", "^Continuing.\n43"),
            (f"shell sed -i 's/617/nonsense/' {path}",),
            ("reverse-step", "has been edited"),
            ("run", "!=>"),
            (f"shell sed -i 's/nonsense/5678/' {path}",),
            ("run", "built again", "Breakpoint 1", "!has been edited"),
            ("print table", r"= \{0, 5678\}"),
            ("continue", "^Continuing.\n43"),
        ],
    )


def test_an_alias_means_what_it_does_at_the_line(write):
    source = (
        f"define(LIMIT, 9)\n{START}n .req w19\nmov n, -7\nfmov s1, -3.0\nbl f\n"
        ".unreq n\nn .req x20\nf: mov n, LIMIT\nb .\n"
    )
    check_replies(
        write("alias.asm", source),
        [
            ("step 2",),
            ("print n", "= -7"),
            ("print $w19", "= -7"),
            ("print n = n - 1", "= -8"),
            ("print n = -7",),
            ("print $s1 * LIMIT", "= -27"),
            ("step 2",),
            ("print n", "= 9"),
            ("up",),
            ("print n", "= -7"),
        ],
    )


def test_arm_and_thumb_code_goes_both_ways_with_its_floats_and_conditions():
    with on_terminal("debug", CORRECT / "arm" / "interworking.s") as gdb:
        line_after(gdb)
        gdb.sendline("break 17")
        gdb.sendline("continue")
        gdb.expect_exact("this instruction will be skipped")
        gdb.sendline("next 1")
        gdb.expect(r"=> +18 ")
        assert line_after(gdb, "step") == "sort: push {r7, lr}"
        assert line_after(gdb, "next 4") == "mov r2, r0"
        assert line_after(gdb, "reverse-step") == "bx lr"
        assert line_after(gdb, "finish") == "mov r2, r0"
        gdb.sendline("break scale")
        line_after(gdb, "continue")
        for order, answer in (
            ("print $d1", "= 0.5"),
            ("print $s3", "= 1.75"),
            ("frames", "saved d8"),
            ("set var $d1 = 2", "(gdb)"),
            ("continue", "6 12.000000 -7"),
        ):
            gdb.sendline(order)
            gdb.expect_exact(answer)
        gdb.sendline("quit")
        assert status_at_end(gdb) == 0


def test_the_real_process_is_stepped_through_arm_and_thumb(write):
    source = (
        ".global main\nmain: push {r7, lr}\ncmp r0, r0\nblne pid\nbleq pid\npop {r7, pc}\n"
        ".thumb_func\npid: push {r7, lr}\nmov r7, #20\nsvc 0\nbl getpid\nnop\npop {r7, pc}\n"
    )
    with on_terminal("debug", "--live", write("a.s", source)) as gdb:
        line_after(gdb)
        assert line_after(gdb, "step 3") == "bleq pid"
        assert line_after(gdb, "step") == "pid: push {r7, lr}"
        assert line_after(gdb, "step 3") == "bl getpid"
        assert line_after(gdb, "finish") == "pop {r7, pc}"
        gdb.sendline("backtrace 1")
        gdb.expect_exact("a.s:6")
        gdb.sendline("quit")
        assert status_at_end(gdb) == 0
