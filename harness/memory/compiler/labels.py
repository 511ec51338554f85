"""The label that an address was taken from. Its value cannot tell: `deck+52` is also `pile`."""

import bisect
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from harness.analysis.code import Code
from harness.arch.instruction import Access, Copy
from harness.diagnostics import Place
from harness.memory.values import LabelObject
from harness.present.variables import Variable, Variables

_MACRO_SUFFIX = re.compile(r"_M\d+$")
_BIAS = 256  # how far outside a label an address such as `table-4` may be written
_PAGE = 4096  # every architecture's low part of an address has at least these bits


class LabelOrigins:
    def __init__(self, code: Code, variables: Variables) -> None:
        self._code, self._image = code, code.image
        self._source_map = code.image.source_map
        self._starts = sorted({each.address for each in code.image.symbols if not each.is_internal})
        # Of several labels for one address, all but the last name a group, or the end of one.
        in_order = sorted(variables, key=lambda each: each.place or Place("", 0))
        owners = {each.address: each for each in in_order}.values()
        by_address = sorted(owners, key=lambda each: each.address)
        self._last_ones = {self._image.section_at(it.address): it for it in by_address}
        self._all = [LabelObject(each.address, self._end_of(each), each) for each in owners]
        self._named: dict[str, list[LabelObject]] = defaultdict(list)
        for label in self._all:
            self._named[_MACRO_SUFFIX.sub("", label.variable.name)].append(label)

    def taken_by(self, site: int, effect: Copy | Access) -> LabelObject | None:
        """The label whose address an instruction completes, with a constant or an offset."""
        base = effect.source if isinstance(effect, Copy) else effect.base
        high = base if isinstance(base, int) else self._high_part(site)
        if high is not None:
            return self.at_line(site, high + effect.offset)
        origin = self._image.origin(site)
        if not origin or self._code.target.decoder.low_part not in self._source_map.text(
            origin[-1]
        ):
            return None
        return _only(
            each
            for each in self._on_line(origin[-1])
            if (effect.offset - each.start + _BIAS) % _PAGE <= each.end - each.start + 2 * _BIAS
        )

    def at_line(self, site: int, address: int) -> LabelObject | None:
        """The label that the line of an instruction names, in order to give an address."""
        address %= 1 << 8 * self._code.target.word
        for place in reversed(self._image.origin(site)):
            near = [it for it in self._on_line(place) if address - it.start >= -_BIAS]
            near = [it for it in near if address <= it.end + _BIAS]
            if near:
                is_own_line = place == self._image.origin(site)[-1]
                exact = _only(it for it in near if it.start == address)
                return exact or (_only(near) if is_own_line else None)
        return None

    def in_literal(self, site: int, slot: int, size: int) -> LabelObject | None:
        """The label whose address a load takes from a literal pool, or from a constant word."""
        section, literal = self._image.section_at(slot), self._image.number(slot, size)
        if not literal or section is None:
            return None
        if (label := self.at_line(site, literal)) or section.writable:
            return label
        mentioned = self._named_in(
            name
            for place in self._image.origin(site)
            for word in self._source_map.words(place)
            for declaration in self._source_map.labels.get(word, ())
            for name in declaration.mentions
        )
        return _only(each for each in mentioned if each.start == literal)

    def in_data(self) -> Iterator[tuple[int, LabelObject]]:
        """The words that are declared to hold a label's address."""
        word = self._code.target.word
        for variable in (each.variable for each in self._all if each.variable.width == word):
            named = {
                label.start: label
                for declaration in self._source_map.labels.get(variable.name, ())
                for label in self._named_in(declaration.mentions)
            }
            for address in range(variable.address, variable.end, word) if named else ():
                if (value := self._image.number(address, word)) in named:
                    yield address, named[value]

    def _end_of(self, variable: Variable) -> int:
        """The padding before the user's next label counts as its own."""
        index = bisect.bisect_right(self._starts, variable.address)
        section = self._image.section_at(variable.address)
        if section is None or section.executable or self._last_ones[section] is variable:
            return variable.end
        return max(min([*self._starts[index : index + 1], section.end]), variable.end)

    def _high_part(self, site: int) -> int | None:
        """The constant with which the same pseudo-instruction began."""
        row = self._image.row_at(site)
        if row is None or not self._code.target.expands_instructions:
            return None
        for instruction in reversed(self._code.within(row.start, site).values()):
            for effect in instruction.effects:
                if isinstance(effect, Copy):
                    return effect.source if isinstance(effect.source, int) else None
                if isinstance(effect, Access):
                    return None
        return None

    def _on_line(self, place: Place) -> list[LabelObject]:
        return self._named_in(self._source_map.words(place))

    def _named_in(self, words: Iterable[str]) -> list[LabelObject]:
        names = dict.fromkeys(_MACRO_SUFFIX.sub("", word) for word in words)
        return [label for name in names for label in self._named.get(name, ())]


def _only(labels: Iterable[LabelObject]) -> LabelObject | None:
    found = list(labels)
    return found[0] if len(found) == 1 else None
