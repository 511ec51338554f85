"""The page's panel of registers and flags."""

from harness.present.presenter import Presenter
from harness.present.values import FLAGS, ShownValue, quoted
from harness.replay.history.changes import Step
from harness.view.wire import Json


def registers_message(presenter: Presenter, previous: Step | None) -> Json:
    before = {name: old for name, (old, _) in previous.registers.items()} if previous else {}
    shown = [each for each in presenter.registers(before) if each.type.kind != FLAGS]
    return {
        "registers": [_register(presenter, each) for each in shown],
        "flags": [
            {"name": each.name, "set": each.is_set, "changed": each.has_changed}
            for each in presenter.flags(before)
        ],
    }


def _register(presenter: Presenter, value: ShownValue) -> Json:
    register = str(value.where)
    return {
        "id": register,
        "name": value.name,
        "home": presenter.names.register(register).name,
        "signed": value.literal,
        "hex": hex(value.bits),
        "char": value.character and quoted(value.character.encode()),
        "pointer": value.pointer,
        "used": presenter.views.is_used(register),
        "changed": value.has_changed,
    }
