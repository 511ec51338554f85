"""The second wheel, which has the build tools as WebAssembly. packaging/ has its recipe.

bin/NAME.wasm is a tool. A target with a C library has a folder named for its triplet, with lib/,
include/, the `macros` that gcc predefines, and the arguments with which gcc would `link`.
"""

import functools
import importlib.util
from collections.abc import Callable, Sequence
from pathlib import Path

from harness import __version__
from harness.arch.target import Target

PACKAGE_NAME = "asmlab_tools"
WHEEL_NAME = f"{PACKAGE_NAME}-{__version__}-py3-none-any.whl"
_INPUTS = "INPUTS"  # their place among the linker's arguments

# Each is told the name of a tool that is about to be compiled, which takes some seconds.
first_use_listeners: set[Callable[[str], None]] = set()


@functools.cache
def folder() -> Path | None:
    """None if the wheel is not installed."""
    spec = importlib.util.find_spec(PACKAGE_NAME)
    return Path(spec.origin).parent if spec and spec.origin else None


def _file(name: str) -> Path:
    home = folder()
    assert home is not None
    return home / name


def module(name: str) -> Path | None:
    path = _file(f"bin/{name}.wasm") if folder() else None
    return path if path and path.is_file() else None


def stamp() -> Path:
    """A small file that changes whenever any of the others does."""
    return _file("__init__.py")


def sysroot(target: Target) -> Path:
    return _file(target.triplet)


def static_link(target: Target, inputs: Sequence[str | Path]) -> list[str | Path]:
    """The linker's arguments for what `gcc -static` would do with the inputs."""
    libraries = sysroot(target) / "lib"
    arguments: list[str | Path] = ["-L", libraries]
    for word in (sysroot(target) / "link").read_text("ascii").split():
        if word == _INPUTS:
            arguments += inputs
        else:
            arguments.append(libraries / word if word.endswith(".o") else word)
    return arguments
