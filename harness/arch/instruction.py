"""An instruction's effects, in terms that are the same on every architecture."""

from collections.abc import Callable, Container
from enum import Enum, auto
from typing import NamedTuple

from harness.arch.kinds import Operand

FLAGS = "flags"  # AArch64's NZCV, or MIPS's floating-point condition
FLOAT_FLAGS = "floating-point flags"  # where a comparison of floats has flags of its own
PRODUCT = "hi and lo"  # MIPS writes the two together
DESTINATION = "pc"  # holds the target of a jump that loads or computes it, for that jump alone
Term = str | int  # a register, or a constant


class Copy(NamedTuple):
    """to = source + offset. A narrow copy keeps only the low half of the register."""

    to: str
    source: Term
    offset: int = 0
    narrow: bool = False


class Combine(NamedTuple):
    """to = left OPERATION right, for `add`, `sub`, `or`, `lt`, `lo` (unsigned) and `compare`.

    The operation `index` adds `right` after extending it and shifting it left by `shift`.
    """

    to: str
    operation: str
    left: Term
    right: Term
    narrow: bool = False
    shift: int = 0
    signed: bool = False


class Compute(NamedTuple):
    """A result that we do not follow."""

    to: str


class Access(NamedTuple):
    """A load or a store. With `indexed`, it is not exactly at base + offset."""

    is_store: bool
    register: Term
    base: Term
    offset: int
    size: int
    indexed: bool = False
    signed: bool = False


Effect = Copy | Combine | Compute | Access


class Flow(Enum):
    NEXT = auto()
    BRANCH = auto()
    JUMP = auto()
    CALL = auto()
    RETURN = auto()
    SYSTEM_CALL = auto()
    STOP = auto()  # a trap, or something that we cannot follow


class Condition(NamedTuple):
    """`test` is one of AArch64's names (eq, lt, hs...), on two terms or on FLAGS and 0."""

    test: str
    left: Term
    right: Term = 0

    def holds(self, flags: Container[str]) -> bool:
        """Decide a test on FLAGS. `flags` are those of N, Z, C and V that are set."""
        n, z, c, v = (name in flags for name in "NZCV")
        outcomes = {
            ("eq", "ne"): z,
            ("hs", "lo"): c,
            ("mi", "pl"): n,
            ("vs", "vc"): v,
            ("hi", "ls"): c and not z,
            ("ge", "lt"): n == v,
            ("gt", "le"): n == v and not z,
        }
        tests = next(each for each in outcomes if self.test in each)
        return outcomes[tests] == (self.test == tests[0])


class Instruction(NamedTuple):
    """`uses` are the registers whose values matter, other than as a copy's or a store's source.

    `carries` are those whose bits may pass into a result although they need not be set, such as
    a register of which only a part is written.

    The effects apply in order. With a `predicate`, they and the flow happen only if it holds;
    otherwise the instruction does nothing. A plain conditional branch has a `condition` instead.

    `takes` are those that it reads as numbers; a move or a logical operation takes mere bits.
    `gives` are its results. For a move or a load, that is only the view that it was written with.
    """

    mnemonic: str
    uses: tuple[str, ...] = ()
    effects: tuple[Effect, ...] = ()
    flow: Flow = Flow.NEXT
    target: Term | None = None
    condition: Condition | None = None
    size: int = 0  # in bytes, with its delay slot; `Code` takes it from the disassembler
    slot_size: int = 0  # of its delay slot, if it has one
    alignment: int | None = None  # that its address needs, unlike that of a plain access
    takes: tuple[Operand, ...] = ()
    gives: tuple[Operand, ...] = ()
    gives_number: bool = False  # a product, a quotient or the like, which is never an address
    predicate: Condition | None = None
    governs: int = 0  # how many of the instructions after it get their predicates from it
    carries: tuple[str, ...] = ()
    moves_doubles: bool = False  # each by two accesses, one for each of its registers

    @property
    def own_size(self) -> int:
        """Its size without its delay slot."""
        return self.size - self.slot_size

    @property
    def parts(self) -> int:
        """How many machine instructions it stands for."""
        return 2 if self.slot_size else 1

    @property
    def accesses(self) -> list[Access]:
        return [each for each in self.effects if isinstance(each, Access)]

    @property
    def whole_accesses(self) -> list[Access]:
        """The same, with the two halves of a double as one."""
        if not self.moves_doubles:
            return self.accesses
        return [each._replace(size=2 * each.size) for each in self.accesses[::2]]

    @property
    def access(self) -> Access | None:
        """The first of them."""
        return next((each for each in self.effects if isinstance(each, Access)), None)

    @property
    def reads(self) -> list[str]:
        found: list[Term | None] = [*self.uses, *self.carries, self.target]
        if self.predicate:
            found += (self.predicate.left, self.predicate.right)
        for effect in self.effects:
            if isinstance(effect, Copy):
                found.append(effect.source)
            elif isinstance(effect, Access) and effect.is_store:
                found.append(effect.register)
        return [
            each for each in dict.fromkeys(found) if isinstance(each, str) and each != DESTINATION
        ]

    @property
    def writes(self) -> list[str]:
        """The registers that it writes if its predicate holds."""
        targets = (
            (None if effect.is_store else effect.register)
            if isinstance(effect, Access)
            else effect.to
            for effect in self.effects
        )
        return [each for each in targets if isinstance(each, str) and each != DESTINATION]


def registers(*terms: Term) -> tuple[str, ...]:
    return tuple(term for term in terms if isinstance(term, str))


Run = dict[int, Instruction]  # instructions of one set that follow each other, by address


class Encoding(NamedTuple):
    """The decoding of one instruction set."""

    mode: int  # Capstone's
    in_context: Callable[[Run], Run] | None = None  # adds what addresses and neighbours tell
    frame_pointer: str | None = None  # if its code does not use the convention's


class Decoder(NamedTuple):
    """`architecture` is Capstone's, whose mnemonic and operands `describe` takes."""

    architecture: int
    encodings: tuple[Encoding, ...]  # one for each of the target's instruction sets, or just one
    describe: Callable[[str, str], Instruction]
    unnamed_registers: tuple[str, ...]
    traps: tuple[str, ...]  # these stop the program on purpose
    privileged: tuple[str, ...]
    low_part: str  # how a source asks for the low bits of a label's address
    padding: tuple[str, str] | None = None  # what the linker's filling decodes as
    with_delay_slot: Callable[[Instruction, Instruction], Instruction] | None = None
    veneer: str | None = None  # a pattern for the linker's stubs, whose group is their destination
