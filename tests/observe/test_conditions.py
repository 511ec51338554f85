"""Instructions whose condition is false, in a trace, a profile and a test's costs."""

import json

from tests.support import asmlab

SOURCE = """.global _start
_start: mov r4, #3
again:  cmp r4, #2
        bleq drain
        subs r4, r4, #1
        bne again
        mov r7, #1
        svc #0
drain:  add r0, r0, #1
        cmp r0, #4
        blt drain
        bx lr
"""


def test_a_trace_marks_them_whether_it_shows_every_step_or_some(write):
    source = write("a.s", SOURCE)
    for options in ((), ("--function", "_start")):
        lines = asmlab("trace", source, "--format", "json", *options).stdout.splitlines()
        calls = [each for each in map(json.loads, lines) if each["line"] == 4]
        assert [each.get("skipped") for each in calls] == [True, None, True]
    assert asmlab("trace", source).stdout.count("skipped") == 2


def test_a_call_that_is_not_made_is_not_counted(asm, write):
    source = write("a.s", SOURCE)
    functions = json.loads(asmlab("profile", source, "--format", "json").stdout)["functions"]
    assert {each["name"]: each["calls"] for each in functions} == {"_start": 1, "drain": 1}
    assert asm.run(source).calls == ["drain"]
