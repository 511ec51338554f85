"""32-bit ARM's integer instructions in words. The first row of a mnemonic is its usual form."""

import itertools
from collections.abc import Iterator

from harness.arch._arm_common.conditions import CONDITIONS, branch
from harness.arch._arm_common.sentences import FLAGS, SENTENCES, SHIFTS
from harness.arch.arm.mnemonics import FLAG_SETTERS
from harness.arch.manual import Row

_TWO, _THREE, _FOUR = "r0, r1", "r0, r1, r2", "r0, r1, r2, r3"
_FIELD, _ADDRESS, _LIST = "r0, r1, #8, #4", "r0, [r1, #4]", "r0!, {r1, r2}"
_ORDER = "The lowest register has the lowest address."

# Each of these may leave out its first value, which is then its destination.
_BINARY = {
    **{name: SENTENCES[name] for name in "add sub adc sbc and bic orr eor orn mul ror".split()},
    **{name: SENTENCES[name] for name in ("sdiv", "udiv")},
    **SHIFTS,
    "rsb": "Sets {0} to {2} - {1}: it subtracts the other way round.",
    "rsc": "Sets {0} to {2} - {1}, less 1 if the carry flag is clear.",
}
_OTHERS: tuple[Row, ...] = (
    *((name, _TWO, SENTENCES[name]) for name in "mov mvn neg cmp cmn tst clz rbit rev".split()),
    *((name, _TWO, SENTENCES[name]) for name in "sxtb sxth uxtb uxth".split()),
    *((name, _FIELD, SENTENCES[name]) for name in ("ubfx", "sbfx", "bfi")),
    ("bfc", "r0, #8, #4", "Clears {2} bits of {0}, from bit {1} up."),
    ("rev16", _TWO, "Sets {0} to {1} with the two bytes of each half swapped."),
    ("rrx", _TWO, "Sets {0} to {1} shifted right by one bit; the carry flag comes in."),
    ("movw", "r0, #1000", "Sets {0} to the 16 bits {1}, with zeros above them."),
    ("movt", "r0, #1000", "Sets the high 16 bits of {0} to {1}, and keeps the low ones."),
    ("adr", "r0, label", "Sets {0} to the address of {1}, which must be near and in this section."),
    ("mla", _FOUR, SENTENCES["madd"]),
    ("mls", _FOUR, SENTENCES["msub"]),
    ("ssat", "r0, #8, r1", "Sets {0} to the signed number of {1} bits that is nearest to {2}."),
    ("usat", "r0, #8, r1", "Sets {0} to the unsigned number of {1} bits that is nearest to {2}."),
    ("qadd", _THREE, "Sets {0} to {1} + {2}, or to the nearest signed word if that overflows."),
    ("qsub", _THREE, "Sets {0} to {1} - {2}, or to the nearest signed word if that overflows."),
    (
        "teq",
        _TWO,
        "Sets the flags from {0} XOR {1}, so that `eq` holds if they are equal. "
        "It changes no register.",
    ),
)
_FLOW: tuple[Row, ...] = (
    ("b bal", "label", SENTENCES["b"]),
    ("bl", "label", "Calls {0}: puts the next instruction's address in `lr`, and jumps."),
    ("bx", "lr", SENTENCES["br"] + " With `lr`, that is a return. An odd address is Thumb code."),
    ("blx", "r3", "Calls the address in {0}, and puts the next instruction's address in `lr`."),
    ("blx", "label", "Calls {0}, which may be in the other of ARM and Thumb code."),
    *(
        (name, "r0, label", f"{SENTENCES[name]} Only Thumb code has it.")
        for name in ("cbz", "cbnz")
    ),
    ("tbb", "[r0, r1]", "Jumps forward by twice the byte at {0:address}, in Thumb code."),
    (
        "tbh",
        "[r0, r1, lsl #1]",
        "Jumps forward by twice the 2 bytes at {0:address}, in Thumb code.",
    ),
    ("svc swi", "#0", "Makes the Linux system call whose number is in `r7`."),
    ("bkpt", "#0", "Stops the program with a breakpoint trap."),
    ("udf", "#0", "Stops the program, as an instruction that is undefined on purpose."),
    ("nop", "", SENTENCES["nop"]),
    ("mrs", "r0, apsr", SENTENCES["mrs"]),
    ("msr", "APSR_nzcvq, r0", SENTENCES["msr"]),
)
_MEMORY: tuple[Row, ...] = (
    *((it, _ADDRESS, SENTENCES[it]) for it in "ldr ldrb ldrsb ldrh ldrsh str strb strh".split()),
    ("ldr", "r0, =label", SENTENCES["ldr ="].replace("stores the", "usually stores the")),
    ("ldrd", "r0, r1, [r2]", "Loads {0} from {2:address}, and {1} from the word after it."),
    ("ldrd", "r0, [r2]", "Loads {0} from {1:address}, and the next register from the next word."),
    ("strd", "r0, r1, [r2]", "Stores {0} at {2:address}, and {1} in the word after it."),
    ("strd", "r0, [r2]", "Stores {0} at {1:address}, and the next register in the next word."),
    ("push", "{r4, lr}", "Lowers `sp` by 4 for each of {0}, and stores them there. " + _ORDER),
    ("pop", "{r4, lr}", "Loads {0} from the stack, and raises `sp` by 4 for each. " + _ORDER),
)
# The modes of `ldm` and of `stm` that mean the same. The second of each names a kind of stack.
_MODES = {
    "start at": ("ia fd", "ia ea"),
    "start one word above": ("ib ed", "ib fa"),
    "end with the one at": ("da fa", "da ed"),
    "end just below": ("db ea", "db fd"),
}
_LONGEST_BLOCK = 4  # instructions that one `it` governs


