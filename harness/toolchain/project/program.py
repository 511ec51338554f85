"""A program's main file and options, settled from the name that the user typed."""

import itertools
import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from harness.arch import FAMILIES, TARGETS, detection
from harness.arch.target import Target
from harness.diagnostics import Diagnostic, Note, Place, Refusal, refuse, shorten
from harness.files import relative
from harness.host.process import command_line
from harness.mars.detect import recognition
from harness.systems.display import Display
from harness.text import listing
from harness.toolchain.definitions import Definition
from harness.toolchain.dependencies import ASSEMBLY_SUFFIXES, COMPILED_SUFFIXES, Dependencies
from harness.toolchain.executable import Options
from harness.toolchain.project import archives, sniff
from harness.toolchain.project.folders import Project
from harness.toolchain.project.includes import IncludePath
from harness.toolchain.project.settings import CHOICES, choice, definitions_in, read_settings

SETTINGS_FILE = "program.toml"
_ENTRY_LABELS = {label for target in TARGETS.values() for label in target.entry_labels}
_HEADERS_READ = 8
_CANDIDATES_NAMED = 5


class Program(NamedTuple):
    main: str
    link: tuple[str, ...]
    is_folder: bool
    target: Target
    is_translated: bool
    dialect: str | None  # if the user chose one
    start: str | None
    trusted: tuple[str, ...]  # linked by the assignment, from outside a submission
    libraries: tuple[str, ...]  # from --link too, but each goes in only if it is needed
    include: IncludePath
    project: Project
    display: Display | None  # from program.toml
    definitions: tuple[Definition, ...] | None  # from there too, in place of the Makefile's


def settle(path: str, options: Options, inputs: Dependencies) -> Program:
    """The command line wins over program.toml, and that over what the source looks like."""
    is_folder = os.path.isdir(path)
    folder = path if is_folder else os.path.dirname(path)
    settings = read_settings(inputs.locate(folder, SETTINGS_FILE), inputs)
    named = inputs.locate(folder, settings["source"]) if "source" in settings else None
    main = (named or _main_file(folder, inputs)) if is_folder else path
    if named not in (None, main):
        settings = {}
    link = [*(inputs.locate(folder, name) for name in settings.get("link", ())), *options.link]
    include = [*options.include, *(inputs.locate(folder, it) for it in settings.get("include", ()))]
    project = Project(main, inputs)
    include_path = IncludePath(_include_folders(include, inputs), project.header_folders())
    given = {key: choice(key, value) for key in CHOICES if (value := getattr(options, key))}
    chosen = {key: given.get(key, settings.get(key)) for key in CHOICES}

    text = "" if main.endswith((*COMPILED_SUFFIXES, ".o")) else inputs.text(main)
    if not inputs.bytes(main).strip() or (text and not text.strip()):
        raise refuse("bad-file", f"{shorten(main)} is empty; save your program in it first")
    dialect = chosen["dialect"]
    target = TARGETS[chosen["target"]] if chosen["target"] else recognition.target_of(dialect)
    target = target or _detected(main, text, link, project, include_path, inputs)
    is_translated = recognition.needs_translation(target, dialect, text)
    definitions = definitions_in(settings)
    if definitions and is_translated:
        message = f"{SETTINGS_FILE}: define and defsym are for GNU syntax; use .eqv in the source"
        raise refuse("bad-settings", message)
    whole, libraries, trusted = list[str](), list[str](), list[str]()
    for each in dict.fromkeys(map(os.path.normpath, link)):
        is_trusted = each in options.link and not inputs.allows(each)
        members = _library(each, inputs.unconfined() if is_trusted else inputs)
        if members is not None:
            libraries += members
        elif each != main:
            whole.append(each)
        if is_trusted:
            trusted += members or [each]
    return Program(
        main,
        tuple(whole),
        is_folder,
        target,
        is_translated,
        dialect,
        chosen["start"],
        tuple(trusted),
        tuple(libraries),
        include_path,
        project,
        settings.get("display"),
        definitions,
    )


def _library(path: str, inputs: Dependencies) -> list[str] | None:
    """The files that a folder or an archive stands for; None for any other file."""
    inputs.require_allowed(path)
    if inputs.is_folder(path):
        return inputs.linkable(path)
    content = inputs.bytes(path)
    if not archives.is_archive(content):
        return None
    archives.members(path, content)  # refuses a damaged one
    return [path]


