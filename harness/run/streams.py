"""The standard streams of a program whose output we keep."""

from abc import ABC, abstractmethod

from harness.host.process import MIB

MAX_OUTPUT = 8 * MIB
CTRL_C, CTRL_D = b"\x03", b"\x04"


class Streams(ABC):
    """On a terminal, `stdout` has standard error and the echo of the input too."""

    def __init__(self) -> None:
        self.stdout, self.stderr = bytearray(), bytearray()

    @property
    def echoes(self) -> bool:
        return False

    @abstractmethod
    def send(self, content: bytes) -> None: ...
