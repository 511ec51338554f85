"""The effects on kinds of the C library's functions and of the system's services."""

from collections.abc import Callable

from harness.arch.target import Target
from harness.systems import libc
from harness.systems.signatures import Takes
from harness.systems.system import System

_MAX_FORMAT_BYTES = 4096


def library_kinds(
    function: str, target: Target, read: Callable[[str, int], bytes]
) -> libc.CallKinds:
    """`read` gives some bytes from the address in a register."""
    text = b""
    if libc.takes_format(function):
        register = libc.format_register(function, target)
        text = read(register, _MAX_FORMAT_BYTES).partition(b"\0")[0]
    return libc.call_kinds(function, text, target)


def may_store(function: str) -> bool:
    """Whether it may write to the program's own variables."""
    taken = [each.takes for each in libc.LIBC_PARAMETERS.get(function, ())]
    is_reader = function.endswith("scanf") or Takes.DESTINATION in taken
    return is_reader or libc.may_store_an_address(function)


def service_may_store(system: System, number: int | None) -> bool:
    signature = None if number is None else system.signatures().get(number)
    taken = [each.takes for each in signature.parameters.values()] if signature else []
    return number is None or number not in system.services() or Takes.DESTINATION in taken
