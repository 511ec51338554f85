"""The three ways to confine a submission: bubblewrap, an unprivileged user, or limits alone."""

import contextlib
import functools
import os
import site
import subprocess
import sysconfig
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import replay
from harness.arch import TARGETS
from harness.diagnostics import Refusal, refuse
from harness.host import forms
from harness.host.process import MIB, Launch
from harness.resources import ASM, PACKAGE
from harness.toolchain import tools

if forms.IS_LINUX:  # elsewhere there is only Unconfined
    from harness.host.linux import chroot, landlock, seccomp
    from harness.host.linux.workers import become_child

PROGRAM_MEMORY = 512 * MIB
FILE_SIZE = 16 * MIB
_OPEN_FILES = 256  # above the probe's descriptor
_PROCESSES = 256
_SCRATCH_SIZE = 4 * FILE_SIZE
_ROOT, _NOBODY = 0, 65534
_REPLAYS = 65533  # a group that a replay is in, and a program is not
_ENVIRONMENT = {"PATH": "/usr/bin:/bin", "LC_ALL": "C"}
_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64")
_TOOLCHAIN = (
    "/bin",
    "/usr/bin",
    "/usr/libexec",
    "/usr/include",
    *sorted({f"/usr/{target.triplet}" for target in TARGETS.values()}),
)


@dataclass(frozen=True)
class Unconfined:
    """Limits, and no source from outside the submission; a program can reach all that we can.

    `secrets` are folders that the other kinds of sandbox must hide.
    """

    root: Path
    cache: Path
    secrets: tuple[Path, ...] = ()

    @contextlib.contextmanager
    def tool(self, launch: Launch, scratch: Path, *, forks: bool) -> Iterator[Launch]:
        yield launch

    @contextlib.contextmanager
    def program(self, launch: Launch, executable: Path, emulator_memory: int) -> Iterator[Launch]:
        with tempfile.TemporaryDirectory(dir=self.cache.parent) as folder:
            yield _limited(launch, emulator_memory)._replace(cwd=launch.cwd or Path(folder))

    def replay(self, readable: Sequence[str | Path]) -> None:
        return


class _Filtered(Unconfined):
    """A replay is our own Python, forked, so both real sandboxes confine it from within."""

    def replay(self, readable: Sequence[str | Path]) -> None:
        python = (os.path.dirname(sysconfig.get_path("stdlib")), *site.getsitepackages())
        ours = (*_LIBRARIES, *python, site.getusersitepackages(), str(PACKAGE), str(ASM))
        code = seccomp.replay()  # while libseccomp can still be found
        seccomp.forgo_privileges()
        hide = landlock.allow_only_reading if landlock.is_available() else self._without_landlock
        hide([*ours, self.root, self.cache, *readable])
        seccomp.install(code)

    def _without_landlock(self, readable: Sequence[str | Path]) -> None:
        chroot.keep_only(readable)


def _limited(launch: Launch, emulator_memory: int) -> Launch:
    limits = {
        "memory": emulator_memory + PROGRAM_MEMORY,
        "file_size": FILE_SIZE,
        "open_files": _OPEN_FILES,
    }
    return launch._replace(limits={**launch.limits, **limits}, env=_ENVIRONMENT)


class Unprivileged(_Filtered):
    """For root inside a container, where bubblewrap cannot start. File modes hide the secrets."""

    @contextlib.contextmanager
    def tool(self, launch: Launch, scratch: Path, *, forks: bool) -> Iterator[Launch]:
        _chown_all(scratch, _NOBODY)
        try:
            with _as_nobody(launch, None if forks else seccomp.program(threads=False)) as confined:
                yield confined
        finally:
            _chown_all(scratch, _ROOT)

    @contextlib.contextmanager
    def program(self, launch: Launch, executable: Path, emulator_memory: int) -> Iterator[Launch]:
        with super().program(launch, executable, emulator_memory) as limited:
            assert limited.cwd is not None
            _chown_all(limited.cwd, _NOBODY)
            few = limited._replace(limits={**limited.limits, "processes": _PROCESSES})
            with _as_nobody(few, seccomp.program(threads=bool(emulator_memory))) as confined:
                yield confined

    def _without_landlock(self, readable: Sequence[str | Path]) -> None:
        """A container allows no namespaces, so the replay gets the rights of the program."""
        _become_nobody(_REPLAYS)
        become_child(unwinds=False)  # Linux forgets this when the user changes
        for needed in (sysconfig.get_path("stdlib"), PACKAGE):
            if not os.access(needed, os.R_OK):
                message = f"without Landlock a replay runs as `nobody`, who cannot read {needed}"
                raise refuse("no-sandbox", message, tip="install it where every user can read it")

    @staticmethod
    def hide_installation(folder: Path, secret: Path) -> None:
        """Hide the folder that we run from. A replay may still import from it, but for `secret`."""
        os.chown(folder, _ROOT, _REPLAYS)
        folder.chmod(0o710)
        if secret.exists():
            secret.chmod(0o700)


def _become_nobody(*groups: int) -> None:
    os.setgroups(groups)
    os.setgid(_NOBODY)
    os.setuid(_NOBODY)


def _chown_all(folder: Path, owner: int) -> None:
    for path in (folder, *folder.rglob("*")):
        os.chown(path, owner, owner, follow_symlinks=False)


