"""One source file to one object file, with the symbols that it has and needs."""

import functools
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from harness.arch import TARGETS
from harness.arch.syntax import code_only
from harness.arch.target import Target
from harness.diagnostics import Diagnostic, Note, Place, Refusal, refuse, shorten
from harness.resources import RUNTIME
from harness.source_map import Alias
from harness.sources import MAX_FILE_SIZE
from harness.text import KEEP_BYTES, encode
from harness.toolchain import tools
from harness.toolchain.assemble import assembler_errors, messages
from harness.toolchain.assemble.stage import Stage
from harness.toolchain.assemble.symbols import (
    GLOBAL,
    LOCAL,
    NEEDED,
    UNIQUE,
    WEAK,
    read_symbols,
    require_aligned,
)
from harness.toolchain.cache import Result, cached
from harness.toolchain.definitions import (
    CPP,
    Definition,
    assembler_flags,
    linker_symbols,
    preprocessor_flags,
)
from harness.toolchain.dependencies import COMPILED_SUFFIXES, CXX_SUFFIXES, Dependencies
from harness.toolchain.mapping.record import SourceRecord, listing_flags
from harness.toolchain.project import archives
from harness.toolchain.project.includes import IncludePath
from harness.toolchain.project.overlay import Overlay

OBJECT = "code.o"
_LISTING = "listing"
_CROSS_HEADERS = {f"/usr/{target.triplet}/include/" for target in TARGETS.values()}
_LINE_TABLE = "--gdwarf-2"
_ODD_ADDRESS = "unaligned opcodes detected"  # which only a line table cannot hold


class Object(NamedTuple):
    source: str
    path: Path
    sources: list[str]  # the source, and what it included
    symbols: dict[str, str]  # name to role
    warnings: list[Diagnostic]

    def _having(self, *roles: str) -> set[str]:
        return {name for name, role in self.symbols.items() if role in roles}

    @property
    def exports(self) -> set[str]:
        return self._having(GLOBAL, WEAK, UNIQUE)

    @property
    def strong_exports(self) -> set[str]:
        """Those that no other file may define too."""
        return self._having(GLOBAL)

    @property
    def private(self) -> set[str]:
        return self._having(LOCAL)

    @property
    def needs(self) -> set[str]:
        return {name for name in self._having(NEEDED) if not name.startswith("__asmlab")}


def make_object(
    source: str,
    target: Target,
    include: IncludePath,
    parent: Dependencies,
    *,
    probe: bool,
    trusted: bool,
    member: int | None = None,
    definitions: Sequence[Definition] = (),
) -> Object:
    """`member` counts from the first object file in an archive."""
    if trusted:
        include = IncludePath(include.given)  # a submission cannot supply the assignment's headers

    def make(inputs: Dependencies, scratch: Path) -> Result:
        inputs.confinement = None if trusted else inputs.confinement
        sources, warnings = [source], list[Diagnostic]()
        aliases: list[Alias] = []
        is_binary = member is not None or source.endswith(".o")
        is_c = source.endswith(COMPILED_SUFFIXES)
        preludes = [f"{target.family}/hook.inc"] if probe else []
        assemble = functools.partial(
            _assemble, source, target, include, definitions, inputs, scratch
        )
        if member is not None:
            (scratch / OBJECT).write_bytes(archives.members(source, inputs.bytes(source))[member])
        elif source.endswith(".o"):
            (scratch / OBJECT).write_bytes(inputs.bytes(source))
        elif is_c:
            # gcc would work out a driver's strlen("abc") itself, and never call the student's.
            flags = ["-fno-builtin"] if trusted or inputs.confinement else []
            flags += preprocessor_flags(definitions, CPP)
            sources = _compile(source, target, include, flags, inputs, scratch)
        else:
            sources, aliases, warnings = assemble(preludes)
        symbols = read_symbols(scratch / OBJECT, source, target, inputs)
        if symbols.has_code_in_rodata and not (is_binary or is_c):
            sources, aliases, warnings = assemble([*preludes, "rodata_code.inc"])
        require_aligned(symbols.misaligned, sources, inputs)
        texts = {} if is_binary else {path: inputs.text_if_readable(path) for path in sources}
        SourceRecord(texts, is_c, (), aliases, _listing(scratch), symbols.values).save(scratch)
        return {"path": OBJECT, "sources": sources, "symbols": symbols.roles, "warnings": warnings}

    request = ["object", source, member, target.name, include, definitions, probe, trusted]
    folder, result = cached(request, parent, make)
    warnings = [Diagnostic.from_json(each) for each in result["warnings"]]
    return Object(source, folder / OBJECT, result["sources"], result["symbols"], warnings)


