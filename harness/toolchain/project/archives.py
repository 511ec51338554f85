"""The members of a static library, in the format of GNU `ar`."""

from harness.diagnostics import refuse, shorten

_MAGIC, _THIN_MAGIC = b"!<arch>\n", b"!<thin>\n"
_HEADER_SIZE, _SIZE_FIELD = 60, slice(48, 58)
_ELF_MAGIC = b"\x7fELF"


def is_archive(content: bytes) -> bool:
    return content.startswith((_MAGIC, _THIN_MAGIC))


def members(path: str, content: bytes) -> list[bytes]:
    """The object files, in order. `ar x` would lose one of two that have the same name."""
    if content.startswith(_THIN_MAGIC):
        message = f"{shorten(path)} is a thin archive, which holds no code; link its .o files"
        raise refuse("bad-file", message)
    found, offset = [], len(_MAGIC)
    while offset < len(content):
        start = offset + _HEADER_SIZE
        size = content[offset:start][_SIZE_FIELD].strip()
        if not size.isdigit() or start + int(size) > len(content):
            raise refuse("bad-file", f"{shorten(path)} is damaged; make or copy it again")
        end = start + int(size)
        if content.startswith(_ELF_MAGIC, start):
            found.append(content[start:end])
        offset = end + end % 2
    return found
