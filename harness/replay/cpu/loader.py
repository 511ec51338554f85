"""The loader, which puts an executable and its first stack in memory as the kernel does."""

import os
import struct
from collections.abc import Sequence
from typing import NamedTuple

from elftools.elf.constants import P_FLAGS

from harness.arch.target import Target
from harness.replay.cpu.memory import EXECUTE, PAGE, READ, WRITE, Memory, Region, page_down, page_up
from harness.run.journal.journal import InitialStack
from harness.run.setup import STACK_SIZE, Setup
from harness.toolchain.elf.image import Image

# Entries of the auxiliary vector.
_END, _IGNORED, _HEADERS, _HEADER_SIZE, _HEADER_COUNT, _PAGE_SIZE, _ENTRY = 0, 1, 3, 4, 5, 6, 9
_CAPABILITIES, _RANDOM_BYTES, _MORE_CAPABILITIES, _FILE_NAME, _VDSO = 16, 25, 26, 31, 33
_ACCESS = {P_FLAGS.PF_R: READ, P_FLAGS.PF_W: WRITE, P_FLAGS.PF_X: EXECUTE}
_STACK_ALIGNMENT = _RANDOM_SIZE = 16


class LoadedImage(NamedTuple):
    entry: int
    stack_top: int
    program_break: int


def new_stack(setup: Setup, args: Sequence[str], image: Image) -> InitialStack:
    """For a run that was not recorded."""
    target, elf = image.target, image.elf
    arguments = [os.fsencode(each) for each in (str(setup.executable.path), *args)]
    variables = {} if setup.confinement else os.environ
    environment = [os.fsencode(f"{name}={value}") for name, value in variables.items()]
    strings = b"".join(each + b"\0" for each in (*arguments, *environment, arguments[0]))
    start = target.emulation.stack_top - target.word - len(strings)
    random_at = page_down(start, _STACK_ALIGNMENT) - _RANDOM_SIZE
    words, address = [len(arguments)], start
    for group in (arguments, environment):
        for string in group:
            words.append(address)
            address += len(string) + 1
        words.append(0)
    first = next(elf.iter_segments("PT_LOAD"))
    vector = {
        _HEADERS: first["p_vaddr"] - first["p_offset"] + elf["e_phoff"],
        _HEADER_SIZE: elf["e_phentsize"],
        _HEADER_COUNT: elf["e_phnum"],
        _PAGE_SIZE: PAGE,
        _ENTRY: elf["e_entry"],
        _CAPABILITIES: target.emulation.capabilities,
        _RANDOM_BYTES: random_at,
        _FILE_NAME: address,
        _END: 0,
    }
    words += [word for entry in vector.items() for word in entry]
    pointer = page_down(random_at - target.word * len(words), _STACK_ALIGNMENT)
    table = b"".join(word.to_bytes(target.word, target.byte_order) for word in words)
    below_strings = table.ljust(random_at - pointer, b"\0") + os.urandom(_RANDOM_SIZE)
    return InitialStack(pointer, below_strings.ljust(start - pointer, b"\0") + strings)


def load(setup: Setup, image: Image, stack: InitialStack, memory: Memory) -> LoadedImage:
    content, page = _fit_vector(stack.content, image.target)
    top = page_up(stack.pointer + len(content) + image.target.word, page)
    memory.map(Region(top - STACK_SIZE, top, READ | WRITE))
    memory.write(stack.pointer, content)
    file, end = setup.path.read_bytes(), 0
    for segment in image.elf.iter_segments("PT_LOAD"):
        address, offset, size = segment["p_vaddr"], segment["p_offset"], segment["p_filesz"]
        if not segment["p_memsz"]:
            continue
        start, end = page_down(address, page), page_up(address + segment["p_memsz"], page)
        access = sum(ours for flag, ours in _ACCESS.items() if segment["p_flags"] & flag)
        memory.map(Region(start, end, access, is_constant=not access & WRITE))
        # Whole pages of the file are mapped, unless zeros must follow its part of the segment.
        last = offset + size if size < segment["p_memsz"] else page_up(offset + size, page)
        if size:
            memory.write(start, file[offset - (address - start) : last])
    return LoadedImage(image.elf["e_entry"], top, end)


def _fit_vector(content: bytes, target: Target) -> tuple[bytes, int]:
    """The stack without the promises that Unicorn cannot keep, and the size of its host's pages."""
    order = "<" if target.byte_order == "little" else ">"
    layout = f"{order}{len(content) // target.word}{'Q' if target.word == 8 else 'I'}"
    words, page = list(struct.unpack_from(layout, content)), PAGE
    after_arguments = words[0] + 2
    for index in range(words.index(0, after_arguments) + 1, len(words) - 1, 2):
        if words[index] == _END:
            break
        if words[index] in (_VDSO, _MORE_CAPABILITIES):
            words[index] = _IGNORED
        elif words[index] == _CAPABILITIES:
            words[index + 1] &= target.emulation.capabilities
        elif words[index] == _PAGE_SIZE:
            page = words[index + 1]
    fitted = struct.pack(layout, *words)
    return fitted + content[len(fitted) :], page
