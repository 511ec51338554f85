"""Lines that the assembler accepts in silence, and that do not do what they seem to."""

import re
from collections.abc import Iterator

from harness.arch._arm_common.hints import labels_as_constants
from harness.arch.arm.hints.parts import IF, INTEGER_REGISTER
from harness.arch.hints import Explanation

_REGISTER = rf"[ \t]*({INTEGER_REGISTER})[ \t]*"
_FLOAT_INDEX = re.compile(rf"(?i)\b(v(?:ldr|str){IF})\b[^\[;]*\[{_REGISTER},{_REGISTER}[,\]]")
_PART_OF_ADDRESS = re.compile(rf"(?i)\b(ldr{IF}s?[bh]{IF})[ \t]{_REGISTER},[ \t]*=[ \t]*(\w+)")
_OLD_CALL = re.compile(
    rf"(?i)\b((?:swi|svc){IF})[ \t]+[#$]?[ \t]*0x0*900(?!000)([0-9a-f]{{3}})[ \t]*(?:;|$)"
)


def warnings(code: str) -> list[tuple[int, Explanation]]:
    found = [*labels_as_constants(INTEGER_REGISTER, code), *_loads(code)]
    return sorted(found, key=lambda each: each[0])


def _loads(code: str) -> Iterator[tuple[int, Explanation]]:
    for number, line in enumerate(code.split("\n"), 1):
        if found := _FLOAT_INDEX.search(line):
            load, base, index = found.groups()
            message = f"`{load}` takes no index, and the assembler drops {index} without a word"
            tip = f"add {index} to {base} in another register first, and use that as the address"
            yield number, Explanation("bad-operands", message, tip)
        if found := _OLD_CALL.search(line):
            message = "a Raspberry Pi ignores this number, and makes the system call that r7 names"
            tip = f"write `mov r7, #{int(found[2], 16)}`, then `{found[1]} #0`"
            yield number, Explanation("bad-operands", message, tip)
        found = _PART_OF_ADDRESS.search(line)
        if found and re.search(rf"(?m)^[ \t]*{found[3]}:", code):
            load, register, label = found.groups()
            message = f"this loads a part of the address of `{label}`, and not its contents"
            tip = f"write `ldr {register}, ={label}`, then `{load} {register}, [{register}]`"
            yield number, Explanation("bad-operands", message, tip)
