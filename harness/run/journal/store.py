"""The journal of each program's last run, in the cache.

A file is a line with a checksum of the rest, a line of JSON, the stack, and the records.
The stack is without the values of the environment (environment.py).
"""

import contextlib
import json
import os
import zlib
from pathlib import Path

from harness.arch import TARGETS
from harness.diagnostics import refuse
from harness.files import write_whole
from harness.host.process import MIB
from harness.run.journal import environment
from harness.run.journal.journal import Conditions, InitialStack, Journal, Key, WithheldValue
from harness.run.journal.records import Records
from harness.run.protocol import JOURNAL_SIZE
from harness.toolchain.cache import journals_folder
from harness.toolchain.dependencies import digest
from harness.toolchain.executable import Executable

MAX_JOURNALS = 128 * MIB
MAX_PROGRAMS = 200
_FORMAT = 2


def _path(executable: Executable) -> Path:
    """A program is known by its main file, which an edit does not change."""
    main = os.path.realpath(next(iter(executable.sources), executable.path))
    return journals_folder() / f"{digest(os.fsencode(main))}.journal"


def _checksum(content: bytes) -> bytes:
    return b"%d %d" % (_FORMAT, zlib.crc32(content))


def save(executable: Executable, journal: Journal) -> None:
    """Raises OSError or Refusal if it cannot be stored; the earlier one is then still whole."""
    stored = journal.stack and environment.withhold(journal.stack, executable.target)
    pointer, stack, withheld = stored or (None, b"", ())
    records = Records.of(executable.target, journal.answers).content
    room = JOURNAL_SIZE - len(stack)
    conditions, keys = journal.conditions, journal.keys
    facts = {
        **conditions._asdict(),
        "settings": [(label, content.hex()) for label, content in conditions.settings],
        "target": journal.target,
        "status": journal.status if len(records) <= room else None,
        "stack": (pointer, len(stack)),
        "withheld": withheld,
        "keys": None if keys is None else [(tick, code.hex(), *rest) for tick, code, *rest in keys],
    }
    content = json.dumps(facts).encode() + b"\n" + stack + records[:room]
    path = _path(executable)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    write_whole(path, _checksum(content) + b"\n" + content, 0o600)
    _drop_oldest(path.parent)


def forget(executable: Executable) -> bool:
    """Whether the program is now without a last run."""
    path = _path(executable)
    with contextlib.suppress(OSError):
        path.unlink()
    return not os.path.exists(path)


def _drop_oldest(folder: Path) -> None:
    with os.scandir(folder) as entries:
        journals = [(it.stat(), it.path) for it in entries if it.name.endswith(".journal")]
    journals.sort(key=lambda each: each[0].st_mtime_ns, reverse=True)
    total = 0
    for index, (facts, path) in enumerate(journals):
        total += facts.st_size
        if total > MAX_JOURNALS or index >= MAX_PROGRAMS:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(path)


def load(executable: Executable) -> Journal:
    advice = "run it once without --again"
    try:
        checksum, _, content = _path(executable).read_bytes().partition(b"\n")
    except FileNotFoundError:
        raise refuse("no-journal", f"this program has no run to repeat; {advice}") from None
    except OSError as error:
        message = f"cannot read the journal of its last run: {error.strerror}; {advice}"
        raise refuse("no-journal", message) from None
    if checksum != _checksum(content):
        message = "the journal of this program's last run is damaged, or from another release"
        raise refuse("no-journal", f"{message}; {advice}")
    line, _, rest = content.partition(b"\n")
    facts = json.loads(line)
    if facts["target"] != executable.target.name:
        raise refuse("no-journal", f"this program's last run was on {facts['target']}; {advice}")
    settings = tuple((label, bytes.fromhex(text)) for label, text in facts["settings"])
    pointer, size = facts["stack"]
    keys, withheld = facts["keys"], tuple(WithheldValue(*each) for each in facts["withheld"])
    return Journal(
        Conditions(
            facts["executable"], tuple(facts["args"]), facts["seed"], facts["cpu"], settings
        ),
        facts["target"],
        Records(TARGETS[facts["target"]], rest[size:]),
        facts["status"],
        None
        if pointer is None
        else environment.restore(InitialStack(pointer, rest[:size], withheld)),
        keys and [Key(tick, bytes.fromhex(code), *more) for tick, code, *more in keys],
    )
