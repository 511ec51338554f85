"""The shape of the data that describes an architecture. Each folder beside this fills it in."""

import importlib
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from harness.arch.instruction_set import InstructionSet
from harness.host import forms, process

if TYPE_CHECKING:
    from harness.arch.emulation import Emulation
    from harness.arch.hints import Hints
    from harness.arch.instruction import Decoder
    from harness.arch.kinds import KindSyntax
    from harness.arch.manual import Manual
    from harness.arch.mutations import MutationTable


class Convention(NamedTuple):
    """The registers, and their roles in the calling convention."""

    registers: tuple[str, ...]  # in the order of a signal frame
    float_registers: tuple[str, ...]
    stack_pointer: str
    frame_pointer: str
    link: str
    arguments: tuple[str, ...]
    float_arguments: tuple[str, ...]
    results: tuple[str, str]
    float_results: tuple[str, ...]
    callee_saved: tuple[str, ...]
    also_given: tuple[str, ...]  # set on entry to a function, although not ordinary arguments
    constant: tuple[str, ...]  # no function changes these
    reserved: tuple[str, ...]  # the assembler's and the kernel's, which are not shown
    assembler_temporary: str | None  # what a pseudo-instruction works in
    stack_alignment: int  # at a call
    faults_on_misaligned_sp: bool
    home_space: int  # bytes that a caller leaves below its stack arguments
    allows_misaligned_data: bool = False  # unless an instruction states an alignment
    variadic_floats_as_integers: bool = False  # whether `printf` gets them in general registers


class Spelling(NamedTuple):
    """What another name for a register stands for: `size` bytes from its low end."""

    register: str
    size: int


class Detour(NamedTuple):
    """A library's `code`, which ends in a system call, and the stub that is to run in its place."""

    start: int
    code: bytes
    stub: int
    back: int  # the stub's word that leads back

    @property
    def end(self) -> int:
        return self.start + len(self.code)


class CallForm(NamedTuple):
    """A system call in a library, with enough code before it to make room for a branch."""

    pattern: bytes  # its group is the call itself
    patches: Callable[[Detour], dict[int, bytes]]  # by address
    mark: str = ""  # of its instruction set


class Linux(NamedTuple):
    """The system-call convention."""

    instruction: bytes  # a system call, little-endian
    number_register: str
    arguments: tuple[str, ...]
    result: str
    failure_register: str | None  # without one, a failure is a negative result
    hook_return: str  # holds the way back while the probe handles a call
    first_number: int
    numbers: Mapping[str, int]
    fixed_anonymous_mapping: int  # mmap's flags
    growing_down: int
    signals: Mapping[int, int]  # the program's numbers that are not those of `Signal`
    arithmetic_traps: tuple[int, ...]  # instructions that mean SIGFPE, although not to QEMU 7
    call_forms: tuple[CallForm, ...] = ()  # by which those of a library are hooked


class FrameLayout(NamedTuple):
    """Offsets in a signal frame, from its siginfo."""

    size: int
    fault_address: int
    pc: int
    registers: int
    float_registers: int
    float_stride: int
    terminator: bytes = b""  # written after the frame, to drop the records that follow it
    register_size: int = 8  # of each one's place, which may be wider than the register
    status: tuple[tuple[str, int], ...] = ()  # status registers, the processor's own first
    state_bits: int = 0  # those of it that say how to decode, and which a jump sets afresh


class Phrases(NamedTuple):
    """Pieces of assembly for tips. Several instructions are separated by `;`."""

    load_address: str
    exit: str
    save: str
    restore: str
    save_float: str
    restore_float: str
    load_byte: str
    store_byte: str
    back: str
    exit_through_libc: str = ""
    resume: str = "eret"
    save_link: str = ""  # where the return address is not saved as `save` and `restore` have it
    restore_link: str = ""
    count_down: str = ""  # a subtraction that sets the flags
    copy_float_flags: str = ""
    declare_function: str = ".type {label}, %function"
    pass_double: str = ""  # into a pair of general registers


class Detection(NamedTuple):
    """How to tell that a source is written for an architecture."""

    lines: str  # a pattern for lines that no other architecture has
    suffixes: tuple[str, ...] = ()  # these decide for a source without such a line
    traces: str = ""  # a pattern for weaker signs, which outweigh a suffix
    denial: str = ""  # a pattern that rules it out, such as another's alias with a register's name


class ForeignSystem(NamedTuple):
    """Another system or assembler for the same processor, whose sources we refuse."""

    name: str
    # From the text of a source and those of its headers, the line that gives it away.
    first_sign: Callable[[str, Sequence[str]], int | None]
    tip: str  # what would have to change


class Hosts(NamedTuple):
    """The Linux machines of a target's own kind, by their `uname -m`."""

    native: tuple[str, ...] = ()
    older: tuple[str, ...] = ()  # their own tools build for it, but they lack some instructions
    wider: tuple[str, ...] = ()  # some of these run its programs too, or even a whole system


class Trial(NamedTuple):
    """A mistake that not every QEMU traps. `switch` selects it in the runtime's trial.s."""

    switch: str
    signal: int
    mistake: str


class Extension(NamedTuple):
    """Instructions that QEMU's model of a CPU has, and the real one lacks."""

    name: str
    mnemonics: str  # a pattern
    encodings: tuple[tuple[int, int], ...]  # a mask, and the bits under it
    undefined: bytes  # an instruction that no CPU has


class CounterForm(NamedTuple):
    """The instructions that read the CPU's counter. Their low bits are the number of a register."""

    mnemonics: str  # a pattern
    mask: int
    value: int  # the bits under the mask
    rate: int  # and those of the one that asks how fast it counts


