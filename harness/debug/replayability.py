"""A check, made beforehand, of whether a program can be replayed."""

from harness.analysis.program import analyse
from harness.arch.instruction import Copy, Flow
from harness.debug.deadline import within
from harness.replay.timeline import Timeline
from harness.systems.calls import BEYOND_REPLAY, FUNCTIONS_BEYOND_REPLAY
from harness.toolchain.elf.image import Image

_TRIAL_SECONDS = 0.2


def obstacle(trial: Timeline) -> str | None:
    """Why not, in words. The timeline is run for a moment, which prints and changes nothing."""
    if what := _in_code(trial.image):
        return f"this program cannot be replayed, since it uses {what}"
    with within(trial, _TRIAL_SECONDS):
        trial.run()
    problem = trial.problem
    return problem and f"at {problem.place}, {problem.message}"


def _in_code(image: Image) -> str | None:
    """What the program uses, on any path, that no replay can follow.

    A system call's number is taken from the nearest constant above it.
    """
    analysis, linux = analyse(image), image.target.linux
    code = analysis.code
    beyond = {linux.numbers.get(name): what for name, what in BEYOND_REPLAY.items()}
    reachable = {address for each in analysis.functions.values() for address in each.body}
    number = None
    for address in sorted(reachable):
        instruction = code.instructions[address]
        if instruction.flow is Flow.SYSTEM_CALL and number is not None and number in beyond:
            return beyond[number]
        if code.is_library(instruction.target):
            if what := FUNCTIONS_BEYOND_REPLAY.get(code.callee_name(address)):
                return what
        for effect in instruction.effects:
            if linux.number_register in instruction.writes:
                number = _constant(effect)
    return None


def _constant(effect: object) -> int | None:
    if isinstance(effect, Copy) and isinstance(effect.source, int):
        return effect.source + effect.offset
    return None
