"""A record of all that an assignment's tests look at, taken while they run.

Python's audit events report each file opened and each folder listed. That includes a build's
inputs, since the build fingerprints every file that its tools have read. A look at a file's
existence or at the environment raises no event, so those functions are wrapped.
"""

import contextlib
import functools
import os
import site
import stat
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import FrameType
from typing import Any

import pytest

from harness.resources import ASM, PACKAGE
from harness.toolchain.dependencies import digest

FILE, NAMES, MODULES, KIND, VARIABLE = "file", "names", "modules", "kind", "variable"

_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_SITES = (*site.getsitepackages(), site.getusersitepackages())
_SYSTEM = ("/bin", "/etc", "/lib", "/lib64", "/usr/bin", "/usr/include", "/usr/lib", "/usr/libexec")
_INSTALLED = (_STANDARD_LIBRARY, *_SITES, *_SYSTEM)
_NO_FILES = ("/dev", "/proc", "/sys")
_STARTS = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.exec", "os.fork")


def is_within(path: str, folders: Iterable[str]) -> bool:
    return (path + os.sep).startswith(tuple(folder + os.sep for folder in folders))


def is_installed(path: str) -> bool:
    """Whether it belongs to Python or the system, and so not to a course."""
    cross_toolchain = path.startswith("/usr/") and "-linux-" in path.split("/")[2]
    return cross_toolchain or is_within(path, _INSTALLED)


def state_of(dependency: str) -> str:
    """The present state of `KIND:NAME`; empty if there is no such thing."""
    kind, _, name = dependency.partition(":")
    if kind == VARIABLE:
        return digest(os.fsencode(os.environ[name])) if name in os.environ else ""
    try:
        if kind in (NAMES, MODULES):
            names = (it for it in os.listdir(name) if kind == NAMES or it.endswith(".py"))
            return digest(os.fsencode("/".join(sorted(set(names) - {"__pycache__"}))))
        status = os.stat(name)
        if not stat.S_ISREG(status.st_mode):
            return "folder" if stat.S_ISDIR(status.st_mode) else "special"
        if is_installed(name):
            return f"{status.st_size} {status.st_mtime_ns}"
        return digest(Path(name).read_bytes()) if kind == FILE else f"{status.st_size} bytes"
    except (OSError, ValueError):
        return ""


class Reads:
    """`states` has each dependency as it was when first seen.

    `asked` are those that the assignment's own code looked at. `copied` are the files that were
    copied to where a submission can see them. `is_whole` is false once a test has started a
    program of its own, whose reads cannot be seen.
    """

    def __init__(self) -> None:
        self.states: dict[str, str] = {}
        self.asked: set[str] = set()
        self.copied: set[str] = set()
        self.is_whole = True


class _Watcher:
    def __init__(self, root: Path, ignored: Iterable[Path]) -> None:
        self.reads, self.is_on = Reads(), True
        self._root = str(root)
        self._ignored = [*_NO_FILES, *map(str, (root, PACKAGE, ASM, *ignored))]
        self._busy: set[int] = set()  # the threads that are taking a state

    def on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self.is_on:
            return
        if event == "open":
            if not arguments[2] & (os.O_WRONLY | os.O_TRUNC):
                self.note(FILE, arguments[0])
        elif event == "sqlite3.connect":
            self.note(FILE, arguments[0])
        elif event in ("os.listdir", "os.scandir"):
            self.note(MODULES if _caller() == "importer" else NAMES, arguments[0] or ".")
        elif event in ("tempfile.mkdtemp", "tempfile.mkstemp"):
            self._ignored.append(os.path.abspath(os.fsdecode(arguments[0])))
        elif event == "shutil.copyfile":
            source, copy = (os.path.abspath(os.fsdecode(each)) for each in arguments)
            if is_within(copy, [self._root]):
                self.reads.copied.add(source)
        elif event in _STARTS and _caller() == "assignment":
            self.reads.is_whole = False

    def note(self, kind: str, what: object) -> None:
        thread = threading.get_ident()
        if not self.is_on or thread in self._busy or not isinstance(what, str | bytes | Path):
            return
        name = os.fsdecode(what)
        if kind != VARIABLE:
            path = Path(name).absolute()  # `..` stays, as it may follow a link
            if kind == FILE and path.parent.name == "__pycache__":
                path = path.parent.with_name(f"{path.name.partition('.')[0]}.py")
            name = str(path)
            if "__pycache__" in name or is_within(os.path.normpath(name), self._ignored):
                return
        dependency = f"{kind}:{name}"
        if _caller() == "assignment":
            self.reads.asked.add(dependency)
        elif kind == VARIABLE:
            return
        if dependency not in self.reads.states:
            self._busy.add(thread)
            try:
                self.reads.states[dependency] = state_of(dependency)
            finally:
                self._busy.remove(thread)

    def noting(self, kind: str, position: int, function: Callable[..., Any]) -> Callable[..., Any]:
        """The function, which now notes its argument at that position."""

        @functools.wraps(function)
        def wrapper(*arguments: Any, **keywords: Any) -> Any:
            if len(arguments) > position:
                self.note(kind, arguments[position])
            return function(*arguments, **keywords)

        return wrapper


@contextlib.contextmanager
def watching(root: Path, ignored: Iterable[Path]) -> Iterator[Reads]:
    """`root` is the submission's copy. Only for a worker, since an audit hook is never removed."""
    watcher = _Watcher(root, ignored)
    sys.addaudithook(watcher.on_event)
    with pytest.MonkeyPatch.context() as patch:
        for owner, name, kind, position in (
            (os, "stat", KIND, 0),
            (os, "lstat", KIND, 0),
            (os, "access", KIND, 0),
            (Path, "stat", KIND, 0),  # Python 3.10's keeps its own `os.stat`
            (type(os.environ), "__getitem__", VARIABLE, 1),
        ):
            patch.setattr(owner, name, watcher.noting(kind, position, getattr(owner, name)))
        try:
            yield watcher.reads
        finally:
            watcher.is_on = False


def _caller() -> str:
    """The standard library's caller: the `importer` or pytest, a `library`, or the `assignment`."""
    frame: FrameType | None = sys._getframe()
    while frame:
        if party := _party_of(frame.f_code.co_filename):
            return party
        frame = frame.f_back
    return "library"


@functools.cache
def _party_of(file: str) -> str | None:
    if file.startswith("<frozen importlib") or {"importlib", "_pytest"} & {*file.split(os.sep)}:
        return "importer"
    if is_within(file, (str(PACKAGE), *_SITES)):
        return None if file == __file__ else "library"
    return None if file.startswith("<") or is_within(file, [_STANDARD_LIBRARY]) else "assignment"