def runtime_object(name: str, target: Target, parent: Dependencies, **switches: bool) -> Path:
    """A file of our own runtime, assembled with a symbol defined for each switch that is on."""
    symbols = sorted(symbol for symbol, is_on in switches.items() if is_on)

    def make(inputs: Dependencies, scratch: Path) -> Result:
        inputs.confinement = None  # the sandbox cannot see our files, and need not
        folder = RUNTIME / target.family
        defined = [f"--defsym={symbol}=1" for symbol in symbols]
        search = [f"-I{each}" for each in (folder, RUNTIME)]
        done = run_assembler(target, [*defined, *search, folder / name], inputs, scratch)
        if not done.ok:
            raise refuse("assembler", f"the runtime did not assemble: {done.errors.strip()}")
        return {"path": OBJECT}

    return cached(["runtime", name, target.name, symbols], parent, make)[0] / OBJECT


def runtime_copy(name: str, scratch: Path) -> Path:
    """A file of the runtime, where a confined tool can read it."""
    return Path(shutil.copyfile(RUNTIME / name, scratch / Path(name).name))


def run_assembler(
    target: Target,
    arguments: list[str | Path],
    inputs: Dependencies,
    scratch: Path,
    cwd: Path | None = None,
) -> tools.ToolResult:
    arguments = [*target.assembler_flags, "-o", scratch / OBJECT, *arguments]
    return tools.run(tools.binutil(target, "as"), arguments, inputs, scratch, cwd)


def _assemble(
    source: str,
    target: Target,
    include: IncludePath,
    definitions: Sequence[Definition],
    inputs: Dependencies,
    scratch: Path,
    preludes: Sequence[str],
) -> tuple[list[str], list[Alias], list[Diagnostic]]:
    """`preludes` are the files of the runtime that are read first."""
    stage = Stage(source, target, include, definitions, inputs, scratch)
    files = [*(runtime_copy(each, scratch) for each in preludes), stage.prepare()]
    if symbols := linker_symbols(definitions):
        files.append(scratch / "symbols.s")
        files[-1].write_bytes(encode(symbols))
    folder, search = Path(source).parent, stage.search_flags(r'\.incbin[ \t]+"([^"\n\0]+)')
    flags: list[str | Path] = [
        _LINE_TABLE,
        "--MD",
        scratch / "rule",
        *assembler_flags(definitions),
    ]
    arguments = [*flags, *search, *files]
    try:
        listed = [*listing_flags(scratch / _LISTING), *arguments]
        done = run_assembler(target, listed, inputs, scratch, folder)
    except Refusal:  # a long .rept can be within the limits although its listing is not
        (scratch / _LISTING).unlink(missing_ok=True)
        done = run_assembler(target, arguments, inputs, scratch, folder)
    else:
        # While it lists, the assembler shifts the whole line table for each instruction that it
        # moves into a delay slot. So the object must come from a run with no listing.
        if done.ok and target.call_size > target.longest_instruction:
            done = run_assembler(target, arguments, inputs, scratch, folder)
    said = (
        assembler_errors.explain(done.errors, target, stage.sources, inputs.store)
        if done.errors
        else []
    )
    if errors := [each for each in said if each.severity == "error"]:
        if _ODD_ADDRESS not in done.errors:
            raise Refusal(*errors)
        # Misaligned code that nothing reaches does no harm, and the user's own tools accept it.
        arguments.remove(_LINE_TABLE)
        done = run_assembler(target, arguments, inputs, scratch, folder)
        if not done.ok or _reaches_misaligned(source, target, inputs, scratch):
            raise Refusal(*errors)
        loss = (Note("so no instruction of this file has a line number"),)
        said = [each._replace(severity="warning", notes=each.notes + loss) for each in errors]
    if not done.ok:
        raise refuse("assembler", f"{shorten(source)} did not assemble: {done.errors.strip()}")
    _depend_on_listed(folder, stage.overlay, inputs, scratch)  # .incbin
    for line, why in target.hints.warnings(code_only(inputs.text(source), target.comment)):
        said.append(Diagnostic(**why._asdict(), place=Place(source, line), severity="warning"))
    return stage.sources, stage.aliases, said


