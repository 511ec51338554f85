"""Symbols that GDB cannot get from assembly: labels' types, aliases, and where functions end."""

import io
import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from elftools.dwarf.dwarf_expr import DW_OP_name2opcode
from elftools.dwarf.enums import ENUM_DW_AT, ENUM_DW_ATE, ENUM_DW_FORM, ENUM_DW_LANG, ENUM_DW_TAG
from elftools.elf.elffile import ELFFile

from harness.analysis.program import analyse
from harness.debug.gdb.expressions import macros
from harness.diagnostics import refuse
from harness.present.names import Names
from harness.present.variables import Variable
from harness.source_map import FLOAT, TEXT
from harness.text import gnu_string
from harness.toolchain import tools
from harness.toolchain.dependencies import Dependencies
from harness.toolchain.elf.image import Image

_ENTRY = "__asmlab_entry"
_TOP = "top_of_program"  # GDB's name for code that starts without a label
_DWARF_VERSION = 4

# The kinds of DWARF entry that we write: whether each has children, and its attributes' forms.
_ENTRIES = {
    "compile_unit": (True, {"name": "string", "language": "data2"}),
    "base_type": (False, {"name": "string", "byte_size": "udata", "encoding": "udata"}),
    "enumeration_type": (True, {"name": "string", "byte_size": "udata", "type": "ref4"}),
    "enumerator": (False, {"name": "string", "const_value": "sdata"}),
    "array_type": (True, {"type": "ref4"}),
    "subrange_type": (False, {"count": "udata"}),
    "variable": (
        False,
        {"name": "string", "type": "ref4", "external": "udata", "location": "exprloc"},
    ),
}
_DIRECTIVES = {
    "string": ".asciz",
    "data2": ".2byte",
    "udata": ".uleb128",
    "sdata": ".sleb128",
    "ref4": ".4byte",
}
_END_OF_CHILDREN = ".byte 0"


def with_functions_marked(image: Image, scratch: Path) -> Path:
    """A copy in which functions have sizes, so that GDB names them and not their loops' labels.

    It also loses our alias for the user's `main`, which GDB would prefer.
    """
    executable, entry = image.executable, image.runtime.get("entry")
    copy = scratch / executable.path.name
    is_labelled = entry in image.labels.values()
    change = f"--strip-symbol={_ENTRY}" if is_labelled else f"--redefine-sym={_ENTRY}={_TOP}"
    _run(image, "objcopy", [change, executable.path, copy], scratch)

    content = bytearray(copy.read_bytes())
    elf: Any = ELFFile(io.BytesIO(content))
    table, sizes = elf.get_section_by_name(".symtab"), _function_sizes(image)
    order = "<" if elf.little_endian else ">"
    # Only a symbol's address and size matter here; the two classes of ELF place them apart.
    fields, skipped = (order + "QQ", 8) if elf.elfclass == 64 else (order + "II", 4)
    start = table["sh_offset"] + skipped
    for offset in range(start, start + table["sh_size"], table["sh_entsize"]):
        address, size = struct.unpack_from(fields, content, offset)
        if address in sizes and not size:
            struct.pack_into(fields, content, offset, address, sizes[address])
    copy.write_bytes(content)
    return copy


def _function_sizes(image: Image) -> dict[int, int]:
    """Each reaches to its last instruction, or to the next function."""
    analysis = analyse(image)
    entries = sorted(analysis.functions)
    sizes = {}
    for entry, following in zip(entries, [*entries[1:], max(image.ends_of_code)], strict=False):
        body = (at for at in analysis.functions[entry].body if entry <= at < following)
        if (last := max(body, default=None)) is not None:
            sizes[entry] = analysis.code.after(last) - entry
    return sizes