def _include_folders(paths: list[str], inputs: Dependencies) -> tuple[str, ...]:
    for path in paths:
        inputs.require_allowed(path)
        if not inputs.is_folder(path):
            message = f"there is no folder {shorten(path)} to include from; check the name"
            raise refuse("missing-file", message)
    return tuple(map(os.path.normpath, paths))


def ambiguity(
    opening: str, paths: list[str], use: Place | None, notes: tuple[Note, ...] = ()
) -> Refusal:
    is_one_folder = len(set(map(os.path.dirname, paths))) == 1
    names = listing(map(os.path.basename if is_one_folder else shorten, paths))
    tip = f"choose with {_link_flags(paths)}"
    return Refusal(Diagnostic("ambiguous", f"{opening} {names}", use, notes, tip))


def with_candidates(
    undefined: Diagnostic, name: str, paths: list[str], main: str, *, is_graded: bool
) -> Diagnostic:
    """The error for a missing label, naming the files nearby that have it and were not taken.

    In a submission they are the student's own, so there a person must decide.
    """
    if not (paths := paths[:_CANDIDATES_NAMED]):
        return undefined
    names = listing(relative(path, os.path.dirname(main)) for path in paths)
    note = Note(f"`{name}` is in {names}, which nothing marks as a part of this program")
    undefined = undefined._replace(notes=(*undefined.notes, note))
    if is_graded:
        return undefined._replace(code="ambiguous")
    tip = f"to use {'that file' if len(paths) == 1 else 'one'}, pass {_link_flags(paths)}"
    return undefined._replace(tip=f"{tip}; otherwise, {undefined.tip}")


def _link_flags(paths: list[str]) -> str:
    return listing((command_line(["--link", relative(path)]) for path in paths), "or")


def has_entry(path: str, inputs: Dependencies) -> bool:
    return defines_entry(path, inputs.text_if_readable(path))


def defines_entry(path: str, text: str) -> bool:
    return any(sniff.defines(path, text, label) for label in _ENTRY_LABELS)


def _detected(
    main: str,
    text: str,
    link: list[str],
    project: Project,
    include: IncludePath,
    inputs: Dependencies,
) -> Target:
    inclusions = include.inclusions(main, inputs)[:_HEADERS_READ] if text else []
    headers = [inputs.text_if_readable(each.path) for each in inclusions]
    if foreign := detection.foreign(main, text, headers):
        raise Refusal(foreign)
    # A main file may be all macros, which the files that it includes define. Or it may be C.
    partners = _texts(link, inputs) if text else _assembly_for(main, link, project, inputs)
    for each in itertools.chain([text], headers, partners):
        if family := detection.family(each, headers):
            return FAMILIES[family][0]
    return detection.guess_target(main, text)


def _texts(paths: Iterable[str], inputs: Dependencies) -> Iterator[str]:
    for path in paths:
        if path.endswith(ASSEMBLY_SUFFIXES):
            yield (inputs if inputs.allows(path) else inputs.unconfined()).text_if_readable(path)


def _assembly_for(
    driver: str, link: list[str], project: Project, inputs: Dependencies
) -> Iterator[str]:
    """The assembly that may go with a C file, from the likeliest. MARS's programs go with none."""
    words = set(re.findall(r"\w+", inputs.text_if_readable(driver)))
    yield from _texts(link, inputs)
    nearby = list(_texts([*project.named_files(), *inputs.siblings(driver)], inputs))
    for text in sorted(nearby, key=lambda it: words.isdisjoint(sniff.made_global(it))):
        if (family := detection.family(text)) and FAMILIES[family][0].has_libc:
            yield text


def _main_file(folder: str, inputs: Dependencies) -> str:
    paths = inputs.folder(folder)
    if not paths:
        raise refuse("missing-file", f"{shorten(folder)} holds no .s or .asm file; name a source")
    included = {
        inputs.locate(folder, name)
        for path in paths
        for name in sniff.included(inputs.text_if_readable(path))
    }
    paths = [path for path in paths if path not in included] or paths
    programs = [path for path in paths if has_entry(path, inputs)]
    stems = ("main", os.path.basename(folder))
    usual = [p for p in programs or paths if os.path.splitext(os.path.basename(p))[0] in stems]
    if len(programs) > 1 and len(usual) != 1:
        names = listing(map(os.path.basename, programs))
        raise refuse(
            "ambiguous",
            f"{shorten(folder)} holds several programs ({names}); name the file that you want",
        )
    return (usual or programs or paths)[0]
