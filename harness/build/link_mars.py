"""Building a MARS program: translate it, and link it to the runtime that plays MARS."""

import os
import re
from pathlib import Path

from harness.build import sniff, tools
from harness.build.executable import Executable
from harness.build.inputs import Inputs
from harness.build.objects import OBJECT, run_assembler, runtime_copy, runtime_object
from harness.build.program import Program, has_entry
from harness.diagnostics import refuse, shorten
from harness.mars.forms import FORMS
from harness.mars.labels import GLOBAL_DIRECTIVES
from harness.mars.operands import BARE_REGISTERS, REGISTERS
from harness.mars.statements import Statement, read_statements
from harness.mars.tokens import is_name
from harness.mars.translate import translate
from harness.targets import AARCH64
from harness.text import encode, listing


def build_mars(
    program: Program, inputs: Inputs, output: Path, *, probe: bool, needs_entry: bool
) -> Executable:
    target, scratch = program.target, output.parent
    sources: list[str] = []

    def statements_of(file: str) -> list[Statement]:
        reader = Inputs(None) if file in program.trusted else inputs

        def read(path: str) -> str:
            sources.append(path)
            return reader.text(path)

        return read_statements(file, read)

    files = [statements_of(path) for path in (program.main, *program.link)]
    while path := _needed_sibling(files, sources, inputs):
        files.append(statements_of(path))
    translation = translate(
        files,
        dialect=program.dialect,
        start=program.start,
        byte_order=target.byte_order,
        needs_entry=needs_entry,
    )

    (scratch / "code.s").write_bytes(encode(translation.text))
    prelude = runtime_copy("mips/mars/service.inc", scratch)
    done = run_assembler(target, ["--relax-branch", "-W", prelude, "code.s"], inputs, scratch)
    if done.ok:
        runtime = runtime_object("mars.s", target, inputs, *["PROBE"] * probe)
        arguments: list[str | Path] = [*target.linker_flags, "-o", output, OBJECT, runtime]
        arguments += ["-T", runtime_copy("mips/mars.ld", scratch)]
        arguments += ["-e", "__asmlab_probe" if probe else "__asmlab_boot"]
        done = tools.run(tools.binutil(target, "ld"), arguments, inputs, scratch)
    if not done.ok:
        said = "; ".join(done.errors.splitlines()[:3])
        raise refuse("assembler", f"binutils refused {shorten(program.main)} in GNU syntax: {said}")
    return Executable(
        output,
        target,
        translation.dialect,
        translation.entry,
        libc=False,
        sources=tuple(dict.fromkeys(sources)),
        exports=tuple(sorted(_exports(files))),
        macro_lines=tuple(translation.macro_lines),
        warnings=tuple(translation.warnings),
    )


def _exports(files: list[list[Statement]]) -> set[str]:
    lines = (line for file in files for line in file if line.keyword in GLOBAL_DIRECTIVES)
    return {name for line in lines for name in line.tokens[1:]}


def _shared(files: list[list[Statement]]) -> set[str]:
    """The global labels that are defined, and not only declared."""
    return {name for file in files for name in _exports([file]) & _defined(file)}


def _defined(file: list[Statement]) -> set[str]:
    return {label for statement in file for label in statement.labels}


def _undefined(file: list[Statement]) -> set[str]:
    users = (each for each in file if each.keyword in FORMS or each.keyword == ".word")
    operands = {token for statement in users for token in statement.tokens[1:]}
    reserved = {each.tokens[1] for each in file if each.keyword == ".extern" and each.tokens[1:]}
    names = operands - _defined(file) - reserved - REGISTERS.keys() - BARE_REGISTERS.keys()
    return set(filter(is_name, names))


def _offered(text: str) -> set[str]:
    """The labels that a file seems to define and make global."""
    if sniff.family(text) == AARCH64.family:
        return set()
    lists = re.findall(r"(?im)^[ \t]*\.globa?l([^#\n]*)", text)
    labels = re.findall(r"(?m)^[ \t]*([\w.$]+)[ \t]*:", text)
    return set(re.findall(r"[\w.$]+", " ".join(lists))).intersection(labels)


def _needed_sibling(files: list[list[Statement]], sources: list[str], inputs: Inputs) -> str | None:
    """A file with a global label that the program uses, as "assemble all files" would find."""
    statements = [statement for file in files for statement in file]
    missing = {name for file in files for name in _undefined(file)} - _shared(files)
    if not missing:
        return None
    offers: dict[str, list[str]] = {}
    for path in inputs.siblings(sources[0]):
        if path not in sources and not has_entry(path, inputs):
            for name in missing & _offered(inputs.text_if_readable(path)):
                offers.setdefault(name, []).append(path)
    if not offers:
        return None
    name = min(offers, key=lambda each: (len(offers[each]), each))
    if len(offers[name]) > 1:
        owners = listing(map(os.path.basename, offers[name]))
        tip = "choose with " + listing((f"--link {shorten(path)}" for path in offers[name]), "or")
        use = next(each.origin[0] for each in statements if name in each.tokens[1:])
        raise refuse("ambiguous", f"`{name}` is defined in {owners}", use, tip)
    return offers[name][0]
