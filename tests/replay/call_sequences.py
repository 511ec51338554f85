"""Seeded sequences of system calls, for the programs in programs/calls.

An argument is a number, a path, bytes, a tuple of words (the last three are passed by address), or
a `Place`. A call has a bad address only if all else is right, since QEMU finds that fault first.
"""

import random
from typing import NamedTuple

REPORTS, RANDOM, NULL, SPARE = 99, 98, 97, 96  # descriptors that no random call touches
HERE, NOWHERE = -100, 8
PATHS = (
    *("a", "b", "old.txt", "new.txt", "dir", "dir/in.txt", "dir/a", "empty", "empty/b") * 4,
    *("link", "dangling", "loop", "way/in.txt", "way/../a", "dir/../b", "./a", "dir//a", "a/b"),
    *("", ".", "dir/.", "dir/..", "dir/", "a/", "old.txt/", "none/a", "none/../a", "é", "n" * 256),
)


class Place(NamedTuple):
    label: str
    offset: int = 0


BUFFER = Place("buffer")


def opening(target):
    """The calls with which every sequence starts."""
    return [
        ("dup3", 1, REPORTS, 0),
        *(
            call
            for path, number in (("/dev/urandom", RANDOM), ("/dev/null", NULL), ("spare", SPARE))
            for call in (
                ("openat", HERE, path, 2 | target.emulation.abi.open.create, 0o600),
                ("dup3", 3, number, 0),
                ("close", 3),
            )
        ),
        ("write", SPARE, b"0123456789", 10),
        ("close", 0),  # a file in a process, and a pipe on the engine
    ]


