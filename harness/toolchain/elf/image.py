"""A built executable, read back: its memory, labels and lines."""

import bisect
import functools
import io
import itertools
import os
import re
import struct
from collections.abc import Iterator, Mapping
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from harness.arch.instruction_set import InstructionSet
from harness.diagnostics import Place, refuse
from harness.text import nearest
from harness.toolchain.executable import Executable

if TYPE_CHECKING:
    from harness.source_map import SourceMap

PATCH_SIZE = 4  # of the branch to a library's stub, and of the stub's way back
PATCH_NOTE = struct.Struct(f"<II{PATCH_SIZE}s")


class PatchNote(NamedTuple):
    """The note after a library's stub: the call that it stands for, and what its branch covers."""

    site: int
    start: int
    original: bytes


class Section(NamedTuple):
    name: str
    start: int
    end: int
    content: bytes  # empty if it starts out as zeros
    writable: bool
    executable: bool

    @property
    def is_runtime(self) -> bool:
        return self.name.startswith(".asmlab")


class Symbol(NamedTuple):
    address: int
    name: str
    is_function: bool
    size: int = 0  # if the source states one
    file: str = ""  # the object or source that a local symbol is from

    @property
    def is_internal(self) -> bool:
        """Whether it is the runtime's or the linker's."""
        return self.name.startswith("__asmlab") or self.name in _LINKER_LABELS


class LineRow(NamedTuple):
    """The code from `start` to `end` came from `origin`: the user's line, then macro bodies."""

    start: int
    end: int
    origin: tuple[Place, ...]


