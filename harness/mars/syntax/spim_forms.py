"""The instruction forms that SPIM and mipsy add to MARS's. Rows are written as in forms.py."""

from harness.mars.syntax.forms import FORMS, KINDS, Form, rows
from harness.systems.mars.dialects import MIPSY, SPIM, Dialect

_ADDED: dict[str, list[Form]] = {}
_BOTH, _MIPSY = (SPIM, MIPSY), (MIPSY,)


def forms_of(mnemonic: str, dialect: Dialect) -> list[Form]:
    """All of MARS's, in any edition, and those that the dialect adds."""
    added = [form for form in _ADDED.get(mnemonic, ()) if dialect in form.dialects]
    return FORMS.get(mnemonic, []) + added


def _form(
    mnemonics: str, kinds: str, template: str = "", only: tuple[Dialect, ...] = _BOTH
) -> None:
    for mnemonic, form in rows(mnemonics, kinds, template, only):
        _ADDED.setdefault(mnemonic, []).append(form)


def _in_place(mnemonics: str, only: tuple[Dialect, ...], *, with_register: bool) -> None:
    """Forms without the second operand, which is then the same as the first."""
    for mnemonic in mnemonics.split():
        for form in forms_of(mnemonic, only[0]):
            if (
                len(form.kinds) == 3
                and form.kinds[1] is KINDS["r"]
                and (with_register or form.kinds[2] is not KINDS["r"])
            ):
                template = form.template.replace("{1}", "{0}").replace("{2}", "{1}")
                _ADDED.setdefault(mnemonic, []).append(Form(form.kinds[::2], template, only))


def _number_first(mnemonics: str, position: int) -> None:
    """mipsy's forms with a number for the first of two source registers."""
    for mnemonic in mnemonics.split():
        for form in forms_of(mnemonic, MIPSY):
            if form.kinds[position : position + 2] == (KINDS["r"], KINDS["r"]):
                kinds = (*form.kinds[:position], KINDS["i32"], *form.kinds[position + 1 :])
                field = f"{{{position}}}"
                template = f"li $at, {field}\n" + form.template.replace(field, "$at")
                _ADDED.setdefault(mnemonic, []).append(Form(kinds, template, _MIPSY))


# A number in place of a register, and the reverse.
_form("slt=slti sltu=sltiu", "r r i16")
_form("and or xor nor slt sltu slti=slt sltiu=sltu", "r r i32", "li $at, {2}; {op} {0}, {1}, $at")
_form("sll=sllv srl=srlv sra=srav", "r r r")
_form("sllv=sll srlv=srl srav=sra", "r r u5")
_form("addi=add addiu=addu andi=and ori=or xori=xor slti=slt sltiu=sltu", "r r r", only=_MIPSY)
_form("mult multu teq tne tge tgeu tlt tltu", "r i32", "li $at, {1}; {op} {0}, $at", _MIPSY)
_form("div divu", "r i32", ".if {1}; li $at, {1}; {op} $zero, {0}, $at; .endif", _MIPSY)
_form("mthi mtlo", "i32", "li $at, {0}; {op} $at", _MIPSY)
_form("lui", "r i16", "lui {0}, {1} & 0xffff", _MIPSY)

# To mipsy, a label is a number like any other.
_form("li=la", "r fixed", only=_MIPSY)
_form(
    "add addu addi=add addiu=addu sub subu", "r r fixed", "la $at, {2}; {op} {0}, {1}, $at", _MIPSY
)

# Jumps.
_form("j", "r", "jr {0}; nop")
_form("jal", "r", "move $at, {0}; jalr $at; nop")
_form("jal", "r r", "move $at, {1}; jalr {0}, $at; nop")
_form("bal=jal jalr=jal jr=j", "label", "{op} {0}; nop")

# Instructions that MARS lacks. spim_syntax.py has turned a real number into its words.
_form("li.s", "f i32", "li $at, {1}; mtc1 $at, {0}")
_form("li.d", "d i32 i32", "li $at, {1}; mtc1 $at, {0}; li $at, {2}; mtc1 $at, {0.next}")
_form("seb seh wsbh", "r r")
_form("ssnop sync", "", "nop")
_form("mfc1 mtc1", "r r", "{op} {0}, $f{1.number}", (SPIM,))
for _suffix, _kind in (("s", "f"), ("d", "d")):
    _tests = "f un ueq olt ult ole ule sf ngle seq ngl nge ngt".split()
    _form(" ".join(f"c.{test}.{_suffix}" for test in _tests), f"{_kind} {_kind}", only=(SPIM,))
_form("rotr", "r r u5")
_form("rotrv", "r r r")
_form("zeb", "r r", "andi {0}, {1}, 0xff", _MIPSY)
_form("zeh", "r r", "andi {0}, {1}, 0xffff", _MIPSY)
_form("copy=move", "r r", only=_MIPSY)
_form("incr", "r", "addiu {0}, {0}, 1", _MIPSY)
_form("decr", "r", "addiu {0}, {0}, -1", _MIPSY)
_form("begin", "", "addiu $sp, $sp, -4; sw $fp, 0($sp); move $fp, $sp", _MIPSY)
_form("end", "", "move $sp, $fp; lw $fp, 0($sp); addiu $sp, $sp, 4", _MIPSY)
for _name, _same in (("mod", "rem"), ("modu", "remu")):
    _ADDED[_name] = [form._replace(dialects=_MIPSY) for form in FORMS[_same]]

_number_first("add addu sub subu and or xor nor mul div rem remu mod modu", 1)
_number_first("slt sltu seq sne sgt sgtu sge sgeu sle sleu", 1)
_number_first("mult multu beq bne blt bltu ble bleu bgt bgtu bge bgeu", 0)

# Arithmetic on a register in place.
_SHARED = "add addu addi addiu sub subu and andi or ori xor xori nor slt slti sltu sltiu"
_in_place(f"{_SHARED} sllv srlv srav", (SPIM,), with_register=False)
_in_place(f"{_SHARED} sll srl sra sllv srlv srav rol ror rotr rotrv", _MIPSY, with_register=True)
_in_place("mul rem remu mod modu seq sne sgt sgtu sge sgeu sle sleu", _MIPSY, with_register=True)
_form("neg negu not seb seh", "r", "{op} {0}, {0}", _MIPSY)
_form("abs", "r", "sra $at, {0}, 31; xor {0}, $at, {0}; subu {0}, {0}, $at", _MIPSY)
