"""The parts of a hover that come from a build and its analysis, as Markdown."""

import functools
from collections.abc import Iterable

from harness.analysis.dataflow.function import Function
from harness.analysis.program import Analysis
from harness.arch.instruction import Flow
from harness.arch.manual import Manual, code
from harness.diagnostics import Place
from harness.source_map import FLOAT, INTEGER, Alias, AliasKind, Declaration, plain_number
from harness.text import count, listing

_LONGEST_EXPANSION = 16  # instructions shown
_PLAIN_BELOW = 10  # a smaller number reads the same in hexadecimal


def _addresses_of(analysis: Analysis, place: Place) -> list[int]:
    """Those of a line's instructions. A macro's body has none, since its uses have them."""
    rows = (row for row in analysis.image.rows if row.origin[0] == place)
    return [at for row in rows for at in analysis.code.within(row.start, row.end)]


@functools.lru_cache(maxsize=1)
def _listing(analysis: Analysis) -> dict[int, str]:
    return dict(analysis.code.listing())


def expansion(analysis: Analysis, manual: Manual, place: Place, mnemonic: str) -> str:
    """The machine instructions of a line, unless they are just the one that was written."""
    texts: list[str] = []
    addresses, listed = _addresses_of(analysis, place), _listing(analysis)
    for address in addresses:
        instruction = analysis.code.instructions[address]
        for at in filter(listed.__contains__, range(address, address + instruction.size)):
            text, target = listed[at], instruction.target
            if (
                text.startswith(tuple(f"{each} " for each in manual.system_calls))
                and instruction.flow is not Flow.SYSTEM_CALL
            ):
                return ""  # the engine's stand-in for an instruction of the kernel's
            if at == address and isinstance(target, int):
                text = text.replace(hex(target), analysis.image.name(target))
            texts.append(text)
    if not texts or (len(addresses) == 1 and texts[0].split()[0] == mnemonic):
        return ""
    shown = [f"    {text}" for text in texts[:_LONGEST_EXPANSION]]
    if len(texts) > len(shown):
        shown.append(f"    ... and {len(texts) - len(shown)} more")
    return "\n".join(["asmlab assembles this line as:", "", *shown])


def services_at(analysis: Analysis, place: Place) -> set[int]:
    """The numbers of the system calls that a line makes, or whose number it sets."""
    register = analysis.image.target.linux.number_register
    here, numbers = _addresses_of(analysis, place), set[int]()
    instructions = analysis.code.instructions
    sets_number = any(register in instructions[at].writes for at in here)
    for call in instructions if sets_number else here:
        if instructions[call].flow is not Flow.SYSTEM_CALL:
            continue
        for function in analysis.functions_at(call):
            for value in (state.registers[register] for state in function.states_at(call)):
                if call in here and value.base is not None:
                    return set()  # on some path it could be any
                if value.base is None and (call in here or value.origin in here):
                    numbers.add(value.offset)
    return numbers


def name(analysis: Analysis, word: str, place: Place) -> str:
    """What one of the user's names means at a line, if the build knows."""
    source_map = analysis.image.source_map
    if alias := source_map.alias(word, place):
        return _alias(alias, source_map.resolve(word, place))
    return _label(analysis, word, place)


def _alias(alias: Alias, meant: str) -> str:
    """`meant` is the text at the end of its chain of aliases."""
    name = code(alias.name)
    if alias.kind is AliasKind.MACRO:
        return f"{name} is a macro."
    number = plain_number(meant) if alias.number is None else alias.number
    if number is None:
        return f"{name} stands for {code(meant) or 'nothing'}."
    value = f"{number} ({number:#x})" if number >= _PLAIN_BELOW else str(number)
    is_worked_out = plain_number(alias.text) is None
    return f"{name} = {value}" + (f", from {code(alias.text)}." if is_worked_out else ".")


def _label(analysis: Analysis, name: str, place: Place) -> str:
    """A function's registers, or a variable's size. Nothing if the name could mean several."""
    image = analysis.image
    declarations = image.source_map.labels.get(name, ())
    meant = [each for each in declarations if each.place.file == place.file] or declarations
    if len(meant) != 1:
        return ""
    if not meant[0].is_code:
        return _variable(meant[0])
    function = analysis.functions.get(image.labels.get(name, -1))
    if function is None or len(declarations) > 1:
        return ""
    if not function.has_caller:
        return f"The program starts at {code(name)}." if function.entry == analysis.entry else ""
    return "\n".join([f"Function {code(name)}", "", *_function(analysis, function)])


def _variable(declaration: Declaration) -> str:
    size, element = declaration.size, declaration.element
    if not size:
        return ""
    text = f"{code(declaration.name)} labels {count(size, 'byte')} of data"
    if element and element.kind in (INTEGER, FLOAT) and size % element.width == 0:
        values = count(size // element.width, element.kind)
        return f"{text}: {values} of {count(element.width, 'byte')}."
    return f"{text}."


def _function(analysis: Analysis, function: Function) -> list[str]:
    summary, convention = function.summary, analysis.image.target.convention
    spell = analysis.image.executable.system.spell
    machinery = {convention.stack_pointer, convention.link, *convention.reserved}
    order = (*convention.registers, *convention.float_registers)

    def named(registers: Iterable[str]) -> str:
        shown = set(registers) - machinery
        names = [code(spell(each)) for each in order if each in shown]
        return listing(names) if names else "no register"

    # A saved register is touched by the store that saves it, which is no use of its value.
    reads = summary.needs | (summary.touches - {*convention.callee_saved})
    lines = [f"- Reads {named(reads - {*convention.constant})} on entry."]
    if summary.returns:
        first, second = convention.results
        results = {first, convention.float_results[0]} | ({second} - {*convention.arguments})
        # The analysis supposes that every library function gives a result of each kind.
        callees = (analysis.functions[each] for each in analysis.called_from(function.body))
        own = function.writes_itself.union(*(each.writes_itself for each in callees))
        writes = summary.writes - ({*convention.float_results} - own)
        results = (results & writes) - summary.scratch
        lines.append(
            f"- Returns with a new value in {named(results)}."
            if results
            else "- Returns no result that the analysis could find."
        )
        calls = "; what it calls may change any register that a caller must save"
        lines.append(f"- Changes {named(writes)}{calls if summary.exposes else ''}.")
    else:
        lines.append("- Never returns.")
    if summary.changes:
        lines.append(f"- Does not restore {named(summary.changes)}, which a caller may count on.")
    if not summary.is_known:
        lines.append("- Has a jump that the analysis could not follow, so there may be more.")
    return lines
