"""The console of a run on the engine: its input, output and sleeps."""

from typing import Protocol


class Console(Protocol):
    def keys(self) -> bytearray:
        """What has been typed by now. The run removes what it takes, and may put some back."""

    def read(self) -> bytes | None:
        """More standard input. None makes the run wait until it is fed."""

    def sleep(self, duration: float, /) -> bool:
        """False makes the run wait here."""

    def show(self, stream: int, text: bytes) -> None:
        """Each piece of output comes once."""