class Image:
    def __init__(self, executable: Executable) -> None:
        self.executable, self.target = executable, executable.target
        self._elf: Any = ELFFile(io.BytesIO(executable.path.read_bytes()))
        self._order = "<" if self.target.byte_order == "little" else ">"
        self.sections = sorted(
            (
                Section(
                    each.name,
                    each["sh_addr"],
                    each["sh_addr"] + each["sh_size"],
                    b"" if each["sh_type"] == "SHT_NOBITS" else each.data(),
                    bool(each["sh_flags"] & SH_FLAGS.SHF_WRITE),
                    bool(each["sh_flags"] & SH_FLAGS.SHF_EXECINSTR),
                )
                for each in self._elf.iter_sections()
                if each["sh_flags"] & SH_FLAGS.SHF_ALLOC and not each["sh_flags"] & SH_FLAGS.SHF_TLS
            ),
            key=lambda section: (section.start, section.end),
        )
        if executable.has_library:
            self.sections = [self._unhooked(section) for section in self.sections]
        self.symbols: list[Symbol] = []
        self.marks: list[tuple[int, str]] = []  # where each run of data or of code starts
        self._read_symbols()
        self._addresses = [symbol.address for symbol in self.symbols]

    # Memory

    @property
    def elf(self) -> Any:
        return self._elf

    def section_at(self, address: int) -> Section | None:
        return next((each for each in self.sections if each.start <= address < each.end), None)

    def in_runtime(self, address: int) -> bool:
        section = self.section_at(address)
        return section is not None and section.is_runtime

    def read(self, address: int, size: int) -> bytes:
        """Memory as it is before the program starts; short if it runs out of a section."""
        section = self.section_at(address)
        if section is None:
            return b""
        offset = address - section.start
        size = min(size, section.end - address)
        return section.content[offset : offset + size].ljust(size, b"\0")

    def number(self, address: int, size: int) -> int | None:
        content = self.read(address, size)
        return int.from_bytes(content, self.target.byte_order) if len(content) == size else None

    def is_data(self, address: int) -> bool:
        """Whether the assembler has marked an address among the code as data."""
        return self._mark_at(address) == _DATA_MARK and not self.in_runtime(address)

    def instruction_set_at(self, address: int) -> InstructionSet | None:
        """As the assembler marked it. None among data, and if the target has only one."""
        mark = self._mark_at(address)
        return next((each for each in self.target.instruction_sets if each.mark == mark), None)

    def code_pointer(self, address: int) -> int:
        """What a register must hold for a jump to reach the code at an address."""
        instruction_set = self.instruction_set_at(address)
        return address | instruction_set.tag if instruction_set else address

    def _mark_at(self, address: int) -> str:
        index = bisect.bisect_right(self.marks, address, key=itemgetter(0))
        return self.marks[index - 1][1] if index else ""

    def patched(self, patches: Mapping[int, bytes]) -> bytes:
        """The whole file, with other bytes at some addresses."""
        content = bytearray(self._elf.stream.getvalue())
        for address, patch in patches.items():
            offset = next(self._elf.address_offsets(address))
            content[offset : offset + len(patch)] = patch
        return bytes(content)

    # Labels

    def _read_symbols(self) -> None:
        """Unpack the table ourselves: with libc in it, pyelftools would take half a second."""
        table = self._elf.get_section_by_name(".symtab")
        names = table.stringtable.data()
        wide, file = self.target.word == 8, ""
        marks = {_DATA_MARK, _CODE_MARK, *(each.mark for each in self.target.instruction_sets)}
        for fields in struct.iter_unpack(
            self._order + ("IBBHQQ" if wide else "IIIBBH"), table.data()
        ):
            offset, info, index, address, size = (
                fields[i] for i in ((0, 1, 3, 4, 5) if wide else (0, 3, 5, 1, 2))
            )
            name = os.fsdecode(names[offset : names.find(b"\0", offset)])
            binding, kind = divmod(info, 16)
            if kind == _FILE_KIND:
                file = name
            elif name[:2] in marks and name[2:3] in ("", "."):
                self.marks.append((address, name[:2]))
            elif name and kind in _LABEL_KINDS and 0 < index < _SPECIAL_SECTIONS:
                owner = file if binding == _LOCAL else ""
                if is_function := kind in _FUNCTION_KINDS:
                    address = self.target.code_address(address)
                self.symbols.append(Symbol(address, name, is_function, size, owner))
        # Of several names for one address, the last is shown: the plainest.
        self.symbols.sort(key=lambda each: (each.address, _plainness(each.name)))
        self.marks.sort(key=lambda each: (each[0], each[1] == _DATA_MARK))

    @functools.cached_property
    def runtime(self) -> dict[str, int]:
        """The addresses of the runtime's own labels, without their prefix."""
        prefix = "__asmlab_"
        spans = [range(it.start, it.end) for it in self.sections if it.is_runtime]
        private = {
            each.name: each.address
            for each in self.symbols
            if each.address != self.end_of_code and any(each.address in span for span in spans)
        }
        ours = (each for each in self.symbols if each.name.startswith(prefix))
        return private | {each.name.removeprefix(prefix): each.address for each in ours}

    @functools.cached_property
    def labels(self) -> dict[str, int]:
        """Every other label. If the C library has one of the user's names, the user's wins."""
        found: dict[str, int] = {}
        for symbol in self.symbols:
            if not self.in_runtime(symbol.address) or symbol.address == self.end_of_code:
                if symbol.name not in found or self.origin(symbol.address):
                    found[symbol.name] = symbol.address
        return {name: at for name, at in found.items() if not name.startswith("__asmlab")}

    def address_of(self, label: str | int) -> int:
        """An address stands for itself, and so does one written as `0x...`."""
        if isinstance(label, int):
            return label
        if label in self.labels:
            return self.labels[label]
        if re.fullmatch("0x[0-9a-f]+", label):
            return int(label, 16)
        close = nearest(label, self.labels)
        advice = f"; did you mean `{close}`?" if close else ""
        raise refuse("undefined-label", f"the program has no label `{label}`{advice}")

    def writable_address(self, label: str | int, size: int) -> int:
        address = self.address_of(label)
        sections = (self.section_at(each) for each in (address, address + max(size - 1, 0)))
        if not all(each and each.writable and not each.is_runtime for each in sections):
            raise refuse("read-only", f"the {size} bytes at {label} are not all writable data")
        return address

    def label_at(self, address: int) -> Symbol | None:
        """The nearest label at or before an address, in the same section."""
        section = self.section_at(address)
        index = bisect.bisect_right(self._addresses, address)
        for symbol in reversed(self.symbols[max(index - _ALIASES_SKIPPED, 0) : index]):
            if section and symbol.address >= section.start and not symbol.is_internal:
                return symbol
        return None

    def name(self, address: int) -> str:
        label = self.label_at(address)
        if label is None:
            starts = {self.runtime.get(name): words for name, words in _UNLABELLED.items()}
            return starts.get(address, hex(address))
        return label.name if label.address == address else f"{label.name}+{address - label.address}"

    def definition(self, label: str) -> Place | None:
        """The line of a label, or the first line of a C function."""
        if declarations := self.source_map.labels.get(label):
            return declarations[0].place
        return self.place(self.labels[label]) if label in self.labels else None

    @functools.cached_property
    def source_map(self) -> "SourceMap":
        from harness.toolchain.mapping.load import load_source_map

        return load_source_map(self.executable)

    @functools.cached_property
    def end_of_code(self) -> int:
        """Where a program that runs off its end arrives."""
        ours = (each.start for each in self.sections if each.is_runtime and each.executable)
        return next(ours, 0)

    @functools.cached_property
    def ends_of_code(self) -> set[int]:
        """That, and the same for kernel code."""
        return {self.end_of_code, self.runtime.get("kernel_finish", self.end_of_code)}

    # Hooked system calls

    @functools.cached_property
    def stubs(self) -> list[tuple[int, int]]:
        """For each system call: the address of its stub and that of the user's instruction."""
        return sorted((stub, site) for site, stub in self._table(".asmlab.sites", words=2))

    @functools.cached_property
    def own_calls(self) -> frozenset[int]:
        """The system call instructions that the runtime makes for itself."""
        return frozenset(address for (address,) in self._table(".asmlab.own", words=1))

    @functools.cached_property
    def spare_stubs(self) -> list[tuple[int, int]]:
        """The stubs for a library's calls: where each starts, and where it branches back."""
        return [(stub, back) for stub, back in self._table(".asmlab.library", words=2)]

    @functools.cached_property
    def library_patches(self) -> dict[range, PatchNote]:
        """By the addresses of its stub, each system call that was hooked after the link."""
        stubs = (range(stub, back + PATCH_SIZE) for stub, back in self.spare_stubs)
        notes = {it: PatchNote(*PATCH_NOTE.unpack(self._note_after(it))) for it in stubs}
        return {stub: note for stub, note in notes.items() if note.site}

    def _note_after(self, stub: range) -> bytes:
        return self.read(stub.stop, PATCH_NOTE.size).ljust(PATCH_NOTE.size, b"\0")

    @functools.cached_property
    def library_stubs(self) -> dict[int, range]:
        """The same, from each call to its stub."""
        return {note.site: stub for stub, note in self.library_patches.items()}

    def without_hooks(self, address: int, content: bytes) -> bytes:
        """Only a real process needs those hooks; all who read the code see it as it was linked."""
        restored = bytearray(content)
        for _, start, original in self.library_patches.values():
            for offset, byte in enumerate(original, start - address):
                if 0 <= offset < len(content):
                    restored[offset] = byte
        return bytes(restored)

    def _unhooked(self, section: Section) -> Section:
        if not section.executable:
            return section
        return section._replace(content=self.without_hooks(section.start, section.content))

    def system_call_at(self, address: int) -> bytes:
        """The system call of the instruction set at an address, little-endian."""
        instruction_set = self.instruction_set_at(address)
        return (instruction_set and instruction_set.system_call) or self.target.linux.instruction

    def _table(self, name: str, words: int) -> Iterator[tuple[int, ...]]:
        section = self._elf.get_section_by_name(name)
        row = self._order + {4: "I", 8: "Q"}[self.target.word] * words
        table = section.data() if section else b""
        return struct.iter_unpack(row, table[: len(table) - len(table) % struct.calcsize(row)])

    def site_of_stub(self, address: int) -> int | None:
        index = bisect.bisect_right(self.stubs, (address, 1 << 64))
        return self.stubs[index - 1][1] if index and self.in_runtime(address) else None

    # Lines

    @functools.cached_property
    def rows(self) -> list[LineRow]:
        """The line table for the user's own files, in the order of addresses."""
        if not self._elf.has_dwarf_info(strict=True):
            return []
        dwarf = self._elf.get_dwarf_info(relocate_dwarf_sections=False)
        programs = (dwarf.line_program_for_CU(unit) for unit in dwarf.iter_CUs())
        return sorted(row for program in programs if program for row in self._rows_of(program))

    def _rows_of(self, program: Any) -> list[LineRow]:
        files = self._files_of(program)
        if not files:
            return []
        macro_lines = ((), *self.executable.macro_lines)
        states = [entry.state for entry in program.get_entries() if entry.state]
        return [
            LineRow(
                state.address,
                following.address,
                (
                    Place(files[state.file], state.line),
                    *(macro_lines[state.column] if self.executable.macro_lines else ()),
                ),
            )
            for state, following in itertools.pairwise(states)
            if not state.end_sequence
            and following.address > state.address
            and state.file in files
            and not self.in_runtime(state.address)
        ]

    def _files_of(self, program: Any) -> dict[int, str]:
        """A source can claim any file name for its lines, so only those of the build count."""
        folders, first = list(program["include_directory"]), 0
        if program["version"] < 5:  # these count from 1, and folder 0 is the working one
            folders, first = [b"", *folders], 1
        sources = set(self.executable.sources)
        files = {}
        for index, entry in enumerate(program["file_entry"], first):
            path = os.path.normpath(os.fsdecode(os.path.join(folders[entry.dir_index], entry.name)))
            if path in sources:
                files[index] = path
        return files

    def row_at(self, address: int) -> LineRow | None:
        index = bisect.bisect_right(self.rows, (address, 1 << 64))
        return self.rows[index - 1] if index and address < self.rows[index - 1].end else None

    def origin(self, address: int) -> tuple[Place, ...]:
        row = self.row_at(address)
        return row.origin if row else ()

    def place(self, address: int) -> Place | None:
        return next(iter(self.origin(address)), None)


