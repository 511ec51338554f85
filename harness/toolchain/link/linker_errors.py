"""The linker's errors in plain words."""

import os
import re
from collections.abc import Iterable, Iterator

from harness.arch.hints import first_fitting
from harness.arch.syntax import code_only
from harness.arch.target import Target
from harness.diagnostics import Diagnostic, Fix, Note, Place, respelling, shorten
from harness.sources import SourceStore
from harness.text import nearest
from harness.toolchain.assemble import assembler_errors
from harness.toolchain.assemble.messages import MAX_ERRORS, hidden_entry, trusted_place
from harness.toolchain.dependencies import COMPILED_SUFFIXES
from harness.toolchain.link.authorship import GradedSelection
from harness.toolchain.link.siblings import LINKERS_LABELS, Selection
from harness.toolchain.link.suggestions import device_library, intended_label
from harness.toolchain.project.program import with_candidates


def no_entry(selection: Selection, labels: tuple[str, ...]) -> Diagnostic:
    private = {name for each in selection.objects for name in each.private}
    for label in labels:
        if label in private:
            return hidden_entry(label, selection.definition(label))
    main = selection.objects[0].source
    message = f"there is no `{labels[0]}` or `main` for the program to start at"
    for label in labels:
        if close := nearest(label, private | selection.exports):
            tip = f"rename `{close}` to `{label}`, and add `.global {label}`"
            return Diagnostic("no-entry", message, selection.definition(close), tip=tip)
    tip = f"write `.global {labels[0]}` and `{labels[0]}:` before the first instruction"
    return Diagnostic("no-entry", message, None if main.endswith(".o") else Place(main, 1), tip=tip)


def explain(errors: str, selection: Selection, target: Target) -> list[Diagnostic]:
    undefined = dict.fromkeys(re.findall(r"undefined reference to `(.*)'", errors))
    if lacking := _lacking_library(undefined, selection):
        return [lacking]  # the other names may well be its too
    twice = dict.fromkeys(re.findall(r"multiple definition of `(.*?)'", errors))
    found = [undefined_label(name, selection, target) for name in list(undefined)[:MAX_ERRORS]]
    found += [_defined_twice(name, selection) for name in list(twice)[:MAX_ERRORS]]
    if not found:
        sources = [path for each in selection.objects for path in each.sources]
        found.append(_other(errors, sources, target, selection.store))
    return sorted(found, key=lambda each: each.place or Place("", 0))


def _lacking_library(names: Iterable[str], selection: Selection) -> Diagnostic | None:
    for name in names:
        if (found := device_library(name)) and not selection.definition(name):
            library, option = found
            message = f"`{name}` is in {library}, a library that asmlab does not have"
            tip = f"it needs the real device, so build the program there with gcc and `{option}`"
            return Diagnostic("undefined-label", message, selection.first_use(name), tip=tip)
    return None


def jumps_to_linkers_labels(selection: Selection, target: Target) -> Iterator[Diagnostic]:
    """Warnings for a forgotten label such as `end`, which links since the linker has that name."""
    for name in sorted(selection.missing & LINKERS_LABELS):
        use = selection.first_use(name)
        line = use and assembler_errors.line_at(use, "", target, selection.store)
        if line and re.match(target.hints.jump, line.statement, re.IGNORECASE):
            message = f"you have no label `{name}`, so this goes to the linker's, where no code is"
            tip = f"define it as `{name}:`"
            yield Diagnostic("undefined-label", message, use, tip=tip, severity="warning")


def undefined_label(name: str, selection: Selection, target: Target) -> Diagnostic:
    use = selection.first_use(name)
    if (defined := selection.definition(name)) and not _is_c_version(defined, selection):
        file = os.path.basename(defined.file)
        if selection.is_another_program(defined.file):
            message = (
                f"`{name}` is in {file}, which is a program of its own and cannot be linked in"
            )
            tip = f"move `{name}` to a file without a `main` or `_start`"
            return Diagnostic("undefined-label", message, use, (Note("it is here", defined),), tip)
        if use is None or use.file != defined.file:
            message = f"`{name}` is in {file}, but other files cannot see it"
            tip = f"add the line `.global {name}` to {file}"
            here, export = Note("it is here", defined), Fix("", f".global {name}", defined)
            return Diagnostic("not-global", message, use, (here,), tip, fix=export)
    complaint = f"undefined reference to `{name}'"
    line = assembler_errors.line_at(use, complaint, target, selection.store) if use else None
    if line and (mistake := first_fitting(target.hints.of_undefined, line)):
        return Diagnostic(mistake.code, mistake.message, use, tip=mistake.tip, fix=mistake.fix)
    tip = f"define it as `{name}:`, or add the file that has it with --link"
    if is_graded := isinstance(selection, GradedSelection):
        tip = f"write it as `{name}:`" + ("" if use else f", with the line `.global {name}`")
    elif use and use.file.endswith((*COMPILED_SUFFIXES, ".h")):
        tip = f"add the file that has `{name}` with --link, or write it and make it global"
    notes: tuple[Note, ...] = ()
    if close := intended_label(name, line.statement if line else "", selection, target.hints):
        tip = f"did you mean `{close}`?"
        tip += " Capitals matter in a label" if close.lower() == name.lower() else ""
        if place := selection.definition(close):
            notes = (Note(f"`{close}` is defined here", place),)
    known = (label for each in selection.objects for label in each.private | each.exports)
    fix = respelling(name, close, [*known, *filter(None, [close])])
    error = Diagnostic("undefined-label", f"there is no label `{name}`", use, notes, tip, fix=fix)
    main = selection.objects[0].source
    return with_candidates(error, name, selection.candidates(name), main, is_graded=is_graded)


def _is_c_version(definition: Place, selection: Selection) -> bool:
    """Whether a function is in C that grading has left out, where no `.global` would help."""
    return isinstance(selection, GradedSelection) and selection.is_students_c(definition.file)


def _defined_twice(name: str, selection: Selection) -> Diagnostic:
    owners = [each for each in selection.objects if name in each.exports]
    places = [selection.definition(name, each.sources) for each in owners] or [None]
    notes = tuple(Note("it is also defined here", place) for place in places[:-1] if place)
    files = " and ".join(shorten(each.source) for each in owners)
    tip = "rename one, or take away its `.global`"
    return Diagnostic("duplicate-label", f"`{name}` is global in {files}", places[-1], notes, tip)


def _other(errors: str, sources: list[str], target: Target, store: SourceStore) -> Diagnostic:
    if re.search("relocation truncated.*`__asmlab_", errors):
        return Diagnostic("too-large", "the program's data is over 3 GiB; look for a huge .skip")
    found = re.search(
        r"(?m)^(?:\S*ld: )?((?:/|[A-Za-z]:[\\/]).*?):(\d+):(?:\(\S+\):)? (.*)$", errors
    )
    place = trusted_place(found[1], int(found[2]), sources) if found else None
    if found and place and "relocation truncated" in found[3]:
        if re.search("CALL26|JUMP26|CONDBR19", found[3]):
            lines = code_only("\n".join(store.lines(place.file))).split("\n")
            if misaligned := assembler_errors.misaligned_code(place, lines):
                return misaligned
        load = target.phrases.load_address.format(
            register=target.convention.arguments[0], label="label"
        )
        return Diagnostic(
            "out-of-reach",
            "this instruction cannot reach its label, which is too far away or not aligned",
            place,
            tip=f"put `.balign 8` before the label, or take its address with `{load}`",
        )
    said = found[3] if found else "; ".join(re.sub(r"(?m)^\S+: ", "", errors).splitlines()[:3])
    return Diagnostic("linker", said, place)
