"""The sentences for instructions and directives that both have, by their AArch64 names."""

FLAGS = "It also sets the flags."
ONLY_FLAGS = "It sets the flags, for a conditional instruction to test, and changes no register."
_BY_ZERO = "Dividing by zero gives 0."

SHIFTS = {
    "lsl": "Sets {0} to {1} shifted left by {2} bits; zeros come in.",
    "lsr": "Sets {0} to {1} shifted right by {2} bits; zeros come in, as suits unsigned numbers.",
    "asr": "Sets {0} to {1} shifted right by {2} bits; copies of the sign bit come in.",
}
ROUNDINGS = {
    "z": "toward zero",
    "m": "down",
    "p": "up",
    "n": "to the nearest, with a tie going to the even one",
    "a": "to the nearest, with a tie going away from zero",
}
SENTENCES = {
    "add": "Sets {0} to {1} + {2}.",
    "sub": "Sets {0} to {1} - {2}.",
    "adc": "Sets {0} to {1} + {2} + the carry flag.",
    "sbc": "Sets {0} to {1} - {2}, less 1 if the carry flag is clear.",
    "neg": "Sets {0} to minus {1}.",
    "and": "Sets {0} to {1} AND {2}: the bits that are 1 in both.",
    "bic": "Sets {0} to {1}, with the bits that are 1 in {2} cleared.",
    "mov": "Sets {0} to {1}.",
    "mul": "Sets {0} to {1} * {2}, dropping the bits that do not fit.",
    "madd": "Sets {0} to {3} + {1} * {2}.",
    "msub": "Sets {0} to {3} - {1} * {2}. After a division, this gives the remainder.",
    "sdiv": "Sets {0} to {1} / {2}, as signed numbers, rounded toward zero. " + _BY_ZERO,
    "udiv": "Sets {0} to {1} / {2}, as unsigned numbers, rounded down. " + _BY_ZERO,
    "orr": "Sets {0} to {1} OR {2}: the bits that are 1 in either.",
    "eor": "Sets {0} to {1} XOR {2}: the bits in which they differ.",
    "orn": "Sets {0} to {1} OR NOT {2}, bit by bit.",
    "mvn": "Sets {0} to {1} with every bit flipped.",
    "ror": "Sets {0} to {1} rotated right by {2} bits.",
    "clz": "Sets {0} to the number of zeros above the highest 1 bit of {1}.",
    "rbit": "Sets {0} to {1} with its bits in reverse order.",
    "rev": "Sets {0} to {1} with its bytes in reverse order.",
    "sxtb": "Sets {0} to the low byte of {1}, sign-extended.",
    "sxth": "Sets {0} to the low 16 bits of {1}, sign-extended.",
    "uxtb": "Sets {0} to the low byte of {1}, zero-extended.",
    "uxth": "Sets {0} to the low 16 bits of {1}, zero-extended.",
    "ubfx": "Sets {0} to the {3} bits of {1} from bit {2} up, zero-extended.",
    "sbfx": "Sets {0} to the {3} bits of {1} from bit {2} up, sign-extended.",
    "bfi": "Copies the low {3} bits of {1} into {0} from bit {2} up, keeping the rest.",
    "cmp": "Compares {0} with {1}, by subtracting. " + ONLY_FLAGS,
    "cmn": "Compares {0} with minus {1}, by adding. " + ONLY_FLAGS,
    "tst": "Sets the flags from {0} AND {1}, so that `eq` holds if no bit is 1 in both. "
    "It changes no register.",
    "b": "Jumps to {0}.",
    "br": "Jumps to the address in {0}.",
    "cbz": "Jumps to {1} if {0} is zero. It neither reads nor sets the flags.",
    "cbnz": "Jumps to {1} if {0} is not zero. It neither reads nor sets the flags.",
    "nop": "Does nothing.",
    "mrs": "Copies the system register {1} into {0}.",
    "msr": "Sets the system register {0} from {1}.",
    "ldr": "Loads {0} with the {0:size} at {1:address}.",
    "ldr =": "Sets {0} to {1}: for a label, that is its address and not its contents. "
    "The assembler stores the value near the code, and this loads it from there.",
    "ldrb": "Loads {0} with the byte at {1:address}, zero-extended.",
    "ldrsb": "Loads {0} with the byte at {1:address}, sign-extended.",
    "ldrh": "Loads {0} with the 2 bytes at {1:address}, zero-extended.",
    "ldrsh": "Loads {0} with the 2 bytes at {1:address}, sign-extended.",
    "str": "Stores the {0:size} of {0} at {1:address}.",
    "strb": "Stores the low byte of {0} at {1:address}.",
    "strh": "Stores the low 2 bytes of {0} at {1:address}.",
}
DIRECTIVES = {
    ".req": "`name .req register` gives a register another name.",
    ".unreq": "Takes away a name that `.req` gave.",
    ".ltorg": "Stores here the values of the `ldr register, =value` lines above.",
    ".end": "Ends the source: the assembler ignores all that follows. It does not exit.",
}