_UNLABELLED = {"entry": "the top of the program", "handler": "the exception handler"}
_DATA_MARK, _CODE_MARK = "$d", "$x"  # mapping symbols
_FUNCTION_KINDS = (2, 10)  # STT_FUNC, STT_GNU_IFUNC
_LABEL_KINDS = (0, 1, *_FUNCTION_KINDS)  # STT_NOTYPE, STT_OBJECT
_FILE_KIND, _LOCAL = 4, 0  # STT_FILE, STB_LOCAL
_SPECIAL_SECTIONS = 0xFF00
_ALIASES_SKIPPED = 8  # the most names of the linker's or ours that may follow a label
_IMAGES_KEPT = 8
_LINKER_LABELS = frozenset(
    "_end __end__ _edata __bss_start __bss_start__ __bss_end__ _bss_end__ _fdata _ftext _fbss _gp "
    "__data_start data_start".split()
)


def _plainness(name: str) -> tuple[int, bool]:
    """`printf` is plainer than `_IO_printf`, and `main` than `main__prologue`."""
    stem = name.lstrip("_")
    return len(stem) - len(name), "__" not in stem


_recent: dict[Path, Image] = {}


def load_image(executable: Executable) -> Image:
    """A cache entry never changes, so the last few images are kept."""
    known = _recent.get(executable.path)
    if known is None or known.executable != executable:
        if len(_recent) == _IMAGES_KEPT:
            del _recent[next(iter(_recent))]
        _recent[executable.path] = Image(executable)
    return _recent[executable.path]
