"""The system calls that change the map of memory: their answers, and then their effects."""

import functools

from harness.arch.errors import Errno, SyscallError
from harness.host.process import MIB
from harness.replay.cpu.halt import cannot_replay
from harness.replay.cpu.memory import PAGE, READ, WRITE, Memory, Region, page_up
from harness.replay.kernel.request import Handler, Request

MAX_MAPPING = 1024 * MIB  # the memory of the machine that we play
_GAP_ABOVE_STACK = 8 * MIB
_ANY_ACCESS = 7
_SHARED, _PRIVATE, _KIND, _FIXED, _FIXED_IF_FREE = 1, 2, 0xF, 0x10, 0x10_0000  # mmap's flags
_MAY_MOVE = 1
_MERE_HINTS = (0, 1, 2, 3)  # madvise's
_LOWEST_ADDRESS = 0x1_0000


def memory_handlers(stack_top: int) -> dict[str, Handler]:
    lowest = stack_top + _GAP_ABOVE_STACK
    return {
        "brk": _move_break,
        "mmap": functools.partial(_map, lowest),
        "mremap": functools.partial(_remap, lowest),
        "munmap": _unmap,
        "mprotect": _protect,
        "madvise": _advise,
    }


def _move_break(call: Request) -> int:
    wanted, end = call.arguments[0], page_up(call.state.program_break)
    is_free = call.memory.free_span(wanted - end, end) == end
    is_near = call.state.first_break <= wanted <= end + MAX_MAPPING
    return wanted if is_near and is_free else call.state.program_break


def _map(lowest: int, call: Request) -> int:
    (address, size, access), flags = call.arguments[:3], call.integer(3)
    _require_anonymous(call)
    if not size or not flags & _KIND:
        raise SyscallError(Errno.EINVAL)
    is_usual = flags & _KIND in (_SHARED, _PRIVATE) and not flags & _FIXED_IF_FREE
    if not is_usual or access & ~_ANY_ACCESS:
        raise cannot_replay(f"it uses mmap with the protection {access:#x} and flags {flags:#x}")
    if size > MAX_MAPPING:
        raise SyscallError(Errno.ENOMEM)
    if not flags & _FIXED:
        return _free_span(call, size, lowest)
    if _aligned(call) < _LOWEST_ADDRESS or not _is_in_user_space(call, address + size):
        raise cannot_replay(f"it uses mmap at the address {address:#x}")
    return address


def _remap(lowest: int, call: Request) -> int:
    address, old, new = _aligned(call), *map(page_up, call.arguments[1:3])
    is_usual = call.integer(3) == _MAY_MOVE and old and new
    if not is_usual or call.memory.accessible(address, old, WRITE) < old:
        raise cannot_replay("it uses mremap otherwise than `realloc` does")
    if new > MAX_MAPPING:
        raise SyscallError(Errno.ENOMEM)
    return address if new <= old else _free_span(call, new, lowest)


def _unmap(call: Request) -> int:
    size = call.arguments[1]
    if not size or not _is_in_user_space(call, _aligned(call) + size):
        raise SyscallError(Errno.EINVAL)
    return 0


def _protect(call: Request) -> int:
    if call.arguments[2] & ~_ANY_ACCESS:
        raise cannot_replay(f"it uses mprotect with the protection {call.arguments[2]:#x}")
    return _require_mapped(call)


def _advise(call: Request) -> int:
    if call.integer(2) not in _MERE_HINTS:
        raise cannot_replay(f"it uses madvise with the advice {call.integer(2)}")
    return _require_mapped(call)


def _aligned(call: Request) -> int:
    if call.arguments[0] % PAGE:
        raise SyscallError(Errno.EINVAL)
    return call.arguments[0]


def _is_in_user_space(call: Request, end: int) -> bool:
    return end <= call.abi.user_space


def _free_span(call: Request, size: int, lowest: int) -> int:
    address = call.memory.free_span(page_up(size), lowest)
    if not _is_in_user_space(call, address + size):
        raise SyscallError(Errno.ENOMEM)
    return address


def _require_mapped(call: Request) -> int:
    start, size = _aligned(call), page_up(call.arguments[1])
    overlaps = (min(it.end, start + size) - max(it.start, start) for it in call.memory.regions)
    if sum(each for each in overlaps if each > 0) < size:
        raise SyscallError(Errno.ENOMEM)
    return 0


def _require_anonymous(call: Request) -> None:
    if not call.integer(3) & call.abi.anonymous:
        raise cannot_replay("it maps a file into memory")


# Effects


def change_map(name: str, call: Request, result: int) -> None:
    """After any call that has succeeded."""
    memory, state, (start, size, third) = call.memory, call.state, call.arguments[:3]
    if name == "brk":
        old, new = page_up(state.program_break), page_up(result)
        if start:
            memory.unmap(new, max(old, new))
            map_zeros(memory, old, max(new - old, 0), READ | WRITE)
        elif result != state.program_break:  # a real kernel's break starts at a random place
            state.first_break = result
        state.program_break = result
    elif name == "mmap":
        _require_anonymous(call)
        map_zeros(memory, result, size, third)
    elif name == "mremap":
        content = memory.read(start, min(page_up(size), page_up(third)))
        memory.unmap(start, start + page_up(size))
        map_zeros(memory, result, third, READ | WRITE)
        memory.write(result, content)
    elif name == "munmap":
        memory.unmap(start, start + page_up(size))
    elif name == "mprotect":
        memory.protect(start, start + page_up(size), third & _ANY_ACCESS)


def map_zeros(memory: Memory, address: int, size: int, access: int) -> None:
    memory.map(Region(address, address + page_up(size), access & _ANY_ACCESS))
