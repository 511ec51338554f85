"""Straight runs of the user's instructions, each compiled to one Python function.

Most actions find plain values and leave plain values. The function tests for that in line, and
calls only the others. So it is purely a shortcut: to call every action gives the same result.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from harness.analysis.code import Code
from harness.arch.instruction import Flow, Term
from harness.memory.shadow import Action

ALWAYS, NEVER = "True", "False"
_LONGEST = 64  # machine instructions


class GuardedAction(NamedTuple):
    """`is_idle` is a Python expression that is true only when the action would change nothing.

    It may use `@time`, `held` (a register's shadow value) and the names that blocks are given.
    """

    action: Action
    is_idle: str = NEVER


def are_plain(*terms: Term) -> str:
    """An expression: these registers have no shadow value."""
    names = (each for each in dict.fromkeys(terms) if isinstance(each, str))
    return " and ".join(f"held({name!r}) is None" for name in names)


# How many machine instructions it has, the address of the last, and its function.
CompiledBlock = tuple[int, int, Action]


class CompiledBlocks(dict[int, CompiledBlock | None]):
    """The block that starts at each address, or None where no instruction of the user's does."""

    def __init__(
        self,
        code: Code,
        actions_at: Callable[[int], Sequence[GuardedAction]],
        names: Mapping[str, object],
    ) -> None:
        super().__init__()
        self._instructions, self._actions_at, self._names = code.instructions, actions_at, names

    def __missing__(self, start: int) -> CompiledBlock | None:
        self[start] = block = self._compile(start) if start in self._instructions else None
        return block

    def _compile(self, site: int) -> CompiledBlock:
        actions: dict[str, Action] = {}
        lines, length = ["def block(start):", "    pass"], 0
        while True:
            instruction = self._instructions[site]
            for action, is_idle in self._actions_at(site):
                if is_idle != ALWAYS:
                    name, time = f"action{len(actions)}", f"(start + {length})"
                    actions[name] = action
                    lines.append(f"    if not ({is_idle.replace('@time', time)}): {name}{time}")
            length, following = length + instruction.parts, site + instruction.size
            is_last = instruction.flow is not Flow.NEXT or following not in self._instructions
            if is_last or length >= _LONGEST:
                break
            site = following
        exec("\n".join(lines), {**self._names, **actions}, actions)  # it has no text of the user's
        last = site + instruction.own_size if instruction.slot_size else site
        return length, last, actions["block"]
