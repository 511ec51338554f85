"""The kernel text segment, whose blocks may be written in any order."""

from collections.abc import Iterator

from harness.mars.syntax.tokens import Mistake

START, HANDLER, END = 0x8000_0000, 0x8000_0180, 0x8040_0000
_WORD_BYTES = 4
_EXIT = ("j __asmlab_kernel_finish", "nop")


class KernelBlock:
    """Lines of GNU text. `size` is an upper bound, in bytes."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.size = 0


class KernelText:
    def __init__(self) -> None:
        self._blocks = {START: KernelBlock()}
        self.current = self._blocks[START]

    @property
    def has_handler(self) -> bool:
        return HANDLER in self._blocks and self._blocks[HANDLER].size > 0

    def reopen(self, address: int | None) -> None:
        """`.ktext`, perhaps with an address."""
        if address is None:
            return
        if not START <= address < END or address % _WORD_BYTES:
            raise Mistake(
                "bad-directive",
                f"{address:#x} is not the address of a word in the kernel text segment",
                f"an exception handler starts with `.ktext {HANDLER:#x}`",
            )
        self.current = self._blocks.setdefault(address, KernelBlock())
        if self.current.size:
            message = f"there is already code at {address:#x}"
            raise Mistake("bad-directive", message, "to go on after it, leave the address out")

    def gnu_lines(self) -> Iterator[str]:
        """Our code is longer than MARS's, so a block may have to start later than it asks."""
        yield '.section .ktext, "ax"'
        end = START
        for address, block in sorted(self._blocks.items()):
            if end > START:
                yield from _EXIT
                end += _WORD_BYTES * len(_EXIT)
            if address >= end:
                yield f".org {address - START}"
            if address == HANDLER and self.has_handler:
                yield "__asmlab_handler:"
            yield from block.lines
            end = max(address, end) + block.size
        yield "kernel_guard"
