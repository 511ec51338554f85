"""Mutants: the mistakes that students make, each as an edit of a solution that has been built."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from harness.analysis.program import Analysis, analyse
from harness.arch.instruction import DESTINATION, Access, Copy, Flow, Instruction
from harness.arch.mutations import MutationTable
from harness.arch.target import Convention
from harness.diagnostics import Place
from harness.source_map import AliasKind, WrittenStatement, plain_number
from harness.sources import DISK
from harness.toolchain.elf.image import load_image
from harness.toolchain.executable import Executable

_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^\\])'|[\w.$%\\]+""")
_LIST = re.compile(r"\{[^{}]*\}")  # of registers
_STRIDES = {4: (1, 8), 8: (4,)}  # a size that was forgotten, or that is another type's


class Slip(Enum):
    """A kind of mistake. They are in our order of likelihood, which is a judgement."""

    BOUNDARY = "an off-by-one comparison"
    SAVE = "a dropped save and restore"
    SIGN = "signed and unsigned confused"
    STRIDE = "a wrong stride or size"
    CONSTANT = "a constant that is off by one"
    FLIP = "a flipped condition"
    DELETION = "a deleted line"


class Mutant(NamedTuple):
    """`edits` are lines by number, as they become. `crash` is the first of them, made to fault."""

    slip: Slip
    file: str  # within the solution
    edits: tuple[tuple[int, str], ...]
    crash: str | None  # None for the definition of a constant
    functions: frozenset[int] = frozenset()  # the entries of those that have its line

    @property
    def line(self) -> int:
        return self.edits[0][0]

    @property
    def change(self) -> str:
        return self.edits[0][1]


class _Site(NamedTuple):
    """A statement, and the rest of its line."""

    place: Place
    before: str
    text: str
    after: str

    def becoming(self, text: str) -> tuple[int, str]:
        return self.place.line, self.before + text + self.after


def find_mutants(executables: list[Executable], root: Path) -> list[Mutant]:
    """Those of the files under `root`, the likeliest first."""
    found: dict[object, Mutant] = {}
    for executable in {each.path: each for each in executables}.values():
        for mutant in _mutants_of(analyse(load_image(executable)), executable.target.mutations):
            if Path(mutant.file).is_relative_to(root):
                named = mutant._replace(file=str(Path(mutant.file).relative_to(root)))
                found.setdefault((named.file, named.edits), named)
    return sorted(found.values(), key=lambda it: (list(Slip).index(it.slip), it.file, it.edits))


def _mutants_of(analysis: Analysis, table: MutationTable) -> Iterator[Mutant]:
    image, code = analysis.code.image, analysis.code
    addresses: dict[Place, list[int]] = defaultdict(list)
    for address in code.instructions:
        if not code.is_compiled(address):
            for place in image.origin(address):
                addresses[place].append(address)
    statements = image.source_map.statements
    sites = [it for place in addresses for it in _sites(place, list(statements.get(place, ())))]

    def mutant(slip: Slip, site: _Site, *edits: tuple[int, str]) -> Mutant:
        entries = (it.entry for at in addresses[site.place] for it in analysis.functions_at(at))
        crash = site.becoming(table.crash)[1]
        return Mutant(slip, site.place.file, edits, crash, frozenset(entries))

    saves: dict[object, list[tuple[_Site, str]]] = defaultdict(list)
    for site in sites:
        own = {at: code.instructions[at] for at in addresses[site.place]}
        if drops := _dropped_saves(analysis, site.text, own):
            functions = analysis.functions_at(min(own))
            for registers, text in drops.items():
                key = site.place.file, functions[0].entry if functions else 0, registers
                saves[key].append((site, text))
        elif not all(_is_idle(analysis, *each) for each in own.items()):
            # Linux ignores the number that a system call's own instruction carries.
            is_call = all(each.flow is Flow.SYSTEM_CALL for each in own.values())
            numbers = () if is_call else _renumbered(site.text)
            for slip, text in (*_swapped(site.text, table), *numbers):
                yield mutant(slip, site, site.becoming(text))
            yield mutant(Slip.DELETION, site, site.becoming(""))
    for group in saves.values():
        slip = Slip.SAVE if len(group) > 1 else Slip.DELETION
        yield mutant(slip, group[0][0], *(site.becoming(text) for site, text in group))
    yield from _of_constants(analysis, [each.place for each in sites])


def _sites(place: Place, statements: list[WrittenStatement]) -> Iterator[_Site]:
    """The source map has each statement with single spaces, so it is sought in its line."""
    line, start = _line(place), 0
    for each in statements:
        spaced = r"\s+".join(map(re.escape, each.text.split()))
        if found := re.compile(rf"(?<![\w.$]){spaced}(?![\w:])").search(line, start):
            start = found.end()
            if not each.mnemonic.startswith("."):
                yield _Site(place, line[: found.start()], found[0], line[start:])


def _line(place: Place) -> str:
    return "".join(DISK.lines(place.file)[place.line - 1 : place.line])


