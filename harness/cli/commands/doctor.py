"""The `doctor` command."""

import platform
from argparse import Namespace

from harness import __version__, replay
from harness.arch import FAMILIES, TARGETS
from harness.arch.target import Target
from harness.diagnostics import NEVER_STARTED
from harness.grading import sandbox
from harness.host import process
from harness.inferior.backends import qemu_fault
from harness.toolchain import cache, tools
from harness.toolchain.tools import Tool


def doctor(_: Namespace) -> int:
    """The status is 0 if every target can be built and run, whatever extras are missing."""
    bits = ", 32-bit system" if tools.is_32_bit_arm() else ""
    print(f"asmlab {__version__} on {platform.system()} {process.machine()}{bits}")
    print(f"build cache: {cache.cache_folder()}")
    essential, faults = [], []
    for target in TARGETS.values():
        cpu = f", emulating a {target.cpu}" if target.cpu else ""
        how = "natively" if target.runs_natively else f"under QEMU{cpu}"
        essential += _section(f"{target.name}: runs {how}", _tools_for(target))
        if fault := _qemu_fault(target):
            print(f"  {'':<15}UNFIT: {fault}")
            faults.append(fault)
    missing = essential + _section("extras", _extras())
    limits = _limits()
    for purpose, limit in limits.items():
        print(f"  {purpose:<15}UNFIT: {limit}")
    if missing:
        packages = dict.fromkeys(name for tool in missing for name in tool.package.split())
        print(f"\nTo add what is missing, {tools.install_advice(' '.join(packages))}.")
    if faults:
        print(f"\nTo replace QEMU, {tools.NEWER_QEMU}.")
    elif not (missing or limits):
        print("\nEverything is installed.")
    return NEVER_STARTED if essential or faults else 0


def _qemu_fault(target: Target) -> str | None:
    can_be_tried = all(tool.find() for tool in _tools_for(target).values())
    return qemu_fault(target) if can_be_tried else None


def _limits() -> dict[str, str]:
    """The extras that will refuse to work, though no system package is missing."""
    limits = {}
    if tools.BUBBLEWRAP.find() and (problem := sandbox.bubblewrap_problem()):
        limits["grade"] = problem
    if not replay.is_available():
        limits["replay"] = "the Python package unicorn is not installed"
    return limits


def _extras() -> dict[str, Tool]:
    usual = [targets[0] for targets in FAMILIES.values()]
    extras: dict[str, Tool] = {}
    for target in usual:
        if target.has_libc:
            extras |= {"C and libc": tools.compiler(target), "C++": tools.compiler(target, "g++")}
    extras["m4 macros"] = tools.M4
    extras |= {f"debug {target.family}": tools.debugger(target) for target in usual}
    return {**extras, "grade": tools.BUBBLEWRAP}


def _tools_for(target: Target) -> dict[str, Tool]:
    needed = {"assemble": tools.binutil(target, "as"), "link": tools.binutil(target, "ld")}
    return needed if target.runs_natively else {**needed, "run": tools.qemu(target)}


def _section(title: str, needed: dict[str, Tool]) -> list[Tool]:
    """Print where each tool is, and give those that are missing."""
    print(f"\n{title}")
    for purpose, tool in needed.items():
        print(f"  {purpose:<15}{tool.find() or f'{tool.name} is MISSING (package {tool.package})'}")
    return [tool for tool in needed.values() if not tool.find()]