def types_of_variables(image: Image, names: Names, scratch: Path) -> Path:
    """An object file with nothing in it but DWARF for the user's data labels.

    Beside it, with the suffix `.json`, are the macros that stand for the user's aliases.
    """
    source, made = scratch / "types.s", scratch / "types.o"
    source.write_text("\n".join([*_abbreviations(), *_unit(image, names), ""]))
    _run(image, "as", [*image.target.assembler_flags, "-o", made, source], scratch)
    made.with_suffix(".json").write_text(json.dumps(macros(image, names)))
    return made


def _run(image: Image, name: str, arguments: list[str | Path], scratch: Path) -> None:
    done = tools.run(tools.binutil(image.target, name), arguments, Dependencies(None), scratch)
    if not done.ok:
        raise refuse("cannot-start", f"cannot prepare symbols for GDB: {done.errors.strip()}")


def _abbreviations() -> Iterator[str]:
    yield ".section .debug_abbrev"
    for code, (tag, (has_children, forms)) in enumerate(_ENTRIES.items(), 1):
        yield f".uleb128 {code}, {ENUM_DW_TAG['DW_TAG_' + tag]}, {int(has_children)}"
        for name, form in forms.items():
            yield f".uleb128 {ENUM_DW_AT['DW_AT_' + name]}, {ENUM_DW_FORM['DW_FORM_' + form]}"
        yield ".byte 0, 0"
    yield ".byte 0"


def _entry(tag: str, *values: str | int) -> str:
    """A `ref4` is given as a label, and an `exprloc` as assembly."""
    lines = [f".uleb128 {list(_ENTRIES).index(tag) + 1}"]
    for form, value in zip(_ENTRIES[tag][1].values(), values, strict=True):
        operand = {"string": gnu_string(str(value)), "ref4": f"{value} - .Lunit"}.get(form, value)
        lines.append(f"{_DIRECTIVES.get(form, '')} {operand}")
    return "\n".join(lines)


def _unit(image: Image, names: Names) -> Iterator[str]:
    word = image.target.word
    yield ".section .debug_info"
    yield f".Lunit: .4byte .Lend - .Lunit - 4; .2byte {_DWARF_VERSION}; .4byte 0; .byte {word}"
    yield _entry("compile_unit", "labels", ENUM_DW_LANG["DW_LANG_Mips_Assembler"])
    for index, variable in enumerate(names.variables):
        element, whole = f".Lelement{index}", f".Ltype{index}"
        yield from _element_type(variable, element)
        if variable.length > 1:
            yield f"{whole}: {_entry('array_type', element)}"
            yield _entry("subrange_type", variable.length)
            yield _END_OF_CHILDREN
        place = (
            f".byte {1 + word}, {DW_OP_name2opcode['DW_OP_addr']}; .{word}byte {variable.address}"
        )
        yield _entry("variable", variable.name, whole if variable.length > 1 else element, 1, place)
    yield _END_OF_CHILDREN
    yield ".Lend:"


def _element_type(variable: Variable, label: str) -> Iterator[str]:
    width = variable.width
    if variable.kind == TEXT:
        yield f"{label}: " + _entry("base_type", "char", 1, ENUM_DW_ATE["DW_ATE_unsigned_char"])
    elif variable.kind == FLOAT:
        name = "double" if width == struct.calcsize("d") else "float"
        yield f"{label}: " + _entry("base_type", name, width, ENUM_DW_ATE["DW_ATE_float"])
    elif width > 1:
        yield f"{label}: " + _entry(
            "base_type", f"int{8 * width}_t", width, ENUM_DW_ATE["DW_ATE_signed"]
        )
    else:
        # GDB prints one-byte integers as text, but an enumeration as numbers. A negative
        # member makes it signed, and keeps GDB from taking it for a set of flags.
        yield f"{label}s: " + _entry("base_type", "int8_t", 1, ENUM_DW_ATE["DW_ATE_signed"])
        yield f"{label}: {_entry('enumeration_type', 'byte', 1, f'{label}s')}"
        yield _entry("enumerator", "-1", -1)
        yield _END_OF_CHILDREN
