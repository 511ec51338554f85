"""The build of a MARS program: it is translated, and linked to the runtime that plays MARS."""

import contextlib
import functools
import itertools
import os
from collections.abc import Callable
from pathlib import Path

from harness.diagnostics import Diagnostic, Refusal, refuse, shorten
from harness.mars.detect import replay_need
from harness.mars.emit import linkage
from harness.mars.syntax import spim
from harness.mars.syntax.statements import Statement, read_statements
from harness.mars.translate import Translation, translate
from harness.source_map import AliasKind, AliasTable, plain_number
from harness.systems import system_for
from harness.text import encode
from harness.toolchain import tools
from harness.toolchain.assemble.objects import OBJECT, run_assembler, runtime_copy, runtime_object
from harness.toolchain.dependencies import Dependencies
from harness.toolchain.executable import MAX_ABSENT, Executable, Grading, absent_address
from harness.toolchain.mapping.record import SourceRecord
from harness.toolchain.project.program import Program, ambiguity, has_entry, with_candidates


def build_translated(
    program: Program,
    inputs: Dependencies,
    output: Path,
    *,
    probe: bool,
    needs_entry: bool,
    grading: Grading | None,
) -> Executable:
    target, scratch = program.target, output.parent
    sources: list[str] = []
    texts: list[str] = []
    tables: list[AliasTable] = []

    def statements_of(file: str) -> list[Statement]:
        reader = inputs.unconfined() if file in program.trusted else inputs

        own: list[str] = []
        tables.append(AliasTable(own))

        def read(path: str) -> str:
            own.append(path)
            sources.append(path)
            texts.append(reader.text(path))
            return texts[-1]

        def locate(parent: str, name: str) -> str | None:
            beside = os.path.dirname(parent)
            if not reader.allows(os.path.join(beside, name)):
                return None  # reading it will say so
            return program.include.find(name, [beside], reader)

        return read_statements(file, read, locate, tables[-1])

    files = [statements_of(path) for path in (program.main, *program.link)]
    while path := _needed_file(program, files, sources, inputs):
        files.append(statements_of(path))
    attempt = functools.partial(
        translate,
        files,
        texts=texts,
        dialect=program.dialect,
        start=program.start,
        byte_order=target.byte_order,
        needs_entry=needs_entry,
    )

    def explained(error: Diagnostic) -> Diagnostic:
        if error.code != "undefined-label":
            return error
        lines = (each for file in files for each in file if each.origin[0] == error.place)
        missing = linkage.missing(files) & {token for each in lines for token in each.tokens}
        offers = _offers(missing, program.project.candidates(sources), program, inputs)
        for name, paths in sorted(offers.items()):
            error = with_candidates(error, name, paths, program.main, is_graded=bool(grading))
        return error

    try:
        allows_absent = grading and grading.allows_absent
        translation = _despite_absent_labels(attempt) if allows_absent else attempt()
    except Refusal as refusal:
        raise type(refusal)(*map(explained, refusal.diagnostics)) from None

    (scratch / "code.s").write_bytes(encode(translation.text))
    prelude = runtime_copy(f"{target.family}/mars/service.inc", scratch)
    flags = ["--relax-branch", "-W"]
    if "=" not in str(scratch):  # its random name would make every build's bytes differ
        flags.append(f"--debug-prefix-map={scratch.as_posix()}=.")
    done = run_assembler(target, [*flags, prelude, "code.s"], inputs, scratch)
    if done.ok:
        runtime = runtime_object(
            "mars.s", target, inputs, **dict.fromkeys(translation.switches, True), PROBE=probe
        )
        arguments: list[str | Path] = [*target.linker_flags, "-o", output, OBJECT, runtime]
        arguments += ["-T", runtime_copy(f"{target.family}/mars.ld", scratch)]
        if translation.has_kernel:
            arguments += ["-T", runtime_copy(f"{target.family}/kernel.ld", scratch)]
        for index, (symbol, _) in enumerate(translation.absent):
            arguments.append(f"--defsym={symbol}={absent_address(index):#x}")
        arguments += ["-e", "__asmlab_probe" if probe else "__asmlab_boot"]
        done = tools.run(tools.binutil(target, "ld"), arguments, inputs, scratch)
    if not done.ok:
        said = "; ".join(done.errors.splitlines()[:3])
        raise refuse("assembler", f"binutils refused {shorten(program.main)} in GNU syntax: {said}")
    for table, statements in zip(tables, files, strict=True):
        _define_constants(table, statements)
    aliases = [alias for table in tables for alias in table.aliases()]
    read_texts = dict(zip(sources, texts, strict=True))
    SourceRecord(read_texts, labels=translation.declarations, aliases=aliases).save(scratch)
    return Executable(
        output,
        target,
        translation.dialect,
        translation.entry,
        libc=False,
        sources=tuple(dict.fromkeys(sources)),
        exports=tuple(sorted(linkage.exports(files))),
        macro_lines=tuple(translation.macro_lines),
        warnings=tuple(translation.warnings),
        replay_cause=translation.replay_cause,
        names_device=bool(translation.replay_cause and replay_need.first_device(files)),
        entry_has_caller=translation.entry_has_caller,
        display=program.display or system_for(target, translation.dialect).display_in(texts),
        absent=tuple(explained(error) for _, error in translation.absent),
    )


def _define_constants(table: AliasTable, statements: list[Statement]) -> None:
    """Enter SPIM's `NAME = value`."""
    for definition in spim.definitions(statements):
        name, _, *value = (token.strip() for token in definition.tokens)
        text = "".join(value)
        table.define(name, AliasKind.CONSTANT, text, definition.origin[0], plain_number(text))


def _despite_absent_labels(attempt: Callable[..., Translation]) -> Translation:
    """The strict attempt comes first, since a label that one dialect lacks another may find."""
    try:
        return attempt()
    except Refusal as refusal:
        with contextlib.suppress(Refusal):
            if len((translation := attempt(allows_absent=True)).absent) <= MAX_ABSENT:
                return translation
        raise refusal from None


def _needed_file(
    program: Program, files: list[list[Statement]], sources: list[str], inputs: Dependencies
) -> str | None:
    """The nearest file with a global label that the program uses."""
    missing = linkage.missing(files)
    if not missing:
        return None
    near = [list(program.libraries), inputs.siblings(program.main)]
    for paths in itertools.chain(near, program.project.helpers(sources, program.include.given)):
        if offers := _offers(missing, [it for it in paths if it not in sources], program, inputs):
            name = min(offers, key=lambda each: (len(offers[each]), each))
            if len(owners := program.project.narrow(offers[name])) > 1:
                uses = (each for file in files for each in file if name in each.tokens[1:])
                raise ambiguity(f"`{name}` is defined in", owners, next(uses).origin[0])
            return owners[0]
    return None


def _offers(
    names: set[str], paths: list[str], program: Program, inputs: Dependencies
) -> dict[str, list[str]]:
    """For each name, the files that make it global and are not programs of their own."""
    offers: dict[str, list[str]] = {}
    for path in paths:
        reader = inputs.unconfined() if path in program.trusted else inputs
        if not has_entry(path, reader):
            for name in names & linkage.offered(reader.text_if_readable(path)):
                offers.setdefault(name, []).append(path)
    return offers