def _reaches_misaligned(source: str, target: Target, inputs: Dependencies, scratch: Path) -> bool:
    """The assembler itself refuses a branch to it."""
    symbols = read_symbols(scratch / OBJECT, source, target, inputs)
    return symbols.runs_into_misaligned or bool(symbols.misaligned)


def _listing(scratch: Path) -> str:
    """Empty if there is none, or it is too long to keep. Symbols alone then give the sizes."""
    path = scratch / _LISTING
    is_kept = path.exists() and path.stat().st_size <= MAX_FILE_SIZE
    return path.read_bytes().decode(errors=KEEP_BYTES) if is_kept else ""


def _compile(
    source: str,
    target: Target,
    include: IncludePath,
    flags: list[str],
    inputs: Dependencies,
    scratch: Path,
) -> list[str]:
    if not target.has_libc:
        message = f"{shorten(source)} is C, and there is no C library for {target.name}"
        raise refuse("unsupported", message)
    inputs.text(source)
    tool = tools.compiler(target, "g++" if source.endswith(CXX_SUFFIXES) else "gcc")
    if not tool.find():
        lack = f"{shorten(source)} needs a compiler, and {tool.name} is not installed"
        raise refuse("missing-tool", f"{lack}; {tool.advice()}")
    flags = [*target.compiler_flags, *flags, "-c", "-g", "-fno-pie", "-fno-diagnostics-show-caret"]
    flags += ["-MD", "-MF", "rule"]
    overlay = include.overlay(source, inputs, scratch)
    if overlay.root:
        flags.append(f"-ffile-prefix-map={overlay.root}=")
    with include.compiler_flags(source, inputs, scratch, overlay) as search:
        arguments: list[str | Path] = [*flags, *search, "-o", OBJECT, overlay.path(source)]
        done = tools.run(tool, arguments, inputs, scratch)
    if not done.ok:
        folder = os.path.dirname(source)
        beside = [os.path.join(folder, name) for name in inputs.store.names(folder)]
        errors = overlay.restore(done.errors)
        raise Refusal(*messages.compiler_errors(errors, list(filter(inputs.allows, beside))))
    sources = _depend_on_listed(Path(source).parent, overlay, inputs, scratch)
    include.watch_headers(sources, inputs)
    return sources


def _depend_on_listed(
    folder: Path, overlay: Overlay, inputs: Dependencies, scratch: Path
) -> list[str]:
    """Take in the files that a tool says it read."""
    names = messages.dependencies((scratch / "rule").read_text("utf-8", KEEP_BYTES))
    paths = [overlay.original(os.path.normpath(folder / name)) for name in names]
    ours = (str(scratch), "/usr/include/", "/usr/local/include/", *_CROSS_HEADERS, "/usr/lib/gcc")
    files = (path for path in paths if path in inputs.store.unsaved or os.path.isfile(path))
    return [path for path in files if not path.startswith(ours) and inputs.exists(path)]
