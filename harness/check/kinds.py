"""Messages for a value that is used as another kind than it is."""

from harness.analysis.kinds.paths import mismatches
from harness.analysis.kinds.rule import INTEGERS, Confusion, Mismatch
from harness.analysis.kinds.state import WRONG_KIND
from harness.analysis.program import Analysis, analyse
from harness.arch.kinds import Operand, ValueKind
from harness.check.formatter import Formatter
from harness.diagnostics import RISK, Diagnostic


def wrong_kinds(analysis: Analysis) -> list[Diagnostic]:
    """One for each value, at its first misuse."""
    if (misuses := mismatches(analysis)) is None:
        message = "the program has too many paths to check for mixed-up integers and floats"
        tip = "`run --check` looks for those on the path that a run takes"
        return [Diagnostic("unchecked", message, tip=tip, severity="warning", impact=RISK)]
    formatter, found = Formatter(analysis.image), dict[object, Diagnostic]()
    for each in misuses:
        if not analysis.code.is_compiled(each.site):
            found.setdefault(each.held.label or each.held.site, wrong_kind(each, formatter))
    return list({(each.place, each.message): each for each in found.values()}.values())


def _double_under(register: str, formatter: Formatter) -> str | None:
    """The name of the double whose second register it is."""
    spellings, covered_by = formatter.target.spellings, formatter.target.covered_by
    return next((it for it in spellings if covered_by(spellings[it])[1:] == (register,)), None)


def _is_scanned(site: int | None, formatter: Formatter) -> bool:
    code = analyse(formatter.image).code
    return site in code.instructions and code.callee_name(site).endswith("scanf")


def wrong_kind(mismatch: Mismatch, formatter: Formatter) -> Diagnostic:
    site, wanted, held, confusion, callee = mismatch
    syntax, spell = formatter.target.kinds, formatter.system.spell
    register = spell(syntax.name(wanted))
    gets = (ValueKind.INTEGER if held.kind in INTEGERS else held.kind).value
    note = f"it is loaded here from `{held.label}`, which is declared as {gets}"
    if not held.label:
        note = f"the {gets.split()[-1]} comes from here"
    if confusion is Confusion.WIDENED:
        gets = "a 32-bit integer and the 4 bytes after it"
        note = "this loads 8 bytes, where `%d` has stored only 4"
        tip = f"read it with `%ld` into 8 bytes, or load it with `{syntax.extending_load}`"
    elif confusion is Confusion.HALF_A_DOUBLE and held.kind is ValueKind.SINGLE:
        gets = f"one whose other half, {spell(wanted.upper or wanted.register)}, now has a single"
        tip = "a double takes up two registers; keep the single in another"
    elif confusion is Confusion.HALF_A_DOUBLE:
        gets = "half of a double"
        tip = f"load and move a double whole, {syntax.whole_moves}"
        if wanted.kind is not ValueKind.DOUBLE:
            tip += ", and use it as a double or convert it"
    elif held.kind is ValueKind.DOUBLE and (double := _double_under(wanted.register, formatter)):
        tip = f"{register} is the upper half of {double}; keep the single in another register"
    elif held.kind is ValueKind.ADDRESS:
        tip = "load the value that is stored at that address"
    elif not wanted.kind.is_float:
        tip = "this converts an integer, and the value is a float already"
    else:
        conversion = syntax.conversion(Operand(wanted.register, held.kind), wanted)
        why = "a move or a load only copies bits;"
        if held.kind is ValueKind.SINGLE and _is_scanned(held.site, formatter):
            why = "`%f` stores a single, so read a double with `%lf`; or"
        tip = f"{why} convert it once, as with `{spell(conversion)}`"
    message = f"{callee or 'this'} takes {wanted.kind.value} in {register}, but gets {gets}"
    is_elsewhere = formatter.image.place(held.site) != formatter.image.place(site)
    notes = formatter.note(held.site, note) if is_elsewhere else ()
    return formatter.diagnostic(WRONG_KIND, message, site, notes, tip)
