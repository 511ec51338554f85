"""Calls that serve as jumps, such as the `bl` by which a loop goes round."""

from collections.abc import Collection, Mapping

from harness.analysis import cfg
from harness.analysis.code import Code
from harness.arch.instruction import Compute, Flow, Instruction


def calls_as_jumps(
    code: Code, calls_to: Mapping[int, Collection[int]], declared: Collection[int]
) -> dict[int, Instruction]:
    """The calls that nothing can return to, each as a jump that overwrites the link register.

    Their target is called only from the code that follows it, which never reads the return
    address that they leave. `declared` are the functions that need no call to be one.
    """
    link, functions = code.target.convention.link, {*calls_to, *declared}
    jumps = {}
    for target, calls in calls_to.items():
        if target in declared or min(calls) < target:
            continue
        body = cfg.reachable(code, [target], functions)
        if body.issuperset(calls) and link not in cfg.live_registers(code, body, _no_reads)[target]:
            for at in calls:
                call = code.instructions[at]
                if not call.uses:  # otherwise it is conditional
                    jumps[at] = call._replace(
                        flow=Flow.JUMP, effects=(*call.effects, Compute(link))
                    )
    return jumps


def _no_reads(_address: int, _instruction: Instruction) -> tuple[str, ...]:
    return ()
