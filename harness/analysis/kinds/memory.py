"""The kinds of the values in memory."""

from harness.analysis.kinds.declared import DeclaredData, DeclaredKinds
from harness.analysis.kinds.rule import CELL, Cell, Held, either

Location = int | DeclaredData | None  # an address, somewhere in an array, or anywhere


class MemoryKinds:
    """`cells` are by address, and `arrays` has what was stored at unknown indexes.

    After a store that was not followed, only `.float` and `.double` still tell what a variable
    holds, since `.word` and `.space` serve as room for anything.
    """

    def __init__(self, declared: DeclaredKinds) -> None:
        self._declared = declared
        self.cells: dict[int, Cell] = {}
        self.arrays: dict[DeclaredData, Cell] = {}
        self.is_exact = True

    def copy(self) -> "MemoryKinds":
        copy = MemoryKinds(self._declared)
        copy.cells, copy.arrays, copy.is_exact = (
            self.cells.copy(),
            self.arrays.copy(),
            self.is_exact,
        )
        return copy

    def load(self, where: Location, site: int) -> Cell:
        if where is None:
            return None
        if isinstance(where, int):
            return self.cells[where] if where in self.cells else self._unstored(where, site)
        cell = self._since_start(where, self._declared.element(where, site))
        for address, stored in self.cells.items():
            if address in where.extent:
                cell = either(cell, stored)
        return cell

    def store(self, where: Location, cell: Cell) -> None:
        if isinstance(where, int):
            self.cells[where - where % CELL] = cell
            before = self.cells.get(where - CELL)
            if isinstance(before, Held) and before.is_short:
                self.cells[where - CELL] = before._replace(is_short=False)
            return
        for address, old in self.cells.items():
            if where is None or address in where.extent:
                self.cells[address] = either(old, cell)
        if where is None:
            self.arrays = {array: either(old, cell) for array, old in self.arrays.items()}
            self.is_exact = False
        else:
            self.arrays[where] = either(self.arrays.get(where, cell), cell)

    def erase(self, address: int, size: int) -> None:
        self.cells.update(dict.fromkeys(range(address - address % CELL, address + size, CELL)))

    def join(self, other: "MemoryKinds", site: int) -> bool:
        """Merge `other` into this one, and tell whether that changed anything."""
        before = self.cells, self.arrays, self.is_exact
        self.cells = {
            address: either(self.load(address, site), other.load(address, site))
            for address in self.cells.keys() | other.cells.keys()
        }
        self.arrays = self.arrays | {
            array: either(self.arrays.get(array, cell), cell)
            for array, cell in other.arrays.items()
        }
        self.is_exact &= other.is_exact
        return before != (self.cells, self.arrays, self.is_exact)

    def _unstored(self, address: int, site: int) -> Cell:
        data = None if address % CELL else self._declared.data_at(address)
        return data and self._since_start(data, self._declared.cell(address, site))

    def _since_start(self, data: DeclaredData, cell: Cell) -> Cell:
        if not self.is_exact and not (isinstance(cell, Held) and cell.kind.is_float):
            return None
        return either(cell, self.arrays.get(data, cell))