def sequence(target, seed, length):
    rng, abi = random.Random(seed), target.emulation.abi
    known, pick = abi.open, rng.choice

    def descriptor():
        return pick((0, 0, 0, 1, 2, 3, 3, 3, 4, 4, 5, 6, -1))

    def folder():
        return HERE if rng.random() < 0.9 else descriptor()

    def path():
        return pick(PATHS)

    def new_path():
        return path().rstrip("/")  # releases of Linux differ over a last slash here

    def flags():
        rare = (known.exclusive, known.truncate, known.append, known.close_on_exec, known.no_follow)
        kind = pick((0, 0, known.create, known.create, known.create, known.directory))
        return pick((0, 1, 2, 2, 2)) | kind | sum(it for it in rare if rng.random() < 0.15)

    def mode():
        return pick((0o644, 0o666, 0o777, 0o755, 0o700, 0o400, 0o200))

    def text():
        content = rng.randbytes(pick((0, 1, 5, 40)))
        return content, len(content)

    def size():
        return pick((0, 1, 7, 100))

    def offset():
        return pick((0, 0, 2, 9, 150, -1, -4))

    def page():
        return Place("pages", pick((0, 4096, 8192, 100)))

    def duration():
        return pick(((0, 1000), (0, 0), (0, 10**9), (-1, 0), (0, -1)))

    common = [
        lambda: ("openat", folder(), path(), flags(), mode()),
        lambda: ("read", descriptor(), BUFFER, size()),
        lambda: ("write", descriptor(), *text()),
        lambda: ("lseek", descriptor(), offset(), pick((0, 1, 1, 9))),
        lambda: ("close", descriptor()),
    ]
    others = [
        lambda: ("open", path(), flags(), mode()),
        lambda: ("openat", HERE, pick(("/dev/null", "/dev/zero")), pick((0, 1, 2)), 0),
        lambda: ("openat", HERE, ".", pick((0, 2)) | known.nameless | known.directory, 0o600),
        lambda: ("writev", pick((NULL, SPARE)), (*text(), *text()), pick((0, 1, 2, -1))),
        lambda: ("pread64", descriptor(), BUFFER, size(), offset()),
        lambda: ("pwrite64", descriptor(), *text(), offset()),
        lambda: ("lseek", SPARE, offset(), 2),
        lambda: ("ftruncate", descriptor(), offset()),
        lambda: ("fchmod", SPARE, mode()),
        lambda: (pick(("fsync", "fdatasync", "dup")), descriptor()),
        lambda: ("dup2", descriptor(), descriptor()),
        lambda: ("dup3", descriptor(), descriptor(), pick((0, 0, known.close_on_exec, 1))),
        lambda: ("fcntl", descriptor(), pick((0, 1030)), pick((0, 5, -1))),
        lambda: ("fcntl", descriptor(), pick((1, 2, 3, 3)), pick((0, 1))),
        lambda: ("fcntl", descriptor(), 4, pick((0, known.append))),
        lambda: ("fcntl", SPARE, 999, 0),
        lambda: ("ioctl", descriptor(), abi.terminal.get_modes, BUFFER),
        lambda: ("fstat", descriptor(), BUFFER),
        lambda: ("newfstatat", folder(), path(), BUFFER, pick((0, 0, 0x100, 0x1000))),
        lambda: ("readlinkat", folder(), path(), BUFFER, pick((3, 100))),
        lambda: ("faccessat", folder(), path(), pick((0, 1, 2, 4, 6, 8))),
        lambda: ("access", path(), pick((0, 1, 2, 4))),
        lambda: ("mkdirat", folder(), path(), 0o755),
        lambda: ("mkdir", path(), 0o700),
        lambda: ("unlinkat", folder(), path(), pick((0, 0, 0x200, 1))),
        lambda: (pick(("unlink", "rmdir")), path()),
        lambda: ("renameat", folder(), path(), folder(), new_path()),
        lambda: ("rename", path(), new_path()),
        lambda: ("getcwd", BUFFER, pick((1, 248))),
        lambda: ("clock_gettime", pick((0, 1, 2, 3, 4, 7, 99)), pick((BUFFER, BUFFER, NOWHERE))),
        lambda: (pick(("gettimeofday", "time", "times")), pick((BUFFER, NOWHERE)), 0),
        lambda: ("nanosleep", duration(), 0),
        lambda: ("clock_nanosleep", pick((0, 1)), 0, duration(), 0),
        lambda: ("getrandom", BUFFER, size(), pick((0, 1, 6, 64))),
        lambda: ("read", RANDOM, BUFFER, size()),
        lambda: pick((("read", RANDOM, NOWHERE, 1), ("write", SPARE, NOWHERE, 1))),
        lambda: pick((("openat", HERE, NOWHERE, 0), ("fstat", SPARE, NOWHERE))),
        lambda: ("mprotect", page(), 4096, 3),
        lambda: ("munmap", Place("pages", pick((3 * 4096, 100))), pick((0, 4096))),
        lambda: ("mmap", 0, pick((0, 5000)), 3, abi.anonymous | 2),
        lambda: (pick(("getuid", "geteuid", "getgid", "sched_yield")),),
    ]
    calls = opening(target)
    while len(calls) < length:
        call = pick(common if rng.random() < 0.45 else others)()
        if call[0] in target.linux.numbers:
            calls.append(call)
    return calls


def encode(calls, image):
    """The content of `script`: the calls, and then all that they point to."""
    target, pool = image.target, bytearray()
    start = image.labels["script"] + (5 * len(calls) + 1) * target.word

    def words(values):
        numbers = [word(each) % 256**target.word for each in values]
        return b"".join(each.to_bytes(target.word, target.byte_order) for each in numbers)

    def word(value):
        if isinstance(value, int):
            return value
        if isinstance(value, Place):
            return image.labels[value.label] + value.offset
        content = value.encode() if isinstance(value, str) else value
        content = words(content) if isinstance(content, tuple) else content
        address = start + len(pool)
        pool.extend(content + bytes(8 - len(content) % 8))
        return address

    numbers = {name: n for n, name in target.emulation.abi.names.items()} | target.linux.numbers
    table = [words((numbers.get(name, name), *rest, 0, 0, 0, 0)[:5]) for name, *rest in calls]
    return b"".join(table) + bytes(target.word) + pool