@contextlib.contextmanager
def _as_nobody(launch: Launch, code: bytes | None) -> Iterator[Launch]:
    def drop_privileges() -> None:
        _become_nobody()
        if code is None:
            seccomp.forgo_privileges()
        else:
            seccomp.install(code)

    try:
        yield launch._replace(prepare=(*launch.prepare, drop_privileges))
    except subprocess.SubprocessError:  # all that Popen reports of an error before the exec
        message = "this machine refused the seccomp filter or the user `nobody`, so nothing was run"
        tip = "grade on a machine or in a container that allows both"
        raise refuse("no-sandbox", message, tip=tip) from None


class Bubblewrap(_Filtered):
    """No network, no other processes, and a read-only root with only what is needed."""

    @contextlib.contextmanager
    def tool(self, launch: Launch, scratch: Path, *, forks: bool) -> Iterator[Launch]:
        mounts = [
            *self._system(launch.argv[0], (*_LIBRARIES, *_TOOLCHAIN)),
            *("--ro-bind", self.root, self.root),
            *("--ro-bind", self.cache, self.cache),
            *("--bind", scratch, scratch),
            *("--chdir", launch.cwd or scratch),
        ]
        with _wrapped(launch, mounts, None if forks else seccomp.program(threads=False)) as wrapped:
            yield wrapped

    @contextlib.contextmanager
    def program(self, launch: Launch, executable: Path, emulator_memory: int) -> Iterator[Launch]:
        size = ("--size", str(_SCRATCH_SIZE)) if _can_limit_size() else ()
        mounts: list[str | Path] = [
            *(self._system(launch.argv[0], _LIBRARIES) if emulator_memory else ()),
            *(("--bind", launch.cwd) if launch.cwd else (*size, "--tmpfs")),
            *("/scratch", "--chdir", "/scratch"),
            *("--ro-bind", executable, executable),
        ]
        code = seccomp.program(threads=bool(emulator_memory))
        with _wrapped(_limited(launch, emulator_memory), mounts, code) as wrapped:
            yield wrapped

    def _system(self, program: str, folders: Sequence[str]) -> list[str | Path]:
        mounts: list[str | Path] = []
        for folder in filter(os.path.exists, folders):
            is_link = os.path.islink(folder)
            mounts += ["--symlink", os.readlink(folder)] if is_link else ["--ro-bind", folder]
            mounts.append(folder)
        if not program.startswith(tuple(f"{folder}/" for folder in folders)):
            mounts += ["--ro-bind", program, program]
        for secret in map(Path.resolve, self.secrets):
            if secret.is_dir() and any(secret.is_relative_to(folder) for folder in folders):
                mounts += ["--tmpfs", secret, "--remount-ro", secret]
        return mounts


@contextlib.contextmanager
def _wrapped(launch: Launch, mounts: Sequence[str | Path], code: bytes | None) -> Iterator[Launch]:
    with tempfile.TemporaryFile() as file:
        file.write(code or b"")
        file.seek(0)
        argv = [
            tools.BUBBLEWRAP.require(),
            "--unshare-all",
            "--die-with-parent",
            "--cap-drop",
            "ALL",
        ]
        argv += map(str, mounts)
        for device in ("/dev/null", "/dev/urandom"):
            argv += ["--dev-bind", device, device]
        argv += ["--remount-ro", "/"]
        descriptors = launch.descriptors
        if code is not None:
            argv += ["--seccomp", str(file.fileno())]
            descriptors += (file.fileno(),)
        yield launch._replace(argv=[*argv, "--", *launch.argv], descriptors=descriptors, cwd=None)


@functools.cache
def _can_limit_size() -> bool:
    usage = subprocess.run([tools.BUBBLEWRAP.require(), "--help"], capture_output=True, check=False)
    return b"--size" in usage.stdout


def bubblewrap_problem() -> str | None:
    """Why bubblewrap cannot be used here, if it cannot."""
    if not forms.IS_LINUX:
        return forms.needs_linux("the grading sandbox")
    path = tools.BUBBLEWRAP.find()
    if path is None:
        return f"bubblewrap is not installed; {tools.install_advice(tools.BUBBLEWRAP.package)}"
    try:
        code = seccomp.program(threads=False)
    except Refusal:
        return f"libseccomp is not installed; {tools.install_advice('libseccomp2')}"
    command = [path, "--unshare-all", "--ro-bind", "/", "/"]
    command += ["--seccomp", "0"]  # read from standard input
    command += ["--", path, "--version"]
    done = subprocess.run(command, input=code, capture_output=True, check=False)
    _ = _can_limit_size(), seccomp.replay()  # once, before the workers are forked
    if done.returncode:
        return f"bubblewrap cannot start here ({done.stderr.decode(errors='replace').strip()})"
    if replay.is_available() and not (landlock.is_available() or _can_chroot()):
        return "a replay cannot be confined here, as Linux has neither Landlock nor user namespaces"
    return None


def _can_chroot() -> bool:
    if (pid := os.fork()) == 0:
        try:
            chroot.keep_only(_LIBRARIES)
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(pid, 0)[1] == 0


def require_bubblewrap() -> type[Unconfined]:
    if problem := bubblewrap_problem():
        advice = "pass --no-sandbox only if you trust every submission, or are in a container"
        raise refuse("no-sandbox", f"{problem}; {advice}")
    return Bubblewrap