def _dropped_saves(
    analysis: Analysis, text: str, own: dict[int, Instruction]
) -> dict[frozenset[object], str]:
    """What a statement that saves or restores becomes without each group of its registers.

    One with a list of integer registers loses them one by one. Any other goes as a whole.
    """
    target = analysis.code.image.executable.target
    convention, instructions = target.convention, list(own.values())
    listed = _stacked(instructions[0], convention) if _LIST.search(text) else []
    if not listed or not {*listed} <= {*convention.registers, DESTINATION}:
        whole = _preserved(analysis, instructions)
        return {whole: ""} if whole else {}
    body = (at for each in analysis.functions_at(min(own)) for at in each.body)
    others = [analysis.code.instructions[at] for at in body]
    changed = {it for each in others if not _stacked(each, convention) for it in each.writes}
    if any(each.flow is Flow.CALL for each in others):
        changed.add(convention.link)
    if any(each.predicate and DESTINATION in _stacked(each, convention) for each in others):
        changed.discard(convention.link)  # the plain return that would follow has no condition
    drops: dict[frozenset[object], str] = {}
    for name in listed:
        saved = convention.link if name == DESTINATION else name
        if saved in changed and saved in (*convention.callee_saved, convention.link):
            rest = ", ".join(each for each in listed if each != name)
            shorter = [_LIST.sub(f"{{{rest}}}", text)] if rest else []
            back = [target.phrases.back] if name == DESTINATION else []
            drops[frozenset([saved])] = "; ".join(shorter + back)
    return drops


def _stacked(instruction: Instruction, convention: Convention) -> list[str]:
    """The registers that an instruction pushes or pops, from the lowest address."""
    if convention.stack_pointer not in instruction.writes:
        return []
    accesses = sorted(instruction.accesses, key=lambda each: each.offset)
    return [str(each.register) for each in accesses if each.base == convention.stack_pointer]


def _preserved(analysis: Analysis, instructions: list[Instruction]) -> frozenset[object]:
    """The registers that a statement saves on the stack for its caller, or restores."""
    convention = analysis.code.image.executable.target.convention
    kept = (*convention.callee_saved, convention.link, convention.frame_pointer)
    accesses = [it for each in instructions for it in each.effects if isinstance(it, Access)]
    is_save = all(it.base == convention.stack_pointer and it.register in kept for it in accesses)
    return frozenset(each.register for each in accesses if is_save)


def _is_idle(analysis: Analysis, address: int, instruction: Instruction) -> bool:
    """Whether it plainly does nothing, like a jump to the next line or an unused frame pointer."""
    if instruction.flow is not Flow.NEXT:
        is_jump = instruction.flow in (Flow.JUMP, Flow.BRANCH)
        return is_jump and instruction.target == address + instruction.size
    convention = analysis.code.image.executable.target.convention
    match instruction.effects:
        case (Copy(to, source, 0, False),) if to == source:
            return True
        case (Copy(convention.frame_pointer, convention.stack_pointer),):
            body = (at for each in analysis.functions_at(address) for at in each.body)
            others = (analysis.code.instructions[at] for at in body)
            return not any(
                convention.frame_pointer in each.reads and not _preserved(analysis, [each])
                for each in others
            )
    return instruction.mnemonic == "nop"


def _swapped(text: str, table: MutationTable) -> Iterator[tuple[Slip, str]]:
    for token in _TOKEN.finditer(text):
        for slip, pairs in (
            (Slip.BOUNDARY, table.boundaries),
            (Slip.SIGN, table.signs),
            (Slip.STRIDE, table.widths),
            (Slip.FLIP, table.opposites),
        ):
            for word in table.variants(pairs, token[0].lower()):
                yield slip, text[: token.start()] + word + text[token.end() :]


def _renumbered(text: str) -> Iterator[tuple[Slip, str]]:
    for token in _TOKEN.finditer(text):
        for slip, word in _near(token[0]):
            yield slip, text[: token.start()] + word + text[token.end() :]


def _near(word: str) -> list[tuple[Slip, str]]:
    """The wrong values of a number or a character, written as it is."""
    if re.fullmatch(r"'[ -~]'", word):
        characters = (chr(ord(word[1]) + step) for step in (-1, 1))
        return [(Slip.CONSTANT, f"'{it}'") for it in characters if it.isprintable()]
    if (number := plain_number(word)) is None:
        return []
    spell = hex if "x" in word.lower() else str
    if number in _STRIDES:
        return [(Slip.STRIDE, spell(each)) for each in _STRIDES[number]]
    return [(Slip.CONSTANT, spell(each)) for each in (number - 1, number + 1) if each >= 0]


def _of_constants(analysis: Analysis, code: list[Place]) -> Iterator[Mutant]:
    """A named constant that some instruction uses is changed where it is defined."""
    source_map = analysis.code.image.source_map
    used = (source_map.alias(word, place) for place in code for word in source_map.words(place))
    for alias in {each.place: each for each in used if each}.values():
        if alias.kind in (AliasKind.CONSTANT, AliasKind.SUBSTITUTION):
            line, name = _line(alias.place), re.escape(alias.name)
            if found := re.search(rf"\b{name}\b\W+?({re.escape(alias.text)})", line):
                site = _Site(alias.place, line[: found.start(1)], found[1], line[found.end() :])
                for slip, text in _renumbered(site.text):
                    yield Mutant(slip, alias.place.file, (site.becoming(text),), None)
