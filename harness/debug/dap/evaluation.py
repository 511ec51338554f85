"""The value of an expression at the current moment, as one frame sees it."""

import functools

from harness.debug.dap.expressions import BINARY, UNARY, Expression, Operation
from harness.diagnostics import Place, refuse
from harness.present.areas import Area, label_area
from harness.present.presenter import Presenter
from harness.present.values import ADDRESS, DOUBLE, ShownValue
from harness.present.variables import Variable
from harness.replay.timeline import Timeline
from harness.source_map import INTEGER, TEXT, Element
from harness.text import count

Value = int | float | ShownValue | Area


class Evaluator:
    """It is good for one moment. `level` counts frames from 0, the innermost."""

    def __init__(self, timeline: Timeline, presenter: Presenter, level: int = 0) -> None:
        self._timeline, self._presenter, self._level = timeline, presenter, level
        self._image, self._target, self._names = timeline.image, timeline.target, presenter.names
        self.around = presenter.context()
        if level:
            stack_pointer = presenter.stack.frames.now(1, level)[0].extent.start
            self.around = self.around._replace(stack_pointer=stack_pointer)

    def value(self, expression: Expression) -> Value:
        try:
            return self._value(expression)
        except ZeroDivisionError:
            raise refuse("usage", "That divides by zero.") from None
        except (TypeError, ValueError, OverflowError):
            raise refuse("usage", "That needs a whole number of a usual size.") from None

    def holds(self, condition: Expression) -> bool:
        return bool(_number(self.value(condition)))

    def knows(self, name: str, place: Place) -> bool:
        """Whether a name can have a value at a line, at any moment."""
        names = self._names
        is_fixed = name in self._image.labels or names.constant(name, place) is not None
        return is_fixed or name.startswith("heap#") or bool(self._spelling(name, place))

    def simplest(self, area: Area) -> ShownValue | Area:
        """An area of one element is that element."""
        is_one = area.length == 1 and not area.fields
        values = self._presenter.memory(area, range(1), self.around) if is_one else []
        return values[0] if values else area

    @functools.cached_property
    def registers(self) -> dict[str, int]:
        """A caller has only those that it will get back."""
        if not self._level:
            return {**self._timeline.registers(), "pc": self._timeline.pc}
        assert self.around.stack_pointer is not None
        own = {self._target.convention.stack_pointer: self.around.stack_pointer}
        return self._presenter.stack.frames.kept_for_caller(self._level - 1) | own

    def _value(self, expression: Expression) -> Value:
        match expression:
            case str(name):
                return self._local(name) or self._named(name)
            case Operation("index", (array, index)):
                return self._element(self._value(array), _number(self._value(index)))
            case Operation("load", (address,)):
                return self._load(self._address(address))
            case Operation("offset", operands):
                return self._load(self._address(Operation("+", operands)))
            case Operation("&", (operand,)):
                return self._address_of(self._value(operand))
            case Operation("&&", operands):
                return int(all(map(self.holds, operands)))
            case Operation("||", operands):
                return int(any(map(self.holds, operands)))
            case Operation(sign, (operand,)):
                result = UNARY[sign](_number(self._value(operand)))
            case Operation(sign, (left, right)):
                values = self._value(left), self._value(right)
                is_same = sign in ("==", "!=") and _have_same_bits(*values)
                result = sign == "==" if is_same else BINARY[sign](*map(_number, values))
            case _:
                result = expression
        return result if isinstance(result, float) else int(result)

    # Names

    @functools.cached_property
    def _place(self) -> Place:
        frames = self._presenter.stack.frames.now(1, self._level) if self._level else []
        return self._image.place(frames[0].pc if frames else self._timeline.pc) or Place("", 0)

    def _local(self, name: str) -> Value | None:
        """A constant that is the offset of a local stands for the local."""
        if self._names.constant(name, self._place) is None:
            return None
        slots = (it for each in self._presenter.stack.now(1, self._level) for it in each.slots)
        return next((self.simplest(it.area) for it in slots if it.name == name), None)

    def _named(self, name: str) -> Value:
        if variable := self._variable(name):
            return self.simplest(label_area(self._timeline, variable))
        if name in self._image.labels:
            return self._shown_address(self._image.labels[name])
        if spelling := self._spelling(name, self._place):
            return self._register(name, *spelling)
        if (number := self._names.constant(name, self._place)) is not None:
            return number
        heap = self.around.heap
        blocks = [each for each in heap if each.name == name.partition(".")[0]]
        for block in self._presenter.structures.areas(blocks, heap):
            for area in (block, *block.fields):
                if area.name == name:
                    return self.simplest(area)
        raise refuse("usage", f"`{name}` is no register, label or constant of this program.")

    def _variable(self, name: str) -> Variable | None:
        found = [each for each in self._names.variables if each.name == name]
        if len(found) > 1:
            raise refuse("usage", f"Several files have a `{name}`. Look under Data.")
        return found[0] if found else None

    def _spelling(self, name: str, place: Place) -> tuple[str, int] | None:
        bare = name.removeprefix("$")
        others = {bare, f"${bare}"} & {"pc", *self._timeline.registers()}
        return self._names.spelling(name, place) or next(
            ((each, self._target.word) for each in others), None
        )

    def _register(self, name: str, register: str, size: int) -> ShownValue:
        if register not in self.registers and register not in self._target.convention.constant:
            raise refuse(
                "usage", f"`{name}` is not kept across the call that this frame is making."
            )
        if register == "pc":
            return self._shown_address(self.registers[register])
        views, values = self._presenter.views, {register: 0, **self.registers}
        is_current = not self._level and register in self.registers
        view = views.current(register) if is_current else views.plain(register)
        is_sized_by_name = self._target.word >= DOUBLE
        if view.register != register or (is_sized_by_name and view.type.width != size):
            view = views.plain(register).with_width(size)
        return self._presenter.register(view._replace(name=name), values, self.around)

    # Memory

    def _address(self, expression: Expression) -> int | float:
        """As an assembler reads it: a label is its address, and a local's name is its offset."""
        match expression:
            case str(name) if variable := self._variable(name):
                return variable.address
            case str(name):
                return _pointer(self._named(name))
            case Operation("+" | "-" as sign, (left, right)):
                return _number(BINARY[sign](self._address(left), self._address(right)))
        return _pointer(self._value(expression))

    def _load(self, address: int | float) -> ShownValue:
        """An element of whatever lies there, or else a word."""
        start = _whole(address) % 256**self._target.word
        area = self._presenter.area_at(start)
        width = area.type.width if area else self._target.word
        value = self._presenter.value(range(start, start + width))
        return value._replace(
            pointer=value.pointer and self._names.pointer(value.bits, self.around)
        )

    def _element(self, array: Value, index: int | float) -> ShownValue:
        """A pointer is indexed from where it points, in the elements that lie there."""
        index = _whole(index)
        if not isinstance(array, Area):
            start = _whole(_pointer(array))
            return self._load(start + index * self._load(start).type.width)
        if not 0 <= index < array.length:
            length = count(array.length, "element")
            raise refuse("usage", f"`{array.name}` has {length}, so {index} is outside it.")
        start = array.extent.start + index * array.type.width
        content = self._timeline.read(start, array.type.width)
        return self._presenter.element(array, start, content, self.around)

    def _address_of(self, value: Value) -> ShownValue:
        if (extent := extent_of(value)) is None:
            raise refuse("usage", "Only something in memory has an address.")
        return self._shown_address(extent.start)

    def _shown_address(self, address: int) -> ShownValue:
        pointer = self._names.pointer(address, self.around)
        element = Element(ADDRESS, self._target.word)
        return ShownValue(hex(address), "", element, address, hex(address), pointer)


def extent_of(value: Value) -> range | None:
    """The bytes of a value that is in memory."""
    where = value.where if isinstance(value, ShownValue) else None
    return value.extent if isinstance(value, Area) else where if isinstance(where, range) else None


def _number(value: Value) -> int | float:
    if isinstance(value, Area):
        return value.extent.start
    if isinstance(value, ShownValue):
        return value.bits if value.type.kind in (TEXT, ADDRESS) else value.number
    return value


def _pointer(value: Value) -> int | float:
    return value.bits if isinstance(value, ShownValue) and value.pointer else _number(value)


def _whole(number: int | float) -> int:
    if isinstance(number, float):
        raise TypeError
    return number


def _have_same_bits(left: Value, right: Value) -> bool:
    """An integer that is shown as -1 equals 0xffffffff too."""
    return any(
        isinstance(one, ShownValue) and one.type.kind == INTEGER and one.bits == _number(other)
        for one, other in ((left, right), (right, left))
    )
