"""The environment variables on a recorded stack, whose values must not reach the disk.

A stored stack keeps every name and length, so that no address changes. A value comes back from
the environment of the command that loads it, if it has the same length and checksum.
"""

import binascii
import os
from collections.abc import Iterator

from harness.arch.target import Target
from harness.run.journal.journal import InitialStack, WithheldValue

# A shell changes these from one command to the next, and they hold only paths and a count.
_STORED = ("_", "PWD", "OLDPWD", "SHLVL")
_FILLER = b"?"


def withhold(stack: InitialStack, target: Target) -> InitialStack:
    content, withheld = bytearray(stack.content), {it.name: it for it in stack.withheld}
    found = []
    for name, offset, value in _variables(stack, target):
        if value and name not in _STORED:
            new = WithheldValue(name, stack.pointer + offset, len(value), _checksum(value))
            found.append(withheld.get(name, new))
            content[offset : offset + len(value)] = _FILLER * len(value)
    return InitialStack(stack.pointer, bytes(content), tuple(found))


def restore(stack: InitialStack) -> InitialStack:
    """The values that have changed since stay withheld."""
    content, changed = bytearray(stack.content), []
    for each in stack.withheld:
        value, offset = os.fsencode(os.environ.get(each.name, "")), each.address - stack.pointer
        if (len(value), _checksum(value)) == (each.size, each.checksum):
            content[offset : offset + each.size] = value
        else:
            changed.append(each)
    return InitialStack(stack.pointer, bytes(content), tuple(changed))


def _checksum(value: bytes) -> int:
    """Sixteen bits show a change, and are too few to recover a token from."""
    return binascii.crc_hqx(value, 0)


def _variables(stack: InitialStack, target: Target) -> Iterator[tuple[str, int, bytes]]:
    """Each name, with the offset of its value and the value. `envp` follows `argc` and `argv`."""
    content, word = stack.content, target.word

    def word_at(index: int) -> int:
        return int.from_bytes(content[index * word : (index + 1) * word], target.byte_order)

    index = word_at(0) + 2
    while 0 < (start := word_at(index) - stack.pointer) < len(content):
        name, _, value = content[start:].partition(b"\0")[0].partition(b"=")
        yield os.fsdecode(name), start + len(name) + 1, value
        index += 1
