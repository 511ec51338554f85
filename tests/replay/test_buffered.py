"""Text in the C library's buffer belongs to the call that printed it."""

import pytest

from harness.debug.gdb.echo import OutputEcho
from harness.replay.timeline import Timeline
from harness.run.inputs import Inputs, Stdin
from harness.run.setup import Setup
from harness.toolchain import builder

SOURCE = r""".data
one: .asciz "one "
two: .asciz "two\nthree "
raw: .ascii "RAW "
ask: .asciz "age? "
line: .skip 8
.text
.global main
main: stp x29, x30, [sp, -16]!
ldr x0, =one
one_at: bl printf
mov x0, 1
ldr x1, =raw
mov x2, 4
mov x8, 64
RAW_at: svc 0
ldr x0, =two
two_at: bl printf
ldr x0, =ask
age_at: bl printf
mov x0, 0
ldr x1, =line
mov x2, 8
mov x8, 63
nine_at: svc 0
ldp x29, x30, [sp], 16
ret
"""


class Terminal:
    text = b""

    def write(self, _, text):
        self.text += text


@pytest.mark.parametrize("stdin", [Stdin.TERMINAL, Stdin.PIPE])
def test_each_word_leads_to_its_call_and_a_prompt_is_shown_once(write, stdin):
    timeline = Timeline(Setup(builder.build(write("ask.s", SOURCE))), Inputs(stdin=stdin))
    console, terminal = timeline.console, Terminal()
    echo = OutputEcho(console, terminal)

    def check(*words):
        now, text = timeline.now, b"".join(each.text for each in console.with_buffered())
        for word in words:
            timeline.now = console.printer(text.index(word.encode()))
            assert timeline.pc == timeline.image.labels[f"{word.replace('three', 'two')}_at"]
            timeline.now = now
        return text

    timeline.run()
    echo.show()
    assert check("one", "RAW", "two", "three", "age") == terminal.text
    assert terminal.text == b"RAW one two\nthree age? "
    echo.end_line()
    echo.repeat_prompt()
    assert terminal.text.endswith(b"age? \nthree age? ")
    terminal.text = b""
    console.feed(b"nine\n")
    timeline.run()
    echo.show()
    check("one", "RAW", "two", "three", "age", "nine")
    assert terminal.text == b""
