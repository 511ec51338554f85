"""A real process that has stopped, as a StoppedMachine."""

from typing import TYPE_CHECKING

from harness.run.frame import Frame
from harness.run.native.probe import PAGE, Probe
from harness.run.protocol import ProbeLost

if TYPE_CHECKING:
    from harness.toolchain.elf.image import Image


class StoppedProcess:
    """Memory is fetched a page at a time and kept, so this holds until the program resumes."""

    def __init__(self, frame: Frame, probe: Probe) -> None:
        self.target, self.signal, self.fault_address = (
            frame.target,
            frame.signal,
            frame.fault_address,
        )
        self._frame, self._probe = frame, probe
        self._pages: dict[int, bytes] = {}
        self._is_lost = False

    def register(self, name: str) -> int:
        return self._frame[name]

    def read(self, address: int, size: int) -> bytes:
        number, offset = divmod(address, PAGE)
        content = b""
        while len(content) < offset + size and (page := self._page(number)):
            content, number = content + page, number + 1
        return content[offset : offset + size]

    def _page(self, number: int) -> bytes:
        if number not in self._pages and not self._is_lost:
            try:
                self._pages[number] = self._probe.read(number * PAGE, PAGE)
            except ProbeLost:
                self._is_lost = True  # finding that out can be slow
        return self._pages.get(number, b"")


class UnhookedProcess(StoppedProcess):
    """It looks as if the library's system calls had never been hooked."""

    def __init__(self, frame: Frame, probe: Probe, image: "Image") -> None:
        linux, frame = frame.target.linux, frame.copy()
        pc = place = frame["pc"]
        if image.runtime["before"] <= pc < image.runtime["recorder_end"]:
            place = frame[linux.hook_return]
        for site, stub in image.library_stubs.items():
            if place in stub:
                size = image.target.system_call_size
                is_done = image.read(pc - size, size) == linux.instruction
                frame.jump(image.code_pointer(site) + is_done * len(image.system_call_at(site)))
        super().__init__(frame, probe)
        self._image = image

    def read(self, address: int, size: int) -> bytes:
        content, section = super().read(address, size), self._image.section_at(address)
        is_code = section and section.executable
        return self._image.without_hooks(address, content) if is_code else content