def in_place(sentence: str) -> str:
    """The sentence of three operands, for the form whose destination is its first value too."""
    return sentence.replace("{1}", "{0}").replace("{2}", "{1}")


def _computations() -> Iterator[Row]:
    for name, sentence in _BINARY.items():
        yield name, _THREE, sentence
        yield name, _TWO, in_place(sentence)
    yield from _OTHERS
    for letter, kind in (("s", "signed"), ("u", "unsigned")):
        product = f"the 64-bit product of the {kind} numbers {{2}} and {{3}}"
        pair = "the number whose low half is in {0} and high half in {1}"
        yield f"{letter}mull", _FOUR, f"Sets {pair} to {product}."
        yield f"{letter}mlal", _FOUR, f"Adds {product} to {pair}."


def _blocks() -> Iterator[Row]:
    for more in range(_LONGEST_BLOCK):
        for letters in itertools.product("te", repeat=more):
            sentence = "In Thumb code, lets the next instruction run only if {0:condition}."
            if letters:
                sentence += " Each further t governs one more so, and each e one by the opposite."
            yield f"it{''.join(letters)}", "eq", sentence


def rows() -> Iterator[Row]:
    for name, example, sentence in _computations():
        yield name, example, sentence
        if name in FLAG_SETTERS:
            yield f"{name}s", example, f"{sentence} {FLAGS}"
    yield from (*_FLOW, *_MEMORY, *_blocks())
    for name in CONDITIONS:
        yield f"b{name}", "label", branch(name, "b")
    for where, (loads, stores) in _MODES.items():
        words = f"the words that {where} {{0:address}}. {_ORDER}"
        plain = [""] if where == "start at" else []
        yield (
            " ".join(f"ldm{it}" for it in plain + loads.split()),
            _LIST,
            f"Loads {{1}} from {words}",
        )
        yield (
            " ".join(f"stm{it}" for it in plain + stores.split()),
            _LIST,
            f"Stores {{1}} in {words}",
        )
