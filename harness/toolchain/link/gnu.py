"""The build of a GNU-syntax program, whose link is chosen from its symbols."""

import re
from pathlib import Path

from harness.arch.target import Target
from harness.diagnostics import Diagnostic, Refusal
from harness.systems import GNU
from harness.text import encode
from harness.toolchain import bundle, tools
from harness.toolchain.assemble.objects import runtime_copy, runtime_object
from harness.toolchain.dependencies import (
    ASSEMBLY_SUFFIXES,
    COMPILED_SUFFIXES,
    CXX_SUFFIXES,
    Dependencies,
)
from harness.toolchain.executable import (
    ABOVE_ABSENT,
    MAX_ABSENT,
    Executable,
    Grading,
    absent_address,
)
from harness.toolchain.link import linker_errors, suggestions
from harness.toolchain.link.authorship import GradedSelection
from harness.toolchain.link.siblings import LINKERS_LABELS, Selection
from harness.toolchain.mapping import record
from harness.toolchain.project.program import Program

_NO_ENTRY = "0x400000"  # a file of functions never starts, but a branch must reach this
_PLAIN_NAME = re.compile(r"[A-Za-z_.][\w.$]*", re.ASCII)  # as the linker's --defsym takes it


def build_gnu(
    program: Program,
    inputs: Dependencies,
    output: Path,
    *,
    probe: bool,
    needs_entry: bool,
    grading: Grading | None,
) -> Executable:
    target = program.target
    graded = GradedSelection(program, inputs, grading, probe=probe) if grading else None
    selection = graded or Selection(program, inputs, probe=probe)
    selection.complete(needs_entry=needs_entry)
    if needs_entry and not selection.entry:
        raise Refusal(linker_errors.no_entry(selection, target.entry_labels))
    libc, absent = _link(selection, target, inputs, output, probe=probe)
    if graded and needs_entry:
        graded.require_use_of_assembly(absent)
    if absent and not (grading and grading.allows_absent):
        raise Refusal(*absent.values())
    record.gather((each.path.parent for each in selection.objects), output.parent)
    warnings = (warning for each in selection.objects for warning in each.warnings)
    executable = Executable(
        output,
        target,
        GNU,
        selection.entry,
        libc,
        sources=tuple(dict.fromkeys(path for each in selection.objects for path in each.sources)),
        exports=tuple(sorted(selection.exports)),
        macro_lines=(),
        warnings=(
            *warnings,
            *selection.hidden_definitions(),
            *linker_errors.jumps_to_linkers_labels(selection, target),
        ),
        entry_has_caller=libc and selection.starts_at_c_main,
        has_library=probe and _has_library(selection, target, libc=libc),
        absent=tuple(absent.values()),
        callable_labels=tuple(sorted(graded.callable_labels)) if graded else None,
    )
    if executable.has_library:
        from harness.toolchain.elf.library import hook_library

        hook_library(executable)
    return executable


def _has_library(selection: Selection, target: Target, *, libc: bool) -> bool:
    """Whether it has code that we did not assemble, whose system calls can be hooked later."""
    is_supplied = any(not each.source.endswith(ASSEMBLY_SUFFIXES) for each in selection.objects)
    return bool(target.linux.call_forms) and (libc or is_supplied)


def _link(
    selection: Selection, target: Target, inputs: Dependencies, output: Path, *, probe: bool
) -> tuple[bool, dict[str, Diagnostic]]:
    """Link. Say if libc went in and, for a submission, which labels are absent.

    Only a failed link shows which names libc does not have.
    """
    graded = selection if isinstance(selection, GradedSelection) else None
    absent: dict[str, Diagnostic] = {}
    from_libc: set[str] = set()
    while True:
        if graded and (withheld := graded.withheld(from_libc)).keys() - absent.keys():
            if graded.take_helpers(withheld):
                continue
            for name, doubt in withheld.items():
                absent[name] = doubt or linker_errors.undefined_label(name, graded, target)
        libc = _wants_libc(selection, target, set(absent))
        linker = _Linker(selection, target, inputs, output, probe, list(absent))
        try:
            if libc:
                linker.with_libc()
            else:
                linker.bare()
        except _LinkError as error:
            said = str(error)
            names = re.findall(r"undefined reference to `(.*)'", said)
            if selection.take_helpers(names):
                absent = {name: it for name, it in absent.items() if name in selection.missing}
                continue
            new = sorted(filter(_PLAIN_NAME.fullmatch, {*names} & selection.missing - {*absent}))
            if not (graded and new and len(absent) + len(new) <= MAX_ABSENT):
                errors = linker_errors.explain(said, selection, target)
                raise Refusal(*absent.values(), *errors) from None
            for name in new:
                error_of_name = linker_errors.undefined_label(name, graded, target)
                absent[name] = graded.doubt(name) or error_of_name
        else:
            from_libc |= selection.missing - absent.keys()
            if not graded or graded.withheld(from_libc).keys() <= absent.keys():
                return libc, absent


