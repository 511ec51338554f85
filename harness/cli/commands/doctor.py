"""The `doctor` command."""

from argparse import Namespace

from harness import __version__, replay
from harness.arch import FAMILIES, TARGETS
from harness.arch.target import Target
from harness.diagnostics import NEVER_STARTED
from harness.grading import sandbox
from harness.host import forms, process
from harness.inferior.backends import Backend, qemu_fault, usual_backend
from harness.toolchain import cache, tools
from harness.toolchain.tools import Tool
from harness.toolchain.trial import runs_directly


def doctor(_: Namespace) -> int:
    """The status is 0 if each essential target can be built and run, whatever else is missing."""
    bits = ", 32-bit system" if tools.is_32_bit_arm() else ""
    print(f"asmlab {__version__} on {forms.NAME} {process.machine()}{bits}")
    print(f"build cache: {cache.cache_folder()}")
    missing, faults, is_usable = [], [], True
    for target in TARGETS.values():
        if not _can_be_built(target):
            print(f"\n{target.name}: cannot be built here")
            print(f"  {tools.binutil(target, 'as').name}: {tools.NEEDS_64_BITS}")
            continue
        lacking = _section(f"{target.name}: runs {_how_it_runs(target)}", _tools_for(target))
        missing += lacking
        is_usable &= not (lacking and (target.is_essential or target.builds_natively))
        if fault := _qemu_fault(target):
            print(f"  {'':<15}UNFIT: {fault}")
            faults.append(fault)
    missing += _section("extras", _extras())
    limits = _limits()
    for purpose, limit in limits.items():
        print(f"  {purpose:<15}UNFIT: {limit}")
    if not forms.IS_LINUX:
        print(f"\n{forms.needs_linux('Work with C files, GDB or the grading sandbox')}.")
    if missing:
        print(f"\nTo add what is missing, {_advice(missing)}.")
    if faults:
        print(f"\nTo replace QEMU, {tools.NEWER_QEMU}.")
    elif not (missing or limits):
        print(f"\nEverything{'' if forms.IS_LINUX else ' else'} is installed.")
    can_run = forms.IS_LINUX or replay.is_available()
    return 0 if can_run and is_usable and not faults else NEVER_STARTED


def _can_be_built(target: Target) -> bool:
    assembler = tools.binutil(target, "as")
    return assembler.is_obtainable or assembler.find() is not None


def _how_it_runs(target: Target) -> str:
    if usual_backend(target) is Backend.EMULATED:
        return "on the engine (Unicorn)"
    cpu = f", with -cpu {target.cpu}" if target.cpu else ""
    return "natively" if runs_directly(target) else f"under QEMU{cpu}"


def _advice(missing: list[Tool]) -> str:
    """It names the second wheel too, if that would stand in for any of them."""
    names = dict.fromkeys(name for tool in missing for name in tool.package.split())
    example = max(missing, key=lambda tool: bool(tool.module))
    return example._replace(package=" ".join(names)).advice()


def _qemu_fault(target: Target) -> str | None:
    can_be_tried = all(tool.find() for tool in _tools_for(target).values())
    return qemu_fault(target) if can_be_tried else None


def _limits() -> dict[str, str]:
    """The extras that will refuse to work, though no system package is missing."""
    limits = {}
    if forms.IS_LINUX and tools.BUBBLEWRAP.find() and (problem := sandbox.bubblewrap_problem()):
        limits["grade"] = problem
    if not replay.is_available():
        limits["replay"] = "the Python package unicorn is not installed"
        if tools.is_32_bit_arm():
            limits["replay"] += ", and has no wheel for a 32-bit system (docs/install.md)"
    return limits


def _extras() -> dict[str, Tool]:
    usual = [targets[0] for targets in FAMILIES.values() if _can_be_built(targets[0])]
    extras: dict[str, Tool] = {}
    with_libc = [target for target in usual if target.has_libc]
    for target in with_libc:
        extras[f"libc {target.family}"] = tools.libc_linker(target)
        extras[f"cpp {target.family}"] = tools.preprocessor(target)
    extras["m4 macros"] = tools.M4
    if not forms.IS_LINUX:
        return extras
    for target in with_libc:
        extras[f"C {target.family}"] = tools.compiler(target)
        extras[f"C++ {target.family}"] = tools.compiler(target, "g++")
    extras |= {f"debug {target.family}": tools.debugger(target) for target in usual}
    return {**extras, "grade": tools.BUBBLEWRAP}


def _tools_for(target: Target) -> dict[str, Tool]:
    needed = {"assemble": tools.binutil(target, "as"), "link": tools.binutil(target, "ld")}
    needs_qemu = usual_backend(target) is Backend.NATIVE and not runs_directly(target)
    return {**needed, "run": tools.qemu(target)} if needs_qemu else needed


def _section(title: str, needed: dict[str, Tool]) -> list[Tool]:
    """Print where each tool is, and give those that are missing."""
    print(f"\n{title}")
    for purpose, tool in needed.items():
        print(f"  {purpose:<15}{tool.find() or f'{tool.name} is MISSING (package {tool.package})'}")
    return [tool for tool in needed.values() if not tool.find()]
