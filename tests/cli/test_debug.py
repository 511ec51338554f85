import re

from tests.games.models import PROMPT
from tests.support import START, on_terminal, processes_with, status_at_end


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
        gdb.expect_exact("$sp 0x7fffeffc")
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
