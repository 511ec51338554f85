"""The user's change of one value."""

from harness.debug.session import DebugSession
from harness.diagnostics import refuse


def set_value(session: DebugSession, where: str | range, bits: int) -> None:
    """Set a register, or some bytes of memory."""
    session.pause()
    if session.timeline.position.has_ended:
        raise refuse("usage", "The program has ended. Step back to change a value.")
    try:
        if isinstance(where, str):
            session.set_register(where, bits)
        else:
            order = session.timeline.target.byte_order
            session.write(where.start, bits.to_bytes(len(where), order))
    except ValueError as error:
        raise refuse("usage", f"That cannot be changed: {error}.") from None