class _LinkError(Exception):
    """What the linker said."""


def _wants_libc(selection: Selection, target: Target, absent: set[str]) -> bool:
    has_c = any(each.source.endswith(COMPILED_SUFFIXES) for each in selection.objects)
    if not target.has_libc or has_c or selection.starts_at_c_main:
        return target.has_libc
    missing = selection.missing - absent - LINKERS_LABELS
    # Without libc, a misspelled label should not ask for it to be installed.
    is_installed = tools.libc_linker(target).find()
    return bool(missing if is_installed else missing & {*suggestions.COMMON_LIBC})


class _Linker:
    """The probe starts first, and goes by way of `__asmlab_boot` to `__asmlab_entry`."""

    def __init__(
        self,
        selection: Selection,
        target: Target,
        inputs: Dependencies,
        output: Path,
        probe: bool,
        absent: list[str],
    ) -> None:
        self._selection, self._target, self._inputs = selection, target, inputs
        self._output, self._scratch, self._probe = output, output.parent, probe
        # The main file goes last, so that running off its end meets the guard.
        self._objects = [each.path for each in reversed(selection.objects)]
        self._absent = {name: absent_address(index) for index, name in enumerate(absent)}
        self._flags = list(target.linker_flags)
        if absent:  # a program that started lower could have its data or its heap there
            self._flags.append(f"-Ttext-segment={ABOVE_ABSENT:#x}")

    def bare(self) -> None:
        entry = self._selection.entry
        arguments: list[str | Path] = [*self._flags, *self._objects]
        arguments += [f"--defsym={name}={at:#x}" for name, at in self._absent.items()]
        if self._probe:
            arguments += [
                runtime_object("probe.s", self._target, self._inputs),
                f"--script={runtime_copy('sections.ld', self._scratch)}",
                f"--defsym=__asmlab_entry={entry or '__asmlab_returned'}",
                "--defsym=__asmlab_boot=__asmlab_ready",
            ]
            if _has_library(self._selection, self._target, libc=False):
                arguments.append(runtime_object("library.s", self._target, self._inputs))
        arguments += ["-e", "__asmlab_probe" if self._probe else entry, "-o", self._output]
        self._run(tools.binutil(self._target, "ld"), arguments)

    def with_libc(self) -> None:
        """Link statically, so that the result needs nothing installed.

        The user's names are first made private. Otherwise their own `strlen` or `_start` would
        clash with the library's, or be called by it.
        """
        target, entry = self._target, self._selection.entry
        alias = f"--defsym=__asmlab_entry={entry or _NO_ENTRY}"
        self._run(
            tools.binutil(target, "ld"),
            ["-r", alias, "-o", "merged.o", *self._objects],
        )
        names = {name for each in self._selection.objects for name in each.strong_exports}
        (self._scratch / "private").write_bytes(encode("\n".join([*names, "_start", ""])))
        renames = [f"--redefine-sym={name}=__asmlab_absent_{name}" for name in self._absent]
        objcopy = tools.binutil(target, "objcopy")
        self._run(objcopy, ["--localize-symbols=private", *renames, "merged.o", "user.o"])

        own_start = bool(entry) and not self._selection.starts_at_c_main
        switches = {"OWN_START": own_start, "PROBE": self._probe}
        arguments: list[str | Path] = ["-o", self._output, "user.o"]
        arguments.append(runtime_object("libc.s", target, self._inputs, **switches))
        flags = [*self._flags, "-z", "noexecstack", "--wrap=main"]
        flags += [f"--defsym=__asmlab_absent_{name}={at:#x}" for name, at in self._absent.items()]
        flags += ["-T", runtime_copy(f"{target.family}/libc.ld", self._scratch).name]
        if self._probe:
            arguments += [
                runtime_object(it, target, self._inputs) for it in ("probe.s", "library.s")
            ]
            flags += ["-e", "__asmlab_probe", "--defsym=__asmlab_boot=_start"]
            flags += [f"--wrap={name}" for name in ("getrandom", "getentropy", "syscall")]
        missing = self._selection.missing
        is_cxx = any(each.source.endswith(CXX_SUFFIXES) for each in self._selection.objects)
        is_cxx |= any(name.startswith("_Z") for name in missing)
        linker = tools.compiler(target, "g++") if is_cxx else tools.libc_linker(target)
        if linker.is_bundled:
            self._run(linker, bundle.static_link(target, [*arguments, *flags, "-lm"]))
        else:
            if not self._inputs.store.allows_commands:
                arguments.append("-fno-lto")  # or gcc would take options from an object's sections
            self._run(linker, ["-static", "-no-pie", *arguments, "-Wl," + ",".join(flags), "-lm"])

    def _run(self, tool: tools.Tool, arguments: list[str | Path]) -> None:
        done = tools.run(tool, arguments, self._inputs, self._scratch)
        if not done.ok:
            raise _LinkError(done.errors)