class Target(NamedTuple):
    name: str
    title: str
    family: str  # its folder here and in asm/runtime
    word: int
    address_bits: int  # those above may hold a tag or a signature
    byte_order: Literal["little", "big"]
    triplet: str
    elf_machine: str  # as readelf names it
    assembler_flags: tuple[str, ...]
    linker_flags: tuple[str, ...]
    entry_labels: tuple[str, ...]
    comment: str
    macros: tuple[str, ...]  # what the C preprocessor defines, if it has no compiler to ask
    libc_package: str | None  # Debian's, for building on another host; None if C is not supported
    hosts: Hosts
    cpu: str | None  # what QEMU emulates unless told otherwise
    cpu_title: str  # the computer that has that CPU
    gdb_names: Mapping[str, str]  # of the registers that GDB calls something else
    spellings: Mapping[str, Spelling]  # the names that the convention does not use
    gdb_layout: tuple[tuple[str, int], ...]  # GDB's registers in order: a name or "", and size
    qemu_address_space: int  # what QEMU needs just to start
    expands_instructions: bool  # whether one that the user writes can become several
    call_size: int  # from a call to where it returns
    instruction_alignment: int  # also the size of the shortest instruction
    longest_instruction: int  # in bytes
    trap_size: int  # of the instruction with which the probe stops a program
    convention: Convention
    linux: Linux
    frame: FrameLayout
    phrases: Phrases
    detection: Detection
    example: str  # the assignment in examples/ that `new` starts from
    compiler_flags: tuple[str, ...] = ()
    makefile_options: str = ""  # a pattern for those that the assembler takes from a Makefile
    is_essential: bool = True  # whether the least installation has its tools
    instruction_sets: tuple[InstructionSet, ...] = ()  # if it has several; the usual one first
    # Where GDB's own layout will not do: its standard features, each with its first register.
    gdb_features: tuple[tuple[str, str], ...] = ()
    reports_spellings: bool = False  # whether a finding calls a register what its line does
    trials: tuple[Trial, ...] = ()
    lacking: Extension | None = None
    counter: CounterForm | None = None

    @property
    def system_call_size(self) -> int:
        return len(self.linux.instruction)

    @property
    def qemu(self) -> str:
        return f"qemu-{self.name}"

    @property
    def runs_natively(self) -> bool:
        """Whether this host is sure to. Our executables are static, so the kernel decides."""
        return _is_host(self.hosts.native) or (self.may_run_natively and self.builds_natively)

    @property
    def may_run_natively(self) -> bool:
        """Only a trial can tell; toolchain/trial.py makes it."""
        return _is_host(self.hosts.wider)

    @property
    def builds_natively(self) -> bool:
        """The system's own tools have the word of its Python, whatever the kernel's is."""
        return any(map(_is_host, self.hosts)) and sys.maxsize == (1 << 8 * self.word - 1) - 1

    @property
    def has_libc(self) -> bool:
        return self.libc_package is not None

    # A cached run needs none of these, so they are imported on first use.

    @property
    def decoder(self) -> "Decoder":
        decoder: Decoder = importlib.import_module(f"harness.arch.{self.family}.decoder").DECODER
        return decoder

    @property
    def foreign_systems(self) -> tuple[ForeignSystem, ...]:
        module = importlib.import_module(f"harness.arch.{self.family}.foreign")
        systems: tuple[ForeignSystem, ...] = module.SYSTEMS
        return systems

    @property
    def hints(self) -> "Hints":
        hints: Hints = importlib.import_module(f"harness.arch.{self.family}.hints").HINTS
        return hints

    @property
    def kinds(self) -> "KindSyntax":
        syntax: KindSyntax = importlib.import_module(f"harness.arch.{self.family}.kinds").SYNTAX
        return syntax

    @property
    def manual(self) -> "Manual":
        manual: Manual = importlib.import_module(f"harness.arch.{self.family}.manual").MANUAL
        return manual

    @property
    def mutations(self) -> "MutationTable":
        module = importlib.import_module(f"harness.arch.{self.family}.mutations")
        table: MutationTable = module.MUTATIONS
        return table

    @property
    def emulation(self) -> "Emulation":
        module = importlib.import_module(f"harness.arch.{self.family}.emulation")
        emulation: Emulation = module.EMULATION
        return emulation

    def covered_by(self, spelling: Spelling) -> tuple[str, ...]:
        """A name that is wider than its register goes on, as a double does over two singles."""
        floats, (register, size) = self.convention.float_registers, spelling
        if register not in floats:
            return (register,)
        return floats[floats.index(register) :][: max(size // self.frame.float_stride, 1)]

    @property
    def names_doubles(self) -> bool:
        """Whether a float register's name tells a single from a double."""
        floats = self.convention.float_registers
        return any(each.register in floats for each in self.spellings.values())

    def untagged(self, address: int) -> int:
        return address % (1 << self.address_bits)

    def code_address(self, pointer: int) -> int:
        """Where a pointer to code leads: without the tag of an instruction set."""
        for each in self.instruction_sets:
            pointer &= ~each.tag
        return pointer

    def signed(self, value: int) -> int:
        """A word's bits, read as two's complement."""
        half = 1 << 8 * self.word - 1
        return (value + half) % (2 * half) - half


def _is_host(machines: tuple[str, ...]) -> bool:
    return forms.IS_LINUX and process.machine() in machines


def numbered(prefix: str, numbers: Iterable[int]) -> tuple[str, ...]:
    return tuple(f"{prefix}{number}" for number in numbers)
